#!/usr/bin/env bash
# `gen --stats`, and the holes that it would show.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

manual=$(realpath "$cases/../../../docs/reference/features.md")

test_every_feature_occurs_and_is_in_the_manual() {
    spirvet 0 gen --stats --json --count 5000
    expect_json '.features | with_entries(select(.value.cases == 0)) | keys' '[]'
    expect_json '[.opcodes[] | select(. > 0)] | length >= 180' true
    expect_json '[.opencl_std[] | select(. > 0)] | length >= 140' true
    expect_json '.compared > 19 * .not_compared' true
    local feature
    for feature in $(jq -r '.features | keys[]' out); do
        expect_text "$manual" "\`$feature\`"
    done
}

test_the_counts_are_those_of_the_written_cases() {
    spirvet 0 gen --seed 7 --count 200 -o generated
    grep -l 'OpTypeFloat 16' generated/* >halves
    grep -l OpPhi generated/* >phis
    spirvet 0 gen --stats --json --seed 7 --count 200
    expect_json '[.cases, .features.half.cases, .features.half.with.phi, .features.phi.with.half]' \
        "[200,$(wc -l <halves),$(grep -cFf halves phis),$(grep -cFf phis halves)]"
}

test_instructions_are_counted_against_the_grammar() {
    spirvet 0 gen --profile compute --seed 7 --count 100 -o generated
    spirvet 0 gen --profile compute --stats --json --seed 7 --count 100
    expect_json '[.opcodes.OpSwitch, .opencl_std.u_min, .opcodes.OpReadPipe, .opcodes.OpKill]' \
        "[$(grep -lw OpSwitch generated/* | wc -l),$(grep -lw u_min generated/* | wc -l),0,null]"
    expect_json '.opencl_std | length' 162
}

test_a_hole_is_visible() {
    spirvet 0 gen --stats --count 300 --profile structs
    grep -qE '^spec-constant +0 ' out || fail "spec-constant is not shown as absent"
    expect_text out "Never together:"
    expect_text out "They have 0 of the 162 instructions of OpenCL.std. They lack:"
    spirvet 2 gen --stats -o generated
    spirvet 2 gen --seed 1 --count 0 -o generated
}

run_tests
