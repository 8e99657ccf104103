#!/usr/bin/env bash
# The checked-in findings, their list in the manual, and the drivers' expectation files.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

checkout=$(realpath "$cases/../../..")
regressions=$checkout/corpus/regressions

case_names() {
    find "$1" -name '*.spvasm' -printf '%f\n' | sed 's/\.spvasm$//' | sort
}

test_a_sound_driver_passes_each_finding() {
    add_target sound
    spirvet 0 replay --json "$regressions/found"
    expect_json '.results | map(.outcome) | [unique, length]' \
        "[[\"pass\"],$(count_files "$regressions/found")]"
    expect_equal "$(grep -c warning err)" 0
}

test_the_manual_lists_each_finding_once() {
    diff <(case_names "$regressions/found") \
        <(grep -ohP '(?<=/found/)\w+(?=\.spvasm\))' "$checkout"/docs/findings/*.md | sort)
}

test_the_manual_gives_each_finding_a_kind_and_the_class_of_its_file() {
    local row name kinds='Wrong value|Crash|Hang|Build fails|Invalid output|API'
    while read -r row; do
        name=${row##*/}
        name=${name%%)*}
        [[ $row =~ \|\ ($kinds)\ \|\ .([a-z]+).\ \| ]] || fail "no kind or class: $row"
        expect_equal "$name $(sed -n 's/^; class: //p' "$regressions/found/$name")" "$name ${BASH_REMATCH[2]}"
    done < <(grep -h '^|.*\[case\]' "$checkout"/docs/findings/*.md)
}

test_the_manual_counts_its_rows() {
    "$checkout/scripts/count-findings" >counts
    diff counts <(sed -n '/^| Component /,/^| All /p' "$checkout/docs/findings.md")
    local rows
    rows=$(cat "$checkout"/docs/findings/*.md | grep -c '^|.*\[case\]')
    expect_text counts "| All | $rows |"
    expect_text "$checkout/README.md" "[$rows bugs]"
}

test_a_sound_driver_fixes_all_that_an_expectation_file_lists() {
    add_target sound
    sort -t, -uk1,1 "$regressions"/expected/* >list
    spirvet 1 replay --regressions --baseline list --json
    diff <(jq -r '.results[] | select(.change == "fixed") | .test' out | sort) <(cut -d, -f1 list | sort)
}

test_each_finding_fails_on_some_driver() {
    # A baseline lists no divergence.
    {
        cut -d, -f1 "$regressions"/expected/*
        grep -lx '; class: divergence' "$regressions"/found/* | xargs basename -s .spvasm
    } | sort -u >listed
    expect_equal "$(case_names "$regressions/found" | comm -23 - listed)" ""
}

run_tests
