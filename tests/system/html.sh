#!/usr/bin/env bash
# The page of `report --html`, in headless Chromium.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

command -v chromium >/dev/null || {
    echo "Skipped: chromium is not installed."
    exit 77
}
padded=$cases/../../../corpus/regressions/suite/struct_param_direct_middle_padding.spvasm

# browse CORPUS [STEP]...: leaves in out what the page shows at first and after each step.
browse() {
    spirvet 0 report --corpus "$1" --html page.html
    local nonce views flags=()
    nonce=$(grep -oPm1 "script-src 'nonce-\K[0-9a-f]+" page.html)
    {
        echo '<script type="application/json" id="steps">'
        jq -n '$ARGS.positional' --args "${@:2}"
        echo "</script><script type=\"module\" nonce=\"$nonce\">"
        cat "$cases/../html_probe.js"
        echo '</script>'
    } >>page.html
    [ "$(id -u)" -ne 0 ] || flags=(--no-sandbox)
    HOME=$PWD expect_status 0 timeout 120 chromium "${flags[@]}" --headless --disable-gpu \
        --disable-quic --no-first-run --disable-background-networking --disable-component-update \
        --disable-sync --user-data-dir="$PWD/browser" --enable-logging=stderr --dump-dom \
        "file://$PWD/page.html"
    # Errors of the scripts, and whatever the page's policy blocks.
    sed -i '/:CONSOLE/!d' err
    [ ! -s err ] || fail "the page wrote to the console"
    views=$(grep -oP '<body>views:\K[^<]+' out) || fail "the probe did not finish"
    printf '%b' "${views//%/\\x}" >out
}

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

    browse "$corpus" "#matrix .link"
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
        last=2020-04-01T00:00 .tile
    expect_json '.[0].headline' "1 new finding in the last 7 days"
    expect_json 'map(.signatures | map(.[0:1]) | join("")) | join(",")' ab,b,ab,a,,b,ab,,ab,a,ab,ab,a,a
    expect_json '.[0].cells[0] | [.[0:2], (.[2:] | sort)]' '[["–","api-error"],["pass","–"]]'
    expect_json '.[0].cells[1] | [.[0:2], (.[2:] | sort)]' '[["build-failure","pass"],["pass","pass"]]'
    expect_json '.[0].nodes | map([.[0], .[4]])' '[["ended","20"],["ended","20"],["ended","21"]]'
    expect_json '.[0].plot[0] | startswith("2 findings")' true
    local shown
    shown=$(jq -c '.[3].features | map({(.[0]): (.[1] | tonumber? // 0)}) | add' out)
    spirvet 0 report --corpus corpus --json
    expect_json '.targets[] | select(.name == "errs") | .features' "$shown"

    # As the first release stored them.
    sed -i '/^; elsewhere-id:/d' corpus/findings/*
    for run in corpus/runs/*; do
        jq '.observations |= map(select(.kind != "replay"))' "$run" >older && mv older "$run"
    done
    browse corpus
    expect_json '.[0].cells[1][2:]' '["pass?","pass?"]'
}

test_a_shared_bug_is_one_row() {
    add_target a FAULTS=assert:front+spec-bool
    add_target b "FAULTS=assert:front+spec-bool assert:back+half"
    add_target c
    spirvet 1 fuzz --seed 1 --cases 30 --jobs 1 --corpus corpus
    browse corpus spread=shared "#matrix .link" "dialog .link" spread=alone spread= target=a
    expect_json '.[0].count' "2 of 2 findings"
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

    browse corpus "#matrix .link" "dialog button" target=zolder "#matrix .link"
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

test_many_findings_come_in_pages() {
    mkdir -p corpus/findings corpus/runs
    tee corpus/findings/{0..59}.spvasm <"$trivial" >/dev/null
    jq -n '{format: 1, targets: [], findings: [range(60) | {file: "findings/\(.).spvasm",
        target: "t\(.)", driver: "d", driver_id: "1", route: "il", signature: "crash \(.)",
        outcome: "crash", features: "", needs: "", instructions: 1, hits: .,
        class: (if . < 3 then "convention" else "violation" end), primary: true}]}' >corpus/runs/1.json
    browse corpus order=hits "#matrix .next" "#matrix .next" target=t41 target= class=convention
    expect_json '.[1:] | map(.signatures | [length, .[0]])' \
        '[[25,"crash 59"],[25,"crash 34"],[10,"crash 9"],[1,"crash 41"],[25,"crash 59"],[3,"crash 2"]]'
    expect_json '.[4] | [(.drivers | length), (.cells[0] | map(select(. == "crash")))]' '[8,["crash"]]'
}

test_damaged_files_and_failed_nodes_are_named() {
    cp -r "$cases/../stored/format-1" corpus
    : >corpus/findings/c8da5c58117f09c1.spvasm
    sed -i 's/"ended": false/&, "error": "the disk is full"/' corpus/runs/*
    browse corpus
    expect_json_text '.[0].warnings' "1 file missing or damaged" c8da5c58117f09c1.spvasm \
        "planted build failure"
    expect_json '.[0] | [.count, .nodes[0][0]]' '["2 of 2 findings","failedthe disk is full"]'
}

test_an_empty_corpus_and_bad_usage() {
    mkdir corpus
    browse corpus
    expect_json '.[0] | [.headline, .count]' '["Nothing new in the last 7 days","0 of 0 findings"]'
    spirvet 2 report --corpus corpus --html missing/page.html
    expect_text err "cannot write missing/page.html"
    spirvet 2 report --corpus corpus --html page.html --json
    expect_text err "not both"
}

run_tests
