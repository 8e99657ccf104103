#!/usr/bin/env bash
# One finding for each cause, and little time on the known ones.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# hunt CASES [OPTION...]: leaves the report in out.
hunt() {
    spirvet 1 fuzz --seed 1 --cases "$1" --corpus corpus "${@:2}"
    spirvet 0 report --corpus corpus --json
}

# A target's counts in the last run alone.
last_run() {
    local runs
    mapfile -t runs < <(ls -t corpus/runs/*.json)
    jq ".targets[] | select(.name == \"$1\") | $2" "${runs[0]}"
}

test_a_common_fault_hides_no_rare_one() {
    local faults=(segfault+direct-struct assert:first+half+spec-vector
        assert:second+spec-bool+null build-failure+mixed-size-spec-id
        error@clSetKernelArg+byval-struct+wide-vector ignore-spec+undef
        overrun+large-struct+packed)
    add_target faulty "FAULTS=${faults[*]}"
    hunt 800 --jobs 4
    expect_json '.findings | map(.minimised) | unique' '[true]'
    expect_json '.findings | length' ${#faults[@]}
    local expected pattern needs
    for expected in SIGSEGV:direct-struct first:half,spec-vector second:spec-bool,null \
        "planted build:mixed-size-spec-id" clSetKernelArg:byval-struct,wide-vector wrong:undef \
        "past the end:large-struct,packed"; do
        IFS=: read -r pattern needs <<<"$expected"
        expect_json ".findings | map(select(.signature | contains(\"$pattern\")) |
            .needs | split(\" \") | contains(\"$needs\" | split(\",\")))" '[true]'
    done
    expect_json '.findings | all(.reproduces == {failures: 5, runs: 5} and .builds > 0)' true
    expect_findings_replay corpus
}

test_wrong_values_are_told_apart_by_what_they_need() {
    add_target faulty "FAULTS=wrong-byte+half wrong-byte+vector3"
    hunt 200
    expect_json '.findings | map(.needs) | sort' '["half","vector vector3"]'
}

test_one_case_with_two_causes_gives_both() {
    local seed
    for ((seed = 1; seed < 200; seed++)); do
        spirvet 0 gen --seed "$seed" -o .
        grep -q '^; build:' "seed-$seed.spvasm" || continue
        ! { grep -q 'OpTypeFloat 16' "seed-$seed.spvasm" && grep -q 'OpTypeFloat 64' "seed-$seed.spvasm"; } || break
    done
    add_target faulty "FAULTS=assert:early+half assert:late@clCreateKernel+double"
    hunt 1 --seed "$seed"
    expect_json '.findings | map(.needs) | sort' '["double","half"]'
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

test_steering_is_kept_and_is_for_one_driver() {
    add_target faulty FAULTS=build-failure+int16
    add_target sound
    hunt 20
    hunt 400 --seed 1000
    expect_equal "$(grep -c minimised err)" 0
    expect_json '.findings | map(.needs)' '["int16"]'
    expect_equal "$(last_run faulty '.failures > 0 and .failures < 40 and .avoided > 100')" true
    expect_equal "$(last_run sound .avoided)" 0
}

test_a_fixed_bug_is_no_longer_avoided() {
    add_target faulty
    TEST_DRIVER_FAULTS=build-failure+int16 hunt 20
    spirvet 0 fuzz --seed 1000 --cases 100 --corpus corpus
    expect_equal "$(last_run faulty .avoided)" 0
}

test_a_new_driver_is_tested_afresh() {
    add_target faulty FAULTS=build-failure+int16
    hunt 20
    only_target faulty FAULTS=build-failure+int16 "NAME=Newer Device"
    hunt 20
    expect_json '[.findings[] | select(.primary) | .driver_id] | unique | length' 2
}

test_a_running_campaign_learns_from_another() {
    add_target faulty
    TEST_DRIVER_FAULTS=build-failure+int16 spirvet 1 fuzz --seed 1 --cases 20 --corpus elsewhere
    TEST_DRIVER_FAULTS=slow "$build/spirvet" fuzz --jobs 1 --batch 1 --corpus corpus >out 2>err &
    wait_until test -d corpus/runs
    local run
    run=$(basename elsewhere/runs/*)
    cp elsewhere/findings/* corpus/findings/
    cp "elsewhere/runs/$run" corpus/runs/0.json
    wait_until grep -q "1 minimised" err
    kill $!
    wait $!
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

test_a_failure_that_needs_earlier_cases_blames_none() {
    add_target faulty FAULTS=segfault+after=spec-bool
    hunt 40 --jobs 1 --batch 1
    expect_json .findings '[]'
    expect_json '.flaky | map([.target, .hits > 0, (.history | startswith("flaky/"))])' \
        '[["faulty",true,true]]'
    local history
    history=corpus/$(jq -r '.flaky[].history' out)
    spirvet 1 replay --json --jobs 1 "$history"
    expect_json '.results | map(.outcome)' '["pass","flaky"]'
}

test_a_spoilt_worker_hides_no_wrong_value() {
    add_target faulty "FAULTS=wrong-byte+after=undef wrong-byte+half+packed ignore-spec+spec-bool"
    hunt 150 --seed 2
    expect_json '.findings | map(.needs | split(" ")) |
        [any(contains(["half", "packed"])), any(contains(["spec-bool"])), any(. == [])]' '[true,true,false]'
}

test_a_wrong_value_that_comes_and_goes_hides_no_other() {
    add_target faulty "FAULTS=wrong-byte+int8+chance=30 ignore-spec+shared-spec-id"
    hunt 60 --profile spec-constants
    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | any(.needs | contains("shared-spec-id"))' true
}

test_the_benchmark_prints_its_ratios() {
    add_target faulty FAULTS=build-failure+int16
    spirvet 0 bench --time 3s --seed 1
    grep -qE '^faulty +[0-9.]+ +[0-9.]+ \( *[1-9][0-9]* run\) +[0-9.]+ +[0-9.]+%$' out || fail "no row"
    expect_text out "own share" "Findings: " "workers"
    expect_equal "$(count_files tmp)" 0
}

run_tests
