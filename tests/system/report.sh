#!/usr/bin/env bash
# How `report` folds the rows that many run files repeat.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# run_file FILTER [JQ_OPTION]: a run with one row, which the filter changes.
run_file() {
    mkdir -p corpus/findings corpus/runs
    cp "$trivial" corpus/findings/a.spvasm
    jq -n "${@:2}" '{format: 1, targets: [], findings: [{file: "findings/a.spvasm", target: "t",
        driver: "d", driver_id: "1", route: "il", signature: "hang in \"hits\": 7 }] \\",
        outcome: "hang", class: "violation", features: "", needs: "", instructions: 1, hits: 1,
        primary: true, first_seen: "2020-05-05T00:00:00Z", last_seen: "2020-05-05T00:00:00Z"} |
        '"$1"']}'
}

test_hits_and_dates_add_up_in_any_layout() {
    mkdir -p corpus/runs
    run_file . >corpus/runs/1.json
    run_file '.hits = 10 | .first_seen = "2020-01-01T00:00:00Z"' >corpus/runs/2.json
    run_file '.hits = 100 | (.first_seen = null), .' >corpus/runs/3.json
    run_file '.hits = 1000' -c >corpus/runs/4.json
    run_file '.hits = 10000 | .last_seen = "2020-09-09T00:00:00Z"' -c >corpus/runs/5.json
    run_file '.trigger = {samples: 8, hits: 5}' | sed 's/$/\r/' >corpus/runs/6.json
    run_file '.file = "queue/gone.spvasm" | .hits = 100000' | tee corpus/runs/{7,8}.json >/dev/null
    spirvet 0 report --corpus corpus --json
    expect_equal "$(cat err)" ""
    expect_json '.findings | map([.hits, .first_seen[0:10], .last_seen[0:10], .trigger.samples])' \
        '[[211212,"2020-01-01","2020-09-09",8]]'
}

test_a_merged_corpus_replays_each_bug_with_its_own_targets_file() {
    local name command
    for name in one two; do
        only_target "$name" "FAULTS=assert:$name+spec-bool"
        mv targets.ini "$name.ini"
        spirvet 1 fuzz --targets "$name.ini" --seed 1 --cases 1 --with spec-bool --jobs 1 \
            --profile spec-constants --corpus corpus
    done
    unset SPIRVET_TARGETS
    spirvet 0 report --corpus corpus
    mv out report.txt
    for name in one two; do
        command=$(grep -F "replay --targets $PWD/$name.ini" report.txt)
        expect_status 1 bash -c "$command"
        expect_text out "$name (il): crash"
    done
}

test_a_damaged_repeat_is_reported_and_not_counted() {
    mkdir -p corpus/runs
    run_file . >corpus/runs/1.json
    run_file '.hits = -5' >corpus/runs/2.json
    run_file '.hits = 1.5' >corpus/runs/3.json
    run_file . | head -n -1 >corpus/runs/4.json
    run_file . | head -c 200 >corpus/runs/5.json
    run_file '7, (.hits = 10)' >corpus/runs/6.json
    spirvet 0 report --corpus corpus --json
    expect_text err runs/{2..6}.json
    expect_json '.findings | map(.hits)' '[11]'
}

# The release's corpus, with its report in the file whole.
stored_corpus() {
    rm -rf corpus
    cp -r "$cases/../stored/format-1" corpus
    spirvet 0 report --corpus corpus --json
    expect_json .damaged '[]'
    cp out whole
}

expect_whole() {
    spirvet 0 report --corpus corpus --json
    diff whole out
}

# spoil HOW FILE
spoil() {
    case $1 in
    empty) : >"$2" ;;
    cut) truncate -s -30 "$2" ;;
    zeros) dd if=/dev/zero of="$2" bs=1 seek=100 count=200 conv=notrunc status=none ;;
    digit) sed -i 's/SpecId 11/SpecId 12/' "$2" ;;
    unreadable) rm "$2" && ln -s "$(basename "$2")" "$2" ;;
    missing) rm "$2" ;;
    esac
}

test_a_damaged_case_is_named_with_what_it_held() {
    local how file=findings/c8da5c58117f09c1.spvasm
    for how in empty cut zeros digit unreadable missing; do
        stored_corpus
        spoil "$how" "corpus/$file"
        spirvet 0 report --corpus corpus --json
        expect_json '.findings | map(.outcome)' '["mismatch","api-error"]'
        expect_json '.damaged | map([.file, .finding.outcome, .finding.hits, .replaced_by])' \
            "[[\"$file\",\"build-failure\",3,null]]"
        spirvet 0 report --corpus corpus
        expect_text out "1 file is missing or damaged" "corpus/$file" "with 3 hits: build-failure"
    done
    touch "corpus/$file.dropped"
    spirvet 0 report --corpus corpus --json
    expect_json '[.damaged, (.findings | length)]' '[[],2]'
}

test_damaged_queued_cases_histories_and_runs_are_named() {
    local how file run=runs/20261227T141349Z-39c21dbb217223f5.json
    for file in queue/66f780c97c95815b.spvasm flaky/b3348496ebf821f5/001.spvasm "$run"; do
        for how in empty cut zeros unreadable missing; do
            # Format 1 does not name earlier runs.
            [ "$how $file" != "missing $run" ] || continue
            stored_corpus
            spoil "$how" "corpus/$file"
            spirvet 0 report --corpus corpus --json
            expect_json ".damaged | map(.problem | contains(\"$file\"))" '[true]'
        done
    done
}

test_files_saved_on_windows_are_not_damaged() {
    stored_corpus
    find corpus -type f -exec sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' {} +
    expect_whole
}

test_copies_of_a_run_file_of_format_1_count_once() {
    stored_corpus
    local run=corpus/runs/20261227T141343Z-3f62b06629b1024d.json
    cp "$run" "${run%.json} (copy).json"
    cp "$run" corpus/runs/backup.json
    cp "$run" corpus/runs/20200101T000000Z-0000000000000000.json
    jq '.targets[] |= (.cases = 1 | .elapsed /= 2 | .ended = false)' "$run" >corpus/runs/older.json
    expect_whole
}

test_runs_of_format_1_that_began_together_count_apart() {
    stored_corpus
    jq '.targets[].elapsed *= 2' corpus/runs/20261227T141349Z-39c21dbb217223f5.json \
        >corpus/runs/20261227T141349Z-0000000000000000.json
    spirvet 0 report --corpus corpus --json
    expect_json '.targets | map(.cases)' '[45]'
}

test_an_old_copy_of_format_1_loses_nothing() {
    stored_corpus
    local run=runs/20261227T141343Z-3f62b06629b1024d.json
    mkdir -p old/runs
    jq '.targets[] |= (.cases = 1 | .elapsed /= 2 | .ended = false)' "corpus/$run" >"old/$run"
    cp -r --backup=numbered old/. corpus
    expect_whole

    # Once a campaign has opened the corpus, a plain copy is safe too.
    stored_corpus
    add_target other
    spirvet 0 fuzz --cases 1 --corpus corpus
    cp -r old/. corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.targets | map(.cases)' '[1,44]'
}

run_tests
