# shellcheck shell=bash
# The first inputs of each fuzzer, made from the project's own files. Each function fills the
# current folder, and needs $root and $build.
# shellcheck disable=SC2154

seed_case() {
    cp "$root"/tests/system/cases/*.spvasm "$root"/corpus/regressions/suite/*_half.spvasm \
        "$root"/corpus/regressions/suite/*_undef.spvasm .
}

assemble() {
    local file version
    for file in "$@"; do
        version=$(sed -n 's/^; Version: //p' "$file")
        spirv-as --target-env "spv${version:-1.2}" "$file" -o "$(basename "$file" .spvasm).spv"
    done
}

seed_module() {
    assemble "$root"/tests/system/cases/*.spvasm "$root"/corpus/regressions/suite/*.spvasm
}

# A module for each kernel of an OpenCL C file, since small ones run faster.
compile_kernels() {
    local name kernel
    name=$(basename "$1" .cl)
    clang -cl-std=CL2.0 -target spir64 -O2 -fno-vectorize -fno-slp-vectorize -w -emit-llvm -c "$1" \
        -o parts/all.bc
    "llvm-spirv-$(clang -dumpversion | cut -d. -f1)" --spirv-max-version=1.2 parts/all.bc
    # llvm-spirv 14 computes with halves, but declares only that it points to them.
    spirv-dis --raw-id --no-indent parts/all.spv | sed s/Float16Buffer/Float16/ >parts/all.spvasm
    while read -r _ _ kernel _; do
        awk -v kernel="$kernel" '!/^OpName|Export$/ && !(/^OpEntryPoint/ && $3 != kernel) &&
            !(/^OpExecutionMode/ && $2 != kernel)' parts/all.spvasm |
            spirv-as --target-env spv1.2 - -o - |
            spirv-opt --skip-validation --eliminate-dead-functions --eliminate-dead-const - \
                -o "$name-${kernel#%}.spv"
    done < <(grep '^OpEntryPoint' parts/all.spvasm)
}

seed_interpreter() {
    local file
    "$build/spirvet" gen --seed 1 --count 40 -o parts >/dev/null 2>&1
    assemble parts/*.spvasm "$root"/tests/system/cases/*.spvasm "$root"/tests/unit/kernels/*.spvasm
    for file in "$root"/tests/unit/kernels/{ordinary,source_*}.cl; do
        compile_kernels "$file"
    done
    rm -r parts
}

# What a real worker says, kept by its launcher; and crashes with real drivers' logs.
seed_replies() {
    local fault log
    for fault in "" ignore-spec hostile-log segfault; do
        cat >targets.ini <<-END
			[recorded]
			icd = $build/libspirvet-test-driver.so
			env = TEST_DRIVER_FAULTS=$fault
			launcher = sh -c '"\$@"; test "\$2" != --foreground || cp "\$4" replies-$fault' sh
		END
        "$build/spirvet" replay --targets targets.ini --route il --debug \
            "$root/tests/system/cases/sequence.spvasm" >/dev/null 2>&1 || [ $? -eq 1 ]
    done
    rm targets.ini
    for log in "$root"/tests/unit/logs/*; do
        cat replies-segfault "$log" >"$(basename "$log")"
    done
}

# The manual's examples.
seed_targets() {
    sed -n '/^    \[/,/^$/p' "$root/docs/reference/targets.md" >targets.ini
}

seed_expectations() {
    grep -E '^    (# |[^ ]+,[A-Z])' "$root/docs/reference/ci.md" >fails.txt
    grep -E '^    (\^|.*@.*\$$)' "$root/docs/reference/ci.md" >skips.txt
}

seed_pattern() {
    printf 'op=OpSDiv bits=32..64 spec-op in-loop; op=build position=2..' >division
    printf 'class=Memory storage=Function type=struct bytes=12 operand:half CPacked' >memory
}
