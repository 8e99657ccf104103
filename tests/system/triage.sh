#!/usr/bin/env bash
# `spirvet triage`, and a bug's life from found to fixed.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# The bugs of the stored corpus: one that targets a and b share, and two of b's.
shared=4f8458a826 shared_on_b=4077bdf61f wrong_value=36a6c822e7 build_failure=7c302c7b53

# undecided FOLDER
undecided() {
    cp -r "$cases/../stored/decisions-1" "$1"
    rm -r "$1/decisions"
}

# expect_bug ID FILTER VALUE
expect_bug() {
    spirvet 0 report --corpus corpus --json
    expect_json ".findings[] | select(.primary and .id == \"$1\") | $2" "$3"
}

# build_driver NAME: its fault strikes while the file `broken` exists.
build_driver() {
    only_target gpu "NAME=$1" "FAULTS=build-failure+int16+while=$PWD/broken"
}

test_a_bug_is_found_reported_fixed_and_comes_back() {
    local id link='https://bugs.example.org/1?a=b&c' state='[.status, .regression, .link != null]'
    touch broken
    build_driver One
    hunt 12 --jobs 1
    id=$(jq -r '.findings[0].id' out)
    expect_bug "$id" "$state" '["open",false,false]'
    SPIRVET_TARGETS='' spirvet 0 triage "$id" --corpus corpus
    expect_text out "Build fails on" "What makes it go away" "--status reported --link URL"
    SPIRVET_TARGETS='' expect_status 1 sh -c "$(grep -F 'spirvet replay' out)"
    spirvet 0 triage "$id" --corpus corpus --status reported --link "$link"

    build_driver Two
    spirvet 0 minimize --corpus corpus
    expect_bug "$id" "$state + [.link]" "[\"reported\",false,true,\"$link\"]"

    # A fix need not change the driver's id.
    rm broken
    cp -r corpus reported
    spirvet 0 minimize --corpus corpus
    expect_bug "$id" "$state" '["fixed",false,true]'
    touch broken
    spirvet 0 minimize --corpus corpus
    expect_bug "$id" "$state" '["open",true,true]'

    rm -r broken corpus
    mv reported corpus
    build_driver Three
    spirvet 0 minimize --corpus corpus
    expect_bug "$id" "$state" '["fixed",false,true]'
    spirvet 0 triage "$id" --corpus corpus
    expect_text out "fixed; it was reported" "passes  Test Platform 1.0, Three"

    # On a new build, on a rebuild with the first id, and on one with the id of the fix.
    touch broken
    mv corpus fixed
    local name
    for name in Four One Three; do
        rm -rf corpus
        cp -r fixed corpus
        build_driver "$name"
        spirvet 0 minimize --corpus corpus
        expect_bug "$id" "$state" '["open",true,true]'
    done
    spirvet 0 report --corpus corpus
    expect_text out "REGRESSION: it passed on" "link: $link"
    spirvet 0 triage "$id" --corpus corpus --status reported
    expect_bug "$id" "$state" '["reported",true,true]'
}

test_a_decision_covers_the_row_and_sends_it_down_the_list() {
    undecided corpus
    spirvet 0 report --corpus corpus --json
    expect_json '.bugs | map(.id) | join(" ")' "$wrong_value $build_failure $shared"
    spirvet 0 triage " ${wrong_value^^}" --corpus corpus --status wontfix
    expect_text out "$wrong_value  wontfix  Wrong result from"
    spirvet 0 triage "${shared_on_b:0:4}" --corpus corpus --status reported
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map(select(.primary).status) | join(" ")' \
        "open reported reported wontfix"
    spirvet 0 triage "$shared_on_b" --corpus corpus --split --status open
    expect_bug "$shared" .status reported
    expect_bug "$shared_on_b" .status open
    spirvet 0 triage "$shared" --corpus corpus --undo
    expect_bug "$shared_on_b" .status reported
    expect_json '.bugs | length' 3
}

test_decisions_merge_by_copying_and_each_can_be_undone() {
    undecided corpus
    undecided theirs
    spirvet 0 triage "$shared" --corpus corpus --status reported --link first --note mine
    spirvet 0 triage theirs/findings/8ae0aaccd2b70433.spvasm --status wontfix --link second
    spirvet 0 triage "$wrong_value" --corpus theirs --same-as "$build_failure"
    # They may come before their cases.
    mkdir early
    cp -r theirs/decisions early
    spirvet 0 report --corpus early
    expect_text out "2 decisions are about cases that this corpus does not have"
    cp -r early/. corpus
    expect_bug "$shared" '[.status, .link, .note]' '["wontfix","second","mine"]'
    expect_json '.bugs | map(.id) | join(" ")' "$build_failure $shared"

    local first
    first=$(jq -r 'select(.note).id' corpus/decisions/*)
    spirvet 0 triage "$shared" --corpus corpus --undo="$first"
    spirvet 0 triage "$wrong_value" --corpus corpus --undo
    cp -r theirs/. corpus
    expect_bug "$shared" '[.status, .link, .note]' '["wontfix","second",null]'
    expect_json '.bugs | length' 3
    spirvet 0 triage "$shared" --corpus corpus --link ''
    expect_bug "$shared" .link null
}

test_links_and_notes_stay_text() {
    undecided corpus
    spirvet 0 triage "$shared" --corpus corpus --link $'</script>\e[2J' \
        --note $' one\r\ntwo \xff %s "é"'
    expect_bug "$shared" '.link + "|" + .note' '</script>\x1b[2J|one two \xff %s "é"'
    spirvet 0 report --corpus corpus --html page.html
    ! grep -E '</script>.{1,2}x1b' page.html || fail "the link ends the page's script"
    spirvet 0 triage "$shared" --corpus corpus
    expect_text out '</script>\x1b[2J'
}

test_a_damaged_decision_is_named_and_the_others_hold() {
    undecided corpus
    spirvet 0 triage "$shared" --corpus corpus --status reported
    local sound=(corpus/decisions/*)
    head -c 100 "${sound[0]}" >corpus/decisions/cut.json
    sed 's/reported/fixed/' "${sound[0]}" >corpus/decisions/edited.json
    expect_bug "$shared" .status reported
    expect_json '.damaged | map(.file)' '["decisions/cut.json","decisions/edited.json"]'
    sed -i 's/"format": 1/"format": 2/' "${sound[0]}"
    spirvet 2 report --corpus corpus
    expect_text err "needs a newer spirvet"
}

test_bad_usage_records_nothing() {
    undecided corpus
    local words message
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # several words
        spirvet 2 triage --corpus corpus $words
        expect_text err "$message"
    done <<END
--status open|needs a bug
$shared --status fixed|seen its cases pass
$shared --note two words|put a note in quotes
ffff --status open|no bug with the id 'ffff'
nothing.spvasm|no finding with the id or file
$shared --same-as ffff|no bug with the id 'ffff'
$shared --same-as $shared_on_b|one bug already
$build_failure --split|name the file
$shared --undo|no decision to undo
$shared --undo --status open|no other decision
END
    [ ! -e corpus/decisions ] || fail "something was recorded"
}

run_tests
