#!/usr/bin/env bash
# The page of `report --html`, in headless Chromium.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/system/html_browser.bash
. "$(dirname "$0")/html_browser.bash"
usual_profile=data

require_programs chromium
padded=$cases/../../../corpus/regressions/suite/struct_param_direct_middle_padding.spvasm

# store CORPUS TARGET: the padded struct, as a finding of the target.
store() {
    mkdir -p "$1/findings"
    spirvet 0 minimize "$padded" --target "$2" -o "$1/findings/$2.spvasm"
}

test_hostile_text_stays_text() {
    local attack='</script><!--<script><img class=planted src=x onerror=alert(1)>&amp;'
    local corpus="it's <i class=planted>\$(touch ran)"
    export TEST_DRIVER_NAME=$attack$'\xff'
    add_target odd FAULTS=hostile-log+int8
    spirvet 1 fuzz --seed 1 --cases 3 --corpus "$corpus"
    spirvet 0 minimize --corpus "$corpus"
    sed -i "2a; log: ${attack//&/\\&}" "$corpus"/findings/*
    jq --arg text "$attack" '.run = "odd" | .targets[] |= (.name = $text | .host = $text | .sickness = $text) |
        .observations = [] | .flaky = [{target: $text, route: "il", driver_id: "1", signature: $text,
        hits: 1, history: $text}]' "$(grep -l '"host"' "$corpus"/runs/* | head -n 1)" >odd.json
    mv odd.json "$corpus/runs"
    echo "$attack" >"$corpus/runs/<img class=planted>.json"

    browse "$corpus" "#matrix .title"
    expect_json 'map(.planted)' '[0,0]'
    expect_json_text '.[1].log' "$attack" 'error: \x1b]0;title' '\xff\xfe'
    expect_json_text '.[1].drivers[]' "$attack\\xff"
    expect_json '.[1].nodes[0][0:2]' "[\"unhealthy$attack\",\"$attack\"]"
    expect_json '.[1].flaky[0][0]' "$attack"
    expect_status 1 bash -c "$(jq -r '.[1].command' out)"
    expect_text out "odd (il): build-failure"
    [ ! -e ran ] || fail "the corpus's name ran as a command"
}

test_the_matrix_and_its_filters() {
    add_target builds FAULTS=build-failure+spec-bool
    add_target good
    spirvet 1 fuzz --seed 1 --cases 20 --jobs 1 --corpus corpus
    spirvet 0 minimize --corpus corpus
    local run
    for run in corpus/runs/*; do
        jq '(.observations[] | select(.kind == "hits")) |= (.first_seen = "2020-01-01T00:00:00Z" |
            .last_seen = "2020-03-01T00:00:00Z")' "$run" >dated && mv dated "$run"
    done
    add_target errs FAULTS=error+half
    spirvet 1 fuzz --seed 1 --cases 20 --jobs 1 --corpus corpus --target errs
    spirvet 0 minimize --corpus corpus --target errs
    # Another driver under the name of one that passed.
    only_target good PARAMETER_BYTES=2048
    spirvet 0 fuzz --seed 1 --cases 1 --corpus corpus

    browse corpus "text=SPEC-BOOL builds" "#clear" target=errs outcome=build-failure target= \
        "#clear" text=absent "#clear" first=2020-02-01T00:00 first= last=2020-02-01T00:00 \
        last=2020-04-01T00:00 "#summary a" "#counts a" target=errs "#coverage summary"
    expect_json '.[0].headline' "2 open bugs"
    expect_json '.[:15] | map(.signatures | map(.[0:1]) | sort | join("")) | join(",")' \
        ab,b,ab,a,,b,ab,,ab,a,ab,ab,a,a,b
    expect_json '.[3].cells[0] | [.[0:2], (.[2:] | sort)]' '[["–","api-error"],["pass","–"]]'
    expect_json '.[1].cells[0] | [.[0:2], (.[2:] | sort)]' '[["build-failure","pass"],["pass","pass"]]'
    # An old bug still counts for its driver, and only the other is new, wherever the page says so.
    expect_json '.[0].counts' '["1,0,1","1,1,1","0,0,0"]'
    expect_json_text '.[0].summary' "1 new in 7 days"
    expect_json '[.[1, 3].subjects[] | test(" new")]' '[false,true]'
    expect_json '.[0].nodes | map([.[0], .[4]])' '[["ended","20"],["ended","20"],["ended","21"]]'
    expect_json '.[0].plot[0] | startswith("2 bugs")' true
    # Each build of the target "good" has its own features.
    expect_json '.[0].gaps | length' 4
    local shown
    shown=$(jq -c '.[-1].features | map({(.[0]): (.[1] | tonumber? // 0)}) | add' out)
    spirvet 0 report --corpus corpus --json
    expect_json ".targets[] | select(.name == \"errs\") | .features == $shown" true

    # As the first release stored them.
    sed -i '/^; elsewhere-id:/d' corpus/findings/*
    for run in corpus/runs/*; do
        jq '.observations |= map(select(.kind != "replay"))' "$run" >older && mv older "$run"
    done
    browse corpus target=builds
    expect_json '.[1].cells[0][2:]' '["pass?","pass?"]'
}

test_a_shared_bug_is_one_row() {
    add_target a FAULTS=assert:front+spec-bool
    add_target b "FAULTS=assert:front+spec-bool assert:back+half"
    add_target c
    spirvet 1 fuzz --seed 1 --cases 30 --jobs 1 --corpus corpus
    browse corpus spread=shared "#matrix .title" "dialog .title" visit:#spread=alone spread= \
        target=a target=b
    expect_json '.[0].counts' '["1,1,1","2,2,2","0,0,0"]'
    expect_json '.[6:] | map(.count)' '["1 of 2 bugs","2 of 2 bugs"]'
    expect_json '.[0].count' "2 of 2 bugs"
    expect_json '[.[1, 4, 6].cells]' \
        '[[["crash","crash","pass"]],[["pass","crash","pass"]],[["crash","crash","pass"]]]'
    expect_json_text '.[1].subjects[]' "shared by 2" "a, b"
    expect_json_text '.[4].subjects[]' "only on b"
    expect_json '[.[2, 3].module | capture("; target: (?<name>.*)").name] | sort' '["a","b"]'
}

test_the_picture_marks_padding_and_wrong_bytes() {
    # The wrong value comes from a struct with padding. The minimiser would make it a constant.
    local file=corpus/findings/wrong.spvasm offset type expected seen
    mkdir -p corpus/findings
    cp "$cases/wrong_member.spvasm" "$file"
    read -r offset type < <(grep -oP 'at offset \K\d+ of \{.*\}' "$file" | head -n 1)
    read -r expected seen < <(sed -nE 's/.*expected 0x.*(..), seen 0x.*(..)$/\1 \2/p' "$file")
    expect_equal "$((0x$expected ^ 0x$seen))" 255
    cp "$file" corpus/findings/older.spvasm
    sed -i '/^; bytes:/d; s/^; target: .*/; target: zolder/; s/$/\r/' corpus/findings/older.spvasm

    browse corpus "#matrix .title" "dialog .close" target=zolder "#matrix .title"
    expect_json '.[1].module' "$(cat "$file")"
    expect_json '.[1].pictures | map(.wrong)' "[[\"$offset:$expected$seen\"],[\"0:$expected$seen\"]]"
    expect_equal "$type" "of {i8, i32}"
    expect_json '.[1].pictures[0] | [.size, .padding]' '[8,[1,2,3]]'
    expect_json '.[2].module' null
    expect_json '.[4] | [.pictures, (.module | contains("OpEntryPoint"))]' '[[],true]'
}

test_a_queued_case_has_not_been_tried_elsewhere() {
    add_target good
    add_target wrong FAULTS=wrong-byte+inner-padding+direct-struct
    spirvet 0 fuzz --seed 1 --cases 1 --corpus corpus --target good
    store corpus wrong
    sed -i 's/^; seen: .*/; elsewhere: good: skip: not tried until the case is minimised/' \
        corpus/findings/*
    browse corpus
    expect_json '.[0].cells' '[["–","mismatch"]]'
}

# make_up COUNT: a corpus whose bugs are each on a target of their own. Bug N has N hits. The first
# three are conventions, and the last is a wrong value that is not minimised.
make_up() {
    mkdir -p corpus/{findings,queue,runs}
    jq -n --argjson count "$1" '{format: 1, targets: [], findings: [range($count) |
        (if . == $count - 1 then ["queue", "mismatch"] else ["findings", "crash"] end) as [$in, $outcome] |
        {file: "\($in)/\(.).spvasm", target: "t\(.)", driver: "d", driver_id: "1", route: "il",
        signature: "sign \(.)", outcome: $outcome, features: "", needs: "", instructions: 1, hits: .,
        minimised: ($in == "findings"), class: (if . < 3 then "convention" else "violation" end),
        primary: true}]}' >corpus/runs/1.json
    xargs -a <(jq -r '"corpus/" + .findings[].file' corpus/runs/1.json) tee <"$trivial" >/dev/null
}

test_many_bugs_come_in_pages() {
    make_up 60
    browse corpus order=hits "#matrix .next" "#matrix .next" reload target=t41 target= class=convention
    expect_json '.[1:] | map(.signatures | [length, .[0]])' \
        '[[25,"sign 59"],[25,"sign 34"],[10,"sign 9"],[10,"sign 9"],[1,"sign 41"],[25,"sign 59"],[3,"sign 2"]]'
    expect_json '.[5].cells' '[["crash t41 d"]]'
    expect_json '.[2] | [.focus, .inView]' '["page",["#matrix .title"]]'
    expect_json 'map(.overflows) | unique' '[false]'
}

test_the_first_screen_has_what_to_read_on_a_phone_too() {
    make_up 6
    browse corpus "#leading .title" key:Escape phone visit: "#leading .title" visit:#status=open
    expect_json '.[0].inView - ["#matrix .title"]' '["#leading .title","#words dt","#counts td"]'
    # The list begins with the wrong value, but the lead passes over what is not minimised.
    expect_json '[.[0].signatures[0], (.[0].leaders | length), .[0].leaders[0] == .[1].title]' \
        '["sign 5",5,true]'
    expect_json_text '.[1].command' findings/4.spvasm
    expect_json '["violation", "convention", "crash", "hit", "not minimised"] - .[0].words' '[]'
    expect_json '[.[4, 6].inView[0]]' '["#leading .title","#matrix .title"]'
    expect_json '.[4:] | map(.overflows)' '[false,false,false]'
}

test_the_address_holds_the_bug_and_the_filters() {
    make_up 6
    spirvet 0 report --corpus corpus --json
    local typed
    typed=$(jq -r '.findings[] | select(.target == "t4").id[:8] | ascii_upcase' out)
    browse corpus class=convention "#matrix .title" reload back back text=mismatch \
        "text=VIOLATION crash" "#matrix .title" key:Escape "visit:#target=gone&bug=%3Cb%3E" \
        "visit:#bug=$typed"
    expect_json '.[11].command | endswith("/4.spvasm")' true
    expect_json '.[2:4] | map([(.address | test("^#class=convention&bug=[0-9a-f]{10}$")), .count,
        (.command | endswith("/2.spvasm"))]) | unique' '[[true,"3 of 6 bugs",true]]'
    expect_json '.[4:8] | map([.title, .choices[][1], .count] | join("|"))[]' \
        "$(printf '|%s of 6 bugs\n' 'convention|3' 6 'mismatch|1' 'VIOLATION crash|2')"
    expect_json '.[9] | [.address, .title, .focus]' '["#text=VIOLATION+crash",null,"title"]'
    expect_json '.[10] | [.title, .choices, .count]' \
        '["No bug has this id",[["target","gone"]],"0 of 6 bugs"]'
}

test_the_replay_command_works_as_it_is_pasted() {
    mkdir campaign elsewhere
    ln -s "$driver" campaign/driver.so
    printf '%s\n' [faulty] 'icd = ./driver.so' 'env = TEST_DRIVER_FAULTS=build-failure+spec-bool' \
        >"campaign/it's.ini"
    (cd campaign && spirvet 1 fuzz --targets "it's.ini" --seed 1 --cases 20 --jobs 1 --corpus corpus)
    browse campaign/corpus key:Tab key:Tab key:Enter key:Tab key:Tab key:Tab key:Enter download
    expect_json '[.[5, 7].focus, .[7].caveat]' '["command","copy",null]'
    local command file=(campaign/corpus/findings/*)
    command=$(jq -r '.[7].copied' out)
    expect_status 1 env -C elsewhere bash -c "$command"
    expect_text out "faulty (il): build-failure"
    wait_until cmp -s "${file[0]}" "downloads/${file[0]##*/}"

    spirvet 0 report --corpus campaign/corpus
    expect_text out "replay --targets '$PWD/campaign/it"

    # The file has moved, so the page says so, unless it is told where to.
    mv "campaign/it's.ini" moved.ini
    spirvet 0 report --corpus campaign/corpus --html page.html
    expect_text page.html "That targets file is not on the machine"
    spirvet 0 report --corpus campaign/corpus --html page.html --targets moved.ini
    expect_text page.html "replay --targets $PWD/moved.ini --target faulty"
}

test_the_command_finds_a_driver_that_a_variable_chose() {
    echo "$driver" >vendors/mine.icd
    export TEST_DRIVER_FAULTS=build-failure+int16
    OCL_ICD_VENDORS=vendors spirvet 1 fuzz --seed 1 --cases 12 --jobs 1 --corpus corpus
    browse corpus "#leading .title"
    expect_status 1 env -C / OCL_ICD_VENDORS=/dev/null bash -c "$(jq -r '.[1].command' out)"
    expect_text out "mine (il): build-failure"
}

test_decisions_show_and_the_page_gives_their_command() {
    cp -r "$cases/../stored/decisions-1" corpus
    rm -r corpus/decisions
    local shared=4f8458a826 wrong_value=36a6c822e7 build_failure=7c302c7b53
    local link='https://bugs.example.org/1?a=b&c' note="it's <i class=planted> & more"
    spirvet 0 triage "$build_failure" --corpus corpus --same-as "$wrong_value"
    spirvet 0 triage "$wrong_value" --corpus corpus --status wontfix --link file:///notes.txt
    browse corpus "visit:#bug=$shared" "dialog status=reported" "link=$link" "note=$note"
    expect_status 0 env -C / bash -c "$(jq -r '.[-1].triage' out)"

    browse corpus status=reported "visit:#bug=$build_failure"
    expect_json '.[0] | [.headline, .leaders, .planted]' '["No open bug",[],0]'
    expect_json_text '.[0].summary' "1 reported" "1 wontfix"
    expect_json_text '.[1] | .count, .subjects[]' "1 of 2 bugs" "$link" "$note"
    expect_json '.[0].outsideLinks' "[\"$link\"]"
    expect_json_text '.[2].facts' "Id$wrong_value" file:///notes.txt "Joined to it$build_failure"
}

test_a_fix_and_a_regression_show() {
    add_target gpu NAME=One FAULTS=build-failure+int16
    spirvet 1 fuzz --seed 1 --cases 12 --jobs 1 --corpus corpus
    only_target gpu NAME=Two
    spirvet 0 minimize --corpus corpus
    browse corpus status=fixed
    expect_json '.[1] | [.headline, .counts[0], .count]' '["No open bug","0,1,1","1 of 1 bug"]'
    only_target gpu NAME=Three FAULTS=build-failure+int16
    spirvet 0 minimize --corpus corpus
    browse corpus "#summary a"
    expect_json '.[1] | [.address, .count, (.words | index("regression") != null)]' \
        '["#status=regression","1 of 1 bug",true]'
}

test_gaps_have_reasons_and_hidden_nodes_a_notice() {
    add_target plain FP64=0
    add_target sick FAULTS=build-failure
    spirvet '0|125' fuzz --seed 1 --cases 1 --jobs 1 --corpus corpus --without half
    browse corpus "visit:#target=plain" "#coverage summary" "#nodes .notice a" \
        "#features tbody tr:last-child"
    expect_json '.[1].gaps[0] | [.[0], .[2], .[4]]' \
        '["Never came up","Left out by the options","The device lacks it"]'
    expect_json '.[1].gaps[0] | [.[1, 3, 5] | split(", ") | map(select(test("^(half|double)$")))]' \
        '[[],["half"],["double"]]'
    expect_json '.[2].features | map(.[1] | test("[0-9]")) | . == sort' true
    expect_json '.[4].inView' '["#features th"]'
    expect_json_text '.[0].warnings' "1 of 2 nodes ailing"
    expect_json_text '.[1].hiddenNodes' "hides 1 ailing node of sick"
    expect_json '[.[1, 3].nodes | length]' '[1,2]'
}

test_damaged_files_and_failed_nodes_are_named() {
    cp -r "$cases/../stored/format-1" corpus
    : >corpus/findings/c8da5c58117f09c1.spvasm
    sed -i 's/"ended": false/&, "error": "the disk is full"/' corpus/runs/*
    browse corpus "#matrix .title"
    expect_json_text '.[0].warnings' "1 file missing or damaged"
    expect_json_text '.[0].damaged' c8da5c58117f09c1.spvasm "planted build failure"
    # That release recorded neither its targets file nor what a device lacks.
    expect_json_text '.[1] | .caveat, .gaps[][0]' "add --targets FILE" "its runs do not say why"
    expect_json '.[0] | [.count, .nodes[0][0]]' '["2 of 2 bugs","failedthe disk is full"]'
}

test_an_empty_corpus_and_bad_usage() {
    mkdir corpus
    browse corpus
    expect_json '.[0] | [.headline, .sections]' '["Nothing has been tested",[]]'
    expect_json_text '.[0].warnings' "fuzz --corpus $PWD/corpus"
    spirvet 2 report --corpus corpus --html missing/page.html
    expect_text err "cannot write missing/page.html"
    spirvet 2 report --corpus corpus --html page.html --json
    expect_text err "not both"
}

start_browser
run_tests
