#!/usr/bin/env bash
# Wrong values of a computation: naming the instruction, minimising, and telling bugs apart.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2016 # the quotes are part of the text
wrong_division='`OpUDiv(0xb, 3)` on `i32` gave 2, not 3'

# minimise_loop FAULT MOST_INSTRUCTIONS MOST_BUILDS: writes small.spvasm.
minimise_loop() {
    only_target faulty "FAULTS=$1"
    spirvet 0 minimize "$cases/loop.spvasm" -o small.spvasm
    local size builds
    read -r size builds < <(sed -n 's/.* to \([0-9]*\) in \([0-9]*\) builds\.$/\1 \2/p' err)
    ((size <= $2 && builds <= $3)) || fail "$size instructions in $builds builds"
}

lacks_text() {
    ! grep -qF -- "$2" "$1" || fail "$1 has '$2'"
}

test_replay_names_the_first_wrong_instruction() {
    add_target faulty "FAULTS=corrupt:OpUDiv.i32.rare corrupt:u_max.i32.negative"
    spirvet 1 replay "$cases/loop.spvasm"
    expect_text out "element [5]" "$wrong_division"
    only_target faulty "FAULTS=corrupt:OpIMul.i32.odd corrupt:u_max.i32"
    spirvet 1 replay "$cases/loop.spvasm"
    expect_text out "u_max(0, 1)"
}

test_an_instruction_that_is_right_alone_is_not_named() {
    add_target faulty FAULTS=corrupt:OpBitwiseXor.i32.looped
    spirvet 1 replay "$cases/loop.spvasm"
    expect_text out "several instructions" "OpUDiv, u_max" "no arithmetic on its way fails"
    lacks_text out " gave "
}

test_a_wrong_store_is_not_taken_for_a_wrong_instruction() {
    add_target faulty FAULTS=wrong-byte
    spirvet 1 replay "$cases/loop.spvasm"
    expect_text out "several instructions"
    lacks_text out " gave "
    lacks_text out "no arithmetic"
}

test_one_iteration_of_one_work_item_is_cut_out() {
    minimise_loop corrupt:OpUDiv.i32.rare 17 14
    expect_text small.spvasm "$wrong_division" "; signature: wrong computed value, from OpUDiv" "global 1"
}

test_work_items_and_operands_that_the_bug_needs_stay() {
    minimise_loop corrupt:OpUDiv.i32.rare.wide 28 22
    expect_text small.spvasm "$wrong_division" "global 4"
}

test_a_loop_that_the_bug_needs_stays() {
    minimise_loop corrupt:OpBitwiseXor.i32.rare.looped 32 50
    expect_text small.spvasm OpBitwiseXor OpBranchConditional
    lacks_text small.spvasm OpFunctionCall
}

test_each_wrong_instruction_is_one_finding() {
    add_target faulty "FAULTS=corrupt:u_rhadd.i32 corrupt:OpBitCount.i32"
    hunt 24 --profile compute --with u_rhadd,OpBitCount --without int8,int16,OpControlBarrier --jobs 1 --batch 1
    expect_json '.findings | map([.minimised, (.pattern | scan("^op=\\w*"))]) | sort' \
        '[[true,"op=OpBitCount"],[true,"op=u_rhadd"]]'
    expect_json '.findings | map(.hits) | add > 2' true
    cat corpus/findings/*.spvasm >all
    expect_text all "u_rhadd(" "OpBitCount("
}

run_tests
