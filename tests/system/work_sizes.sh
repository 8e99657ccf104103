#!/usr/bin/env bash
# Global offsets and partial work-groups, from the command line to the exports.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# Its expected values were not computed by spirvet.
stored=$(realpath "$cases/../stored/format-2/work_size.spvasm")

test_the_reference_and_the_driver_give_the_stored_values() {
    add_target sound
    add_target lossy FAULTS=offset-second-lost
    add_target shrinking FAULTS=partial-enqueued-size
    spirvet 1 replay --json "$stored"
    expect_json '.results | map([.outcome, .compared])' '[["pass",15],["mismatch",15],["mismatch",15]]'
    ! grep -i warning err || fail "the reference expects other values"
}

test_only_partial_groups_need_the_devices_support() {
    add_target uniform PARTIAL_GROUPS=0
    spirvet 125 replay --json "$stored"
    expect_json '.results[0].outcome' skip
    expect_text out "the device has no non-uniform work-groups"
    spirvet 0 replay --json "$stored" --global 4,2 --local 2,2 --offset 1,0x100000000
    expect_json '.results[0].outcome' pass
    spirvet 0 fuzz --seed 1 --cases 40 --jobs 1 --corpus corpus --with work-items
    spirvet 0 report --corpus corpus --json
    expect_json '.nodes[0].skipped' 0
}

test_partial_groups_in_a_module_of_opencl_c_1_are_only_a_convention() {
    add_target shrinking FAULTS=partial-enqueued-size
    local version
    for version in 102000 200000; do
        sed "/^OpEntryPoint/a OpSource OpenCL_C $version" "$stored" >"$version.spvasm"
    done
    spirvet 1 replay --json 102000.spvasm 200000.spvasm
    expect_json '.results | map(.class)' '["convention","violation"]'
}

test_a_launch_that_opencl_forbids_is_an_error() {
    add_target sound
    spirvet 2 replay "$stored" --build-options -cl-uniform-work-group-size
    expect_text err "with -cl-uniform-work-group-size, the local size must divide"
    spirvet 2 replay "$stored" --offset 1
    expect_text err "--offset needs as many numbers"
    spirvet 2 replay "$stored" --offset 0xffffffffffffffff,0
    expect_text err "must fit in 64 bits"
    spirvet 2 replay "$stored" --offset -1,0
    expect_text err "one to three whole numbers"
}

test_each_shape_of_work_group_has_its_own_sub_groups() {
    local launch=(--global 11 --local 8 --arg '0=buffer 11' --arg '1=buffer 11' --arg '2=buffer 11')
    # Its atomic is for one work-group.
    grep -v OpAtomic "$cases/sub_groups.spvasm" >case.spvasm
    add_target two SUB_GROUP_SIZE=2
    add_target four SUB_GROUP_SIZE=4
    spirvet 0 replay --json case.spvasm "${launch[@]}"
    expect_json '.results | map([.outcome, .compared, .not_compared]) | unique' '[["pass",33,0]]'
}

test_the_minimiser_keeps_only_what_the_fault_needs() {
    add_target lossy FAULTS=offset-second-lost
    spirvet '0|1' minimize "$stored" -o small.spvasm
    grep -qE '^; run: "k" global 1,1( local 1,1)? offset 0,1$' small.spvasm || fail "$(<small.spvasm)"
    only_target shrinking FAULTS=partial-enqueued-size
    spirvet '0|1' minimize "$stored" -o small.spvasm
    expect_text small.spvasm '; spirvet-case: 2'
    grep -qx '; run: "k" global 1 local 2' small.spvasm || fail "$(<small.spvasm)"
}

test_a_campaign_finds_a_fault_in_each() {
    local fault tag
    for fault in offset-in-global-size:global-offset partial-not-counted:partial-group; do
        tag=${fault#*:}
        rm -rf corpus
        only_target faulty FAULTS="${fault%:*}"
        hunt 10 --jobs 1 --batch 1 --profile data --with "$tag"
        expect_json_text '.findings[0].pattern' "$tag" built-in=
    done
}

test_a_reproducer_has_the_offset_and_asks_for_partial_groups() {
    local compiler
    read -ra compiler <<<"${SPIRVET_TEST_COMPILER:-cc}"
    add_target sound
    spirvet 0 export "$stored" --repro bugs
    expect_text bugs/work_size/report.md "with or without an OpSource" global_work_offset
    "${compiler[@]}" -Wall -Wextra -Werror bugs/work_size/repro.c -lOpenCL -o bugs/work_size/a.out
    echo "$driver" >vendors/test.icd
    cd bugs/work_size
    export ASAN_OPTIONS=detect_leaks=0
    expect_status 0 ./a.out
    expect_status 1 env TEST_DRIVER_FAULTS=offset-second-lost ./a.out
    expect_status 77 env TEST_DRIVER_PARTIAL_GROUPS=0 ./a.out
    expect_text out "non-uniform work-groups"
}

run_tests
