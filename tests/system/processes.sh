#!/usr/bin/env bash
# However a run ends, it leaves no process and no temporary folder.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# A generated case may compile and link, in place of building.
past_the_canary="FAULTS=fork+build=2 hang+build=2"
past_the_canary+=" fork@clCompileProgram+build=2 hang@clCompileProgram+build=2"

nothing_is_left() {
    [ -z "$(living_processes)$(ls -A tmp)" ]
}

expect_nothing_left() {
    journal_has 1 build || fail "no worker ran"
    nothing_is_left || fail "left behind: $(living_processes) $(ls -A tmp)"
}

# Starts three jobs, and returns when all hang at once, each with a child.
start_hanging() {
    "$build/spirvet" "$@" --jobs 3 --timeout 1h >out 2>err &
    wait_until journal_has 3 "fault hang"
    expect_equal "$(living_processes | wc -l)" 6
    expect_equal "$(find tmp -mindepth 1 -maxdepth 1 | wc -l)" 3
}

test_a_normal_end() {
    add_target forking FAULTS=fork+build=1
    spirvet 0 fuzz --seed 1 --cases 10 --jobs 2
    journal_has 1 child || fail "the driver did not fork"
    expect_nothing_left
}

test_a_crash() {
    add_target faulty "FAULTS=fork segfault"
    spirvet 1 replay "$trivial"
    expect_nothing_left
}

test_a_hang() {
    add_target stuck "FAULTS=fork hang"
    spirvet 1 replay --json --timeout 300ms "$trivial"
    expect_json '.results[].outcome' hang
    expect_json_text '.results[].explanation' "fails even a trivial case"
    expect_nothing_left
}

# The fault stands for a call that is in progress, and still is just after the job resumes.
test_a_suspended_job_gives_no_hang() {
    add_target paused FAULTS=hang+build=2
    "$build/spirvet" replay --json --jobs 1 --timeout 3s "$trivial" "$trivial" >out 2>err &
    wait_until journal_has 1 "fault hang"
    local worker
    worker=$(living_processes)
    kill -STOP "$worker" $!
    sleep 3
    kill -CONT "$worker" $!
    wait $! || fail "status $?"
    expect_json '.results | map(.outcome)' '["pass","pass"]'
    expect_nothing_left
}

test_sigterm_of_a_campaign() {
    add_target stuck "$past_the_canary"
    start_hanging fuzz --seed 1
    stop_with TERM 0
    expect_nothing_left
    # An interrupted case is no hang.
    expect_text out "Nothing is new"
}

test_sigterm_of_a_replay() {
    add_target stuck "FAULTS=fork hang"
    start_hanging replay "$trivial" "$trivial" "$trivial"
    stop_with TERM 125
    expect_nothing_left
}

test_sigkill() {
    add_target stuck "$past_the_canary"
    start_hanging fuzz --seed 1
    stop_with KILL 137
    wait_until nothing_is_left
}

test_sigkill_with_a_launcher_in_between() {
    add_target stuck "$past_the_canary"
    echo '"$@"; exit' >launcher
    echo "launcher = sh launcher" >>targets.ini
    start_hanging fuzz --seed 1
    stop_with KILL 137
    wait_until nothing_is_left
}

run_tests
