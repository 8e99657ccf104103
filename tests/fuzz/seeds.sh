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

# Cut down, since counts and repeated rows would take most of the changes.
seed_corpus() {
    local file
    for file in "$root"/tests/system/stored/*/{runs,decisions}/*.json; do
        jq -c '(.. | .features? | objects) |= {half} |
            (.observations | arrays) |= unique_by(.kind, .target)' "$file" >"$(basename "$file")"
    done
}

seed_source() {
    cp "$root"/tests/system/cases/*.cl .
    cat >directives.cl <<-'END'
		-cl-std=CL2.0 -DA=1 -D 'B(x)="x y"' -cl-mad-enable -I .
		// build: "-DA"
		// run: "k" global 2
		// arg: buffer 2
		#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		#pragma OPENCL FP_CONTRACT OFF
		#if A /* a */
		#define C(x) \
		    '\'' "\"" 1e+3
		#endif
		kernel void k(global int *p) { if (*p) p[1] = C(2) ? 3 : 4; }
	END
}

seed_log() {
    cp "$root"/tests/unit/logs/* .
    echo _ZN4llvm6detail3mapIiE3getEv.cold >mangled
    echo '(anonymous namespace)::a<b>::operator()(int) const' >demangled
    printf 'kernel 2 1 1 k\nglobal float4*\nprivate half\nlocal struct s*\n' >kernels
}

seed_printf() {
    printf 'l|id %%lu\n|id 2\nid 0\nid 1\n' >ids
    printf 'dus|%%-5hhd %%#x %%.3s\n|-44   0x7 %%-5\n' >integers
    printf 'fe|%%08.2f %%a\n|00000.10 0x1.98eaecp-4\n' >floats
    printf 'nvs|%%G %%+v2hle %%p\n|NAN +1.000000e-01,+nan (nil)\n' >others
}
