#!/usr/bin/env bash
# Pointers inside struct arguments, and the buffers of shared virtual memory behind them.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

stored=$(realpath "$cases/../stored/format-2/svm.spvasm")

write_bare_module() {
    grep -v '^;' "$stored" >bare.spvasm
}

# expect_refusal SED_SCRIPT TEXT
expect_refusal() {
    sed -E "$1" "$stored" >edited.spvasm
    spirvet 2 replay edited.spvasm
    expect_text err "$2"
}

test_a_stored_case_runs_and_is_written_as_it_was() {
    add_target sound
    spirvet 0 replay --json "$stored" -o again.spvasm
    expect_json '.results[] | [.outcome, .compared]' '["pass",4]'
    diff <(grep '^;' "$stored") <(grep '^;' again.spvasm)
}

test_a_device_without_svm_skips_the_case_and_is_given_none() {
    add_target plain SVM=0
    spirvet 125 replay "$stored"
    expect_text out "no shared virtual memory"
    spirvet 2 fuzz --with svm --cases 1 --corpus corpus
    only_target narrow ADDRESS_BITS=32
    sed 's/Physical64/Physical32/' "$stored" >narrow.spvasm
    spirvet 125 replay narrow.spvasm
    expect_text out "no shared virtual memory"
}

test_a_wrong_value_names_the_member() {
    add_target faulty FAULTS=svm-list-stale
    spirvet 1 replay "$stored"
    expect_text out "element [1] of SVM buffer 3 (behind member .1.1 of argument 0)" \
        "from element [0] of SVM buffer 2 (behind member .1.0 of argument 0)"
    only_target overrun FAULTS=overrun
    spirvet 1 replay "$stored"
    expect_text out "of SVM buffer 2 (behind member .1.0 of argument 0), which has only 8 bytes"
}

test_a_global_pointer_is_promised_and_a_generic_one_is_a_convention() {
    add_target faulty FAULTS=wrong-byte
    { echo 'OpCapability GenericPointer' && grep -v '^;' "$stored"; } |
        sed 's/^%void = /OpDecorate %view CPacked\n&/; s/%view = OpTypeStruct %uint/& %uint/' |
        sed -E 's/captured 1 /captured 2 /' >global.spvasm
    spirvet 1 replay global.spvasm
    expect_text out "mismatch (violation)"
    sed 's/OpTypePointer CrossWorkgroup %float/OpTypePointer Generic %float/' global.spvasm >generic.spvasm
    spirvet 1 replay generic.spvasm
    expect_text out "because of: generic-member"
}

test_the_launch_is_derived_and_can_be_overridden() {
    add_target sound
    write_bare_module
    spirvet 0 replay bare.spvasm
    expect_text out '{&2, &3}, &4}' 'svm: 4=buffer 16'
    spirvet 0 replay bare.spvasm --arg '2=bytes 2a000000' --arg '3=buffer 1' -o given.spvasm
    expect_text given.spvasm 'svm: 2=buffer 1 {0x0000002a}' 'expect: {0x0000002a}'
    spirvet 0 replay bare.spvasm --arg '0={1, {&5[2], &5}, null}' -o shared.spvasm
    expect_text shared.spvasm '{0x00000001, {&2[2], &2}, 0x0000000000000000}' 'svm: 2=buffer 16'
    spirvet 2 replay bare.spvasm --arg '0={1, {&2, null}, null}'
    expect_text err "the pointer is null"
    spirvet 2 replay bare.spvasm --arg '5=buffer 1'
    expect_text err "no member points to such an SVM buffer"
    spirvet 2 replay bare.spvasm --arg '0={&2, {null, null}, null}'
    expect_text err "needs a member that is a global or generic pointer"
}

test_a_kernel_that_uses_no_pointer_member_needs_no_svm() {
    add_target plain SVM=0
    write_bare_module
    sed -i '/%value/d' bare.spvasm
    spirvet 0 replay bare.spvasm -o derived.spvasm
    expect_text derived.spvasm 'spirvet-case: 1'
}

test_a_wrong_launch_is_refused_with_its_cause() {
    add_target sound
    expect_refusal 's/&2\[1\]/\&2[3]/' "past the end of a buffer of 2 elements"
    expect_refusal 's/&2\[1\]/\&2[2]/' "overrun SVM buffer 2"
    expect_refusal 's/&2\[1\]/\&3/' "no struct member points to SVM buffer 2"
    expect_refusal 's/0x0{16}/\&1/' "must name an SVM buffer"
    expect_refusal 's/0x0{16}/\&4/' "must name an SVM buffer"
    expect_refusal 's/0x0{16}/\&2/' "must all point to one type"
    expect_refusal 's/\{0x00000007,/{\&2,/' "the value there is no pointer"
    expect_refusal 's/\{0x00000007,/{null,/' "only a pointer can be null"
    expect_refusal 's/&2\[1\]/buffer 2/' "a pointer member is written &N"
    expect_refusal 's/svm: 3=/svm: 4=/' "expected '3=buffer COUNT'"
    expect_refusal 's/svm: 3=buffer 2/svm: 3=local 2/' "SVM buffer 3: "
    expect_refusal 's/arg: \{0x00000008.*/arg: kept/' "SVM buffer 3 must be kept too"
    expect_refusal '/0x00000007, /s/0x0{16}\}/\&4}/; /0xb?0000000b, 0xe/a ; svm: 4=buffer 1' \
        "need as many SVM buffers"
}

test_a_finding_keeps_svm_only_if_it_needs_it() {
    add_target faulty FAULTS=svm-list-stale
    spirvet 0 minimize "$stored" -o needed.spvasm
    expect_equal "$(grep -c 'svm: ' needed.spvasm)" 2
    only_target faulty FAULTS=wrong-byte
    sed '/OpStore %plain/d' "$stored" >only-svm.spvasm
    spirvet 0 minimize only-svm.spvasm -o needless.spvasm
    ! grep 'svm: ' needless.spvasm || fail "it still has an SVM buffer"
}

test_generated_cases_pass_in_batches_and_find_a_fault() {
    add_target sound
    spirvet 0 fuzz --seed 1 --cases 60 --with svm --profile structs --jobs 1 --corpus sound
    only_target faulty FAULTS=svm-offset-lost
    hunt 20 --with svm,vector --profile structs --jobs 1 --batch 1
    expect_json_text '.findings[].pattern' svm
}

test_a_transform_is_judged_on_the_svm_buffers() {
    # shellcheck disable=SC2016 # the script's own parameters
    printf '#!/bin/sh\nspirv-opt -O "$1" -o "$2"\n' >faithful
    # shellcheck disable=SC2016 # the script's own parameters
    printf '#!/bin/sh\nspirv-dis "$1" | sed "/Extract.* 1 0$/s/0$/1/" | spirv-as --target-env spv1.2 -o "$2" -\n' >faulty
    chmod +x faithful faulty
    add_command faithful "transform = ./faithful {input} {output}" "spirv = 1.2" "capabilities = Int64"
    add_command faulty "transform = ./faulty {input} {output}" "spirv = 1.2" "capabilities = Int64"
    spirvet 1 replay --json "$stored"
    expect_json '[.results[].outcome]' '["pass","mismatch"]'
}

test_the_source_has_the_pointers() {
    spirvet 0 replay --show-source "$stored"
    expect_text out 'global uint *m0;' '-cl-std=CL3.0'
}

run_tests
