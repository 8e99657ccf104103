#!/usr/bin/env bash
# Standard streams that are closed, and pipes whose reader has gone.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# redirected REDIRECTIONS ARGUMENT...: descriptor 9 is a pipe without a reader.
redirected() (
    [ -p pipe ] || mkfifo pipe
    # shellcheck disable=SC2094 # the reader is only there to let the writer open it
    exec 8<>pipe 9>pipe 8<&-
    eval "exec $1"
    exec env --default-signal=PIPE "$build/spirvet" "${@:2}"
)

test_messages_to_a_closed_stream_reach_no_worker() {
    add_target gpu FAULTS=segfault+int8
    cp "$cases/struct.spvasm" struct.spvasm
    echo nonsense >bad.spvasm
    local streams
    for streams in '2>&-' '<&- 2>&-'; do
        expect_status 2 redirected "$streams" replay --json --jobs 1 "$trivial" bad.spvasm \
            "$trivial" struct.spvasm
        expect_json '.results | map(.outcome)' '["pass","pass","crash"]'
    done
}

test_results_for_a_closed_stream_are_an_error_and_reach_no_worker() {
    add_target gpu
    local streams
    for streams in '>&-' '<&- >&- 2>&-'; do
        : >journal
        expect_status 2 redirected "$streams" replay --jobs 1 --junit junit.xml "$trivial" \
            "$cases/spec.spvasm" "$cases/struct.spvasm"
        expect_equal "$(xmllint --xpath 'count(//testcase[not(failure|error|skipped)])' junit.xml)" 3
        # One lists the devices, and one runs all files.
        expect_equal "$(journal start | wc -l)" 2
    done
}

test_closed_input_is_no_empty_list() {
    add_target gpu
    expect_status 2 redirected '<&-' replay "$trivial" --baseline -
    expect_text err "cannot read -"
}

test_a_closed_pipe_stops_a_campaign_in_good_order() {
    add_target gpu
    expect_status 141 redirected '>&9 2>&9' fuzz --seed 1 --corpus piped
    spirvet 0 report --corpus piped --json
    expect_json '[.nodes[].health]' '["ended"]'
    expect_equal "$(living_processes)$(ls tmp)" ""
}

test_a_closed_pipe_loses_no_file() {
    add_target gpu FAULTS=segfault+int8
    local files=("$trivial" "$cases/spec.spvasm" "$cases/struct.spvasm")
    expect_status 141 redirected '>&9 2>&9' replay --jobs 1 "${files[@]}" --junit junit.xml \
        --new-baseline fails
    expect_equal "$(xmllint --xpath 'count(//testcase)' junit.xml) $(cat fails)" "3 struct,Crash"
    expect_status 141 redirected '>&9 2>&9' minimize "$cases/struct.spvasm" -o piped.spvasm
    spirvet 0 minimize "$cases/struct.spvasm" -o plain.spvasm
    expect_equal "$(grep -v '^;' piped.spvasm)" "$(grep -v '^;' plain.spvasm)"
    expect_status 141 redirected '>&9 2>&9' export "${files[@]}" --repro repro
    expect_equal "$(find repro -name module.spv | wc -l)" 3
}

test_a_closed_pipe_stops_a_replay_that_saves_nothing() {
    add_target gpu FAULTS=segfault+int8
    expect_status 141 redirected '>&9' replay --jobs 1 "$trivial" "$cases/struct.spvasm"
    expect_equal "$(journal fault)" ""
}

run_tests
