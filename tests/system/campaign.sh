#!/usr/bin/env bash
# Campaigns from end to end.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

tally='.targets | map([.name, .cases, .failures, .flaky, .skipped])'

test_a_sound_driver_gives_no_finding() {
    add_target sound
    add_target scribbler FAULTS=padding
    spirvet 0 fuzz --seed 1 --cases 100
    expect_text out "sound: 100 cases" "Nothing is new in this run."
    spirvet 0 report --json
    expect_json .findings '[]'
    expect_json "$tally | sort" '[["scribbler",100,0,0,0],["sound",100,0,0,0]]'
}

test_cases_fit_a_small_device() {
    add_target small ADDRESS_BITS=32 PARAMETER_BYTES=256 FP16=0 FP64=0 VERSION=1.2 IL=SPIR-V_1.0
    spirvet 0 fuzz --seed 1 --cases 100
    spirvet 0 report --json
    expect_json "$tally" '[["small",100,0,0,0]]'
}

test_a_hang_does_not_end_the_campaign() {
    add_target stuck FAULTS=hang+build=3
    spirvet 1 fuzz --seed 1 --cases 4 --jobs 1 --batch 1 --timeout 1s
    spirvet 0 report --json
    expect_json '[(.targets[] | .cases, .failures), (.flaky[].history != null)]' '[4,0,true]'
}

test_a_failure_that_never_repeats_is_only_counted() {
    add_target leaky FAULTS=segfault+build=50
    spirvet 0 fuzz --seed 1 --cases 60 --jobs 1 --batch 1
    spirvet 0 report --json
    expect_json "$tally" '[["leaky",60,0,1,0]]'
    expect_json '[.findings, (.flaky | map([.hits, .history]))]' '[[],[[1,null]]]'
}

test_cases_share_builds() {
    add_target sound
    spirvet 0 fuzz --seed 1 --cases 600 --jobs 1
    [ "$(journal build | wc -l)" -lt 100 ] || fail "$(journal build | wc -l) builds"
}

test_time_ends_a_campaign() {
    add_target stuck FAULTS=hang
    spirvet 125 fuzz --time 300ms --timeout 1h
    expect_text err "nothing was tested"
}

# Prints the hashes of the modules that a campaign builds.
modules_of() {
    : >"$TEST_DRIVER_JOURNAL"
    spirvet 0 fuzz --batch 1 "$@"
    journal build | cut -d' ' -f3 | sort -u
}

test_shards_divide_the_seeds() {
    add_target sound
    modules_of --seed 0 --cases 12 >whole
    expect_equal "$(wc -l <whole)" 13 # with the control case
    local shard
    for shard in 0 1 2; do
        modules_of --shard "$shard/3" --cases 4 >>parts
    done
    expect_equal "$(sort -u parts)" "$(cat whole)"
}

test_jobs_do_not_change_the_cases() {
    add_target sound
    modules_of --seed 5 --cases 20 --jobs 1 >serial
    expect_equal "$(journal build | cut -d' ' -f1 | sort -u | wc -l)" 1
    modules_of --seed 5 --cases 20 --jobs 3 >parallel
    expect_equal "$(cat parallel)" "$(cat serial)"
}

test_a_profile_leaves_out_the_other_families() {
    add_target no-specs FAULTS=segfault+spec-constant
    add_target no-structs "FAULTS=segfault+direct-struct segfault+byval-struct"
    spirvet 0 fuzz --seed 1 --cases 20 --target no-specs --profile structs
    spirvet 0 fuzz --seed 1 --cases 20 --target no-structs --profile spec-constants
    spirvet 1 fuzz --seed 1 --cases 3 --target no-specs --profile spec-constants
    spirvet 1 fuzz --seed 1 --cases 3 --target no-structs --profile structs
}

# A case with a known bug's pattern runs alone, and here every case has it.
test_a_campaign_ends_though_no_case_can_share_a_build() {
    add_target faulty
    local fault="build-failure+spec-constant build-failure@clCompileProgram+spec-constant"
    TEST_DRIVER_FAULTS=$fault hunt 4 --profile spec-constants
    # Slow enough to use up the time that such cases get.
    TEST_DRIVER_FAULTS=slow TEST_DRIVER_SLOW_MS=200 expect_status 0 timeout 120 "$build/spirvet" \
        fuzz --seed 1000 --cases 12 --jobs 4 --profile spec-constants --corpus corpus
    TEST_DRIVER_FAULTS=$fault expect_status 1 timeout 120 "$build/spirvet" \
        fuzz --seed 100000 --cases 4 --profile spec-constants --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.targets | map([.cases, .failures])' '[[20,8]]'
}

run_tests
