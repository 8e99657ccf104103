#!/usr/bin/env bash
# What a campaign learns from a failure, and keeps.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

note_runs() {
    printf '%s\n' corpus/runs/*.json >noted
}

# last_run TARGET FILTER: its counts in the run since note_runs.
last_run() {
    jq ".targets[] | select(.name == \"$1\") | $2" "$(printf '%s\n' corpus/runs/*.json | grep -vxFf noted)"
}

test_one_case_with_two_causes_gives_both() {
    local seed
    for ((seed = 1; seed < 200; seed++)); do
        spirvet 0 gen --seed "$seed" -o . --without pointer-member
        grep -q '^; build:' "seed-$seed.spvasm" || continue
        ! { grep -q 'OpTypeFloat 16' "seed-$seed.spvasm" && grep -q 'OpTypeFloat 64' "seed-$seed.spvasm"; } || break
    done
    add_target faulty "FAULTS=assert:early+half assert:late@clCreateKernel+double"
    hunt 1 --seed "$seed" --without pointer-member
    expect_json '.findings | map(.needs) | sort' '["double","half"]'
}

test_steering_is_kept_and_is_for_one_driver() {
    add_target faulty
    add_target sound FAULTS=
    TEST_DRIVER_FAULTS=build-failure+int16 hunt 20
    note_runs
    # Known failures get a share of the time. Slow ones use it up however busy the machine is.
    TEST_DRIVER_FAULTS="slow+int16 build-failure+int16" TEST_DRIVER_SLOW_MS=20 hunt 400 --seed 1000
    expect_equal "$(grep -c minimised err)" 0
    expect_json '.findings | map(.needs)' '["int16"]'
    expect_equal "$(last_run faulty '.failures > 0 and .failures < 40 and .avoided > 100')" true
    expect_equal "$(last_run sound .avoided)" 0
}

test_a_fixed_bug_is_no_longer_avoided() {
    add_target faulty
    TEST_DRIVER_FAULTS=build-failure+int16 hunt 20
    note_runs
    spirvet 0 fuzz --seed 1000 --cases 100 --corpus corpus
    expect_equal "$(last_run faulty .avoided)" 0
}

test_a_running_campaign_learns_from_another() {
    add_target faulty
    TEST_DRIVER_FAULTS=build-failure+int16 spirvet 1 fuzz --seed 1 --cases 20 --corpus elsewhere
    TEST_DRIVER_FAULTS=slow "$build/spirvet" fuzz --profile data --seed 1 --jobs 1 --batch 1 --corpus corpus >out 2>err &
    wait_until test -d corpus/runs
    local run
    run=$(basename elsewhere/runs/*)
    cp elsewhere/findings/* corpus/findings/
    cp "elsewhere/runs/$run" corpus/runs/0.json
    wait_until grep -q "1 minimised" err
    kill $!
    wait $!
}

# The minimiser tries a null in place of every value.
test_a_new_bug_does_not_shrink_into_a_known_one() {
    add_target faulty
    TEST_DRIVER_FAULTS=wrong-byte+null hunt 40
    expect_json '.findings | map(.needs)' '["null"]'
    jq -r '.findings[] | "a duplicate of: " + .title' out >known
    TEST_DRIVER_FAULTS="wrong-byte+null wrong-byte+call+half" spirvet 1 fuzz --seed 1000 --cases 200 --jobs 1 --batch 1 --corpus corpus
    expect_equal "$(grep -cFf known err)" 0
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map(.needs) | sort' '["half call","null"]'
}

test_a_long_queue_turns_no_failure_away() {
    add_target faulty
    TEST_DRIVER_FAULTS=error+half spirvet 1 fuzz --seed 1 --cases 20 --corpus first
    mkdir -p corpus/queue
    local copy
    for ((copy = 0; copy < 200; copy++)); do
        sed "/^; signature:/s/\$/ $copy/" first/findings/*.spvasm >"corpus/queue/$copy.spvasm"
    done
    TEST_DRIVER_FAULTS="error+half assert:new+int16" hunt 20 --jobs 1
    expect_json '.findings | map([.needs, .minimised]) | sort' '[["half",true],["int16",true]]'
    expect_equal "$(count_files corpus/queue)" 0
}

has_run_cases() {
    "$build/spirvet" report --corpus corpus --json 2>/dev/null | jq -e ".targets[0].cases >= $1" >/dev/null
}

test_fuzzing_waits_while_48_failures_are_open() {
    add_target faulty FAULTS=build-failure+struct-parameter
    hunt 1 --profile structs
    # The replay of the known bug hangs, and is the first that is open. All triage waits for it.
    only_target faulty "NAME=Newer Device"
    : >"$TEST_DRIVER_JOURNAL"
    TEST_DRIVER_FAULTS="hang+struct-parameter build-failure+spec-constant" "$build/spirvet" fuzz \
        --seed 1 --profile spec-constants --jobs 2 --batch 1 --timeout 1h --corpus corpus >out 2>err &
    wait_until journal_has 47 "fault build-failure"
    # Saves are seconds apart, so a run that did not wait would be far ahead by then.
    wait_until has_run_cases 48
    stop_with TERM '0|1'
    expect_text err "47 failures are left for the next run"
    expect_equal "$(count_files corpus/unconfirmed)" 47

    TEST_DRIVER_FAULTS=build-failure+spec-constant spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.targets | map(.failures)' '[48]'
    expect_equal "$(count_files corpus/queue) $(count_files corpus/unconfirmed)" "0 0"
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

benchmark_prints_a_row() {
    spirvet '0|125' bench --time "$1s" --seed 1
    grep -qE '^faulty +[0-9.]+ +[0-9.]+ \( *[1-9][0-9]* run\) +[0-9.]+( +[0-9.]+%){2}$' out
}

test_the_benchmark_prints_its_ratios() {
    add_target faulty FAULTS=build-failure+int16
    with_enough_time 2 benchmark_prints_a_row
    expect_equal "$last_status" 0
    expect_text out "own share" "Findings: " "workers"
    expect_equal "$(count_files tmp)" 0
}

run_tests
