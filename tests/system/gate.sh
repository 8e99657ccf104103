#!/usr/bin/env bash
# fuzz --known and --junit: a merge-request job, which fails only for a new bug.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

usual_profile=data
old_bug='assert:old+half'
new_bug='assert:new+int8'

# gate STATUS OPTION...
gate() {
    spirvet "$1" fuzz --seed 100 --cases 12 --jobs 1 --batch 1 --corpus run --junit junit.xml "${@:2}"
}

expect_xml() {
    expect_equal "$(xmllint --xpath "$1" junit.xml)" "$2"
}

# A corpus with the old bug, found on a target called nightly.
know_old_bug() {
    only_target nightly "FAULTS=$old_bug"
    spirvet 1 fuzz --seed 1 --cases 2 --with half --jobs 1 --corpus known --junit junit.xml
    expect_xml 'count(//failure)' 1
}

test_only_a_new_bug_fails_the_gate() {
    know_old_bug
    mkdir -p known/unconfirmed/build-il
    cp "$cases/struct.spvasm" known/unconfirmed/build-il
    cp -r known before
    only_target merge "FAULTS=$old_bug" NAME=Another
    gate 0 --known known --cases 6
    expect_text out "1 known; 0 fixed; 0 new."
    expect_xml 'concat(count(//failure), count(//skipped))' 01

    only_target merge "FAULTS=$old_bug $new_bug"
    gate 1 --known known --with int8 --cases 2
    expect_text out "1 known; 0 fixed; 1 new."
    expect_xml 'count(//failure[contains(., "new")])' 1
    # A retry of the job finds nothing by itself, but has the first run's corpus.
    gate 1 --known known --without int8 --cases 1
    expect_text out "1 known; 0 fixed; 1 new."

    only_target merge
    gate 0 --known known --cases 1
    expect_text out "0 known; 1 fixed; 0 new."
    expect_xml 'count(//testcase[starts-with(@name, "Fixed: ")])' 1
    diff -r before known || fail "the known corpus has changed"
}

test_a_fixed_bug_that_is_back_fails_the_gate() {
    know_old_bug
    only_target nightly
    spirvet 0 fuzz --cases 1 --corpus known
    only_target merge "FAULTS=$old_bug"
    gate 1 --known known --without half --cases 1
    expect_text out "0 known; 0 fixed; 1 regressed; 0 new."
    spirvet 0 triage known/findings/*.spvasm --corpus known --status wontfix
    gate 0 --known known --without half --cases 1
    expect_text out "1 known; 0 fixed; 0 new."
}

test_a_new_bug_in_a_known_case_fails_the_gate() {
    know_old_bug
    only_target nightly FAULTS=segfault@clEnqueueNDRangeKernel+half
    gate 1 --known known --without half --cases 1
    expect_text out "0 known" "1 changed" "1 new."
}

test_a_known_bug_that_spreads_to_another_width_fails_the_gate() {
    only_target gpu FAULTS=corrupt:OpSDiv.i64
    spirvet 1 fuzz --seed 1 --cases 4 --profile compute --with OpSDiv,int64 --jobs 1 --corpus known
    only_target gpu "FAULTS=corrupt:OpSDiv.i64 corrupt:OpSDiv.i32"
    gate 1 --known known --cases 4 --profile compute --with OpSDiv --without int64,int16,int8
    expect_text out "1 known; 0 fixed; 1 new."
}

test_a_known_wrong_value_does_not_grow_to_cover_a_new_one() {
    local aim=(--profile spec-constants --jobs 1)
    only_target gpu FAULTS=ignore-spec+decoration-group
    spirvet 1 fuzz "${aim[@]}" --seed 1 --cases 1 --with decoration-group --without spec-op --corpus known
    only_target gpu FAULTS=ignore-spec
    gate 1 --known known "${aim[@]}" --cases 4 --with spec-set --without spec-op,decoration-group
    expect_text out "1 known; 0 fixed; 1 new."
}

test_a_gate_aimed_at_a_known_bug_ends_with_no_verdict() {
    know_old_bug
    gate 125 --known known --with half --cases 5
    expect_text out "1 known; 0 fixed; 1 undecided; 0 new."
    expect_xml 'count(//error[contains(., "none of them passed")])' 1
}

test_another_drivers_case_that_passed_before_is_no_excuse() {
    know_old_bug
    only_target other "FAULTS=$new_bug" NAME=Other
    add_target nightly
    mkdir cases
    spirvet 0 minimize "$cases/struct.spvasm" -o cases/theirs.spvasm
    only_target merge "FAULTS=$new_bug"
    gate 1 --known known --known cases --without int8 --cases 1
    expect_text out "1 regressed"
}

test_a_bug_of_another_device_of_the_platform_is_not_fixed() {
    know_old_bug
    mkdir cases
    sed 's/Test Device/Other Device/; /^; checksum/d' known/findings/*.spvasm >cases/theirs.spvasm
    only_target merge
    gate 0 --known cases --cases 1
    expect_text out "0 known; 0 fixed; 0 new."
}

test_a_case_that_passed_before_fails_the_gate_as_a_duplicate_too() {
    know_old_bug
    only_target other "FAULTS=$old_bug" NAME=Other
    add_target nightly
    mkdir cases
    spirvet 0 minimize known/findings/*.spvasm --target other --target nightly -o cases/theirs.spvasm
    only_target merge "FAULTS=$old_bug"
    gate 1 --known known --known cases --without half --cases 1
    expect_text out "1 regressed"
}

# A case that minimises to a known bug whose pattern it lacks is queued once more.
test_a_case_that_a_known_bug_explains_late_is_not_flaky() {
    only_target merge FAULTS=corrupt:OpSDiv.i32
    spirvet 1 fuzz --profile all --with OpSDiv --seed 9 --cases 1 --jobs 1 --corpus known
    local seed
    for seed in 40 140; do
        rm -rf run
        spirvet '0|1' fuzz --known known/findings --profile all --with OpSDiv --seed $seed --cases 12 \
            --jobs 2 --corpus run --junit junit.xml
        expect_equal "$(grep -c 'stopped failing' junit.xml)" 0
    done
}

test_cases_with_no_header_are_known() {
    mkdir cases
    cp "$cases/struct.spvasm" "$trivial" cases
    only_target gpu "FAULTS=$new_bug"
    gate 0 --known cases --without int8 --cases 1
    ! grep -q "minimised to" err || fail "a case that explains nothing has cost time"
    rm -r run
    gate 125 --known cases --with int8 --cases 2
    expect_text out "1 known; 1 fixed; 1 undecided; 0 new."
}

test_failures_are_explained_after_the_time_is_up() {
    mkdir cases
    cp "$cases/struct.spvasm" cases
    # Minimising takes more builds than the time has room for.
    only_target gpu "FAULTS=slow+half $new_bug $old_bug"
    with_enough_time 1 finds_the_other_bug
    expect_text out "1 known; 0 fixed; 1 new."
}

finds_the_other_bug() {
    rm -rf run
    gate '1|125' --known cases --with half --cases 3 --time "$1"
    [ "$last_status" = 1 ]
}

test_a_target_that_tests_nothing_does_not_pass() {
    mkdir empty
    add_target gpu
    gate 0 --known empty --cases 1
    add_target absent FAULTS=segfault@clIcdGetPlatformIDsKHR
    gate 125 --known empty --cases 1
    expect_xml 'string(//testcase[error]/@classname)' absent
}

test_a_run_that_is_stopped_does_not_pass() {
    mkdir empty
    add_target gpu
    "$build/spirvet" fuzz --known empty --profile data --jobs 1 --junit junit.xml >out 2>err &
    wait_until journal_has 3 build
    stop_with TERM 125
    expect_xml 'count(//error[contains(., "it was stopped")])' 1
}

test_the_documented_job_runs() {
    mkdir -p ci/spirvet/known
    add_target gpu
    mv targets.ini ci/spirvet
    local job
    job=$(sed -n '/^    - >-$/,/^  after_script/s/^      //p' "$cases/../../../docs/driver-ci.md")
    PATH=$build:$PATH SPIRVET_WITH=OpSDiv expect_status 0 sh -c "${job//$'\n'/ } --cases 1"
    expect_xml 'concat(count(//testcase), count(//failure))' 10
}

test_bad_known_folders() {
    add_target gpu
    gate 2 --known missing
    expect_text err "there is no such folder"
    gate 2 --known "$trivial"
    expect_text err "not a file"
    gate 2 --known .
    expect_text err "give --corpus another folder"
    gate 2 --junit missing/junit.xml
    expect_text err "a folder that exists"
    mkdir cases
    echo nonsense >cases/bad.spvasm
    gate 2 --known cases
    expect_text err cases/bad.spvasm
    [ ! -e run ] || fail "a corpus was made"
}

test_a_corpus_of_the_release_is_known() {
    cp -r "$cases/../stored/format-1" known
    add_target gpu
    gate 0 --known known --cases 1
    expect_text out "0 known; 3 fixed; 0 new."
}

run_tests
