#!/usr/bin/env bash
# Tools that rewrite a module, whose output the reference judges.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# only_rewriter SED_SCRIPT [LINE]...: a tool that edits the module's assembly.
only_rewriter() {
    printf '%s\n' "$1" >edits
    cat >rewrite <<SCRIPT
#!/bin/sh
spirv-dis "\$1" -o in.spvasm
sed -E -f '$PWD/edits' in.spvasm |
    spirv-as --target-env "spv\$(sed -n 's/^; Version: //p' in.spvasm)" -o "\$2" -
SCRIPT
    chmod +x rewrite
    rm -f targets.ini
    add_command tool "transform = ./rewrite {input} {output}" "spirv = 1.0 1.1" \
        "capabilities = Int64" "${@:2}"
}

# expect_verdict CASE OUTCOME [TEXT]...
expect_verdict() {
    local status=1
    [[ $2 != pass ]] || status=0
    [[ $2 != skip ]] || status='0|125'
    spirvet "$status" replay --json "$cases/$1.spvasm"
    expect_json '.results[].outcome' "$2"
    expect_text out "${@:3}"
    ! grep -q "trivial case" out || fail "the tool fails the control"
}

test_a_planted_miscompile_is_caught_and_minimised() {
    only_rewriter 's/OpBitwiseXor/OpBitwiseOr/'
    hunt 8 --with OpBitwiseXor --jobs 1
    expect_json '[.findings[] | [.outcome, .class]] | unique' '[["mismatch","violation"]]'
    expect_json '.findings[0].signature' "wrong computed value, from OpBitwiseXor"
    local file
    file=corpus/$(jq -r '.findings[0].file' out)
    [ "$(grep -c ' Op' "$file")" -lt 40 ] || fail "$file is not small"
    spirvet 1 replay "$file"
    expect_text out "its results are different" "nothing ran on hardware"
}

test_a_faithful_tool_is_never_blamed() {
    add_command copy "transform = cp {input} {output}"
    spirvet 0 fuzz --seed 1 --cases 150 --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '[.targets[] | [.cases, .skipped]]' '[[150,0]]'
}

test_an_invalid_output() {
    only_rewriter '/OpCapability Int8/d'
    echo "! grep -q OpTypeStruct in.spvasm || echo 'warning: unsupported struct'" >>rewrite
    expect_verdict struct build-failure "invalid output" "Int8" "(SPIRV-Tools "
    ! jq '.results[].signatures' out | grep -E 'OpTypeInt|SPIRV-Tools|warning' || fail "more than the rule"
    only_rewriter 's/(OpTypeStruct) %uchar %uint/\1 %bool %uint/
        s/^.*OpTypeInt 8 0$/%bool = OpTypeBool/'
    expect_verdict struct build-failure "invalid output" "cannot be or hold a bool"
    only_rewriter ''
    echo "! grep -q OpTypeStruct in.spvasm || echo text >\"\$2\"" >>rewrite
    expect_verdict struct build-failure "invalid output" "not a SPIR-V module"
}

test_an_undefined_output() {
    only_rewriter '/"copy"/,$ s/OpReturn$/OpUnreachable/'
    expect_verdict struct build-failure "undefined output" OpUnreachable
    only_rewriter 's/OpExtInst %float .*/OpUndef %float/'
    expect_verdict inexact mismatch "undefined output value" "seen an undefined value"
}

test_the_memory_that_an_output_misuses_is_not_in_its_signature() {
    only_rewriter '/"copy"/,$ s/OpStore .*/& Aligned 1024/'
    expect_verdict struct build-failure "OpStore: offset # of # need not be aligned"
    expect_json_text '.results[0].log' "offset 0 of argument 0"
}

test_a_wrong_output_is_not_laid_on_the_last_step_alone() {
    local copy="transform = cp {input} {output}"
    only_rewriter '/"copy"/,$ s/OpReturn$/OpUnreachable/' "$copy" "$copy"
    expect_verdict struct build-failure "in rewrite+cp: undefined output"
    echo "! grep -q OpTypeStruct in.spvasm" >>rewrite
    expect_verdict struct build-failure "in rewrite: exit status 1"
}

test_an_output_that_the_launch_does_not_fit() {
    only_rewriter 's/"copy"/"other"/'
    expect_verdict struct build-failure "different output" "a kernel is missing"
    only_rewriter 's/(OpTypeStruct %uchar %uint)/\1 %uint/'
    expect_verdict struct build-failure "takes 12 bytes, not 8"
}

test_an_output_that_the_reference_cannot_run_accuses_nobody() {
    only_rewriter '/"copy"/a OpEntryPoint Kernel %1 "twin"'
    expect_verdict struct skip "the reference cannot run the output"
}

test_only_a_named_validator_can_refuse_an_unknown_word() {
    only_rewriter 's/OpCapability Int8/&\nOpCapability !65000/'
    expect_verdict struct skip "does not know a word"
    SPIRVET_SPIRV_VAL=spirv-val expect_verdict struct build-failure "invalid output" 65000
}

test_a_buffer_keeps_its_bytes_when_its_type_changes() {
    # The buffer's elements get padding where the original has data.
    only_rewriter '/OpCapability Kernel/a OpCapability Int8
        /OpTypeFunction %void %_ptr_CrossWorkgroup_float/ {
            i %u8 = OpTypeInt 8 0
            i %odd = OpTypeStruct %u8 %float %u8
            i %odd_ptr = OpTypePointer CrossWorkgroup %odd
            s/%_ptr_CrossWorkgroup_float/%odd_ptr/
        }
        s/OpFunctionParameter %_ptr_CrossWorkgroup_float/OpFunctionParameter %odd_ptr/
        /cbrt/,$ s/OpStore (%[0-9]+) /%cast = OpBitcast %_ptr_CrossWorkgroup_float \1\nOpStore %cast /'
    expect_verdict inexact pass
    expect_json '.results[].compared' 1
}

test_an_inexact_value_may_be_anything_that_is_allowed() {
    only_rewriter 's/ cbrt / fabs /; s/OpConstant %float 27/OpConstant %float 3.0000002/'
    expect_verdict inexact pass
    only_rewriter 's/ cbrt / fabs /; s/OpConstant %float 27/OpConstant %float 3.00001/'
    expect_verdict inexact mismatch
    only_rewriter 's/ cbrt / sqrt /; s/OpConstant %float 27/OpConstant %float 9.000002/'
    expect_verdict inexact pass
    only_rewriter 's/ cbrt / sqrt /'
    expect_verdict inexact mismatch
    only_rewriter 's/ cbrt / native_sqrt /'
    expect_verdict inexact pass
    expect_json '.results[] | [.compared, .not_compared]' '[0,1]'
}

test_specialization_constants_must_survive() {
    local freeze="transform = spirv-opt --freeze-spec-const {input} -o {output}"
    add_command undeclared "$freeze" "spirv = 1.1"
    add_command declared "$freeze" "spirv = 1.1" "specialization = frozen"
    spirvet 1 replay --json --spec 7=05000000 "$cases/spec.spvasm"
    expect_json '[.results[].outcome]' '["mismatch","pass"]'
    expect_json_text '.results[0].log' "no SpecId 7" "specialization = frozen"
    spirvet 1 replay --json "$cases/spec.spvasm"
    expect_json '[.results[].outcome]' '["build-failure","pass"]'
    expect_json_text '.results[0].log' "that the results depend on is gone"
}

test_debians_optimiser() {
    add_command opt "transform = spirv-opt --eliminate-dead-const {input} -o {output}"
    sed '/OpSpecConstant/a %dead = OpSpecConstant %uint 1
        /SpecId 7/a OpDecorate %dead SpecId 8' "$cases/spec.spvasm" >dead.spvasm
    spirvet 0 replay --json --spec 8=02000000 dead.spvasm
    expect_json '.results[] | [.outcome, .compared]' '["pass",1]'

    rm targets.ini
    add_command opt "transform = spirv-opt -O {input} -o {output}"
    spirvet '0|1' fuzz --seed 1 --cases 40 --jobs 1 --profile structs --corpus corpus
    [ "$last_status" -eq 0 ] || expect_findings_replay corpus
}

run_tests
