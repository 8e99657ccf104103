#!/usr/bin/env bash
# How `report` folds the rows that many run files repeat.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# run_file FILTER [JQ_OPTION]: a run with one row, which the filter changes.
run_file() {
    mkdir -p corpus/findings corpus/runs
    touch corpus/findings/a.spvasm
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

run_tests
