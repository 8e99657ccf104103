#!/usr/bin/env bash
# Modules with no launch: reading them, deriving one, and overriding it.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

bare() {
    grep -v '^;' "$cases/$1.spvasm"
}

# saved FILE [OPTION...]: leaves the launch, as a case file has it, in the file launch.
saved() {
    spirvet 125 replay "$@" -o case.spvasm
    sed -n '/^; build/,/^$/p' case.spvasm >launch
}

test_every_form_of_a_module_gives_the_same_case() {
    bare struct >named.spvasm
    saved named.spvasm
    expect_text case.spvasm '; Version: 1.0'
    expect_text out 'derived launch' '; run: "copy" global 1'
    mv launch expected
    spirv-as --target-env spv1.0 named.spvasm -o little.spv
    spirv-dis --raw-id little.spv -o numbered.txt
    objcopy -I binary -O binary --reverse-bytes=4 little.spv big.spv
    local file
    for file in little.spv big.spv numbered.txt; do
        saved "$file"
        cmp launch expected || fail "$file gives another launch"
        "$build/spirvet" replay - -o piped.spvasm <"$file" >out 2>err || [ $? -eq 125 ]
        cmp piped.spvasm case.spvasm || fail "$file gives another case on standard input"
    done
}

test_the_version_is_the_stated_or_the_lowest_valid_one() {
    { echo '; Version: 1.3' && bare struct; } >stated.spvasm
    saved stated.spvasm
    expect_text case.spvasm '; Version: 1.3'
    bare struct | sed '/OpEntryPoint/a OpModuleProcessed "since 1.1"' >newer.spvasm
    saved newer.spvasm
    expect_text case.spvasm '; Version: 1.1'
}

test_a_wrong_value_is_found_and_minimised() {
    add_target faulty FAULTS=wrong-byte+direct-struct
    bare struct >bug.spvasm
    spirvet 1 replay --json bug.spvasm
    expect_json '.results[] | [.outcome, .reference]' '["mismatch","finished"]'
    expect_json_text '.results[].launch' '; run: "copy"'
    spirvet 0 minimize bug.spvasm -o small.spvasm
    spirvet 1 replay --json small.spvasm
    expect_json '.results[] | [.outcome, .launch]' '["mismatch",null]'
}

test_options_and_header_lines_override_parts() {
    bare struct >module.spvasm
    saved module.spvasm --arg '0=buffer 1' --arg '1={-1, 258}' --build-options=-cl-opt-disable
    expect_text launch 'build: "-cl-opt-disable"' 'expect: {{0xff, 0x00000102}}'
    saved module.spvasm --arg '0=bytes 0000000000000000' --arg '1=bytes 11AAAAAA55443322'
    expect_text launch 'arg: buffer 1 {{0x00, 0x00000000}}' 'expect: {{0x11, 0x22334455}}'
    { printf '; %s\n' 'run: "copy"' 'arg: auto' 'arg: {1, 2}' && cat module.spvasm; } >edited.spvasm
    saved edited.spvasm
    expect_text launch 'arg: buffer 16' 'expect: {{0x01, 0x00000002}, '
    sed 's/OpTypeInt 32 0/OpTypeFloat 32/' module.spvasm >float.spvasm
    saved float.spvasm --arg '1={0, -1.5}'
    expect_text launch 'arg: {0x00, 0xbfc00000}'
}

test_bad_overrides_name_their_cause() {
    bare struct >module.spvasm
    local row
    for row in '--kernel=nope|it has "copy"' '--arg=2=1|takes 2 arguments' \
        '--arg=1={256, 0}|256 is no whole number of 8 bits' '--arg=1=bytes 00|takes 8 bytes, not 1' \
        '--arg=0=7|buffer COUNT' '--global=0|sizes above 0' '--spec=1=00|no SpecId 1'; do
        spirvet 2 replay module.spvasm "${row%|*}"
        expect_text err "${row#*|}"
    done
}

test_the_work_size_follows_the_built_ins() {
    saved "$cases/ids.spvasm"
    expect_text launch 'global 16 local 8'
    saved "$cases/ids.spvasm" --global 3 --arg '0=buffer 3' --arg '1=buffer 3 {7, 8, 9}'
    expect_text launch 'global 3' 'expect: {0x00000007, 0x00000008, 0x00000009}'
    sed '/OpEntryPoint/a OpExecutionMode %copy LocalSize 5 1 1' "$cases/ids.spvasm" >sized.spvasm
    saved sized.spvasm
    expect_text launch 'global 10 local 5'
}

test_a_data_race_accuses_no_driver() {
    add_target faulty FAULTS=segfault@clSetKernelArg
    sed 's/OpStore %to/OpStore %out/' "$cases/ids.spvasm" >race.spvasm
    spirvet 2 replay --json race.spvasm
    expect_text err "data race" "OpStore on line 27"
    expect_json '.results[] | [.outcome, .reference]' '["skip","undefined"]'
    expect_equal "$(journal fault)" ""
}

test_a_race_that_only_the_work_size_causes_is_avoided() {
    sed 's/GlobalInvocationId/LocalInvocationId/' "$cases/ids.spvasm" >local.spvasm
    saved local.spvasm
    expect_text launch 'global 16 local 16'
    sed 's/GlobalInvocationId/WorkgroupId/' "$cases/ids.spvasm" >group.spvasm
    saved group.spvasm
    expect_text launch 'global 16 local 1'
}

test_a_kernel_that_needs_its_own_group_size_and_indices_gets_them() {
    # out[in[id]] = in[id], and only work-items from 40 on do anything.
    sed -e '/^%far =/a %forty = OpConstant %ulong 40\n%bool = OpTypeBool' \
        -e '/OpStore/i %late = OpUGreaterThanEqual %bool %id %forty\nOpBranchConditional %late %store %end' \
        -e 's/OpStore %to %word/%store = OpLabel\n%at = OpPtrAccessChain %global %out %word\nOpStore %at %word/' \
        -e '/^OpReturn/i OpBranch %end\n%end = OpLabel' "$cases/ids.spvasm" >scatter.spvasm
    add_target sound
    spirvet 0 replay --json scatter.spvasm
    expect_json '.results[] | [.reference, .compared]' '["finished",24]'
    expect_json_text '.results[].launch' 'global 64 local 64'
}

test_debug_information_that_is_invalid_is_stripped() {
    sed -e '/OpMemoryModel/i %debug = OpExtInstImport "OpenCL.DebugInfo.100"' \
        -e '/^%ids =/i %wrong = OpExtInst %void %debug DebugTypePointer %far CrossWorkgroup None' \
        -e '1i ; Version: 1.0' "$cases/ids.spvasm" >debug.spvasm
    saved debug.spvasm
    expect_text err "stripping its debug information"
    ! grep Debug case.spvasm || fail "it is still there"
    spirvet 0 minimize debug.spvasm --interesting 'grep -q OpStore' -o small.spvasm
    expect_text err "stripping its debug information"
    # The assembler lacks the set of older translators, and this name is as long.
    sed 's/OpenCL.DebugInfo.100/DebugInfo/; s/ None$/ !0/' debug.spvasm |
        spirv-as --target-env spv1.0 - -o standard.spv
    LC_ALL=C sed 's/DebugInfo\x00\x00/SPIRV.debug/' standard.spv >legacy.spv
    saved legacy.spv
    expect_text err "SPIRV.debug"
}

test_what_a_compiler_forgot_to_declare_is_added() {
    sed -e '1i ; Version: 1.4' -e 's/"copy" %ids/"copy"\nOpSource OpenCL_C 102000/' \
        -e '/OpCapability Kernel/a OpCapability Float16Buffer' \
        -e '/^%ids =/i %half = OpTypeFloat 16\n%nothing = OpConstantNull %half' \
        "$cases/ids.spvasm" >forgetful.spvasm
    saved forgetful.spvasm
    expect_text err "capability Float16" "does not list"
    ! grep -E 'stripping|reordering' err || fail "it tells of a mend that was not needed"
}

test_messages_name_the_built_in_and_the_function() {
    sed 's/GlobalInvocationId/SubgroupEqMask/; s/OpTypeVector %ulong 3/OpTypeVector %uint 4/
        s/Extract %ulong/Extract %uint/; /OpCapability Kernel/a OpCapability GroupNonUniformBallot' \
        "$cases/ids.spvasm" >mask.spvasm
    spirvet 125 replay mask.spvasm
    expect_text out "the built-in SubgroupEqMask"
    sed -e '/OpMemoryModel/i %std = OpExtInstImport "OpenCL.std"' \
        -e 's/OpStore %to %word/%wide = OpExtInst %v3ulong %std vloadn %far %longs 3/' \
        -e '/^%ids =/i %to_long = OpTypePointer CrossWorkgroup %ulong' \
        -e '/^%word =/a %longs = OpBitcast %to_long %in' "$cases/ids.spvasm" >load.spvasm
    spirvet 2 replay load.spvasm
    expect_text err "OpExtInst vloadn on line"
}

test_a_spec_id_makes_a_module_with_no_version_1_1() {
    bare spec >spec.spvasm
    saved spec.spvasm
    expect_text case.spvasm '; Version: 1.1'
}

test_a_repeated_decoration_is_left_out() {
    sed '/BuiltIn/p' "$cases/ids.spvasm" >twice.spvasm
    saved twice.spvasm
    expect_text err "leaving out 1 repeats"
    expect_equal "$(grep -c 'BuiltIn Global' case.spvasm)" 1
}

test_blocks_out_of_order_are_mended_and_broken_ones_refused() {
    sed -e '/%entry = OpLabel/a OpBranch %first\n%last = OpLabel\nOpStore %to %word\nOpReturn\n%first = OpLabel' \
        -e '/OpStore/d; s/^OpReturn/OpBranch %last/' "$cases/ids.spvasm" >order.spvasm
    sed -i '1i ; Version: 1.0' order.spvasm
    saved order.spvasm --global 1 --arg '0=buffer 1' --arg '1=buffer 1 {7}'
    expect_text err "reordering blocks"
    expect_text launch 'arg: buffer 1 {0x00000007}' 'expect: {0x00000007}'
    local edit
    for edit in 's/OpBranch %last/OpBranch %uint/' '/OpBranch %last/d' '/OpFunctionEnd/d' '/%entry =/d'; do
        sed "$edit" order.spvasm >broken.spvasm
        spirvet 2 replay broken.spvasm
        expect_text err "invalid SPIR-V"
    done
}

# with_code GLOBALS VARIABLES CODE: the copying kernel, with more before its return.
with_code() {
    sed -e "/^%ids =/i %zero = OpConstant %uint 0\n%one = OpConstant %uint 1\n$1" \
        -e "/OpLabel/a $2\n" -e "/OpReturn/i $3\n" "$cases/ids.spvasm" >more.spvasm
}

test_what_only_some_devices_have_is_a_skip() {
    add_target sound VARIABLE_BYTES=0
    with_code '%shared = OpVariable %global CrossWorkgroup' ';' ';'
    spirvet 125 replay more.spvasm
    expect_text out "no program-scope variables"
    with_code ';' ';' '%old = OpAtomicIIncrement %uint %to %zero %zero'
    spirvet 125 replay more.spvasm
    expect_text out "lacks the scope or the order"
    with_code '%n = OpConstant %uint 40000\n%big = OpTypeArray %uint %n\n%own = OpTypePointer Function %big' \
        '%variable = OpVariable %own Function' ';'
    spirvet 125 replay more.spvasm
    expect_text out "this much private memory"
}

test_an_atomic_on_private_memory_is_undefined() {
    with_code '%own = OpTypePointer Function %uint' '%variable = OpVariable %own Function %zero' \
        '%old = OpAtomicIIncrement %uint %variable %one %zero'
    spirvet 2 replay more.spvasm
    expect_text err "an atomic on private memory"
}

test_an_overrun_of_a_derived_buffer_is_the_launchs_fault() {
    sed 's/%in %id/%in %far/' "$cases/ids.spvasm" >far.spvasm
    spirvet 2 replay far.spvasm
    expect_text err "the derived launch does not suit" "OpLoad on line 26" "--arg"
}

test_an_illegal_signature_is_refused() {
    bare struct | sed 's/OpTypeInt 8 0/OpTypeBool/' >bool.spvasm
    spirvet 2 replay bool.spvasm
    expect_text err "bool.spvasm:" "cannot be or hold a bool"
}

test_what_a_device_cannot_take_is_a_skip() {
    add_target sound
    bare struct | sed 's/Physical64/Physical32/' >narrow.spvasm
    spirvet 125 replay --json narrow.spvasm
    expect_json_text '.results[].reason' "32-bit addresses"
    bare struct | sed '/OpMemoryModel/i OpExtension "SPV_KHR_linkonce_odr"' >extended.spvasm
    spirvet 125 replay --json extended.spvasm
    expect_json_text '.results[].reason' cl_khr_spirv_linkonce_odr
}

test_a_users_command_can_be_the_oracle() {
    spirvet 0 gen --seed 1 --count 60 -o generated
    grep -l OpSelect generated/* >selecting
    cp "$(head -1 selecting)" big.spvasm
    spirv-as --target-env spv1.6 big.spvasm -o big.spv
    # As a C-Reduce test does, it opens the file by its name.
    printf '%s\n' '#!/bin/sh' 'spirv-dis big.spv | grep -q OpSelect' >test.sh
    chmod +x test.sh
    spirvet 0 minimize big.spv --interesting ./test.sh -o small.spv
    spirv-val small.spv
    spirv-dis --no-header small.spv >small.txt
    expect_text small.txt OpSelect
    [ "$(wc -l <small.txt)" -le 20 ] || fail "$(wc -l <small.txt) instructions are left"

    spirvet 0 minimize big.spvasm --interesting 'grep -q OpSelect' -o small.spvasm
    expect_text small.spvasm OpSelect '; run:'
    # shellcheck disable=SC2016 # the command's own shell expands it
    spirvet 2 minimize big.spv --interesting 'echo "no: $1" >&2; exit 3' -o never.spv
    expect_text err "must exit 0 on the input itself" "exit status 3: no: /"
    expect_equal "$(ls -A tmp)" ""
}

run_tests
