#!/usr/bin/env bash
# A case that a device cannot take is a skip with its reason, and never reaches the driver.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# expect_skip SETTING REASON ARGUMENT...
expect_skip() {
    add_target limited "$1" FAULTS=segfault@clCreateProgramWithIL
    add_target able PARAMETER_BYTES=2048 FLOAT_CONFIG=0x86
    spirvet 0 replay --json "${@:3}"
    expect_json '.results | map(.outcome)' '["skip","pass"]'
    expect_json_text '.results[0].reason' "$2"
    spirvet 125 replay --target limited "${@:3}"
    expect_text out "$2"
    expect_text err "every target skipped"
    expect_equal "$(journal fault)" ""
}

test_address_bits() {
    expect_skip ADDRESS_BITS=32 "the module has 64-bit addresses, and the device 32-bit" "$trivial"
}

test_il_version() {
    sed 's/Version: 1.0/Version: 1.2/' "$trivial" >case.spvasm
    expect_skip "IL=SPIR-V_1.0 SPIR-V_1.1" "is SPIR-V 1.2, and the device takes 1.0 1.1" case.spvasm
}

test_fp16() {
    sed 's/OpCapability Kernel/&\nOpCapability Float16/' "$trivial" >case.spvasm
    expect_skip FP16=0 cl_khr_fp16 case.spvasm
}

test_fp64() {
    sed 's/OpCapability Kernel/&\nOpCapability Float64/' "$trivial" >case.spvasm
    expect_skip FP64=0 "no double precision" case.spvasm
}

test_parameter_size() {
    expect_skip PARAMETER_BYTES=15 "take 16 bytes, and the device's limit is 15" \
        "$cases/struct.spvasm"
    only_target exact PARAMETER_BYTES=16
    spirvet 0 replay "$cases/struct.spvasm"
}

test_a_work_group_that_is_too_large_for_the_built_kernel() {
    sed 's/^; run: .*/; run: "k" global 2 local 2/; /expect:/d; /OpStore/d' "$trivial" >case.spvasm
    add_target limited FAULTS=error KERNEL_ITEMS=1
    add_target narrow FAULTS=error SIDE_ITEMS=1
    add_target four-dimensional FAULTS=error SIDE_ITEMS=1 DIMENSIONS=4
    add_target faulty FAULTS=error KERNEL_ITEMS=2 SIDE_ITEMS=2
    spirvet 1 replay --json case.spvasm
    expect_json '.results | map(.outcome)' '["skip","skip","skip","api-error"]'
    expect_json_text '.results[0].reason' "larger than the kernel takes"
}

test_local_memory_that_the_driver_adds() {
    add_target limited FAULTS=error KERNEL_LOCAL_BYTES=32769
    add_target late FAULTS=error@clWaitForEvents KERNEL_LOCAL_BYTES=32769
    add_target faulty FAULTS=error KERNEL_LOCAL_BYTES=32768
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map(.outcome)' '["skip","skip","api-error"]'
    expect_json_text '.results[0].reason' "more local memory than the device has"
}

test_specialization_before_opencl_2_2() {
    expect_skip VERSION=2.1 "needs OpenCL 2.2" "$cases/spec.spvasm" --spec 7=01000000
}

# with_code CONSTANTS INSTRUCTIONS: the trivial case with more in it, as case.spvasm.
with_code() {
    sed "s/.*%answer = .*/&\n$1/; s/.*OpReturn.*/$2\n&/" "$trivial" >case.spvasm
}

# with_barrier SEMANTICS
with_barrier() {
    with_code "%group = OpConstant %uint 2\n%order = OpConstant %uint $1" \
        "OpControlBarrier %group %group %order"
    sed -i 's/^; run: .*/& global 1 local 1/' case.spvasm
}

test_opencl_1_2_has_only_sequentially_consistent_barriers() {
    local semantics
    for semantics in 0x100 0x108; do
        with_barrier "$semantics"
        rm -f targets.ini
        expect_skip VERSION=1.2 "the scope or the order" case.spvasm
    done
    with_barrier 0x110
    only_target old VERSION=1.2
    spirvet 0 replay case.spvasm
}

test_opencl_1_2_has_no_generic_pointers_whatever_it_answers() {
    sed 's/OpCapability Kernel/&\nOpCapability GenericPointer/' "$trivial" >case.spvasm
    expect_skip VERSION=1.2 "no generic address space" case.spvasm
    only_target newer VERSION=2.0 UNANSWERED=0x1069
    spirvet 0 replay case.spvasm
}

test_debug_information_is_stripped_only_for_a_device_without_it() {
    sed 's/OpCapability Kernel/&\n%debug = OpExtInstImport "OpenCL.DebugInfo.100"/' "$trivial" \
        >case.spvasm
    add_target plain EXTENSIONS=
    add_target able EXTENSIONS=cl_khr_spirv_extended_debug_info
    spirvet 0 replay --json case.spvasm
    expect_json '.results | map([.outcome, (.explanation // "" | test("stripped"))])' \
        '[["pass",true],["pass",false]]'
    expect_equal "$(journal build | cut -d' ' -f3 | sort -u | wc -l)" 2
}

test_what_a_device_names_through_spirv_queries() {
    local uses='OpExtension "SPV_KHR_linkonce_odr"\n%debug = OpExtInstImport "OpenCL.DebugInfo.100"'
    sed "s/OpCapability Kernel/&\n$uses/" "$trivial" >case.spvasm
    add_target silent
    add_target extended EXTENSIONS=cl_khr_spirv_queries
    add_target newest VERSION=3.1
    spirvet 0 replay --json case.spvasm
    expect_json '.results | map(.outcome)' '["skip","pass","pass"]'
}

test_a_linker() {
    sed 's/^; build:/; compile-and-link:/' "$trivial" >case.spvasm
    expect_skip LINKER=0 "no linker" case.spvasm
}

test_correctly_rounded_division() {
    sed 's/^; build:/& "-cl-fp32-correctly-rounded-divide-sqrt"/' "$trivial" >case.spvasm
    expect_skip FLOAT_CONFIG=6 "no correctly rounded division" case.spvasm
}

test_float_arithmetic_in_the_embedded_profile() {
    with_code '%float = OpTypeFloat 32\n%zero = OpConstant %float -0' '%sum = OpFAdd %float %zero %zero'
    add_target finite PROFILE=EMBEDDED_PROFILE FLOAT_CONFIG=4
    add_target truncating PROFILE=EMBEDDED_PROFILE FLOAT_CONFIG=10
    add_target usual PROFILE=EMBEDDED_PROFILE
    spirvet 0 replay --json case.spvasm
    expect_json '.results | map(.outcome)' '["skip","skip","pass"]'
}

test_conversions_on_a_device_that_rounds_toward_zero() {
    with_code '%float = OpTypeFloat 32' '%real = OpConvertUToF %float %answer'
    add_target truncating PROFILE=EMBEDDED_PROFILE FLOAT_CONFIG=8
    add_target rounding PROFILE=EMBEDDED_PROFILE
    spirvet 0 replay --json case.spvasm
    expect_json '.results | map(.outcome)' '["skip","pass"]'
}

test_a_campaign_says_why_it_skips() {
    add_target truncating PROFILE=EMBEDDED_PROFILE FLOAT_CONFIG=8
    spirvet 0 fuzz --seed 1 --cases 200 --corpus corpus
    expect_text err "truncating: skipped a case: " "floats more loosely"
}

test_halves_without_infinities() {
    with_code '%half = OpTypeFloat 16\n%one = OpConstant %half 1' '%sum = OpFAdd %half %one %one'
    sed -i 's/OpCapability Kernel/&\nOpCapability Float16/' case.spvasm
    expect_skip HALF_CONFIG=8 "floats more loosely" case.spvasm
}

test_generated_cases_fit_the_least_embedded_device() {
    add_target least PROFILE=EMBEDDED_PROFILE ADDRESS_BITS=32 FP64=0 PARAMETER_BYTES=256 \
        LOCAL_BYTES=1024 CONSTANT_BYTES=1024 VARIABLE_BYTES=0 LINKER=0
    spirvet 0 fuzz --seed 1 --cases 300
    spirvet 0 report --json
    expect_json '.targets[] | [.cases, .skipped]' '[300,0]'
}

test_a_buffer_beyond_the_largest_allocation() {
    # One element, and the guard.
    add_target limited FAULTS=error@clCreateBuffer BUFFER_BYTES=259
    add_target faulty FAULTS=error@clCreateBuffer BUFFER_BYTES=260
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map(.outcome)' '["skip","api-error"]'
    expect_json_text '.results[0].reason' "a buffer is larger"
}

test_a_worker_that_is_killed_accuses_nobody() {
    add_target starved FAULTS=killed+struct-parameter
    spirvet 125 replay --json "$cases/struct.spvasm"
    expect_json '.results[] | [.outcome, .reason]' \
        '["skip","the worker was ended from outside, by SIGKILL"]'
    spirvet 0 fuzz --seed 1 --jobs 1 --cases 20
    spirvet 0 report --json
    expect_json '[.findings, .flaky, (.targets[0] | .skipped > 0, .cases + .skipped)]' '[[],[],true,20]'
}

run_tests
