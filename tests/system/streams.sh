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
    add_target gpu
    # spirvet says that it leaves out the second kernel, while its worker waits for the first.
    cat >two.spvasm <<'END'
OpCapability Addresses
OpCapability Kernel
OpCapability ImageBasic
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpEntryPoint Kernel %sampling "sampling"
%void = OpTypeVoid
%sampler = OpTypeSampler
%plain = OpTypeFunction %void
%with_sampler = OpTypeFunction %void %sampler
%k = OpFunction %void None %plain
%1 = OpLabel
OpReturn
OpFunctionEnd
%sampling = OpFunction %void None %with_sampler
%2 = OpFunctionParameter %sampler
%3 = OpLabel
OpReturn
OpFunctionEnd
END
    local files=("$trivial" two.spvasm "$trivial") streams starts
    spirvet 0 replay --json --jobs 1 "${files[@]}"
    expect_text err "leaving out"
    mv out expected
    starts=$(journal start | wc -l)
    for streams in '2>&-' '<&- 2>&-'; do
        : >journal
        expect_status 0 redirected "$streams" replay --json --jobs 1 "${files[@]}"
        cmp out expected
        expect_equal "$(journal start | wc -l)" "$starts"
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
    expect_json '[.nodes[].health | IN("ended", "idle")]' '[true]'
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
