#!/usr/bin/env bash
# Known bugs carry over to a new build of their driver.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# on_build NUMBER FAULTS STATUS CASES: leaves the campaign's messages in log, and the report in out.
on_build() {
    only_target gpu "NAME=Build $1" "FAULTS=$2"
    spirvet "$3" fuzz --seed 1 --cases "$4" --jobs 1 --corpus corpus
    mv err log
    spirvet 0 report --corpus corpus --json
}

# expect_replays STILL_FAILING FIXED
expect_replays() {
    # Duplicates are replayed too, and the clock decides how many there are.
    grep -Ff <(jq -r '.findings[].file' out) log >replays || true
    expect_equal "$(grep -c 'still fails on this' replays) $(grep -c 'fixed on this' replays)" "$1 $2"
    expect_equal "$(grep -cE 'found:|minimised to' log)" 0
}

test_a_bug_keeps_its_id_while_it_is_fixed_and_comes_back() {
    local stays=assert:stays+half returns=assert:returns+int16 ids
    local rows='.findings | sort_by(.needs)'
    on_build 1 "$stays $returns" 1 20
    expect_json "$rows | map([.needs, .status])" '[["half","open"],["int16","open"]]'
    ids=$(jq -c "$rows | map(.id)" out)
    cp -r corpus/findings before

    on_build 2 "$stays" 1 20
    expect_replays 1 1
    expect_json "$rows | map(.id)" "$ids"
    expect_json "$rows | map(.status)" '["open","fixed"]'
    on_build 2 "$stays" '0|1' 1
    expect_replays 0 0

    on_build 3 "$stays $returns" 1 20
    expect_replays 2 0
    expect_json "$rows | map(.id)" "$ids"
    expect_json "$rows | map([.status, .driver_builds[].fails])" \
        '[["open",true,true,true],["open",true,false,true]]'
    diff -r before corpus/findings
}

test_a_build_that_fixes_every_bug_passes_and_avoids_nothing() {
    on_build 1 build-failure+int16 1 20
    local avoided
    avoided=$(jq '.targets[].avoided' out)
    on_build 2 "" 0 50
    expect_replays 0 1
    expect_json '.findings | map(.status)' '["fixed"]'
    expect_json '.targets | map([.cases, .avoided])' "[[70,$avoided]]"
}

test_a_new_bug_in_a_stored_case_is_not_the_old_one() {
    on_build 1 assert:old+half+int16 1 60
    local old
    old=$(jq -r '.findings[0].id' out)
    # A repair takes away only one of the two.
    on_build 2 'assert:new@clEnqueueNDRangeKernel+half assert:new@clEnqueueNDRangeKernel+int16' 1 1
    expect_text log "fails for another reason on this build"
    expect_json "[.findings[] | select(.id != \"$old\") | .signature | test(\"new\")] | unique" '[true]'
}

test_a_bug_that_crashes_elsewhere_on_a_new_build_keeps_its_id() {
    on_build 1 assert:old+half 1 20
    on_build 2 assert:moved+half 1 20
    expect_replays 1 0
    expect_json '.findings | length' 1
}

run_tests
