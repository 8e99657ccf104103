#!/usr/bin/env bash
# Runs that are stopped, killed or starved, and targets that fall ill.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# start OPTION...: a campaign in the background, whose messages go to the file log.
start() {
    "$build/spirvet" fuzz --profile data --corpus corpus "$@" >>log 2>&1 &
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
    expect_equal "$cases" "$(jq -s 'group_by(.run) | map(max_by(.revision).targets[].cases) | add' \
        corpus/runs/*.json)"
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
            "$kib" "$build/spirvet" fuzz --profile data --seed 1 --cases 200 --corpus corpus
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
    expect_json '.findings | map(select(.minimised).needs | contains("half") and contains("packed"))' '[true]'
}

test_a_target_that_keeps_falling_ill_does_not_hold_up_the_end() {
    add_target gpu
    TEST_DRIVER_FAULTS="error+int8 error+chance=70" \
        expect_status '0|1|125' timeout 120 "$build/spirvet" fuzz --profile data --seed 1 --cases 4 --corpus corpus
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

# Leaves a copy of a live run with a queued case in early/, and the run's last state in corpus/.
copy_a_live_run() {
    # The first case fails, and is confirmed in fresh workers. A fifth build is the minimiser's.
    add_target faulty "FAULTS=build-failure+spec-constant hang+build=5+while=held"
    touch held
    start --seed 1 --profile spec-constants --jobs 1 --batch 1 --cases 20 --timeout 1h
    wait_until journal_has 1 "fault hang"
    wait_until reports '.targets[0].failures > 0'
    kill -STOP $!
    cp -r corpus early
    rm held
    kill -KILL "$(journal "fault hang" | cut -d' ' -f1)"
    kill -CONT $!
    wait $! || [ $? = 1 ]
    expect_equal "$(count_files early/queue) $(count_files corpus/queue)" "1 0"
}

test_copies_of_a_live_run_merge_in_any_order() {
    copy_a_live_run
    report
    expect_json '[.targets[].cases, .nodes[].health]' '[20,"ended"]'
    mv out whole
    mv corpus late
    local order copy
    for order in "early late" "late early" "late early late early early"; do
        rm -rf corpus
        for copy in $order; do
            cp -r "$copy/." corpus
        done
        report
        diff whole out
    done
    # The next run deletes what the merge has brought back.
    find corpus -type f -exec touch -d '2 hours ago' {} +
    spirvet 0 minimize --corpus corpus
    expect_equal "$(count_files corpus/runs) $(count_files corpus/queue)" "2 0"
    report
    expect_json '[.findings, .targets[].cases]' "$(jq -c '[.findings, .targets[].cases]' whole)"
}

test_an_earlier_state_stands_in_for_a_damaged_one() {
    copy_a_live_run
    local last=(corpus/runs/*)
    truncate -s 300 "${last[0]}"
    cp -r early/. corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.damaged | map([.file, (.replaced_by | startswith("runs/"))])' \
        "[[\"${last[0]#corpus/}\",true]]"
    expect_json '.nodes | map(.ended)' '[false]'
}

# on_bad_host SETTING=VALUE STATUS ARGUMENT...
on_bad_host() {
    expect_status "$2" env "BAD_HOST_$1" "LD_PRELOAD=$build/libspirvet-bad-host.so" \
        "$build/spirvet" "${@:3}" --corpus corpus
}

test_a_stale_handle_ends_no_run() {
    add_target faulty FAULTS=build-failure+spec-bool
    local when
    for when in before after; do
        rm -rf corpus
        on_bad_host "RENAME=$when" 1 fuzz --seed 1 --cases 1 --with spec-bool --without compile-and-link
        report
        expect_json '[.findings[].minimised, .nodes[].cases, .nodes[].health]' '[true,1,"ended"]'
        expect_equal "$(count_files corpus)" 2
    done
}

test_a_run_that_ends_in_an_error_says_so() {
    add_target faulty FAULTS=build-failure+spec-bool
    on_bad_host FULL=/queue/ 2 fuzz --seed 1 --cases 1 --with spec-bool --without compile-and-link
    report
    expect_json '.nodes | map([.health, .ended])' '[["failed",false]]'
    spirvet 0 report --corpus corpus
    expect_text out "failed: faulty (il) on " "No space left on device"

    # Its last save is the first thing to fail.
    only_target sound
    rm -r corpus
    on_bad_host FULL=.1.json 2 fuzz --seed 1 --cases 1
    report
    expect_json '.nodes | map(.health)' '["failed"]'
}

test_a_node_that_runs_no_case_is_idle() {
    # The control case passes, and these get their worker killed, as for lack of memory.
    add_target gpu "FAULTS=killed+spec-constant killed@clCompileProgram+spec-constant"
    spirvet 125 fuzz --seed 1 --profile spec-constants --cases 3 --corpus corpus
    report
    expect_json '.nodes | map([.health, .cases])' '[["idle",0]]'
    spirvet 0 report --corpus corpus
    expect_text out "idle: gpu (il) on "

    only_target gpu
    spirvet 0 fuzz --cases 3 --corpus corpus
    spirvet 0 minimize --corpus corpus
    report
    expect_json '.nodes | map([.health, .idle_seconds == 0])' '[["ended",true]]'
    # The cases of earlier runs hide nothing.
    only_target gpu FAULTS=hang+spec-constant
    start --seed 1 --profile spec-constants --jobs 1 --batch 1 --timeout 1h
    wait_until journal_has 1 "fault hang"
    stop_with TERM 125
    report
    expect_json '.nodes | map([.health, .cases, .idle_seconds > 0])' '[["idle",3,true]]'
}

test_a_node_that_has_stopped_running_cases_is_idle() {
    add_target gpu
    spirvet 0 fuzz --cases 3 --corpus corpus
    sed -i 's/"idle_seconds": [^,]*/"idle_seconds": 301/; s/"ended": true/"ended": false/' corpus/runs/*
    report
    expect_json '.nodes | map(.health)' '["idle"]'
}

test_a_wrong_clock_hides_no_later_run() {
    local offset
    for offset in 31536000 30 -31536000; do
        rm -rf corpus
        only_target gpu
        on_bad_host "CLOCK=$offset" 0 fuzz --shard 0/1 --cases 1
        only_target gpu DEVICES=0
        spirvet 125 fuzz --shard 0/1 --corpus corpus
        report
        expect_json '.nodes | map(.health)' '["unhealthy"]'
        only_target gpu
        on_bad_host "CLOCK=$offset" 0 fuzz --shard 0/1 --cases 1
        report
        expect_json '.nodes | map(.health)' '["ended"]'
    done
}

test_a_fast_clock_in_a_merged_corpus_hides_nothing() {
    add_target gpu
    on_bad_host CLOCK=31536000 0 fuzz --shard 0/1 --cases 1
    sed -i 's/"ended": true/"ended": false/' corpus/runs/*
    touch -d '1 hour ago' corpus/runs/*
    report
    expect_json '.nodes | map(.health)' '["silent"]'
    only_target gpu DEVICES=0
    spirvet 125 fuzz --shard 0/1 --corpus other
    cp -r other/. corpus
    report
    expect_json '.nodes | map(.health)' '["unhealthy"]'
}

run_tests
