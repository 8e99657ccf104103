#!/usr/bin/env bash
# Wrong values: how they are explained, and whom they accuse.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_mismatch_names_the_member_and_all_values() {
    add_target faulty FAULTS=wrong-byte
    add_target sound
    add_target crashing FAULTS=segfault
    sed 's/{0x11,/{0x12,/' "$cases/struct.spvasm" >case.spvasm
    spirvet 1 replay case.spvasm
    expect_text out "faulty (il): mismatch (convention)" \
        'kernel "copy", element [0].0 of argument 0: expected 0x12, seen 0xed' \
        "it should come from member .0 of argument 1, at offset 0 of {i8, i32}" \
        "other targets: sound 0x12, crashing (crash)" \
        "a matter of convention, because of: natural-layout"
}

test_spec_sets_a_constant_in_memory_order() {
    add_target deaf FAULTS=ignore-spec
    add_target sound
    spirvet 0 replay "$cases/spec.spvasm"
    spirvet 1 replay --json "$cases/spec.spvasm" --spec 7=01020304
    expect_json '.results | map([.outcome, .class])' '[["mismatch","violation"],["pass",null]]'
    expect_json_text '.results[0].explanation' "expected 0x04030201, seen 0x0000002a" \
        "(SpecId 7, default 0x0000002a, set to 0x04030201)" "what was seen matches its default" \
        "other targets: sound 0x04030201"
}

test_spec_overrides_the_files_own_value() {
    add_target deaf FAULTS=ignore-spec
    sed 's/^; build:/; set: 7=05000000\n&/' "$cases/spec.spvasm" >set.spvasm
    spirvet 1 replay set.spvasm
    spirvet 0 replay set.spvasm --spec 7=2a000000
}

test_padding_is_never_compared() {
    add_target scribbler FAULTS=padding
    # In the foreground, to see that the driver does change it.
    spirvet 0 replay --debug "$cases/struct.spvasm"
    expect_equal "$(cat out err | grep -o 'changed padding at offset.*' | cut -d' ' -f5 | xargs)" \
        "1 2 3"
    add_target sound
    spirvet 0 replay --json "$cases/struct.spvasm"
    expect_json '.results | map(.outcome)' '["pass","pass"]'
}

test_a_write_into_the_guard_bytes_is_a_mismatch() {
    add_target faulty FAULTS=overrun
    spirvet 1 replay --json "$trivial"
    expect_json '.results[] | [.outcome, .signatures]' \
        '["mismatch",["write past the end of a buffer"]]'
    expect_json_text '.results[].explanation' "wrote 0x00" "argument 0, which has only 4 bytes"
}

test_two_vendors_against_the_reference_are_suspect() {
    add_target one VENDOR=One FAULTS=wrong-byte
    add_target two VENDOR=Two FAULTS=wrong-byte
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map(.suspect)' '[true,true]'
}

test_one_vendor_counts_once() {
    add_target old VENDOR=One FAULTS=wrong-byte
    add_target new VENDOR=One FAULTS=wrong-byte DEVICES=2
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map(.suspect)' '[false,false,false]'
}

test_a_target_that_passes_clears_the_suspicion() {
    add_target one VENDOR=One FAULTS=wrong-byte
    add_target two VENDOR=Two FAULTS=wrong-byte
    add_target sound VENDOR=Three
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map(.suspect)' '[false,false,null]'
}

test_vendors_that_fail_differently_are_not_suspect() {
    add_target one VENDOR=One FAULTS=wrong-byte
    add_target two VENDOR=Two FAULTS=ignore-spec
    spirvet 1 replay --json "$cases/spec.spvasm" --spec 7=01000000
    expect_json '.results | map(.suspect)' '[false,false]'
}

test_a_divergence_accuses_nobody() {
    add_target one
    add_target two FAULTS=wrong-byte
    spirvet 0 replay --json "$cases/unsupported.spvasm"
    expect_json '.results | map([.outcome, .class]) | unique' '[["mismatch","divergence"]]'
    expect_json_text '.results[0].explanation' "is 0x0000002a, but 0x000000d5 on two"
}

test_targets_that_agree_pass_where_the_reference_cannot_judge() {
    add_target pair DEVICES=2
    spirvet 0 replay "$cases/unsupported.spvasm"
    expect_text out "the reference cannot judge this: OpCopyMemory" "pair.0 (il): pass" \
        "its buffers hold the same as on the other targets"
}

run_tests
