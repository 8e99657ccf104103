#!/usr/bin/env bash
# The test driver's planted faults are live, narrow and documented.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

planted=$(realpath "$cases/../../driver/planted")
benchmark=$(realpath "$cases/../../../scripts/planted-faults")

# prepare_set SET FOLDER: writes its cases to planted/, and its faults' names to the file faults.
prepare_set() {
    "$benchmark" --set "$1" --list | sort >faults
    grep -ohP '^    \{"\K[^"]+' "$2"/*.c | sort | diff faults - || fail "the README is out of date"
    mkdir planted
    (cd planted && awk -f "$planted/cases.awk" "$2/cases.txt")
    add_target sound
    spirvet 0 replay --json planted
    expect_json '.results | map([.outcome, .reference]) | unique' '[["pass","finished"]]'
}

test_each_fault_in_data_fails_its_own_case_and_no_other() {
    prepare_set data "$planted"
    local fault
    for fault in $(<faults); do
        add_target "$fault" FAULTS="$fault"
    done
    spirvet 1 replay --json planted
    jq -r '.results[] | select(.outcome != "pass") | "\(.target) \(.file)"' out | sort >seen
    sed 's|.*|& planted/&.spvasm|' faults | sort >wanted
    diff wanted seen || fail "the faults and their cases do not match"
    expect_json '.results | map(select(.outcome != "pass") | .class) | unique' \
        '["convention","violation"]'
}

test_each_fault_in_computation_fails_its_own_case() {
    prepare_set computation "$planted/computation"
    local fault
    for fault in $(<faults); do
        only_target "$fault" FAULTS="$fault"
        spirvet 1 replay --json "planted/$fault.spvasm"
        cat out >>all
    done
    jq -r '.results[] | select(.outcome == "mismatch" and .class == "violation") | .target' all |
        diff faults - || fail "not every fault gives a wrong value that accuses the driver"
}

test_the_benchmark_runs_the_spirvet_that_it_is_given() {
    export SPIRVET_BUILD=$build
    printf '#!/bin/sh\necho "another spirvet"\nexit 2\n' >other
    chmod +x other
    expect_status 2 "$benchmark" --set computation --spirvet other
    expect_text err "another spirvet"
    expect_status 2 "$benchmark" --spirvet absent
    expect_text err "'absent' is not a program"
    expect_status 2 "$benchmark" --set misspelt --list
    expect_text err "the sets are"
}

test_the_benchmark_reports_finds_and_misses() {
    export SPIRVET_BUILD=$build
    expect_status 0 "$benchmark" --faults ignore-spec --modes blind --seeds 1 --time 300
    grep -qE '^\| ignore-spec \| [0-9.]+ \| [0-9]+ \| 0 \|$' out || fail "no find"
    # Padding is never compared.
    expect_status 1 "$benchmark" --faults padding --modes blind --seeds 1 --time 1
    expect_text out '| padding | - | - | 1 |'
    expect_status 2 "$benchmark" --faults misspelt --modes blind --seeds 1
    expect_text err misspelt
}

run_tests
