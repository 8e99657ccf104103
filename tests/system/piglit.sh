#!/usr/bin/env bash
# What export --piglit writes. Piglit is 2 GB, so scripts/check-piglit runs it and these tests do not.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

regressions=$(realpath "$cases/../../../corpus/regressions")

expect_valid_opencl_c() {
    expect_status 0 clang -target spir64 -cl-std=CL2.0 -fsyntax-only "$@"
}

test_a_run_becomes_a_section() {
    spirvet 0 export "$cases/../stored/format-2/work_size.spvasm" --piglit tests
    expect_equal "$(<out)" tests/work_size.cl
    expect_text tests/work_size.cl 'build_options: -cl-std=CL3.0' 'kernel_name: k' 'dimensions: 2' \
        'global_size: 5 3 1' 'local_size: 2 2 1' 'global_offset: 100 7 0' \
        'arg_in: 0 buffer uint[19] repeat 0xeeeeeeee' \
        'arg_out: 0 buffer uint[19] 0x64070420 0x65070421'
    expect_text tests/work_size.cl 'clc_version_min: 20'
    expect_valid_opencl_c tests/work_size.cl
    spirvet 0 export "$cases/sub_groups.spvasm" --piglit tests
    expect_text tests/sub_groups.cl 'extensions: cl_khr_subgroup_non_uniform_arithmetic'
    expect_text err "fails on a device that spirvet skips" "how the driver forms sub-groups"
}

test_the_regressions_are_exported_or_refused_with_the_reason() {
    spirvet 2 export "$regressions" --piglit tests
    expect_text err "argument_of_wrong_size.spvasm: not exported: program-tester cannot expect" \
        "compile_twice.spvasm: not exported: program-tester cannot compile and link" \
        "pointer_as_initializer.spvasm: not exported: cannot lower" \
        "direct_struct_parameter.spvasm passed as OpenCL C"
    [ "$(wc -l <out)" -ge 90 ] || fail "too many are refused"
    expect_text out tests/rebuild_with_new_spec_value-2.cl
    expect_text tests/struct_param_byval_packed_in_natural.cl 'arg_in: 0 uchar16' 'uchar padding[4];'
    expect_text tests/negative_half_distance.cl 'require_device_extensions: cl_khr_fp16' \
        'local_size: NULL' '0 0 0 2 0x3ff5 0x4005 0x4000'
    local wrapped
    mapfile -t wrapped < <(grep -l spirvet_wrapper tests/*.cl)
    expect_valid_opencl_c "${wrapped[@]}"
}

test_text_stays_text() {
    local name="*/ !*/ [test] #error \\\\"
    sed -e "2a ; note: $name" -e "s|\"copy\"|\"$name\\\\\"|" "$cases/struct.spvasm" >'odd !*.spvasm'
    spirvet 0 export 'odd !*.spvasm' --piglit tests
    local file
    file=$(<out)
    expect_equal "$(grep -cF '!*/' "$file")" 1
    expect_equal "$(sed '/^!\*\/$/q' "$file" | grep -c error)" 0
    expect_valid_opencl_c "$file"
}

test_only_an_earlier_export_is_replaced() {
    spirvet 0 export "$cases/struct.spvasm" --piglit tests
    spirvet 0 export "$cases/struct.spvasm" --piglit tests
    echo "// by hand" >tests/struct.cl
    spirvet 2 export "$cases/struct.spvasm" --piglit tests
    expect_text err "it would replace tests/struct.cl"
    expect_equal "$(<tests/struct.cl)" "// by hand"
    spirvet 2 export "$cases/struct.spvasm" --piglit tests --repro bugs
    expect_text err "one of --cts"
}

test_a_source_file_keeps_its_own_text() {
    cat >roots.cl <<'END'
// A remark that ends like a launch: !*/
kernel void roots(global float *out, int first) { out[get_global_id(0)] = sqrt((float)first); }
END
    spirvet 0 export roots.cl --piglit tests
    expect_text tests/roots.cl 'kernel void roots(global float *out, int first)' 'spirvet_allow('
    expect_equal "$(grep -cF '!*/' tests/roots.cl)" 1
    expect_valid_opencl_c tests/roots.cl
    spirvet 2 export roots.cl --piglit .
    expect_text err "it would replace"
}

run_tests
