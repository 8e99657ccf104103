#!/usr/bin/env bash
# The source route on the drivers that the targets file $SPIRVET_REAL_TARGETS names.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

require_real_targets
kernels=$(realpath "$cases/../../unit/kernels")

# compile NAME OPTION...
compile() {
    local translator
    translator=$(command -v "llvm-spirv-$(clang -dumpversion | cut -d. -f1)" || echo llvm-spirv)
    clang -target spir64 "${@:2}" -fno-vectorize -fno-slp-vectorize -emit-llvm \
        -c "$kernels/$1.cl" -o "$1.bc"
    "$translator" --spirv-max-version=1.0 "$1.bc" -o "$1.spv"
}

# One test, because a driver's first start with an empty cache is slow.
test_source_route() {
    use_real_targets
    # Only the plainest features, and not half, so that no driver skips a case.
    spirvet 0 gen --seed 1 --count 4 --mask 0x1ffffff7:0x1f:64:1024:16:1024:1024 -o generated
    compile source_control -cl-std=CL2.0 -O0
    compile source_memory -cl-std=CL1.2 -O2
    compile source_numbers -cl-std=CL1.2 -O2

    spirvet '0|1' replay --json --route source --timeout 60s generated ./*.spv \
        "$kernels/source_rare.spvasm"
    expect_json '.results | map([.route, .reference]) | unique' '[["source","finished"]]'
    expect_json '.results | map(.file) | unique | length' 8
    # Drivers have bugs. One of the lowering's would show on all of them.
    expect_json '.results | group_by(.file) | map(select(all(.outcome != "pass"))[0].file)' '[]'
    expect_equal "$(ls -A tmp)" ""
}

run_tests
