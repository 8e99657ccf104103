#!/usr/bin/env bash
# Campaigns with several jobs at once. They say most in the build with ThreadSanitizer.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

test_targets_are_triaged_side_by_side() {
    add_target first FAULTS=ignore-spec
    add_target second FAULTS=assert:odd+half+array
    hunt 16 --jobs 6
    expect_json '[.findings[].target] | unique' '["first","second"]'
    spirvet '0|1' fuzz --seed 1000 --cases 8 --corpus corpus --jobs 6
    expect_findings_replay corpus
}

test_flaky_and_broken_targets_run_beside_a_sound_one() {
    add_target sound
    add_target flaky FAULTS=segfault+build=3
    add_target broken FAULTS=segfault
    spirvet '0|1|2|3' fuzz --seed 1 --cases 12 --batch 2 --jobs 6 --corpus corpus
    expect_text err "broken: giving up"
    spirvet '0|1|2|3' report --corpus corpus --json
    expect_json '.targets[] | select(.name == "sound") | .cases' 12
}

run_tests
