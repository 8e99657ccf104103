#!/usr/bin/env bash
# Sub-groups and asynchronous copies, as a compiler writes them.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

test_leaders_and_lists_of_events_are_judged() {
    add_target sound
    add_target faulty FAULTS=wrong-byte
    spirvet 1 replay "$cases/groups.cl" --route il --global 16 --local 8 --json
    expect_json '[.results[] | .reference, .outcome]' '["finished","pass","finished","mismatch"]'
    expect_json '.results[0] | .compared > 16 and .not_compared == 0' true
}

run_tests
