#!/usr/bin/env bash
# Minimising one file.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

instructions() {
    grep -cE '^ *(%.* = )?Op' "$1"
}

# choose_large_case OUTCOME [PROFILE]: sets `large` to a generated case that has it.
choose_large_case() {
    spirvet 0 gen --seed 1 --count 40 --profile "${2:-structs}" -o generated
    spirvet 1 replay --json generated
    large=$(jq -r --arg outcome "$1" 'first(.results[] | select(.outcome == $outcome)).file' out)
}

test_a_generated_case_shrinks_to_what_the_fault_needs() {
    add_target sound
    add_target faulty FAULTS=assert+half+packed
    local large
    choose_large_case crash
    spirvet 0 minimize "$large" -o small.spvasm
    expect_text small.spvasm "; target: faulty" "; elsewhere: sound: pass"
    expect_text small.spvasm "; features: half packed"
    (($(instructions "$large") > 30 && $(instructions small.spvasm) <= 25)) ||
        fail "from $(instructions "$large") instructions to $(instructions small.spvasm)"
    spirvet 1 replay --json small.spvasm
    expect_json '.results | map(.outcome)' '["pass","crash"]'
}

test_a_stop_during_the_last_check_keeps_the_smallest_case() {
    only_target faulty FAULTS=build-failure+half
    local large
    choose_large_case build-failure
    only_target faulty "FAULTS=hang+build=9 hang+while=stuck build-failure+half"
    "$build/spirvet" minimize --timeout 1h "$large" -o small.spvasm >out 2>err &
    wait_until journal_has 1 "fault hang"
    touch stuck
    kill $!
    wait_until journal_has 2 "fault hang"
    stop_with TERM 125
    expect_text err "without a verdict"
    expect_equal "$(grep -c '^; outcome:' small.spvasm)" 0
    (($(instructions small.spvasm) < $(instructions "$large"))) || fail "no smaller"
    rm stuck
    spirvet 1 replay small.spvasm
}

test_it_does_not_slip_into_another_failure() {
    add_target faulty "FAULTS=assert+int8 segfault"
    spirvet 0 minimize "$cases/struct.spvasm" -o small.spvasm
    spirvet 1 replay --json small.spvasm
    expect_json_text '.results[].signatures[]' is_planted
}

test_a_failure_that_comes_and_goes_is_minimised() {
    only_target faulty FAULTS=assert+half
    local large
    choose_large_case crash
    only_target faulty FAULTS=assert+half+chance=25
    spirvet 0 minimize "$large" -o small.spvasm
    expect_text small.spvasm "; features: half"
    (($(instructions small.spvasm) <= 15)) || fail "$(instructions small.spvasm) instructions"
}

# In a batch, one case with a half spoils the constants of all.
test_a_batch_does_not_mislead_it() {
    only_target faulty FAULTS=ignore-spec+half
    local large
    choose_large_case mismatch data
    spirvet 0 minimize "$large" -o small.spvasm
    expect_text small.spvasm OpTypeFloat "; set: "
    (($(instructions small.spvasm) <= 22)) || fail "$(instructions small.spvasm) instructions"
}

test_what_a_worker_ran_before_does_not_mislead_it() {
    only_target faulty "FAULTS=build-failure+half build-failure+after=half"
    local large
    choose_large_case build-failure
    spirvet 0 minimize "$large" -o small.spvasm
    expect_text small.spvasm "; features: half"
    (($(instructions small.spvasm) <= 15)) || fail "$(instructions small.spvasm) instructions"
}

test_a_steady_failure_does_not_drift_to_one_that_comes_and_goes() {
    only_target faulty FAULTS=build-failure+half
    local large
    choose_large_case build-failure
    only_target faulty "FAULTS=build-failure+half build-failure+chance=50"
    spirvet 0 minimize "$large" -o small.spvasm
    expect_text small.spvasm "; features: half"
}

test_candidates_share_builds_for_a_wrong_value() {
    only_target faulty FAULTS=ignore-spec
    local large
    choose_large_case mismatch data
    large=$(jq -r 'first(.results[] | select(.signatures == ["wrong specialization constant"])).file' out)
    spirvet 0 minimize "$large" -o small.spvasm
    expect_text small.spvasm "; set: 0="
    expect_equal "$(instructions small.spvasm)" 16
    local builds
    builds=$(sed -n 's/.* in \([0-9]*\) builds\.$/\1/p' err)
    ((builds <= 25)) || fail "$builds builds"
}

test_spec_becomes_part_of_the_file() {
    add_target deaf FAULTS=ignore-spec
    spirvet 0 minimize "$cases/spec.spvasm" --spec 7=01020304 -o small.spvasm
    expect_text small.spvasm "; set: "
    spirvet 1 replay --json small.spvasm
    expect_json '.results[].signatures' '["wrong specialization constant"]'
}

test_a_case_that_passes_is_refused() {
    add_target sound
    spirvet 2 minimize "$trivial" -o small.spvasm
    expect_text err "nothing to minimise"
    [ ! -e small.spvasm ] || fail "it wrote a file"
}

run_tests
