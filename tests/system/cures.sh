#!/usr/bin/env bash
# Towards a failure's cause: what makes it go away, whole logs, kept files, and the bug report.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

test_replay_says_what_it_saw_of_each_change() {
    add_target faulty FAULTS=corrupt:OpNot.i64.wide
    spirvet 1 replay --json "$cases/work_items.spvasm"
    expect_json '.results[0] | [.passes, .still_fails]' '[["with one work-item"],["with -cl-opt-disable"]]'
    only_target faulty FAULTS=assert+unoptimised
    spirvet 1 replay --build-options=-cl-opt-disable "$cases/work_items.spvasm"
    expect_text out "It passes without -cl-opt-disable."
    # A launch has no part in a build's crash.
    expect_equal "$(grep -c work-item out)" 0
}

test_a_launch_that_is_not_legal_is_not_tried() {
    add_target faulty FAULTS=corrupt:OpNot.i64.wide
    sed 's/global 4/& local 4/; /OpEntryPoint/a OpExecutionMode %k LocalSize 4 1 1' \
        "$cases/work_items.spvasm" >fixed.spvasm
    spirvet 1 replay --json fixed.spvasm
    expect_json '.results[0] | [.passes, .still_fails]' '[null,["with -cl-opt-disable"]]'
}

test_a_pass_counts_only_beside_a_failure_of_the_original() {
    add_target faulty FAULTS=wrong-byte+build=1
    spirvet 1 replay --json "$cases/work_items.spvasm"
    expect_json '.results[0] | [.outcome, .passes]' '["mismatch",null]'
}

test_minimize_stores_the_nearest_pass_and_others_show_it() {
    add_target faulty FAULTS=corrupt:OpNot.i64
    spirvet 0 minimize "$cases/work_items.spvasm" -o small.spvasm
    expect_text err "It still fails with -cl-opt-disable" "It passes after this edit:"
    expect_text small.spvasm "; still-fails: with -cl-opt-disable" "; nearest-pass: - " "; nearest-pass: + "
    spirvet 1 replay small.spvasm
    expect_text out "It passes after this edit:"
    only_target faulty
    spirvet 0 export small.spvasm --repro bugs
    expect_text bugs/small/report.md "# Wrong result from \`OpNot\`" "No driver at hand fails on it now" \
        "It passes after this edit"
}

test_a_campaign_stores_them_for_the_report() {
    add_target faulty FAULTS=build-failure+joined-vectors
    hunt 1 --jobs 1 --batch 1 --with joined-vectors
    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json_text '.findings[0].title' "Build fails on \`OpCompositeConstruct\` of a vector from shorter"
    expect_json_text '.findings[0].still_fails[]' "with -cl-opt-disable"
    expect_json_text '.findings[0].nearest_pass[]' "- %"
}

test_a_report_finds_its_driver_under_another_name() {
    add_target before FAULTS=assert+direct-struct
    spirvet 0 minimize "$cases/struct.spvasm" -o small.spvasm
    only_target after FAULTS=assert+direct-struct NAME=Renamed
    spirvet 0 export small.spvasm --repro bugs
    expect_text err "found on 'before'; its report is about 'after'"
    expect_text bugs/small/report.md "# Build crashes on " "5 of 5 runs" Renamed
    expect_equal "$(sed -n '/^## The rule/,/^## /p' bugs/small/report.md | grep -c Specification)" 1
    sed -i 's/^; driver: .*/; driver: Another 1.0, CPU/' small.spvasm
    only_target after FAULTS=build-failure+direct-struct
    spirvet 0 export small.spvasm --repro bugs
    expect_text bugs/small/report.md "is not known to be this bug"
    only_target after ADDRESS_BITS=32
    spirvet 0 export small.spvasm --repro bugs
    expect_text bugs/small/report.md "No driver at hand could run it"
}

test_verbose_shows_all_that_a_driver_prints() {
    add_target faulty "FAULTS=chatter segfault+unoptimised"
    spirvet 1 replay --build-options=-cl-opt-disable "$cases/struct.spvasm"
    expect_text out "lines left out"
    expect_equal "$(grep -c spirvet-worker out)" 0
    spirvet 0 replay --verbose "$cases/struct.spvasm"
    expect_equal "$(grep -c '| chatter in clBuildProgram' out)" 4000
}

test_keep_temps_keeps_a_workers_files_and_a_commands() {
    add_target chatty FAULTS=chatter
    add_command copier "transform = cp {input} {output}"
    mkdir temporary
    TMPDIR=$PWD/temporary spirvet 0 replay --keep-temps --json "$cases/struct.spvasm"
    local worker command
    worker=$(jq -r '.results[0].kept' out)
    command=$(jq -r '.results[1].kept' out)
    expect_text "$worker/log.txt" "chatter in clBuildProgram, line 0"
    expect_text "$worker/vendors/only.icd" test-driver
    cmp "$command/input.spv" "$command/output.spv"
    expect_equal "$(find temporary -mindepth 1 -maxdepth 1 | wc -l)" 2
    spirvet 2 replay --keep-temps --table "$cases/struct.spvasm"
}

run_tests
