#!/usr/bin/env bash
# One finding for each cause.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

test_a_common_fault_hides_no_rare_one() {
    local faults=(segfault+direct-struct assert:first+half+spec-vector
        assert:second+spec-bool+null build-failure+mixed-size-spec-id
        error@clSetKernelArg+byval-struct+wide-vector ignore-spec+undef
        overrun+large-struct+packed)
    add_target faulty "FAULTS=${faults[*]}"
    hunt 600 --jobs 4
    expect_json '.findings | map(.minimised) | unique' '[true]'
    # The clock decides which cases are minimised, and so whether one fault gets a second finding.
    expect_json ".findings | length <= ${#faults[@]} + 1" true
    local expected pattern needs
    for expected in SIGSEGV:direct-struct first:half,spec-vector second:spec-bool,null \
        "planted build:mixed-size-spec-id" clSetKernelArg:byval-struct,wide-vector ^wrong:undef \
        "past the end:large-struct,packed"; do
        IFS=: read -r pattern needs <<<"$expected"
        expect_json ".findings | map(select(.signature | test(\"$pattern\")) |
            .needs | split(\" \") | contains(\"$needs\" | split(\",\"))) | unique" '[true]'
    done
    expect_json '.findings | all(.reproduces == {failures: 5, runs: 5} and .builds > 0)' true
    expect_findings_replay corpus
}

# The test above relies on the driver seeing the features that spirvet sees.
test_a_fault_sees_an_array_with_the_length_that_was_set() {
    add_target faulty FAULTS=overrun+large-struct
    spirvet 1 replay "$cases/set_length.spvasm" --spec 0=40000000
    spirvet 0 replay "$cases/set_length.spvasm" --spec 0=02000000
}

test_wrong_values_are_told_apart_by_what_they_need() {
    add_target faulty "FAULTS=wrong-byte+half wrong-byte+vector3"
    hunt 200
    expect_json '.findings | map(.needs) | sort' '["half","vector vector3"]'
}

test_a_bug_with_many_symptoms_is_one_finding() {
    add_target faulty "FAULTS=assert:apart+direct-struct+half scatter+direct-struct"
    hunt 150
    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map(.needs) | sort' \
        '["direct-struct struct-parameter","half direct-struct struct-parameter"]'
    expect_json '.findings | map(.forms | length) | max >= 3' true
}

test_a_failure_that_needs_two_cases_in_a_batch_is_found() {
    add_target faulty FAULTS=assert+mixed-size-spec-id+array-of-structs+direct-struct
    hunt 300
    expect_json '.findings | map(.minimised)' '[true]'
    expect_findings_replay corpus
}

test_a_failure_that_comes_and_goes_has_its_rate() {
    add_target faulty FAULTS=build-failure+spec-bool+chance=70
    hunt 200
    expect_json '.findings | map([.outcome, .reproduces.runs, (.needs | contains("spec-bool"))]) | unique' \
        '[["build-failure",5,true]]'
}

test_a_spoilt_worker_hides_no_wrong_value() {
    add_target faulty "FAULTS=wrong-byte+after=undef wrong-byte+half+packed ignore-spec+spec-bool"
    hunt 150 --seed 2
    expect_json '.findings | map(.features | split(" ")) |
        [any(contains(["half", "packed"])), any(contains(["spec-bool"]))]' '[true,true]'
    expect_json '.findings | any(.minimised and .needs == "")' false
}

test_a_wrong_value_that_comes_and_goes_hides_no_other() {
    add_target faulty "FAULTS=wrong-byte+int8+chance=30 ignore-spec+shared-spec-id"
    hunt 12 --profile spec-constants
    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | any(.needs | contains("shared-spec-id"))' true
}

test_faults_of_neighbouring_instructions_are_two_findings() {
    add_target faulty "FAULTS=corrupt:OpIAdd.i16 corrupt:OpISub.i16"
    hunt 60 --jobs 1
    hunt 6 --jobs 1 --profile spec-constants --with OpISub,int16 --without int8,int64
    expect_json '.findings | map([.minimised, (.pattern | scan("OpIAdd|OpISub"))]) | sort' \
        '[[true,"OpIAdd"],[true,"OpISub"]]'
}

# queue_by_hand NAME FILE
queue_by_hand() {
    mkdir -p corpus/queue
    {
        head -n 2 "$2"
        printf '; %s\n' "target: faulty" "route: il" "driver-id: unknown" "outcome: build-failure" \
            "class: violation" "signature: $1 does not build"
        tail -n +3 "$2"
    } >"corpus/queue/$1.spvasm"
}

test_modules_written_by_hand_are_minimised_and_grouped() {
    add_target faulty "FAULTS=assert:one+direct-struct assert:other+spec-constant"
    queue_by_hand struct "$cases/struct.spvasm"
    queue_by_hand spec "$cases/spec.spvasm"
    sed 's/%uchar = OpTypeInt 8/%uchar = OpTypeInt 16/; s/Int8/Int16/' "$cases/struct.spvasm" >wider
    queue_by_hand wider wider
    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map([(.signature | scan("one|other")), .minimised, .hits]) | sort' \
        '[["one",true,2],["other",true,1]]'
    expect_json '.findings | all(.instructions < 17)' true
    expect_equal "$(count_files corpus/queue)" 0
    expect_findings_replay corpus
}

run_tests
