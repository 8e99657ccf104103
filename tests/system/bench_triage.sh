#!/usr/bin/env bash
# The faults of scripts/bench-triage are live and independent, and it scores them rightly.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$(realpath "$cases/../../driver")
scripts=$(realpath "$cases/../../../scripts")
benchmark=$scripts/bench-triage

# write_cases: from the short form on standard input, into the folder own.
write_cases() {
    mkdir -p own
    (cd own && awk -f "$sources/planted/cases.awk")
    add_target sound
    spirvet 0 replay --json own
    expect_json '.results | map([.outcome, .reference]) | unique' '[["pass","finished"]]'
}

add_layered_target() {
    add_target "$1"
    printf 'env = %s\n' "OPENCL_LAYERS=$build/libspirvet-test-layer.so" "TEST_LAYER_FAULTS=$2" \
        "${@:3}" >>"$SPIRVET_TARGETS"
}

# Each target but the sound one fails the cases that begin with its name and a dot, and no other.
expect_own_failures() {
    spirvet 1 replay --json own
    jq -r '.results[] | select((.outcome != "pass") != (.target as $name | .file | startswith("own/\($name).")))
        | "\(.target) \(.file) \(.outcome)"' out >wrong
    expect_equal "$(cat wrong)" ''
}

test_each_layer_fault_fails_its_own_case_and_no_other() {
    write_cases <"$sources/layer/cases.txt"
    local fault
    for fault in $("$benchmark" --list layer); do
        add_layered_target "$fault" "$fault"
    done
    expect_own_failures
    expect_json '[.results[] | select(.outcome == "crash") | .signatures] | group_by(.) | map(length) | sort' '[1,4]'
    expect_json '[.results[] | select(.outcome == "build-failure") | .signatures] | group_by(.) | map(length)' '[2]'
}

test_tracing_fails_the_cases_that_a_layer_fault_touches() {
    write_cases <"$sources/layer/cases.txt"
    local fault
    for fault in short-add-subtracts switch-crash argument-24-cut short-set-swapped; do
        add_layered_target "$fault" "$fault" TEST_LAYER_TRACE=1
    done
    expect_own_failures
    expect_json '[.results[] | select(.outcome == "crash" or .outcome == "mismatch")]' '[]'
}

test_every_layer_fault_has_a_case_and_a_row() {
    grep -oP '^    \{"\K[^"]+' "$sources/layer/faults.c" >in_code
    "$benchmark" --list layer | diff in_code - || fail "the cases are out of date"
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^## The layer/,/^## / s/^| `\([a-z0-9-]*\)` |.*/\1/p' "$sources/README.md" |
        diff in_code - || fail "the table is out of date"
}

# arithmetic_case NAME OPCODE TYPE FIRST_OPERAND: the instruction in a function, and as a constant.
arithmetic_case() {
    local from=${3/i/u} to=${3/i/u} second first
    case $2 in
    Op[SU]Convert) from=u16 && [ "$to" != u16 ] || from=u32 ;;
    OpConvertUToF) from=u8 ;;
    OpINotEqual | OpSLessThan) to=bool ;;
    esac
    [[ $2 =~ Convert|Not$ ]] || second=%${from}_2
    first="OpSpecConstant %$from $4"
    [ "$from" != bool ] || first='OpSpecConstantTrue %bool'
    local form
    for form in "function $2 %$to" "constant OpSpecConstantOp %$to ${2#Op}"; do
        printf '== %s.%s\n%%first = %s\n' "$1" "${form%% *}" "$first"
        if [ "$to" = bool ]; then
            printf '%%made = %s %%first %s\n' "${form#* }" "${second:-}"
            printf '%%result = OpSelect %%u32 %%made %%u32_1 %%u32_2\nout %%u32\n'
        else
            printf '%%result = %s %%first %s\nout %%%s\n' "${form#* }" "${second:-}" "$to"
        fi
    done
}

test_each_corruption_fails_its_own_cases_and_no_other() {
    local fault opcode type when operand
    while IFS=:. read -r _ opcode type when; do
        operand=7
        [ "$when" != negative ] || operand=$((0xfff9))
        [ "$when $opcode" = "negative OpSConvert" ] || [ "$when" != negative ] ||
            operand=$(printf '%u' $((-7 & (2 << (${type#i} - 1)) - 1)))
        arithmetic_case "$opcode-$type" "$opcode" "$type" "$operand"
        [ -z "$when" ] || arithmetic_case "spared-$opcode-$type" "$opcode" "$type" 6
    done <"$sources/corruptions.txt" >short_form
    write_cases <short_form
    for fault in $("$benchmark" --list arithmetic); do
        IFS=:. read -r _ opcode type when <<<"$fault"
        add_target "$opcode-$type" FAULTS="$fault"
    done
    expect_own_failures
}

test_misspelt_faults_do_not_pass_for_a_sound_driver() {
    local fault
    for fault in corrupt corrupt:OpIAdd corrupt:OpIAd.i8 corrupt:OpIAdd.i7 corrupt:OpIAdd.i8.even; do
        only_target misspelt FAULTS="$fault"
        spirvet '1|125' replay "$trivial"
        cat out err >both
        expect_text both 'unknown word'
    done
    rm targets.ini
    add_layered_target misspelt misspelt
    spirvet '1|2|125' replay "$trivial"
}

test_the_score_tells_each_kind_of_mistake() {
    # shellcheck disable=SC2016 # the variables are jq's
    expect_status 0 jq -nr -L "$scripts" 'include "triage";
        def row($file; $forms): {$file, signature: "s", minimised: true,
            forms: ($forms | map({file: ., signature: "s"}))};
        def fails($file; $target; $signature): {$file, $target, outcome: "crash", signatures: [$signature]};
        {targets: [{cases: 9}], findings: [row("either"; []), row("a"; ["a2", "c"]), row("b1"; []),
            row("b2"; []), row("both"; []), row("own"; [])]}
        | score(["A", "B", "C", "D", "E", "F"]; "";
            [fails("a", "a2", "either"; "only-0"; "s"), fails("b1", "b2"; "only-1"; "s"),
             fails("b2"; "only-3"; "other"), fails("c"; "only-2"; "s"), fails("either"; "only-5"; "s"),
             fails("own"; "none", "only-4"; "s")];
            [{fault: "D", case: "seed-1"}])
        | lines("Draw")'
    diff - out <<'END' || fail "a wrong score"
Draw: 6 faults: 2 with 1 finding, 1 with 2, 0 with more, 1 hidden, 1 swallowed, 1 missed. 6 findings: 1 false merges, 1 ambiguous, 1 unexplained, 1 the driver's own, 0 not minimised. 9 cases.
  2 findings: B, in b1 b2
  hidden: C, in c
  swallowed: D, which fails 1 cases, such as seed-1
  missed: E
  unexplained: both, s
  false merge: a (A) has c (C)
  ambiguous: either (A or F)
END
}

finds_a_fault_in_front_of_a_target() {
    rm -rf kept
    expect_status '0|2' "$benchmark" --draws 1 --faults 3 --time "$1" --in-front-of targets.ini:real --keep kept
    grep -qE '^Total: 3 faults: [1-3] with 1 finding' out
}

test_the_benchmark_runs_in_front_of_a_target() {
    export SPIRVET_BUILD=$build
    add_target real
    with_enough_time 2 finds_a_fault_in_front_of_a_target
    expect_status 2 "$benchmark" --in-front-of targets.ini:absent
    expect_text err "no target 'absent'"
}

run_tests
