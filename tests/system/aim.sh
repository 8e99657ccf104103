#!/usr/bin/env bash
# --with, --without and the profile `compute`.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

count_with() {
    { grep -lE -- "$1" generated/* || true; } | wc -l
}

test_every_case_has_what_is_asked_for() {
    spirvet 0 gen --seed 1 --count 40 --with OpSDiv,int64 --with s_mad_sat -o generated
    expect_equal "$(count_with 'OpSDiv ') $(count_with 'OpTypeInt 64') $(count_with s_mad_sat)" "40 40 40"
    [ "$(count_with 'OpSDiv %(v[0-9]+)?ulong ')" -ge 25 ] || fail "few divide 64 bits"
    rm -r generated
    spirvet 0 gen --seed 1 --count 20 --with ' packed, OpCopyMemory,' -o generated
    expect_equal "$(count_with CPacked) $(count_with 'OpCopyMemory ')" "20 20"
}

test_each_build_expects_its_own_values() {
    add_target sound
    spirvet 0 gen --seed 1 --count 8 --profile spec-constants --with rebuild -o generated
    spirvet 0 replay generated
    ! grep expect out err || fail "an expect line is stale"
}

test_the_constant_folder_can_be_aimed_at() {
    spirvet 0 gen --seed 1 --count 5 --profile spec-constants --with OpSDiv -o generated
    expect_equal "$(count_with 'OpSpecConstantOp .* SDiv')" 5
}

test_no_case_has_what_is_ruled_out() {
    spirvet 0 gen --seed 1 --count 100 --without OpIAdd,int8,u_min --without loop -o generated
    expect_equal "$(count_with '(Op| )IAdd |OpTypeInt 8| u_min |OpLoopMerge')" 0
    [ "$(count_with OpExtInst)" -gt 0 ] || fail "all computation is gone"
}

test_an_origin_line_makes_the_case_again() {
    spirvet 0 gen --seed 9 --with std.select,half --without OpPhi -o generated
    # shellcheck disable=SC2046 # the line is a command
    spirvet 0 $(sed -n 's/^; origin: //p' generated/seed-9.spvasm) -o again
    cmp generated/seed-9.spvasm again/seed-9.spvasm
}

test_an_unknown_tag_gets_the_nearest_names() {
    spirvet 2 gen --seed 1 --with OpSDiv,mad_sat -o generated
    expect_text err "'mad_sat' is no opcode, OpenCL.std instruction or feature; the nearest are u_mad_sat, s_mad_sat"
    spirvet 2 fuzz --without sdiv
    expect_text err "the nearest are OpSDiv"
    spirvet 2 fuzz --with int46
    expect_text err int64
    spirvet 2 fuzz --with ,
}

test_an_aim_that_cannot_be_met_is_refused() {
    spirvet 2 gen --seed 1 --with OpReadPipe,OpIAdd -o generated
    expect_text err "no generated case has OpReadPipe,"
    spirvet 2 gen --seed 1 --with OpSDiv --without OpSDiv -o generated
    spirvet 2 gen --seed 1 --without OpLabel -o generated
    expect_text err "no generated case is without OpLabel"
    add_target sound
    spirvet 2 fuzz --cases 1 --profile structs --with clz --corpus corpus
    expect_text err "no generated case has clz"
}

test_a_campaign_follows_the_aim() {
    add_target faulty FAULTS=assert+half
    spirvet 0 fuzz --cases 100 --seed 1 --profile compute --without half --corpus corpus
    spirvet 1 fuzz --cases 2 --seed 1 --with half,OpFAdd --corpus corpus
}

run_tests
