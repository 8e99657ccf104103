#!/usr/bin/env bash
# What a corpus keeps from one run to the next.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# fill CORPUS TARGET
fill() {
    spirvet 1 fuzz --seed 1 --cases 20 --jobs 1 --corpus "$1" --target "$2"
    spirvet 0 minimize --corpus "$1" --target "$2"
    spirvet 0 report --corpus "$1" --json
}

test_the_report_has_the_promised_keys() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    expect_json '.findings[] | [.file, .target, .route, .outcome, .class, .instructions, .hits] |
        map(type) | join(" ")' "string string string string string number number"
    expect_json '.targets[] | [.name, .cases, .failures] | map(type) | join(" ")' \
        "string number number"
    local file
    file=corpus/$(jq -r '.findings[].file' out)
    expect_json '.findings[].instructions' "$(grep -cE '^ *(%.* = )?Op' "$file")"
    expect_text "$file" "; target: faulty" "; outcome: build-failure" \
        "; log: error: planted build failure"
}

test_the_printed_command_replays_the_finding() {
    add_target faulty FAULTS=build-failure+spec-bool
    unset SPIRVET_TARGETS
    spirvet 1 fuzz --targets targets.ini --seed 1 --cases 20 --corpus "it's a corpus"
    expect_status 1 bash -c "$(grep -m1 ' replay ' out)"
    expect_text out "faulty (il): build-failure"
}

test_a_second_run_adds_hits_and_no_findings() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    local hits files
    hits=$(jq '.findings[].hits' out)
    files=$(cksum corpus/findings/*)
    fill corpus faulty
    expect_json ".findings | map(.hits > $hits)" '[true]'
    expect_json '.targets | map(.cases)' '[40]'
    expect_json '.targets[0].failures == .findings[0].hits' true
    expect_equal "$(cksum corpus/findings/*)" "$files"
}

test_one_fault_in_several_forms_is_one_finding() {
    add_target faulty FAULTS=build-failure+half
    fill corpus faulty
    expect_json '.findings | map([.class, .needs])' '[["violation","half"]]'
    expect_equal "$(count_files corpus/findings)" 1
}

test_the_queue_outlives_a_killed_run() {
    # The first case fails, and is confirmed in fresh workers. A fifth build is the minimiser's.
    export TEST_DRIVER_FAULTS="build-failure+spec-constant hang+build=5"
    add_target faulty
    "$build/spirvet" fuzz --seed 1 --profile spec-constants --jobs 1 --batch 1 --timeout 1h \
        --corpus corpus >out 2>err &
    wait_until journal_has 1 "fault hang"
    kill -KILL $!
    wait $! 2>/dev/null || true
    export TEST_DRIVER_FAULTS=build-failure+spec-constant
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map([(.file | startswith("queue/")), .minimised])' '[[true,false]]'
    local size
    size=$(jq '.findings[].instructions' out)
    expect_findings_replay corpus

    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json ".findings | map([.minimised, .hits, .instructions < $size])" '[[true,1,true]]'
    expect_equal "$(count_files corpus/findings) $(count_files corpus/queue)" "1 0"
    expect_findings_replay corpus
}

test_corpora_merge_by_copying() {
    add_target one FAULTS=build-failure+spec-bool
    add_target two FAULTS=error+spec-bool
    local one_hits two_hits
    fill first one
    one_hits=$(jq '.findings[].hits' out)
    fill second two
    two_hits=$(jq '.findings[].hits' out)
    fill second one
    one_hits=$((one_hits + $(jq '.findings[] | select(.target == "one") | .hits' out)))
    # Twice, since copying again must not count anything again.
    cp -r second/. first
    cp -r second/. first
    spirvet 0 report --corpus first --json
    expect_json '.findings | map([.target, .outcome, .hits]) | sort' \
        "[[\"one\",\"build-failure\",$one_hits],[\"two\",\"api-error\",$two_hits]]"
    expect_json '.targets | map([.name, .cases]) | sort' '[["one",40],["two",20]]'
    expect_findings_replay first
}

test_a_broken_run_file_loses_no_finding() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    truncate -s 20 corpus/runs/*
    spirvet 0 report --corpus corpus --json
    expect_text err "passing over corpus/runs/"
    expect_json '.findings | map([.target, .outcome])' '[["faulty","build-failure"]]'
}

test_a_campaign_writes_a_damaged_finding_again() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    local file hits spoil
    file=corpus/$(jq -r '.findings[].file' out)
    for spoil in "truncate -s 0" rm "truncate -s -30"; do
        hits=$(jq '.findings[].hits' out)
        $spoil "$file"
        fill corpus faulty
        expect_json "[.damaged, (.findings | map(.hits > $hits))]" '[[],[true]]'
    done
    [ -s "$file.damaged" ] || fail "the damaged text is gone"
    expect_findings_replay corpus
}

test_a_new_form_takes_the_hits_of_a_lost_finding() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    local file
    file=$(jq -r '.findings[].file' out)
    mv "corpus/$file" corpus/findings/another.spvasm
    spirvet 0 report --corpus corpus --json
    # A file that no run mentions is a hit of its own.
    expect_json '[.damaged, .findings[].hits - .targets[0].failures]' '[[],1]'
    touch "corpus/$file"
    spirvet 0 report --corpus corpus --json
    expect_json '.damaged | map([.file, .replaced_by])' "[[\"$file\",\"findings/another.spvasm\"]]"
}

test_a_running_campaign_mends_its_findings() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    cp -r corpus/findings before
    "$build/spirvet" fuzz --profile data --seed 1 --jobs 1 --corpus corpus >log 2>&1 &
    wait_until journal_has $(($(journal run | wc -l) + 5)) run
    (cd before && for file in *; do : >"../corpus/findings/$file"; done)
    stop_with TERM '0|1|125'
    expect_text log "has been written again"
    local file
    for file in before/*; do
        cmp "$file" "corpus/findings/${file#before/}"
    done
}

test_a_second_copy_of_a_run_file_counts_once() {
    add_target faulty FAULTS=build-failure+spec-bool
    fill corpus faulty
    cp out once
    local run copies=0
    for run in corpus/runs/*; do
        cp "$run" "corpus/runs/20200101T000000Z-000000000000000$((copies++)).99.json"
        jq -cS . "$run" >"corpus/runs/backup-$copies.json"
    done
    spirvet 0 report --corpus corpus --json
    diff once out
}

test_a_stored_hang_or_shortage_is_listed_as_no_violation() {
    cp -r "$cases/../stored/format-1" corpus
    local weak='[.findings[] | select(.signature | test("OUT_OF_RESOURCES|^hang")) | .class] | unique'
    sed -i -E 's/(class"?: "?)convention/\1violation/' corpus/runs/* corpus/queue/*
    spirvet 0 report --corpus corpus --json
    expect_json "$weak" '["convention"]'
    expect_json 'any(.findings[]; .class == "violation")' true
    rm corpus/runs/*
    sed -i 's/^; outcome: .*/; outcome: hang/; s/^; signature: .*/; signature: hang in clFinish/' \
        corpus/queue/66f780c97c95815b.spvasm
    spirvet 0 report --corpus corpus --json
    expect_json "$weak" '["convention"]'
}

test_a_missing_run_file_is_named() {
    cp -r "$cases/../stored/format-1" corpus
    add_target sound
    local old=runs/20261227T141349Z-39c21dbb217223f5 new
    spirvet 0 fuzz --cases 1 --corpus corpus
    new=runs/$(jq -r '.run // empty' corpus/runs/*)
    spirvet 0 fuzz --cases 2 --corpus corpus
    mkdir aside
    local run
    for run in "$old" "$new"; do
        mv "corpus/$run".* aside
        spirvet 0 report --corpus corpus --json
        expect_json '.damaged | map(.file)' "[\"$run\"]"
        touch "corpus/$run.dropped"
        spirvet 0 report --corpus corpus --json
        expect_json .damaged '[]'
    done
}

run_tests
