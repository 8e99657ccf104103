#!/usr/bin/env bash
# The test driver's planted faults are live, narrow and documented.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

planted=$(realpath "$cases/../../driver/planted")
benchmark=$(realpath "$cases/../../../scripts/planted-faults")

test_each_fault_fails_its_own_case_and_no_other() {
    mkdir planted
    (cd planted && awk -f "$planted/cases.awk" "$planted/cases.txt")
    add_target sound
    spirvet 0 replay --json planted
    expect_json '.results | map([.outcome, .reference]) | unique' '[["pass","finished"]]'
    local fault
    for fault in $("$benchmark" --list); do
        add_target "$fault" FAULTS="$fault"
    done
    spirvet 1 replay --json planted
    jq -r '.results[] | select(.outcome != "pass") | "\(.target) \(.file)"' out | sort >seen
    "$benchmark" --list | sed 's|.*|& planted/&.spvasm|' | sort >wanted
    diff wanted seen || fail "the faults and their cases do not match"
    expect_json '.results | map(select(.outcome != "pass") | .class) | unique' \
        '["convention","violation"]'
}

test_the_readme_lists_every_fault() {
    grep -ohP '^    \{"\K[^"]+' "$planted"/*.c | sort >in_code
    "$benchmark" --list | sort | diff in_code - || fail "the table is out of date"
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
