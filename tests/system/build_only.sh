#!/usr/bin/env bash
# A module that cannot be run still reaches the compiler, and one kernel does not stop the others.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

racy() {
    sed 's/OpStore %to/OpStore %out/' "$cases/ids.spvasm" >race.spvasm
}

# with_kernel CAPABILITY GLOBALS PARAMETER_TYPE CODE: the copying kernel, and one named "other".
with_kernel() {
    sed -e "/OpCapability Kernel/a OpCapability $1" \
        -e '/OpEntryPoint/a OpEntryPoint Kernel %other "other"' \
        -e "/^%ids =/i $2\n%other_type = OpTypeFunction %void $3" "$cases/ids.spvasm" >two.spvasm
    printf '%b\n' '%other = OpFunction %void None %other_type' "%p = OpFunctionParameter $3" \
        '%start = OpLabel' "$4" OpFunctionEnd >>two.spvasm
}

with_image() {
    with_kernel ImageBasic "%image = OpTypeImage %void $1 0 0 0 0 Unknown $2" %image OpReturn
}

test_an_undefined_module_is_built_and_never_launched() {
    add_target sound
    racy
    spirvet 2 replay --json race.spvasm
    expect_json '.results[] | [.outcome, .reference]' '["skip","undefined"]'
    expect_json_text '.results[].reason' "it builds"
    expect_json_text '.bad_files[].reason' "data race"
    journal_has 1 build || fail "it was not built"
    spirvet 2 minimize race.spvasm -o never.spvasm
    spirvet 0 replay --json --build-only race.spvasm
    expect_json '.results[] | [.outcome, .compared]' '["pass",0]'
    expect_equal "$(journal run)" ""
}

test_a_crash_is_the_drivers_however_late_it_compiles() {
    racy
    local call
    for call in clBuildProgram clCreateKernel clGetProgramInfo; do
        only_target faulty "FAULTS=segfault@$call+int64"
        spirvet 1 replay --json race.spvasm
        expect_json '.results[] | [.outcome, .class, .step]' "[\"crash\",\"violation\",\"$call\"]"
        expect_json .bad_files '[]'
    done
}

test_such_a_crash_is_minimised_replayed_and_exported() {
    add_target faulty FAULTS=segfault@clGetProgramInfo
    racy
    spirvet 0 minimize race.spvasm -o small.spvasm
    expect_text small.spvasm 'spirvet-case: 2' 'compile-kernels:'
    ! grep -E '^; run:|OpStore' small.spvasm || fail "it keeps what the crash does not need"
    spirvet 0 minimize --build-only "$cases/ids.spvasm" -o same.spvasm
    expect_equal "$(grep -v '^;' same.spvasm)" "$(grep -v '^;' small.spvasm)"
    spirvet 1 replay small.spvasm
    spirvet 2 export race.spvasm --repro bugs
    expect_text err "export it with --build-only"
    spirvet 0 export small.spvasm --repro bugs
    expect_text bugs/small/report.md "No kernel is launched"
    cc bugs/small/repro.c -lOpenCL -o repro
    echo "$driver" >vendors/test.icd
    # A driver that was built with a sanitizer needs a host program that was.
    ! grep -q __asan_init "$driver" || return 0
    expect_status 0 ./repro 0
    expect_status 139 env TEST_DRIVER_FAULTS=segfault@clGetProgramInfo ./repro 0
}

test_a_stored_case_that_only_builds_replays() {
    add_target sound
    add_target faulty FAULTS=segfault@clCreateKernel
    spirvet 1 replay --json "$cases/../stored/format-2/compile-kernels.spvasm"
    expect_json '.results | map([.outcome, .launch])' '[["pass",null],["crash",null]]'
}

test_a_tool_gets_images_if_it_takes_a_trivial_one() {
    printf '%s\n' '#!/bin/sh' "! spirv-dis \"\$1\" | grep -q \"OpTypeImage.*\$2\"" >refuse
    chmod +x refuse
    add_command none "compile = ./refuse {input} D" "spirv = 1.0"
    add_command some "compile = ./refuse {input} 2D" "spirv = 1.0"
    with_image 2D ReadOnly
    spirvet 1 replay --json --build-only two.spvasm
    expect_json '.results | map(.outcome)' '["skip","build-failure"]'
}

test_a_kernel_with_an_image_is_built_where_the_device_has_them() {
    add_target plain
    add_target able IMAGES=1
    add_target faulty IMAGES=1 FAULTS=segfault@clGetProgramInfo
    with_image 2D ReadOnly
    spirvet 1 replay --json two.spvasm
    expect_json '.results | map([.outcome, .compared])' '[["skip",0],["pass",16],["crash",0]]'
    expect_json_text '.results[0].reason' ImageBasic
    expect_json_text '.results[1].left_out[]' '"other"' "an image"
    spirvet 0 replay --target able --kernel other two.spvasm
    expect_text out "only built"
    with_image 3D WriteOnly
    spirvet 125 replay --target able two.spvasm
    expect_text out cl_khr_3d_image_writes
}

test_a_kernel_that_cannot_be_judged_does_not_stop_the_others() {
    add_target faulty FAULTS=wrong-byte
    with_kernel Int8 ';' %global OpUnreachable
    spirvet 1 replay --json two.spvasm
    expect_json '.results[] | [.outcome, .class]' '["mismatch","violation"]'
    expect_text err '"other": undefined behaviour' OpUnreachable
    with_kernel Int8 ';' %global '%q = OpConvertUToPtr %global %far\nOpCopyMemory %p %q\nOpReturn'
    spirvet 1 replay --json two.spvasm
    expect_json '.results[] | [.outcome, .class]' '["mismatch","violation"]'
    expect_text err '"other": the reference cannot judge it'
}

test_a_module_that_must_be_linked_is_only_compiled() {
    sed -e '/OpCapability Kernel/a OpCapability Linkage' \
        -e '/BuiltIn/a OpDecorate %word_of LinkageAttributes "word_of" Import' \
        -e '/^%ids =/i %word_of = OpVariable %global CrossWorkgroup' "$cases/ids.spvasm" >part.spvasm
    add_target sound FAULTS=segfault@clBuildProgram
    add_target faulty FAULTS=segfault@clCompileProgram
    spirvet 1 replay --json part.spvasm
    expect_json '.results | map([.outcome, .step])' '[["pass",null],["crash","clCompileProgram"]]'
    expect_text err "imports word_of"
}

run_tests
