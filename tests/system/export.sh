#!/usr/bin/env bash
# Exported tests and reproducers are built, and run on the test driver.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

regressions=$(realpath "$cases/../../../corpus/regressions/suite")
suite=checkout/test_conformance/spirv_new
# A sanitized driver loads only into a sanitized program.
read -ra compiler <<<"${SPIRVET_TEST_COMPILER:-cc}"

new_checkout() {
    cp -r "$cases/../mock_suite" checkout
}

# listed FILE PATTERN: the entries of a CMake list.
listed() {
    sed -n "s/^ *\\([^ ]*$2\\))\\{0,1\\}\$/\\1/p" "$suite/$1"
}

# Builds only what the two CMake lists name, as one unit to save time.
build_suite() {
    local module version
    for module in $(listed spirv_asm/CMakeLists.txt 'spvasm[0-9]*' | grep -v '^own'); do
        version=$(dirname "$module" | sed 's/^\.$/spv1.0/')
        mkdir -p "spirv_bin/$(dirname "$module")"
        spirv-as --target-env "$version" "$suite/spirv_asm/$module" -o "spirv_bin/${module/spvasm/spv}"
        spirv-val --target-env "$version" "spirv_bin/${module/spvasm/spv}"
    done
    listed CMakeLists.txt '\.cpp' | sed 's/.*/#include "&"/' >all.cpp
    "${compiler[@]}" -std=c++17 -Wall -Wextra -Werror -I"$suite" all.cpp -lOpenCL -lstdc++ -o suite
}

# on_driver STATUS [SETTING=VALUE]... COMMAND...
on_driver() {
    echo "$driver" >vendors/test.icd
    expect_status "$1" env ASAN_OPTIONS=detect_leaks=0 "${@:2}"
}

test_the_checked_in_cases_are_what_spirvet_writes() {
    spirvet 0 gen --suite -o suite
    expect_equal "$(find suite -name 'shared_spec_id_*' | wc -l)" 16
    local file
    for file in suite/*; do
        diff <(grep '^;' "$file") <(grep '^;' "$regressions/${file#*/}")
        cmp <(spirv-as "$file" -o -) <(spirv-as "$regressions/${file#*/}" -o -)
    done
}

test_the_table_has_a_row_for_each_case_and_a_column_for_each_driver() {
    add_target sound
    add_target faulty FAULTS=ignore-spec FP16=0
    spirvet 1 replay --table "$regressions"
    tr -s ' ' <out >table
    expect_text table 'TEST sound faulty' 'shared_spec_id_03_different_defaults_unset.spvasm pass pass' \
        'shared_spec_id_04_different_defaults_set.spvasm pass mismatch' \
        'struct_param_direct_half.spvasm pass skip'
    expect_equal "$(grep -c '\.spvasm pass ' table)" "$(find "$regressions" -name '*.spvasm' | wc -l)"
}

test_exported_tests_pass_fail_and_skip_as_they_should() {
    new_checkout
    # A pointer member makes the layout depend on the address width.
    sed -e 's/^ *%pair = .*/%to = OpTypePointer CrossWorkgroup %uint\n%pair = OpTypeStruct %to %uint/' \
        -e 's/{0x11,/{0x0,/; s/Version: 1.0/Version: 1.2/' "$cases/struct.spvasm" >id-with-pointer.spvasm
    { echo '; run: "copy" global 1' && cat "$cases/ids.spvasm"; } >wide.spvasm
    sed -e 's/Physical64/Physical32/; /Int64/d; /%ulong = /d; s/%ulong/%uint/' wide.spvasm >narrow.spvasm
    spirvet 0 export "$regressions" id-with-pointer.spvasm wide.spvasm narrow.spvasm --cts checkout
    expect_text "$suite/spirv_asm/wide.spvasm32" 'OpLoad %v3uint' 'OpUConvert %v3ulong'
    expect_text "$suite/spirv_asm/narrow.spvasm64" 'OpLoad %v3ulong' 'OpUConvert %v3uint'
    mv out names
    expect_text "$suite/test_case_id_with_pointer.cpp" 'expect(result0, 8, 4' 'expect(result0, 4, 4'
    expect_text "$suite/test_struct_param_direct_packed.cpp" '"Kernel Arguments"' "interpreter alone"
    expect_text "$suite/test_struct_param_direct_nested.cpp" OpenCL-Docs/issues/1064
    build_suite
    local name
    while read -r name; do
        on_driver 0 ./suite "$name"
        on_driver 0 TEST_DRIVER_ADDRESS_BITS=32 ./suite "$name"
    done <names
    on_driver 0 TEST_DRIVER_FAULTS=padding ./suite spec_composite_middle_padding_implicit
    on_driver 1 TEST_DRIVER_FAULTS=wrong-byte ./suite struct_param_direct_one_type
    expect_text out 'of argument 1, from member .' 'of argument 0: expected ' ' (0x4030201), seen '
    on_driver 1 TEST_DRIVER_FAULTS=ignore-spec ./suite shared_spec_id_04_different_defaults_set
    expect_text out 'from SpecId 7: expected 0x12345678, seen 0x00000011'
    on_driver 1 TEST_DRIVER_FAULTS=overrun ./suite struct_param_byval_packed
    expect_text out 'past the end'
    on_driver 77 TEST_DRIVER_FP16=0 ./suite struct_param_byval_half
    on_driver 77 TEST_DRIVER_FP64=0 ./suite struct_param_byval_double
    on_driver 77 TEST_DRIVER_IL=SPIR-V_1.0 ./suite case_id_with_pointer
}

test_a_spec_id_is_never_exported_in_spirv_1_0() {
    new_checkout
    add_target sound
    sed 's/^; Version: .*/; Version: 1.0/' "$cases/spec.spvasm" >old.spvasm
    spirvet 0 export old.spvasm --cts checkout
    expect_text err "exported as SPIR-V 1.1"
    expect_text "$suite/spirv_asm/spv1.1/old.spvasm64" '; Version: 1.1' SpecId
    spirvet 0 export old.spvasm --repro bugs
    expect_equal "$(grep -rhoE '^; Version: .*' bugs | sort -u)" '; Version: 1.1'
}

test_exporting_twice_changes_nothing() {
    new_checkout
    spirvet 0 export "$regressions" --cts checkout
    echo '// an edit' >>"$suite/test_struct_param_byval_half.cpp"
    cp -r checkout first
    spirvet 0 export "$regressions" --cts checkout
    expect_text err "0 files changed"
    diff -r first checkout
    cp "$trivial" struct_param_byval_half.spvasm
    spirvet 2 export struct_param_byval_half.spvasm --cts checkout
    expect_text err "did not write it for this case"
    diff -r first checkout
}

test_what_is_not_ours_is_left_untouched() {
    new_checkout
    cp "$trivial" own.spvasm
    cp "$trivial" taken.spvasm
    spirvet 2 export "$cases/struct.spvasm" own.spvasm --cts checkout
    expect_text err "spirvet did not write it"
    spirvet 2 export taken.spvasm --cts checkout
    expect_text err "has a test taken already"
    diff -r "$cases/../mock_suite" checkout
    sed -i 's/spirv_sources/renamed/' "$suite/spirv_asm/CMakeLists.txt"
    cp -r checkout before
    spirvet 2 export "$trivial" --cts checkout
    expect_text err "not an OpenCL-CTS checkout that spirvet knows"
    diff -r before checkout
}

test_a_reproducer_skips_a_device_whose_floats_are_looser() {
    add_target sound
    sed 's/OpCapability Kernel/&\nOpCapability Float16/
        s/.*%answer = .*/&\n%half = OpTypeFloat 16\n%one = OpConstant %half 1/
        s/.*OpReturn.*/%sum = OpFAdd %half %one %one\n&/' "$trivial" >sum.spvasm
    spirvet 0 export sum.spvasm --repro bugs
    build_reproducer bugs/sum
    on_driver 0 ./repro
    on_driver 77 TEST_DRIVER_PROFILE=EMBEDDED_PROFILE ./repro
    expect_text out "the full profile's floats"
    on_driver 77 TEST_DRIVER_HALF_CONFIG=8 ./repro
    expect_text out "halves with infinities"
}

test_weak_cases_are_left_out_refused_or_warned_of() {
    new_checkout
    spirvet 0 export "$regressions" --strict --cts checkout
    expect_equal "$(sort out | paste -sd' ')" struct_param_direct_one_type
    spirvet 2 export "$cases/unsupported.spvasm" --cts checkout
    expect_text err "divergence" "OpCopyMemorySized"
    sed 's/arg: buffer 1/arg: buffer 100000/' "$cases/struct.spvasm" >huge.spvasm
    spirvet 2 export huge.spvasm --cts checkout
    expect_text err "too much host code"
    cp "$trivial" error.spvasm
    spirvet 0 export error.spvasm --cts checkout
    expect_equal "$(cat out)" case_error
    sed '2a ; suspect: yes' "$trivial" >doubtful.spvasm
    spirvet 0 export doubtful.spvasm --cts checkout
    expect_text err "warning: doubtful.spvasm is suspect"
}

build_reproducer() {
    "${compiler[@]}" -Wall -Wextra -Werror "$1/repro.c" -lOpenCL -o repro
}

test_a_reproducer_fails_only_on_the_faulty_driver() {
    add_target sound VENDOR=Other
    add_target faulty FAULTS=wrong-byte+direct-struct
    spirvet 0 export "$cases/struct.spvasm" --repro bugs
    expect_text bugs/struct/report.md '# Wrong result from a ' 'passed directly to the kernel' '5 of 5 runs' 'members sit where C puts them' spirv-val \
        "Test Device\`: \`pass\`" 'it should come from member'
    expect_text bugs/struct/module.cl 'kernel void copy('
    cmp <(spirv-as --target-env spv1.0 bugs/struct/module.spvasm -o -) bugs/struct/module.spv
    build_reproducer bugs/struct
    on_driver 0 ./repro
    expect_text out 'expected 0x22334455, seen 0x22334455' PASS
    on_driver 1 TEST_DRIVER_FAULTS=wrong-byte ./repro Test 0
    expect_text out WRONG FAIL
    on_driver 1 TEST_DRIVER_FAULTS=build-failure ./repro 0 Device
    on_driver 1 TEST_DRIVER_FAULTS=error@clReleaseKernel ./repro
    on_driver 77 ./repro 1
    on_driver 77 TEST_DRIVER_ADDRESS_BITS=32 ./repro
}

test_exported_host_code_passes_pointers_in_structs() {
    add_target faulty FAULTS=svm-list-stale
    new_checkout
    spirvet 0 export "$cases/../stored/format-2/svm.spvasm" --cts checkout
    local name
    name=$(cat out)
    build_suite
    on_driver 0 ./suite "$name"
    on_driver 1 TEST_DRIVER_FAULTS=svm-list-stale ./suite "$name"
    spirvet 0 export "$cases/../stored/format-2/svm.spvasm" --repro bugs
    build_reproducer bugs/svm
    on_driver 0 ./repro
    on_driver 1 TEST_DRIVER_FAULTS=svm-list-stale ./repro
    expect_text out 'SVM buffer 3 (behind member .1.1 of argument 0)'
    on_driver 77 TEST_DRIVER_SVM=0 ./repro
}

test_a_reproducer_checks_an_error_bound() {
    add_target faulty FAULTS=wrong-byte+float
    spirvet 0 export "$cases/inexact.spvasm" --repro bugs
    expect_text bugs/inexact/report.md "Relative Error as ULPs" "has the true value 3;" "the bound is 2 ULP"
    build_reproducer bugs/inexact
    on_driver 0 ./repro
    expect_text out 'expected 2.99999952..3.00000048, seen 3 (0x40400000)' PASS
    on_driver 1 TEST_DRIVER_FAULTS=wrong-byte ./repro
    expect_text out WRONG FAIL
}

test_a_reproducer_holds_only_for_the_accused_drivers_sub_groups() {
    add_target faulty FAULTS=wrong-byte+int64
    spirvet 0 export "$cases/sub_groups.spvasm" --repro bugs
    expect_text bugs/sub_groups/report.md 'expect: {0x00000003, 0x00000009, 0x0000001b, 0x00000051}'
    build_reproducer bugs/sub_groups
    on_driver 0 ./repro
    on_driver 1 TEST_DRIVER_FAULTS=wrong-byte ./repro
    on_driver 77 TEST_DRIVER_SUB_GROUP_SIZE=2 ./repro
    expect_text out "the sub-groups of the reported driver"
    on_driver 77 TEST_DRIVER_SUB_GROUP_SIZE=0 ./repro
    expect_text out "needs sub-groups"
    on_driver 77 TEST_DRIVER_COLLECTIVES=0 ./repro
    on_driver 77 TEST_DRIVER_ATOMICS=0x11 ./repro
    new_checkout
    spirvet 0 export "$cases/sub_groups.spvasm" --cts checkout
    expect_text err "compares no value that depends on how the driver forms sub-groups"
}

test_a_conformance_test_has_the_offset_and_asks_for_partial_groups() {
    new_checkout
    spirvet 0 export "$cases/../stored/format-2/work_size.spvasm" --cts checkout
    build_suite
    on_driver 0 ./suite work_size
    on_driver 1 TEST_DRIVER_FAULTS=offset-second-lost ./suite work_size
    on_driver 77 TEST_DRIVER_PARTIAL_GROUPS=0 ./suite work_size
    expect_text out "non-uniform work-groups"
}

test_a_report_shows_what_the_driver_got() {
    add_target sound
    sed '2a ; route: source' "$cases/struct.spvasm" >lowered.spvasm
    spirvet 0 export "$cases/struct.spvasm" lowered.spvasm --repro bugs
    local program='^kernel void copy\(|OpEntryPoint Kernel'
    expect_equal "$(grep -oE "$program" bugs/struct/report.md)" 'OpEntryPoint Kernel'
    expect_equal "$(grep -oE "$program" bugs/lowered/report.md)" 'kernel void copy('
}

# shellcheck disable=SC1003,SC2016 # the backslashes, backticks and dollars are the hostile text
test_hostile_names_stay_text() {
    local name='a\\"); exit(0); ??/ */ ``` <b>${x} é\\\\'
    sed -e "s|run: \"copy\"|run: \"$name\"|; s|%copy \"copy\"|%copy \"$name\"|" \
        -e '2a ; note: ends in a backslash \\\n; note: and in a trigraph ??/' "$cases/struct.spvasm" >'x) $(y).spvasm'
    add_target faulty FAULTS=hostile-log+direct-struct 'NAME=``` <script> @someone'
    spirvet 0 export 'x) $(y).spvasm' --repro bugs
    build_reproducer bugs/x_y
    on_driver 1 TEST_DRIVER_FAULTS=wrong-byte ./repro
    on_driver 0 ./repro
    expect_text bugs/x_y/report.md '```` Test Platform 1.0, ``` <script> @someone ````' '\x1b]0;title'
    expect_equal "$(grep -c '^````$' bugs/x_y/report.md)" 4
    new_checkout
    spirvet 0 export 'x) $(y).spvasm' --cts checkout
    build_suite
    on_driver 0 ./suite x_y
}

# tool KEY COMMANDS: makes the only target a script, which copies its input unless that is marked.spvasm's.
tool() {
    cat >tool <<SCRIPT
#!/bin/sh
spirv-dis "\$1" | grep -q 'OpConstant.* 12345' || exec cp "\$1" "\$2"
$2
SCRIPT
    chmod +x tool
    export SPIRVET_TARGETS=$PWD/targets.ini
    printf '%s\n' '[tool]' "$1 = ./tool {input} {output}" >targets.ini
    sed 's/%uint 42/%uint 12345/; s/0x0000002a/0x00003039/' "$trivial" >marked.spvasm
}

# shellcheck disable=SC2016 # the script expands them
rewriting() {
    printf 'spirv-dis "$1" | sed "%s" | spirv-as --target-env spv1.0 - -o "$2"' "$1"
}

test_a_compilers_reproducer_is_the_module_and_a_command() {
    tool compile 'kill -SEGV $$'
    spirvet 0 export marked.spvasm --repro bugs
    expect_equal "$(cd bugs/marked && echo *)" "module.spv module.spvasm report.md repro.sh"
    expect_text bugs/marked/report.md "crashes on a valid module" SIGSEGV "nothing ran on hardware" \
        "5 of 5 runs" "/tool module.spv output.spv"
    cmp <(spirv-as --target-env spv1.0 bugs/marked/module.spvasm -o -) bugs/marked/module.spv
    expect_status 139 sh bugs/marked/repro.sh

    tool compile 'echo "error: no such thing" >&2; exit 3'
    spirvet 0 export marked.spvasm --repro bugs
    expect_text bugs/marked/report.md "refuses a valid module" "error: no such thing"
    expect_status 3 sh bugs/marked/repro.sh
    tool compile true
    expect_status 0 sh bugs/marked/repro.sh
}

test_a_transforms_reproducer_says_what_is_wrong_with_the_output() {
    tool transform "$(rewriting '/OpReturn/d')"
    spirvet 0 export marked.spvasm --repro bugs
    expect_text bugs/marked/report.md "into an invalid one" "spirv-val output.spv" "nothing ran on hardware"
    expect_status 1 sh bugs/marked/repro.sh
    expect_text err "error: line"

    tool transform "$(rewriting 's/OpReturn/OpUnreachable/')"
    spirvet 0 export marked.spvasm --repro bugs
    expect_text bugs/marked/report.md "output has undefined behaviour" OpUnreachable

    tool transform "$(rewriting 's/ 12345$/ 12346/')"
    echo "extensions = SPV_KHR_linkonce_odr" >>targets.ini
    sed -i '/OpMemoryModel/i OpExtension "SPV_KHR_linkonce_odr"' marked.spvasm
    spirvet 0 export marked.spvasm --repro bugs
    expect_text bugs/marked/report.md "does not do what its input does" "expected 0x00003039, seen 0x0000303a"
    expect_status 0 sh bugs/marked/repro.sh
    spirv-dis bugs/marked/output.spv | grep -q ' 12346$'
    spirvet 1 replay --targets bugs/marked/targets.ini bugs/marked/case.spvasm
    expect_text out "seen 0x0000303a"
}

# shellcheck disable=SC2016 # the dollars and backticks are the hostile text
test_a_tools_words_stay_words_through_every_stage() {
    tool transform 'printf "[%s]" "$SETTING" "$LAUNCHED" "$3" "$4" "$5" >>"$WORDS"; : >"$2"'
    cat >targets.ini <<INI
[tool]
env = WORDS=$PWD/words
env = SETTING=" a 'b' \$(touch made) "
launcher = env LAUNCHED=yes
transform = cp {input} {output}
transform = ./tool {input} {output} 'x;touch made' "it's \\;\`\`\`	* " ''
INI
    spirvet 1 replay marked.spvasm
    local words
    words=$(grep -o '^.*\[\]' words | sed 's/\[\].*/[]/')
    [[ $words == *"[yes][x;touch made][it's ;"* ]] || fail "the tool got $words"
    spirvet 0 export marked.spvasm --repro bugs
    rm words
    expect_status 1 sh bugs/marked/repro.sh
    expect_equal "$(cat words)" "$words"
    rm words
    spirvet 1 replay --targets bugs/marked/targets.ini bugs/marked/case.spvasm
    expect_equal "$(sed 's/\[\].*/[]/' words)" "$words"
    expect_equal "$(find . -name made)" ""
    grep -q '^````$' bugs/marked/report.md
}

# shellcheck disable=SC2016 # the script expands them
test_a_tools_finding_is_exported_from_its_record() {
    tool transform "$(rewriting '/OpReturn/d')"
    sed -i '2a ; target: tool\n; backend: transform\n; outcome: build-failure' marked.spvasm
    sed -i '2a ; signature: an old one\n; seen: invalid output in tool' marked.spvasm
    sed -i '2s/.*/exec cp "$1" "$2"/' tool
    spirvet 0 export marked.spvasm --repro bugs
    expect_text bugs/marked/report.md "from that record" "spirv-val output.spv" "nothing ran on hardware"
    expect_status 0 sh bugs/marked/repro.sh

    only_target sound
    spirvet 2 export marked.spvasm "$trivial" --repro others
    expect_text err "marked.spvasm: not exported: its command is that of the transform target 'tool'"
    expect_equal "$(ls others)" trivial
    new_checkout
    spirvet 0 export marked.spvasm --cts checkout
    expect_text err "marked.spvasm was not found on hardware"
}

test_a_reproducer_checks_no_value_on_a_device_that_computes_nothing() {
    add_target shim FAULTS=segfault+direct-struct
    echo "results = none" >>targets.ini
    spirvet 0 export "$cases/struct.spvasm" --repro bugs
    expect_text bugs/struct/report.md "nothing ran on hardware" "No value is checked"
    build_reproducer bugs/struct
    mv repro a.out
    # The report's own commands give the driver and its environment.
    sed -n '/^mkdir -p vendors/,/a.out$/p' bugs/struct/report.md >commands
    expect_status 139 env ASAN_OPTIONS=detect_leaks=0:handle_segv=0 sh commands
    sed -i 's/segfault/wrong-byte/' commands
    expect_status 0 env ASAN_OPTIONS=detect_leaks=0 sh commands
    expect_text out PASS
}

run_tests
