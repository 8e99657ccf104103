#!/usr/bin/env bash
# Runs that are stopped, killed or starved, and targets that fall ill.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# start OPTION...: a campaign in the background, whose messages go to the file log.
start() {
    "$build/spirvet" fuzz --corpus corpus "$@" >>log 2>&1 &
}

report() {
    spirvet 0 report --corpus corpus --json
    [ ! -s err ] || fail "the corpus does not open whole"
}

reports() {
    "$build/spirvet" report --corpus corpus --json 2>/dev/null | jq -e "$1" >/dev/null
}

test_a_shard_resumes_where_it_ended() {
    add_target sound
    spirvet 0 fuzz --shard 1/3 --cases 5 --corpus corpus
    spirvet 0 fuzz --shard 0/3 --cases 9 --corpus corpus
    spirvet 0 fuzz --shard 1/3 --cases 5 --corpus corpus
    expect_text err "resuming at seed 16"
    report
    expect_json '.nodes | map([.shard.index, .shard.next_seed, .cases, .health])' \
        '[[0,"27",9,"ended"],[1,"31",10,"ended"]]'
    # An array of another size starts past all of them.
    spirvet 0 fuzz --shard 0/4 --cases 1 --corpus corpus
    expect_text err "resuming at seed 32"
}

repeated_builds() {
    # One case can have several builds, in one worker.
    journal build | sort -u | cut -d' ' -f3 | sort | uniq -d | wc -l
}

test_a_killed_shard_repeats_no_seed() {
    add_target sound
    for _ in 1 2 3; do
        start --shard 0/2 --batch 1 --profile spec-constants
        wait_until journal_has $(($(journal build | wc -l) + 20)) build
        stop_with KILL 137
    done
    # That is the control case.
    expect_equal "$(repeated_builds)" 1
    # A run that does not resume shows that the journal can tell.
    spirvet 0 fuzz --shard 0/2 --batch 1 --profile spec-constants --cases 5 --corpus other
    expect_equal "$(repeated_builds)" 6
}

test_a_failure_outlives_a_stop_before_it_is_confirmed() {
    add_target faulty
    # The worker that is to confirm the failure hangs as it starts.
    TEST_DRIVER_FAULTS="touch:wedged+spec-bool segfault+spec-bool hang@clIcdGetPlatformIDsKHR+while=wedged" \
        start --shard 0/1 --jobs 1 --batch 1
    wait_until journal_has 1 "fault hang"
    stop_with TERM '0|125'
    report
    expect_json .findings '[]'
    expect_equal "$(count_files corpus/unconfirmed)" 1

    TEST_DRIVER_FAULTS=segfault+spec-bool spirvet 1 fuzz --seed 1 --profile structs --cases 1 --corpus corpus
    report
    expect_json '.findings | map([.outcome, .minimised])' '[["crash",true]]'
    expect_equal "$(count_files corpus/unconfirmed)" 0
}

# The faults' names, from the findings and their forms, and the minimised files.
stored_faults() {
    { jq -r '.findings[] | ., .forms[]? | .signature' out && find corpus -path 'corpus/findings/*.spvasm'; } | sort -u
}

# SPIRVET_TEST_KILLS asks for more. Four writers share the corpus, and each round has a new fault
# for them to find, queue and minimise.
test_kills_at_random_lose_nothing() {
    local features=(half packed int16 spec-bool vector null double array)
    local round shard cases=0 writers
    add_target faulty
    touch before
    RANDOM=1
    for ((round = 0; round < ${SPIRVET_TEST_KILLS:-40} / 4; round++)); do
        export TEST_DRIVER_FAULTS="assert:fault$((round / 2))+${features[round / 2 % 8]}"
        writers=()
        for shard in 0 1 2 3; do
            start --shard "$shard/4" --jobs 1
            writers+=($!)
        done
        # Something to lose, however slow the machine is.
        wait_until reports "any(.findings[]; .minimised or $round == 0)"
        for shard in 0 1 2 3; do
            sleep "0.$((RANDOM % 4))$((RANDOM % 10))"
            kill -KILL "${writers[shard]}"
        done 2>/dev/null
        wait 2>/dev/null
        report
        stored_faults >after
        expect_equal "$(comm -23 before after)" ""
        mv after before
        expect_json "(.targets | map(.cases) | add // 0) >= $cases" true
        cases=$(jq '.targets | map(.cases) | add // 0' out)
    done
    [ -s before ] || fail "nothing was stored"
    expect_equal "$cases" "$(jq -s 'map(.targets[].cases) | add' corpus/runs/*.json)"
    echo "$(grep -vc ^corpus/ before) faults in $(count_files corpus/findings) minimised files"
    # Every stored case is whole.
    unset TEST_DRIVER_FAULTS
    spirvet 0 replay corpus
}

# A limit on the size of files cuts writes short, as a full disk does.
test_a_full_disk_ends_the_run_and_damages_nothing() {
    add_target faulty "FAULTS=assert:one+half assert:two+packed assert:three+spec-bool"
    spirvet 1 fuzz --seed 1 --cases 4 --corpus corpus
    report
    stored_faults >before
    local kib
    for kib in 1 2 3; do
        # shellcheck disable=SC2016 # for the inner shell
        TEST_DRIVER_JOURNAL=/dev/null expect_status 2 bash -c \
            'trap "" XFSZ; set -o pipefail; (ulimit -f "$0" && exec "$@") 2>&1 | cat' \
            "$kib" "$build/spirvet" fuzz --seed 1 --cases 200 --corpus corpus
        expect_text out "cannot write corpus/"
        report
        expect_equal "$(stored_faults | comm -23 before -)" ""
    done
    expect_equal "$(find corpus -name '*.tmp')" ""
    spirvet 1 fuzz --seed 1 --cases 200 --corpus corpus
    report
    expect_json '.findings | map(.minimised)' '[true,true,true]'
}

test_a_target_that_falls_ill_is_paused_and_comes_back() {
    add_target gpu FAULTS=error+while=wedged
    start --seed 1 --jobs 2
    wait_until journal_has 20 run
    touch wedged
    wait_until reports '.nodes[0].health == "unhealthy"'
    spirvet 0 report --corpus corpus
    expect_text out "unhealthy: gpu (il) on " "CL_OUT_OF_RESOURCES"
    rm wedged
    wait_until grep -q "healthy again" log
    wait_until journal_has $(($(journal run | wc -l) + 20)) run
    stop_with TERM 0
    report
    expect_json '[.findings, (.nodes | map([.health, .pauses, .failures]))]' '[[],[["ended",1,0]]]'
}

test_a_case_that_takes_the_device_down_is_kept() {
    add_target gpu "FAULTS=touch:wedged+half+packed error+while=wedged"
    start --seed 1 --jobs 1
    wait_until grep -q "just before the pause" log
    stop_with TERM 0
    report
    expect_json .findings '[]'
    rm wedged
    spirvet '0|1' replay corpus/before-pause/*/*.txt
    [ -e wedged ] || fail "the kept case does no harm"
}

test_a_worker_writes_no_core_file() {
    add_target slow FAULTS=slow
    ulimit -Sc hard
    start --seed 1 --jobs 1
    wait_until journal_has 1 run
    grep 'core file' "/proc/$(journal run | tail -n 1 | cut -d' ' -f1)/limits" | tr -s ' ' >limits
    expect_text limits "size 0 0 bytes"
    stop_with TERM '0|125'
}

# Every case seems to have the bug then, so experiments would conclude that it needs nothing.
test_a_target_that_falls_ill_teaches_nothing() {
    add_target gpu "FAULTS=error+half+packed error+while=wedged slow+half" SLOW_MS=20
    start --seed 1 --jobs 1
    wait_until grep -q "found:" log
    touch wedged
    wait_until grep -q "paused as unhealthy" log
    rm wedged
    wait_until grep -q "minimised to" log
    stop_with TERM 1
    report
    expect_json '.findings | map(.needs | contains("half") and contains("packed"))' '[true]'
}

test_a_target_that_keeps_falling_ill_does_not_hold_up_the_end() {
    add_target gpu
    TEST_DRIVER_FAULTS="error+int8 error+chance=70" \
        expect_status '0|1|125' timeout 120 "$build/spirvet" fuzz --seed 1 --cases 4 --corpus corpus
}

test_a_worker_that_cannot_be_killed_blocks_no_other_target() {
    add_target wedged FAULTS=hang
    add_target sound
    LD_PRELOAD=$build/libspirvet-unkillable.so start --seed 1 --jobs 1 --timeout 200ms
    wait_until grep -q "wedged: paused as unhealthy" log
    stop_with TERM 0
    report
    expect_json '[.findings, (.nodes | map([.name, .health, .cases > 0]))]' \
        '[[],[["sound","ended",true],["wedged","unhealthy",false]]]'
}

test_a_task_with_no_device_leaves_word() {
    add_target lost DEVICES=0
    spirvet 125 fuzz --shard 2/4 --corpus corpus
    report
    expect_json '.nodes | map([.name, .shard.index, .health, (.sickness | contains("no device"))])' \
        '[["lost",2,"unhealthy",true]]'
}

test_a_task_with_no_device_does_not_rename_the_driver() {
    add_target gpu
    spirvet 0 fuzz --shard 0/2 --cases 1 --corpus corpus
    sed -i 's/"updated": "[0-9]*/"updated": "2001/' corpus/runs/*.json
    only_target gpu DEVICES=0
    spirvet 125 fuzz --shard 1/2 --corpus corpus
    report
    expect_json '.targets | map(.driver)' '["Test Platform 1.0, Test Device"]'
}

test_a_run_that_stops_writing_is_silent() {
    add_target sound
    start --seed 1
    wait_until reports '.nodes[0].health == "running"'
    stop_with KILL 137
    sed -i 's/"updated": "[0-9]*/"updated": "2001/' corpus/runs/*.json
    report
    expect_json '.nodes | map(.health)' '["silent"]'
}

run_tests
