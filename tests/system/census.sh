#!/usr/bin/env bash
# `gen --stats`, and the holes that it would show.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

manual=$(realpath "$cases/../../../docs/features.md")

test_every_feature_occurs_and_is_in_the_manual() {
    spirvet 0 gen --stats --json --count 3000
    expect_json '.features | with_entries(select(.value.cases == 0)) | keys' '[]'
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

test_a_hole_is_visible() {
    spirvet 0 gen --stats --count 300 --profile structs
    grep -qE '^spec-constant +0 ' out || fail "spec-constant is not shown as absent"
    expect_text out "Never together:"
    spirvet 2 gen --stats -o generated
    spirvet 2 gen --seed 1 --count 0 -o generated
}

run_tests
