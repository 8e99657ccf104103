#!/usr/bin/env bash
# A case that a device cannot take is a skip with its reason, and never reaches the driver.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# expect_skip SETTING REASON ARGUMENT...
expect_skip() {
    add_target limited "$1" FAULTS=segfault@clCreateProgramWithIL
    add_target able PARAMETER_BYTES=2048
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
    add_target faulty FAULTS=error KERNEL_ITEMS=2 SIDE_ITEMS=2
    spirvet 1 replay --json case.spvasm
    expect_json '.results | map(.outcome)' '["skip","skip","api-error"]'
    expect_json_text '.results[0].reason' "larger than the kernel takes"
}

test_local_memory_that_the_driver_adds() {
    add_target limited FAULTS=error KERNEL_LOCAL_BYTES=32769
    add_target faulty FAULTS=error KERNEL_LOCAL_BYTES=32768
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map(.outcome)' '["skip","api-error"]'
    expect_json_text '.results[0].reason' "more local memory than the device has"
}

test_specialization_before_opencl_2_2() {
    expect_skip VERSION=2.1 "needs OpenCL 2.2" "$cases/spec.spvasm" --spec 7=01000000
}

run_tests
