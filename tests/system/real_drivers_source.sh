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
    # Drivers have bugs. One of the lowering's would show on all of them. With only one driver,
    # a wrong value may be either's.
    expect_json '.results | group_by(.file) | map(select(all(.outcome != "pass")) |
        select(length > 1 or .[0].outcome != "mismatch")[0].file)' '[]'
    expect_equal "$(ls -A tmp)" ""
}

# PoCL adds these options when it compiles source, so that only its source goes wrong.
test_own_source() {
    awk '/^\[/ { is_pocl = $0 == "[pocl]" } is_pocl' "$real_targets" >targets.ini
    [ -s targets.ini ] || fail "$real_targets has no target [pocl]"
    echo 'env = POCL_EXTRA_BUILD_FLAGS=-Dinner=outer' >>targets.ini
    use_real_targets
    export SPIRVET_TARGETS=$PWD/targets.ini
    local body='int outer = N; { int inner = 1; o[0] = outer; }'
    echo "kernel void k(global int *o) { $body }" >wrong.cl
    echo "kernel void k(global int *o) { $body o[1] = __OPENCL_VERSION__; }" >own_value.cl
    printf '%s\n' 'kernel void k(global int *o) {' '#ifndef inner' 'o[0] = N;' '#endif' '}' >macro.cl
    printf '%s\n' '#pragma OPENCL EXTENSION cl_no_such_thing : enable' \
        'kernel void k(global int *o) { int inner = 1, outer = 2; }' >extension.cl
    spirvet 1 replay --json --timeout 60s --build-options=-DN=2 wrong.cl own_value.cl macro.cl \
        extension.cl
    expect_json '[.results[] | select(.route == "source") | [.outcome, .class, .fails]]' \
        '[["mismatch","violation","source"],["mismatch","divergence","neither"],["skip",null,"neither"],["skip",null,"neither"]]'
    expect_json_text '.results[].reason' "decide '#ifndef inner'" 'lacks cl_no_such_thing'
    expect_json '[.results[] | select(.route == "il").outcome] | unique' '["pass"]'

    # Stand-ins for a clang that breaks down. The driver then tells the parameters.
    printf '#!/bin/sh\necho version 1\n[ "$*" = --version ]\n' >broken
    chmod +x broken
    echo 'typedef struct { int a[3]; } s; kernel void k(global int *o, s v) { *o = v.a[2]; }' >struct.cl
    spirvet 0 replay --json --timeout 60s --clang ./broken --llvm-spirv ./broken struct.cl
    expect_json '[.results[] | [.route, .outcome, .reference]]' '[["source","pass","unsupported"]]'
    expect_json_text '.results[].launch' 'arg: {{0x00000001, 0x00000006, 0x0000000b}}'
}

# Debian 12 has no PoCL for us where bwrap is not allowed.
if [ -z "${SPIRVET_NEVER_SKIP:-}" ] && ! grep -qxF '[pocl]' "$real_targets"; then
    echo "Skipped: test_own_source, since $real_targets has no target [pocl]."
    unset -f test_own_source
fi
run_tests
