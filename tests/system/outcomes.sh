#!/usr/bin/env bash
# Whatever a driver does in a call becomes an outcome, with the step and the driver's log.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# [class=CLASS] expect_outcome FAULTS OUTCOME STEP [OPTION...]
expect_outcome() {
    only_target faulty "FAULTS=$1"
    spirvet 1 replay --json "$cases/spec.spvasm" --spec 7=01000000 "${@:4}"
    expect_json '.results[] | [.outcome, .step, .class] | join(" ")' "$2 $3 ${class:-violation}"
}

test_a_sound_driver_passes() {
    add_target sound
    spirvet 0 replay --json "$trivial"
    expect_json '.results | map([.file, .target, .route, .outcome])' \
        "[[\"$trivial\",\"sound\",\"il\",\"pass\"]]"
}

test_a_crash_is_placed_in_its_call() {
    local call
    for call in clCreateProgramWithIL clSetProgramSpecializationConstant clBuildProgram \
        clCreateKernel clCreateBuffer clSetKernelArg clEnqueueNDRangeKernel clEnqueueReadBuffer \
        clReleaseKernel clReleaseMemObject clReleaseProgram; do
        expect_outcome "segfault@$call" crash "$call"
        expect_json_text '.results[].signatures[]' SIGSEGV segfault
    done
}

test_a_driver_that_takes_too_much_memory_is_ended() {
    SPIRVET_WORKER_MIB=400 class=convention expect_outcome "hog hang" crash clBuildProgram
    expect_json_text '.results[].signatures[]' "more memory than SPIRVET_WORKER_MIB allows"
    only_target large FAULTS=hog
    spirvet 0 replay "$trivial"
}

test_the_memory_limit_counts_only_the_worker() {
    add_target sound FAULTS=slow
    # The device skips this version, but spirvet's own run of it takes more than the worker may.
    sed 's/arg: buffer 1$/arg: buffer 4000000/; s/Version: 1.0/Version: 1.5/; /expect:/d' "$trivial" >large.spvasm
    SPIRVET_WORKER_MIB=80 spirvet 0 replay --json --jobs 1 large.spvasm "$trivial"
    expect_json '.results | map(.outcome)' '["skip","pass"]'
}

test_a_lack_of_memory_is_a_skip() {
    local fault
    for fault in no-host-memory no-device-memory starve; do
        only_target poor "FAULTS=$fault"
        spirvet 125 replay --json "$trivial"
        expect_json_text '.results[] | .outcome + ": " + .reason' "skip: memory ran short"
    done
}

test_a_row_counts_the_values_that_were_compared() {
    add_target sound
    add_target faulty FAULTS=segfault
    spirvet 1 replay --json "$trivial"
    expect_json '.results | map([.compared, .not_compared])' '[[1,0],[0,1]]'
    spirvet 0 replay --target sound "$trivial"
    expect_text out "1 of 1 written value compared"
    sed '/OpStore/d; /expect:/d' "$trivial" >idle.spvasm
    spirvet 0 replay --target sound --table --junit junit.xml idle.spvasm "$trivial"
    expect_text err "1 of the passes compared no value"
    expect_text junit.xml "warning: no value was compared"
}

test_a_bug_in_compiling_or_linking_signs_as_in_a_build() {
    add_target whole FAULTS=assert@clBuildProgram
    add_target compiling FAULTS=assert@clCompileProgram
    add_target linking FAULTS=assert@clLinkProgram
    spirvet 1 replay --json "$cases/sequence.spvasm"
    expect_json '.results | map(.step)' '["clBuildProgram","clCompileProgram","clLinkProgram"]'
    expect_json '.results | map(.signatures) | unique | length' 1
}

test_an_assertion_keeps_its_message() {
    expect_outcome assert crash clBuildProgram
    expect_json_text '.results[].log' "lower.c:12: lower_type: Assertion \`is_planted' failed."
    expect_json_text '.results[].signatures[]' SIGABRT is_planted
}

test_a_driver_that_exits_with_success_has_crashed() {
    expect_outcome exit crash clBuildProgram
    expect_json_text '.results[].explanation' "exit status 0"
}

test_a_hang_keeps_what_was_printed() {
    class=convention expect_outcome "chatter@clCreateKernel hang@clCreateKernel+spec-constant" hang clCreateKernel --timeout 500ms
    expect_json_text '.results[].log' "chatter in clCreateKernel, line 3999"
}

test_a_child_that_holds_the_pipes_does_not_hide_a_crash() {
    expect_outcome "fork segfault" crash clBuildProgram
}

test_a_build_failure_keeps_its_log() {
    expect_outcome build-failure build-failure clBuildProgram
    expect_json_text '.results[].log' "note: lowering" "error: planted build failure"
    spirvet 1 replay "$trivial"
    expect_text out CL_BUILD_PROGRAM_FAILURE "| error: planted build failure"
}

test_an_api_error_is_named() {
    local call
    for call in clSetProgramSpecializationConstant clCreateKernel clCreateBuffer clSetKernelArg \
        clEnqueueNDRangeKernel clEnqueueReadBuffer clReleaseProgram; do
        class=convention expect_outcome "error@$call" api-error "$call"
        expect_json_text '.results[].explanation' "CL_OUT_OF_RESOURCES in $call"
    done
}

test_an_error_that_only_the_event_shows_is_noticed() {
    class=convention expect_outcome error@clWaitForEvents api-error clEnqueueNDRangeKernel
}

test_chatter_is_no_failure_and_stays_out_of_the_json() {
    add_target noisy "FAULTS=chatter@clIcdGetPlatformIDsKHR chatter chatter@clEnqueueNDRangeKernel"
    spirvet 0 replay --json "$trivial"
    expect_json '.results[].outcome' pass
    journal_has 3 "fault chatter" || fail "the driver did not chatter"
}

test_a_failure_that_needs_the_workers_history_is_flaky() {
    add_target leaky FAULTS=segfault+build=2
    spirvet 1 replay --json --jobs 1 "$trivial" "$trivial"
    expect_json '.results | map(.outcome)' '["pass","flaky"]'
    expect_json_text '.results[1].explanation' "it passed in a fresh worker"
}

test_assertions_differ_by_their_texts() {
    add_target faulty "FAULTS=assert:is_scalar+direct-struct assert:is_folded+spec-constant"
    spirvet 1 replay --json "$cases/struct.spvasm" "$cases/spec.spvasm"
    expect_json_text '.results[0].signatures[]' is_scalar
    expect_json_text '.results[1].signatures[]' is_folded
}

test_one_bug_can_show_in_many_ways() {
    add_target faulty FAULTS=scatter+spec-constant
    local value
    for value in {1..40}; do
        sed "s/%uint 42/%uint $value/" "$cases/spec.spvasm" >"$value.spvasm"
    done
    spirvet 1 replay --json ./*.spvasm
    expect_json '.results | map(.outcome) | unique' '["crash","mismatch"]'
    expect_json '.results | map(.signatures[0]) | unique | length' 7
}

# in_workers PATTERN SETTING=VALUE: only for some of the last target's workers. Number 0 lists the
# devices, and number 1 runs the first case.
in_workers() {
    : >started
    cat >launcher <<END
case \$((\$(wc -l <started))) in $1) export TEST_DRIVER_$2 ;; esac
echo >>started
exec "\$@"
END
    echo "launcher = sh launcher" >>targets.ini
}

# expect_after_workers PATTERN FAULT OUTCOME [OPTION...]
expect_after_workers() {
    only_target moody
    in_workers "$1" "FAULTS=$2+spec-constant"
    spirvet 1 replay --json "$cases/spec.spvasm" "${@:4}"
    expect_json '.results[].outcome' "$3"
}

test_a_failure_stands_if_one_of_four_fresh_workers_repeats_it() {
    expect_after_workers '1|5' segfault crash
    expect_after_workers '1|6' segfault flaky
}

# Worker 2 runs the control, and worker 3 is the first to try again.
test_a_hang_stands_if_one_of_two_fresh_workers_repeats_it() {
    expect_after_workers '[!023]' hang hang --timeout 500ms
}

test_a_driver_that_is_slower_than_the_timeout_does_not_hang() {
    add_target slow FAULTS=slow SLOW_MS=500
    spirvet 0 replay --json --jobs 1 --timeout 50ms "$trivial" "$cases/spec.spvasm"
    expect_json '.results | map(.outcome)' '["pass","pass"]'
}

# Only the control before the confirmation finds the machine idle.
test_load_that_returns_during_the_confirmation_gives_no_hang() {
    add_target loaded SLOW_MS=1000
    in_workers '[!2]' FAULTS=slow
    spirvet 0 replay --json --timeout 100ms "$trivial"
    expect_json '.results[].outcome' pass
}

test_a_slow_driver_can_still_hang() {
    add_target slow "FAULTS=slow hang+spec-constant" SLOW_MS=30
    spirvet 1 replay --json --timeout 10ms "$cases/spec.spvasm"
    expect_json '.results[].outcome' hang
}

test_one_job_runs_all_files_in_one_worker_whatever_is_confirmed_between() {
    add_target leaky "FAULTS=wrong-byte+direct-struct segfault+build=3+after=spec-constant"
    spirvet 1 replay --json --jobs 1 "$cases/spec.spvasm" "$cases/struct.spvasm" "$trivial"
    expect_json '.results | map(.outcome)' '["pass","mismatch","flaky"]'
}

test_a_crash_spoils_neither_other_files_nor_other_targets() {
    add_target faulty FAULTS=segfault+direct-struct
    add_target sound
    spirvet 1 replay --json --jobs 1 "$cases/struct.spvasm" "$trivial"
    expect_json '.results | map(.target + " " + .outcome)' \
        '["faulty crash","sound pass","faulty pass","sound pass"]'
}

# The module could have undefined behaviour past the point where the reference stopped.
test_a_crash_accuses_nobody_if_the_reference_cannot_judge() {
    add_target faulty FAULTS=segfault@clFinish
    spirvet 0 replay --json "$cases/unsupported.spvasm"
    expect_json '.results[] | [.outcome, .class]' '["crash","divergence"]'
    only_target compiler FAULTS=segfault@clBuildProgram
    spirvet 1 replay --json "$cases/unsupported.spvasm"
    expect_json '.results[] | [.outcome, .class]' '["crash","violation"]'
}

test_a_target_that_fails_on_everything_gives_no_finding() {
    add_target broken FAULTS=build-failure
    spirvet 125 fuzz --seed 1 --cases 5 --corpus corpus
    expect_text err "fails even a trivial case"
    expect_equal "$(count_files corpus/findings) $(count_files corpus/queue)" "0 0"
    spirvet 1 replay "$cases/struct.spvasm"
    expect_text out "fails even a trivial case"
}

test_a_worker_is_replaced_after_a_kernel_fails_to_run() {
    add_target faulty FAULTS=error@clEnqueueNDRangeKernel+direct-struct
    spirvet 1 replay --jobs 1 "$cases/struct.spvasm" "$trivial"
    local spoilt process
    spoilt=$(journal fault | cut -d' ' -f1)
    expect_equal "$(wc -w <<<"$spoilt")" 2
    for process in $spoilt; do
        expect_equal "$(journal build | grep -c "^$process ")" 1
    done
}

# The first time-out comes after five eighths of the time, and confirming it takes three times as long.
begins_to_confirm_a_hang() {
    rm -rf corpus
    : >"$TEST_DRIVER_JOURNAL"
    spirvet '0|1|125' fuzz --seed 1 --profile spec-constants --jobs 1 --time "$1s" \
        --timeout "$((625 * $1))ms" --corpus corpus
    journal_has 2 "fault hang"
}

test_a_hang_near_the_end_of_a_campaign_is_kept() {
    add_target faulty FAULTS=hang+spec-constant
    with_enough_time 4 begins_to_confirm_a_hang
    expect_equal "$last_status" 1
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map(.outcome)' '["hang"]'
}

test_a_launch_must_have_the_local_size_that_the_kernel_demands() {
    add_target sound
    sed '/OpEntryPoint/a OpExecutionMode %k LocalSize 4 1 1' "$trivial" >sized.spvasm
    spirvet 2 replay sized.spvasm
    expect_text err "LocalSize demands 'local 4,1,1'"
}

test_a_set_constant_changes_the_local_size_that_the_kernel_demands() {
    add_target sound
    spirvet 0 replay "$cases/local_size_from_constant.spvasm"
    spirvet 2 replay "$cases/local_size_from_constant.spvasm" --spec 1=02000000
    expect_text err "LocalSize demands 'local 2,1,1'"
    sed '/^%void/i %twice = OpSpecConstantOp %uint IAdd %size %size
        s/LocalSizeId %size/LocalSizeId %twice/' "$cases/local_size_from_constant.spvasm" >computed.spvasm
    spirvet 2 replay computed.spvasm
    expect_text err "whose LocalSizeId is an OpSpecConstantOp"
}

test_the_test_driver_runs_groups_and_keeps_variables_until_a_rebuild() {
    add_target sound
    spirvet 0 replay --json "$cases/whole_launch.spvasm"
    expect_json '.results[] | [.outcome, .reference]' '["pass","finished"]'
}

run_tests
