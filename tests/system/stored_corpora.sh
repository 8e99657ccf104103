#!/usr/bin/env bash
# A corpus that a release has stored opens whole in every later one. Never edit those in stored/:
# a new format gets a new folder.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# Three shards on two nodes, one of them killed, with these faults of the test driver.
faults="build-failure+spec-bool wrong-byte+half error+spec-constant"
copy_format_1() {
    cp -r "$cases/../stored/format-1" corpus
}

test_format_1_opens_whole() {
    copy_format_1
    spirvet 0 report --corpus corpus --json
    expect_equal "$(cat err)" ""
    expect_json '.findings | map([.outcome, .hits, .minimised])' \
        '[["mismatch",10,true],["build-failure",3,true],["api-error",3,false]]'
    expect_json '.findings[0] | [.needs, .trigger.samples, .trigger.failures]' '["half",16,14]'
    expect_json '.flaky | map([.hits, .history])' '[[1,"flaky/b3348496ebf821f5"]]'
    expect_json '.targets | map([.cases, .failures, .flaky, .features.half])' '[[44,15,1,11]]'
    expect_json '.nodes | map([.host, .shard.index, .shard.next_seed, .ended])' \
        '[["node1",1,"161",true],["node2",0,"32768",false],["node2",2,"6",true]]'
}

test_a_bug_of_format_1_has_an_id_and_a_status() {
    copy_format_1
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map([.status, .pattern, (.driver_builds | map(.fails))]) | unique' \
        '[["open","",[true]]]'
    local ids
    mapfile -t ids < <(jq -r '.findings[].id' out | sort -u)
    expect_equal "${#ids[@]}" 3
    spirvet 0 report --corpus corpus
    expect_text out "${ids[@]/%/  open}"
}

test_format_1_replays() {
    copy_format_1
    add_target sound
    add_target stored "FAULTS=$faults"
    spirvet 0 replay --json --target sound corpus
    expect_json '.results | map(.outcome) | [unique, length]' '[["pass"],5]'
    spirvet 1 replay --json --target stored corpus/findings corpus/queue
    expect_json '.results | map(.outcome == "pass")' '[false,false,false]'
}

test_a_shard_of_format_1_resumes() {
    copy_format_1
    add_target stored
    spirvet 0 fuzz --corpus corpus --shard 1/4 --cases 1 --batch 1 --jobs 1
    spirvet 0 report --corpus corpus --json
    expect_json '[.nodes[].shard | select(.index == 1) | .next_seed | tonumber] | max > 161' true
}

test_a_later_format_is_refused() {
    copy_format_1
    add_target stored
    local run=(corpus/runs/*) command
    sed -i 's/"format": 1/"format": 99/' "${run[0]}"
    cp -r corpus before
    for command in report "fuzz --shard 1/4 --cases 1" minimize; do
        # shellcheck disable=SC2086 # the command has its options
        spirvet 2 $command --corpus corpus
        expect_text err "${run[0]}" "needs a newer spirvet"
    done
    diff -r before corpus
}

test_findings_of_format_1_are_studied_and_then_steer() {
    copy_format_1
    cp -r corpus/findings before
    add_target stored "FAULTS=build-failure+spec-bool wrong-byte+half"
    spirvet 0 report --corpus corpus --json
    local ids minimised='.findings | map(select(.minimised))'
    ids=$(jq -c "$minimised | map(.id) | sort" out)
    spirvet 0 minimize --corpus corpus
    diff -r before corpus/findings
    spirvet 0 report --corpus corpus --json
    expect_json "$minimised | map(.pattern != \"\")" '[true,true]'
    local avoided
    avoided=$(jq '.targets | map(.avoided) | add' out)
    hunt 40 --seed 1000 --jobs 1
    expect_json ".targets | map(.avoided) | add > $avoided" true
    expect_json "$minimised | map(.id) | sort" "$ids"
}

test_decisions_of_format_1_hold() {
    cp -r "$cases/../stored/decisions-1" corpus
    spirvet 0 report --corpus corpus --json
    expect_equal "$(cat err)" ""
    expect_equal "$(jq -r '.findings[] | select(.primary) |
        "\(.id) \(.status) \(.link) \(.forms | length)"' out)" "\
7c302c7b53 open null 1
9e54068544 open null 0
4f8458a826 reported https://bugs.example.org/17 0
4077bdf61f reported https://bugs.example.org/17 0
36a6c822e7 wontfix null 1"
    expect_json '[.bugs[].note | values]' '["Both back ends use this front end."]'
}

run_tests
