#!/usr/bin/env bash
# A spirv-val that the user names is asked instead of the built-in validator.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

# stand_in NAME VERSION COMMANDS: a validator that runs the commands on all but the smallest
# modules, so that it passes the check at the start.
stand_in() {
    cat >"$1" <<SCRIPT
#!/bin/sh
[ "\$1" != --version ] || exec echo "SPIRV-Tools $2 more words"
[ "\$(wc -c)" -gt 100 ] || exit 0
$3
SCRIPT
    chmod +x "$1"
}

test_the_version_and_a_refusal_name_the_validator() {
    add_target good
    spirvet 0 --version
    local version
    version=$(sed -nE 's/^spirvet [0-9.]+ \(validator: (SPIRV-Tools .+), built in\)$/\1/p' out)
    sed 's/OpStore %out %answer/OpStore %answer %out/' "$trivial" >bad.spvasm
    spirvet 2 replay bad.spvasm
    expect_text err "bad.spvasm:22: invalid SPIR-V: OpStore" "(${version:?}"
    [[ $version > "SPIRV-Tools v2026" ]] || expect_text err "--spirv-val names a newer validator"

    spirvet 2 replay --spirv-val spirv-val bad.spvasm
    expect_text err "bad.spvasm:22: invalid SPIR-V: OpStore" "(SPIRV-Tools "
    expect_equal "$(wc -l <err)" 1
    spirvet 0 replay --spirv-val spirv-val "$trivial"
}

test_the_option_comes_before_the_variable_and_that_before_the_key() {
    local name
    for name in option variable "the key"; do
        stand_in "$name" "v-${name// /-}" "echo 'error: line 2: no, says $name' >&2; exit 1"
    done
    echo "spirv-val = \"$PWD/the key\" ; a comment" >targets.ini
    add_target good
    spirvet 2 replay "$trivial"
    expect_text err "trivial.spvasm:11: invalid SPIR-V: no, says the key (SPIRV-Tools v-the-key)"
    SPIRVET_TARGETS='' spirvet 2 replay --show-source --targets <(cat targets.ini) "$trivial"
    expect_text err "says the key"
    export SPIRVET_SPIRV_VAL=./variable
    spirvet 2 minimize "$trivial" -o small.spvasm
    expect_text err "says variable"
    spirvet 0 --version
    expect_text out "(validator: SPIRV-Tools v-variable, ./variable)"
    spirvet 2 export --spirv-val ./option --repro repro "$trivial"
    expect_text err "says option"
}

test_a_targets_file_can_still_be_a_pipe() {
    echo "spirv-val = spirv-val" >targets.ini
    add_target good
    spirvet 0 replay --targets <(cat targets.ini) "$trivial"
}

# Debian 12's validator refuses this valid module.
test_a_null_struct_index_runs_if_the_named_validator_accepts_it() {
    stand_in newer v2099.1 "exit 0"
    sed -e '/%k = OpFunction/i %struct = OpTypeStruct %uint\n%null = OpConstantNull %uint' \
        -e '/%k = OpFunction/i %to_struct = OpTypePointer CrossWorkgroup %struct' \
        -e '/OpStore/i %whole = OpBitcast %to_struct %out\n%first = OpAccessChain %pointer %whole %null' \
        -e 's/OpStore %out/OpStore %first/' "$trivial" >null.spvasm
    # The test driver has the built-in validator, so only the reference runs it.
    spirvet 0 export --spirv-val ./newer --repro repro null.spvasm
    expect_text repro/null/repro.c "expect(result0, 0, 4, 0x0000002a"
}

test_a_missing_or_wrong_program_is_an_error_at_the_start() {
    spirvet 2 gen --spirv-val ./missing -o cases
    expect_text err "--spirv-val: cannot run ./missing: No such file"
    SPIRVET_SPIRV_VAL=true spirvet 2 gen -o cases
    expect_text err "SPIRVET_SPIRV_VAL: true is not spirv-val"
    echo "spirv-val = spirv-dis" >targets.ini
    add_target good
    spirvet 2 fuzz --cases 1
    expect_text err "targets.ini: spirv-dis does not accept a valid module"
    [[ ! -e cases && ! -e spirvet-corpus ]] || fail "work was started"

    only_target good
    echo "spirv-val = spirv-val" >>targets.ini
    spirvet 2 targets
    expect_text err "targets.ini:3: 'spirv-val' comes once, before the first [NAME]"
}

test_a_validator_that_fails_does_not_call_a_module_invalid() {
    add_target good
    stand_in crashes v1 'kill -SEGV $$'
    spirvet 2 replay --spirv-val ./crashes "$trivial"
    expect_text err "the validator gave no answer: ./crashes died of signal 11"
    stand_in confused v1 'echo "error: Unrecognized target env"; exit 1'
    spirvet 2 replay --spirv-val ./confused "$trivial"
    expect_text err "gave no answer: ./confused ended with status 1: error: Unrecognized target env"
}

test_a_campaign_that_loses_its_validator_does_not_pass() {
    add_target faulty FAULTS=build-failure+half
    stand_in vanishes v1 'rm vanishes; exit 3'
    spirvet 125 fuzz --spirv-val ./vanishes --profile data --seed 1 --cases 40 --jobs 1
    expect_text err "the validator stopped working" "cannot run ./vanishes"
}

test_a_signature_does_not_name_the_validator() {
    cat >tool <<'SCRIPT'
#!/bin/sh
spirv-dis "$1" | grep -q ' 12345$' || exec cp "$1" "$2"
spirv-dis "$1" | sed /OpFunctionEnd/d | spirv-as --target-env spv1.0 - -o "$2"
SCRIPT
    chmod +x tool
    printf '%s\n' '[tool]' 'transform = ./tool {input} {output}' >targets.ini
    sed 's/%uint 42/%uint 12345/; /expect:/d' "$trivial" >marked.spvasm
    spirvet 1 replay --targets targets.ini --json marked.spvasm
    expect_json '.results[].signatures[] | endswith("at end of module.")' true
    expect_json_text '.results[].log' "(SPIRV-Tools "
}

run_tests
