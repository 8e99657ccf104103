#!/usr/bin/env bash
# The libFuzzer target, and replaying what it finds.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

fuzzer=("$build/spirvet-libfuzzer" -seed=1 -len_control=0 -max_len=512 -artifact_prefix=artifacts/)

test_a_sound_driver_gives_no_artifact() {
    add_target sound
    mkdir artifacts
    expect_status 0 "${fuzzer[@]}" -runs=100
    journal_has 100 build || fail "the driver did not get every input"
    expect_equal "$(ls -A artifacts)$(ls -A tmp)$(living_processes)" ""
}

test_an_artifact_replays() {
    add_target sound
    add_target faulty FAULTS=assert+half
    mkdir artifacts
    expect_status 77 "${fuzzer[@]}" -runs=20000 -error_exitcode=77
    expect_text err "faulty: crash" "spirvet replay --choices"
    expect_equal "$(ls -A tmp)$(living_processes)" ""
    spirvet 1 replay --json --choices artifacts/crash-* -o case.spvasm
    expect_json '.results | map(.target + " " + .outcome)' '["sound pass","faulty crash"]'
    spirvet 1 replay --json case.spvasm
    expect_json_text '.results[1].signatures[]' is_planted
}

test_no_usable_device_gets_advice() {
    expect_status 125 "${fuzzer[@]}" -runs=1
    expect_text err scripts/drivers
}

run_tests
