#!/usr/bin/env bash
# The text of printf, and waiting for a hang.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

first_line="item 0 has 0xa and 0,-1, and more"

make_case() {
    add_target sound
    spirvet 0 replay "$cases/prints.cl" --route il --global 4 --local 2 -o prints.spvasm
}

test_right_text_is_shown() {
    make_case
    expect_text out "the text of 4 calls of printf is right" "> $first_line"
    spirvet 0 replay prints.spvasm --json
    expect_json '.results[0].printf.result' right
    expect_json_text '.results[0].printf.text' "item 3 has 0x3a"
    spirvet 0 replay prints.spvasm --show-source
    expect_text out 'printf("item %d has %#x and %v2hld, %s\n", as_int(' '"and more")'
}

test_chatter_accuses_nobody() {
    make_case
    only_target noisy "FAULTS=chatter chatter@clEnqueueNDRangeKernel"
    spirvet 0 replay prints.spvasm --json
    expect_json '.results[0].printf.result' right
    expect_json '.results[0].printf.text | test("chatter in clEnqueue")' true
    expect_json '.results[0].printf.text | test("chatter in clBuild")' false
}

test_wrong_text_is_a_mismatch_that_can_be_minimised() {
    make_case
    only_target faulty FAULTS=print-twice
    spirvet 1 replay prints.spvasm
    expect_text out "mismatch (violation): too much text from printf"
    only_target faulty FAULTS=misprint
    spirvet 1 replay prints.spvasm
    expect_text out "mismatch (violation): wrong text from printf" "expected \"$first_line\"" \
        'seen     "item 1 has 0xa'
    spirvet 0 minimize prints.spvasm -o small.spvasm
    spirvet 1 replay small.spvasm --json
    expect_json '.results[0].printf.text | test("^[0-9xa-f,-]+\n?$")' true
}

test_a_reproducer_checks_the_text() {
    make_case
    only_target faulty FAULTS=misprint
    spirvet 0 export prints.spvasm --repro exported
    local compiler
    read -ra compiler <<<"${SPIRVET_TEST_COMPILER:-cc}"
    "${compiler[@]}" -std=c11 -Wall -Werror exported/*/repro.c -lOpenCL
    echo "$driver" >vendors/test.icd
    expect_status 0 ./a.out
    TEST_DRIVER_FAULTS=misprint expect_status 1 ./a.out
    expect_text out "WRONG  printed 0 times, not 1: $first_line"
    spirvet 0 minimize prints.spvasm -o small.spvasm
    spirvet 2 export small.spvasm --cts "$cases/../mock_suite/none"
    expect_text err "it is about the text of printf"
}

test_a_transform_must_keep_the_text() {
    make_case
    rm targets.ini
    # shellcheck disable=SC2016 # the script's own arguments
    printf '#!/bin/sh\nspirv-dis "$1" | sed "s/OpConstant %%uchar 105/OpConstant %%uchar 73/" |
        spirv-as --target-env spv1.0 -o "$2" -\n' >capitalise
    chmod +x capitalise
    add_command copy "transform = cp {input} {output}"
    add_command wrong "transform = $PWD/capitalise {input} {output}"
    spirvet 1 replay prints.spvasm --json
    expect_json '[.results[].printf.result]' '["right","wrong"]'
}

test_other_targets_run_beside_one_that_takes_long() {
    add_target stuck "FAULTS=hang@clEnqueueNDRangeKernel"
    add_target next "FAULTS=touch:$PWD/reached"
    "$build/spirvet" replay "$trivial" --timeout 1h >out 2>err &
    wait_until test -e reached
    stop_with TERM '[0-9]+'
    expect_text err "still running after" "on stuck"
}

run_tests
