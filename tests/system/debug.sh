#!/usr/bin/env bash
# replay --debug runs one worker in the foreground.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_driver_has_the_terminal_and_runs_once() {
    add_target faulty FAULTS=assert
    spirvet 1 replay --debug "$trivial"
    expect_text err "Assertion \`is_planted' failed."
    expect_text out "faulty (il): crash" "SIGABRT in clBuildProgram"
    expect_equal "$(journal build | wc -l)" 1
    expect_equal "$(ls tmp)" ""
}

test_values_are_still_judged() {
    add_target faulty FAULTS=wrong-byte
    spirvet 1 replay --debug "$trivial"
    expect_text out "expected 0x0000002a, seen 0x000000d5"
}

test_a_debugger_can_take_its_time_and_run_the_worker_again() {
    add_target sound
    cat >"my debugger" <<'END'
echo "debugging $1"
sleep 0.2
"$@"
"$@"
END
    spirvet 0 replay --timeout 1ms --debug="sh 'my debugger'" "$trivial"
    expect_text out "debugging $build/spirvet-worker" "sound (il): pass"
    expect_equal "$(journal build | wc -l)" 2
}

test_a_debugger_that_never_runs_the_worker_tests_nothing() {
    add_target sound
    spirvet 125 replay --debug=true "$trivial"
    spirvet 125 replay --debug=./no-such-debugger "$trivial"
    expect_text out "cannot run ./no-such-debugger"
}

run_tests
