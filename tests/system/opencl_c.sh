#!/usr/bin/env bash
# Replaying source files. The test driver takes no OpenCL C, so it runs only the module;
# real_drivers_source.sh has the rest.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# kernel BODY: writes k.cl.
kernel() {
    printf '// run: "k" global 1\n// arg: buffer 2 {3, 4}\nkernel void k(global int *o) {\n%s\n}\n' \
        "$1" >k.cl
}

# expect_values TEXT OPTION...: what the reference computes for k.cl.
expect_values() {
    spirvet 0 replay k.cl -o case.spvasm "${@:2}"
    expect_text case.spvasm "expect: {$1}"
}

test_says_which_form_fails() {
    add_target good
    add_target bad FAULTS=corrupt:OpSDiv.i32
    kernel 'o[0] = 12 / o[0];'
    spirvet 1 replay k.cl
    expect_text out 'good (il): pass' 'On bad, the module fails; the source was not tested.'
    spirvet 1 replay k.cl --json
    expect_json '[.results[] | [.target, .fails]]' '[["good","neither"],["bad","module"]]'
    expect_equal "$(ls -A tmp)" ""
}

test_minimize_ends_with_short_source() {
    add_target bad FAULTS=corrupt:OpSDiv.i32
    printf '%s\n' 'int twice(int x) { return 2 * x; }' 'kernel void other(global int *o) { *o = 1; }' \
        'kernel void k(global int *o) {' 'int unset, d = D;' 'o[1] = twice(d);' \
        'if (d) o[0] = d / o[0];' '}' >k.cl
    spirvet 0 minimize k.cl --build-options=-DD=12 -o small.cl
    expect_text small.cl '// run: "k"' ' / '
    ! grep -E 'twice|other|unset|if' small.cl || fail "it is not small"
    rm k.cl
    spirvet 1 replay small.cl
    spirvet 0 minimize small.cl -o small.spvasm
    expect_text small.spvasm OpSDiv
}

test_a_title_names_nothing_that_the_source_lacks() {
    add_target bad FAULTS=corrupt:OpSDiv.i32
    add_target crashing FAULTS=segfault+pointer-in-memory
    kernel 'o[0] = 12 / o[0];'
    spirvet 0 export k.cl --target bad --repro wrong
    expect_equal "$(head -n1 wrong/k/report.md)" "# Wrong result from \`OpSDiv\`"
    spirvet 0 export k.cl --target crashing --repro crash
    expect_equal "$(head -n1 crash/k/report.md)" "# Build crashes on kernel \`k\`"
}

test_replay_as_a_reducers_test() {
    add_target bad FAULTS=corrupt:OpSDiv.i32
    kernel 'o[0] = 12 / o[0];'
    spirvet 0 replay k.cl --fails-with mismatch
    spirvet 1 replay k.cl --fails-with crash
    kernel 'o[0] = 12;'
    spirvet 1 replay k.cl --fails-with ''
    local body
    for body in 'int d; o[0] = 12 / d;' 'o[0] = 12 / o[0]; o[1] * 0x7fffffff;' 'o[0] = 12 /'; do
        kernel "$body"
        spirvet 2 replay k.cl --fails-with mismatch
    done
}

test_build_options_and_headers() {
    add_target good
    mkdir 'my headers' kernels
    printf '#pragma once\n#include "deep.h"\nenum { ONE = 1 };' >'my headers/one.h'
    echo '#define TWO 2' >'my headers/deep.h'
    echo 'inline int ten(void) { return 10; }' >kernels/ten.h
    echo '#error the header beside the file comes first' >ten.h
    kernel 'o[0] = ONE + TWO + ten(); o[1] = N + SUM;'
    { printf '#include <one.h>\n#include "one.h"\n#include "ten.h"\n/*\n#include "no.h"\n*/\n' &&
        cat k.cl; } >kernels/k.cl
    spirvet 0 replay kernels/k.cl -o k.cl --build-options='-I "my headers" -D N=5 -DSUM="1 + 1"'
    # The saved source stands alone.
    rm -r 'my headers' kernels
    expect_values '0x0000000d, 0x00000007'
    spirvet 0 replay case.spvasm
}

test_language_version() {
    add_target good
    kernel 'o[0] = __OPENCL_C_VERSION__;'
    expect_values '0x00000078, 0x00000004'
    expect_values '0x000000c8, 0x00000004' --build-options=-cl-std=CL2.0
    kernel 'o[0] = __OPENCL_C_VERSION__; o[1] = work_group_reduce_add(1);'
    expect_values '0x0000012c, 0x00000001'
    spirvet 2 replay k.cl --build-options=-cl-std=CL1.2
    expect_text err 'clang refuses it: k.cl:4:' work_group_reduce_add
    kernel 'o[1] = work_group_reduce_add(1) + typo;'
    spirvet 2 replay k.cl
    expect_text err "undeclared identifier 'typo'"
}

test_undefined_behaviour_is_not_optimised_away() {
    add_target good
    local row
    for row in 'o[0] = INT_MAX + o[0] > o[0];|overflows' 'o[0] = INT_MAX + 1;|-Winteger-overflow' \
        'int i = 0; o[i] = i++;|-Wunsequenced' 'int x; o[0] = x & 0;|uninitialised' \
        'for (int i = 0; i < 2; i++) { int x; if (i == 0) x = 5; o[i] = x; }|uninitialised' \
        'int *p; { int x = 1; p = &x; } o[0] = *p;|life'; do
        kernel "${row%|*}"
        spirvet 2 replay k.cl
        expect_text err 'undefined behaviour' "${row##*|}"
    done
    kernel 'int2 v; v.x = 7; o[0] = v.x; o[1] = (uint)INT_MAX + o[1];'
    expect_values '0x00000007, 0x80000003'
}

test_debug_information_is_the_same_in_every_run() {
    add_target good
    kernel 'o[0] = 1;'
    spirvet 0 replay k.cl --build-options=-g -o first.spvasm
    spirvet 0 replay k.cl --build-options=-g -o second.spvasm
    expect_equal "$(cat first.spvasm)" "$(cat second.spvasm)"
}

test_says_what_a_pointer_in_a_struct_needs() {
    add_target good
    echo 'typedef struct { global int *p; } view; kernel void k(view v) { *v.p = 1; }' >k.cl
    spirvet 2 replay k.cl --build-options=-cl-std=CL1.2
    expect_text err 'needs OpenCL C 2.0 and clang 17'
}

test_contraction_is_the_drivers_choice() {
    add_target good
    kernel 'float x = 0x1.001p0f; float p = x * x;
            o[0] = p - 0x1.002p0f == 0;'
    expect_values '?, 0x00000004'
    sed -i '1i#pragma OPENCL FP_CONTRACT OFF' k.cl
    expect_values '0x00000001, 0x00000004'
}

test_clang_gets_only_harmless_options() {
    add_target good
    kernel 'o[0] = 1;'
    echo '-o written' >options
    spirvet 0 replay k.cl --build-options='-fplugin=x.so -MD -MF written @options -I@options'
    expect_text err 'only the drivers get the build option -fplugin=x.so'
    [ ! -e written ] || fail "clang wrote a file"
    spirvet 2 replay k.cl --build-options=-D@options
    expect_text err '-D needs the name of a macro'
    local options
    for options in -fplugin=x.so '-I .'; do
        { echo "// build: \"$options\"" && cat k.cl; } >stranger.cl
        spirvet 2 replay stranger.cl
        expect_text err 'a file may not give the build option'
    done
    echo '#pragma clang __debug parser_crash' >k.cl
    spirvet 2 replay k.cl
    expect_text err 'crashed on it'
    expect_equal "$(ls -A tmp)" ""
}

test_finding_the_compilers() {
    add_target good
    kernel 'o[0] = 1;'
    local version
    version=$(clang -dumpversion | cut -d. -f1)
    mkdir bin
    ln -s "$(command -v clang)" "bin/clang-$version"
    expect_status 2 env PATH="$PWD/bin" "$build/spirvet" replay k.cl
    expect_text err "apt install llvm-spirv-$version"
    ln -s "$(command -v "llvm-spirv-$version")" bin/
    # No translator reads its bitcode.
    printf '#!/bin/sh\necho clang version 39.0.0\n' >bin/clang
    chmod +x bin/clang
    expect_status 0 env PATH="$PWD/bin" "$build/spirvet" replay k.cl
    expect_status 0 env PATH=/nowhere SPIRVET_CLANG="bin/clang-$version" "$build/spirvet" replay \
        k.cl --llvm-spirv "bin/llvm-spirv-$version"
    spirvet 2 replay k.cl --clang ./typo
    expect_text err '--clang: cannot run ./typo'
}

# As llvm-spirv writes it with opaque pointers.
test_printf_of_a_whole_array() {
    add_target good
    kernel 'printf("hello %s\n", "there");'
    spirvet 0 replay k.cl -o case.spvasm
    sed -E 's/(OpExtInst .* printf) .*/\1 %_str %_str_1/' case.spvasm >arrays.spvasm
    expect_text arrays.spvasm 'printf %_str %_str_1'
    spirvet 0 replay arrays.spvasm
    expect_text out 'hello there'
}

test_hip() {
    add_target good
    printf '%s\n' '// run: "twice" global 1' '// arg: buffer 1 {21}' \
        'extern "C" __attribute__((global)) void twice(int *p) { *p *= 2; }' >k.hip
    spirvet 0 replay k.hip -o case.spvasm
    # Newer clangs store a global pointer and load it as a generic one, with no cast.
    if grep -q 'OpBitcast %_ptr_Generic__ptr_CrossWorkgroup' case.spvasm; then
        expect_text out 'the reference cannot judge this' 'storage class without a cast'
    else
        expect_text case.spvasm 'expect: {0x0000002a}'
    fi
}

test_folders() {
    add_target good
    kernel 'o[0] = 1;'
    mkdir folder
    cp k.cl folder
    spirvet 0 replay folder --json
    expect_json '[.results[].file]' '["folder/k.cl"]'
    cp "$trivial" folder/t.spvasm
    spirvet 0 replay folder --json
    expect_json '[.results[].file]' '["folder/t.spvasm"]'
    expect_text err folder/k.cl
    # The contents decide.
    mv k.cl attachment.txt
    cp "$trivial" module.cl
    spirvet 0 replay attachment.txt module.cl
}

test_other_forms_are_named() {
    kernel 'o[0] = 1;'
    clang -target spir64 -c -emit-llvm k.cl -o bitcode
    clang -target spir64 -S -emit-llvm k.cl -o ir
    spirv-as "$trivial" -o module
    gzip <k.cl >packed.cl
    od -An -tx1 module >bytes
    od -tx4 module >words
    base64 module >encoded
    echo >blank.cl
    local row
    for row in 'bitcode|LLVM bitcode' 'ir|LLVM IR' 'packed.cl|gunzip' 'bytes|hex dump' \
        'words|hex dump' 'encoded|base64 -d' 'blank.cl|empty'; do
        spirvet 2 replay "${row%|*}"
        expect_text err "${row#*|}"
    done
}

run_tests
