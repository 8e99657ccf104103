#!/usr/bin/env bash
# A device that builds and launches, but computes nothing.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

add_shim() {
    add_target "$@" COMPUTES=0
    echo "results = none" >>targets.ini
}

test_the_key_is_suggested_and_never_assumed() {
    add_target idle COMPUTES=0
    spirvet 1 replay "$cases/struct.spvasm"
    expect_text out "fails even a trivial case" "'results = none'"
    spirvet '[^01]|125' fuzz --seed 1 --cases 5 --corpus corpus
    expect_text err "paused as unhealthy" "'results = none'"

    only_target wrong FAULTS=wrong-byte
    spirvet 1 replay "$cases/struct.spvasm"
    expect_text out "fails even a trivial case"
    ! grep -q "results = none" out || fail "a wrong value is no untouched one"
}

test_values_do_not_count() {
    add_shim shim
    add_target real
    spirvet 0 replay --json "$cases"/{struct,sub_groups,sequence}.spvasm
    expect_json '[.results[].outcome] | unique' '["pass"]'
    expect_json '.results[:2] | map([.backend, .compared, .not_compared])' \
        '[["no-results",0,2],["device",2,0]]'
    expect_json_text '.results[0].explanation' "nothing ran on hardware"
    journal_has 3 run || fail "nothing was launched"
    spirvet 0 fuzz --seed 1 --cases 40 --target shim --corpus corpus
}

test_its_buffers_are_compared_with_no_other_target() {
    add_shim shim
    add_target real
    spirvet 0 replay --json "$cases/unsupported.spvasm"
    expect_json '[.results[].outcome]' '["pass","pass"]'
}

test_failures_of_calls_count() {
    add_shim shim "FAULTS=segfault+half error@clCreateKernel+double"
    hunt 60 --jobs 1
    expect_json '[.findings[].outcome] | unique' '["api-error","crash"]'
    expect_findings_replay corpus
}

run_tests
