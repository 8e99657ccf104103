#!/usr/bin/env bash
# A file past a limit is refused before it costs much memory.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

grow_script=$(realpath "$(dirname "$0")/../scaling/grow.awk")

grow() {
    awk -v dimension="$1" -v n="$2" -f "$grow_script" >big
}

# insert_after PATTERN: the lines of standard input, into a copy of struct.spvasm.
insert_after() {
    cat >lines
    sed "/$1/r lines" "$cases/struct.spvasm" >big
}

# repeat COUNT TEXT: a line for each number from 1, with @ as that number and # as the one before.
repeat() {
    awk -v n="$1" -v text="$2" 'BEGIN {
        for (i = 1; i <= n; i++) { line = text; gsub(/@/, i, line); gsub(/#/, i - 1, line); print line }
    }'
}

copies() {
    head -n "$1" < <(yes "$2")
}

capped() (
    # ASan reserves terabytes of addresses.
    grep -q SPIRVET_SANITIZE:BOOL=ON "$build/CMakeCache.txt" || ulimit -v 1000000
    "$build/spirvet" "$@"
)

refused() {
    expect_status 2 capped replay big
    expect_text err "spirvet: big" "$1"
}

test_the_file_and_its_header() {
    head -c $(((32 << 20) + 1)) /dev/zero >big
    refused "limit of 33554432 bytes"
    copies 30000000 "" >big
    refused "big:1048577: the header is past the limit of 1048576 lines"
    copies 20000 "; build:" | insert_after "note:"
    refused "big:16388: the launch is past the limit of 16384 steps"
}

test_instructions() {
    copies 5000000 OpNop >big
    refused "big:524289: the module is past the limit of 524288 instructions"
    spirv-as "$cases/struct.spvasm" -o big
    copies 8000000 aab | tr 'ab\n' '\0\1\0' >>big
    refused "limit of 524288 instructions"
}

test_the_shape_of_a_module() {
    sed 's/%entry/%4000000000/' "$cases/struct.spvasm" | spirv-as --preserve-numeric-ids -o big -
    refused "the id bound 4000000001 is past the limit of 1048576"
    grow kernels 4096
    refused "limit of 4096 kernels"
    grow blocks 16384
    refused "limit of 32768 blocks"
}

test_many_small_functions_are_lowered_in_little_memory() {
    grow functions 20000
    expect_status 0 capped replay --show-source big
    expect_equal "$(grep -c '^void f' out)" 20000
}

# in_mib MEBIBYTES ARGUMENT...
in_mib() (
    ulimit -v $(($1 << 10))
    exec "$build/spirvet" "${@:2}"
)

# until_it_fits MESSAGE ARGUMENT...: the message comes once there is enough memory.
until_it_fits() {
    local mib=8 shortages=0 status
    until in_mib $mib --version &>/dev/null; do
        mib=$((mib + 1))
    done
    for (( ; mib < 200; mib += 2, shortages++)); do
        status=0
        in_mib $mib "${@:2}" 2>err || status=$?
        [ "$status $(cat err)" = "125 spirvet: out of memory" ] || break
    done
    expect_text err "$1"
    expect_equal "$status $((shortages > 1))" "2 1"
}

# Step by step, the shortage strikes both our own code and SPIRV-Tools.
test_running_out_of_memory() {
    ! grep -q SPIRVET_SANITIZE:BOOL=ON "$build/CMakeCache.txt" || return 0
    grow instructions 10000
    sed -i 's/OpStore %out %v0/OpStore %v0 %out/' big
    until_it_fits "invalid SPIR-V" replay --show-source big
}

test_types() {
    { echo "%t0 = OpTypeStruct %uint" && repeat 128 "%t@ = OpTypeStruct %t#"; } |
        insert_after "%uint ="
    refused "big:146: a type is past the limit of 128 levels"
    { echo "%t0 = OpTypeStruct %uint" && repeat 1000 "%t@ = OpTypePointer Function %t#"; } |
        insert_after "%uint ="
    refused "big:146: a type is past the limit of 128 levels"
    { echo "%t0 = OpTypeStruct %uint" && repeat 100 "%t@ = OpTypeStruct %t# %t#"; } |
        insert_after "%uint ="
    refused "big:37: a type is past the limit of 1048576 members"
    # Each is only two pointers in size.
    { echo "%t0 = OpTypeStruct %uint" &&
        repeat 60 "%p@ = OpTypePointer Function %t# %t@ = OpTypeStruct %p@ %p@"; } |
        insert_after "%uint ="
    refused "a type is past the limit of 1048576 members"
}

test_decorations() {
    copies 100000 "OpDecorate %out Alignment 4" | insert_after OpEntryPoint
    refused "big:79: decorations are past the limit of 64 on one id"
    # Each line doubles them.
    { echo "OpDecorate %group Restrict" && echo "%group = OpDecorationGroup" &&
        copies 60 "OpGroupDecorate %group %group"; } | insert_after OpEntryPoint
    refused "big:23: decorations are past the limit"
}

test_calls() {
    {
        echo "%plain = OpTypeFunction %void"
        echo "%f0 = OpFunction %void None %plain %l0 = OpLabel OpReturn OpFunctionEnd"
        repeat 1000 "%f@ = OpFunction %void None %plain %l@ = OpLabel \
            %c@ = OpFunctionCall %void %f# OpReturn OpFunctionEnd"
    } | insert_after "%type ="
    # Innermost first, so that no one search goes deep.
    repeat 1000 "%k@ = OpFunctionCall %void %f@" >lines
    sed -i '/%entry =/r lines' big
    refused "calls nest deeper than the limit of 1000"
}

test_arguments() {
    { printf '; arg: buffer 1 {' && copies 15000000 0, | tr -d '\n' && echo '0}'; } |
        insert_after "run:"
    refused "big:7: arg: it is past the limit of 1048576 values"
    { printf '; arg: bytes ' && copies 15000000 00 | tr -d '\n' && echo; } | insert_after "run:"
    refused "big:7: arg: all arguments together are past the limit of 1048576 values"
    sed 's/buffer 1/buffer 2097153/' "$cases/struct.spvasm" >big
    refused "big:7: argument 0: it must hold from one element up to the limit of 16777216 bytes"
    sed 's/run: "copy"/& global 1024,1025/' "$cases/struct.spvasm" >big
    refused "big:6: a run takes from one work-item to the limit of 1048576"
}

test_a_huge_type_needs_its_argument_given() {
    sed -e '/^;/d; /OpStore/d' -e 's/%pointer = .*/%n = OpConstant %uint 16000000\
%huge = OpTypeArray %uchar %n\n%pointer = OpTypePointer CrossWorkgroup %huge/' \
        "$cases/struct.spvasm" >big
    refused "would pass the limit of 1048576 values; give it, as in --arg '0=buffer 1'"
    expect_status 125 capped replay big --arg '0=buffer 1'
    expect_text out "the case is legal and defined"
}

test_the_reference_gives_up_on_an_endless_loop() {
    sed 's/OpReturn/OpBranch %loop\n%loop = OpLabel\nOpBranch %loop/' "$cases/struct.spvasm" >big
    expect_status 125 capped replay big
    expect_text out "the reference stops at its limit of 50000000 steps"
}

test_many_equal_names_are_written_as_numbers() {
    grow names 20000
    expect_status 125 capped replay big -o saved
    expect_equal "$(grep -cE '^ *OpName %[0-9]+ "same"$' saved)" 20000
    sed -i 's/OpStore %out %v0/OpStore %v0 %out/' big
    refused "big:$(grep -n OpStore big | cut -d: -f1): invalid SPIR-V"
}

run_tests
