#!/usr/bin/env bash
# A bug that several targets share is one row, and one that only one target has stands out.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# campaign CORPUS SEED [OPTION...]
campaign() {
    spirvet '0|1' fuzz --seed "$2" --cases 30 --jobs 1 --corpus "$1" "${@:3}"
}

# expect_rows CORPUS ROW...: in any order. A row is each target's result, and * if it stands out.
expect_rows() {
    spirvet 0 report --corpus "$1" --json
    expect_equal "$(jq -r '.bugs[] | (.targets | map("\(.name):\(.result)") | join(" ")) +
        (if .stands_out then " *" else "" end)' out | sort)" "$(printf '%s\n' "${@:2}" | sort)"
}

# One library and platform, as with Mesa's back ends.
three_back_ends() {
    add_target a "FAULTS=assert:front+spec-bool"
    add_target b "FAULTS=assert:front+spec-bool assert:back+half" "NAME=B"
    add_target c "NAME=C"
}

test_one_campaign_over_several_targets() {
    three_back_ends
    campaign corpus 1
    spirvet 0 report --corpus corpus
    expect_text out "+1     il" "shared by a, b" "not on c" "ONLY ON b: passes on a, c" \
        "3 findings in corpus." "In 2 rows: 1 shared by several targets, 1 only on one."
    expect_rows corpus "a:has-bug b:has-bug c:passes" "b:has-bug a:passes c:passes *"
    # Scripts still get a primary row for each target's finding.
    expect_json '.findings | map(select(.primary) | .target) | sort' '["a","b","b"]'
    expect_json '([.bugs[].targets[].finding | values] | sort) ==
        ([.findings[] | select(.primary).id] | sort)' true
    expect_json '([.bugs[].hits] | add) == ([.findings[] | select(.primary).hits] | add)' true
}

test_separate_campaigns_into_one_corpus() {
    three_back_ends
    campaign corpus 1 --target b
    expect_rows corpus b:has-bug b:has-bug
    campaign corpus 200 --target a
    spirvet 0 fuzz --seed 1 --cases 1 --jobs 1 --corpus corpus --target c
    expect_rows corpus "a:has-bug b:has-bug c:passes" "b:has-bug a:passes c:passes *"
    # What was tried afterwards adds no row to the older list.
    expect_json '.findings | map(.primary)' '[true,true,true]'
    # Each is tried only once on a build.
    spirvet 0 minimize --corpus corpus --target c
    expect_equal "$(jq -s '[.[].observations[] | select(.on_target == "c")] | length' corpus/runs/*)" 3
}

test_merged_corpora_claim_only_what_was_tried() {
    three_back_ends
    campaign corpus 1 --target a
    campaign other 200 --target b
    cp -r other/. corpus
    expect_rows corpus "a:has-bug b:has-bug" "b:has-bug a:unknown"
    spirvet 0 minimize --corpus corpus
    expect_rows corpus "a:has-bug b:has-bug c:passes" "b:has-bug a:passes c:passes *"
}

test_one_place_with_two_causes_is_two_rows() {
    add_target a FAULTS=segfault+spec-bool
    add_target b FAULTS=segfault+half
    campaign corpus 1 --target a
    campaign other 1 --target b
    cp -r other/. corpus
    expect_rows corpus "a:has-bug b:unknown" "b:has-bug a:unknown"
    expect_json '.bugs | map(.signature) | unique | length' 1
}

test_one_case_that_fails_in_two_places_is_two_rows() {
    add_target a FAULTS=assert:one+half
    add_target b FAULTS=assert:other+half
    add_target c
    campaign corpus 1
    expect_rows corpus "a:has-bug b:fails c:passes" "b:has-bug a:fails c:passes"
}

test_wrong_values_are_joined_only_once_each_was_tried_on_the_other() {
    add_target a FAULTS=wrong-byte+half
    add_target b FAULTS=wrong-byte+half NAME=B
    campaign corpus 1 --target a
    campaign other 1 --target b
    cp -r other/. corpus
    expect_rows corpus "a:has-bug b:unknown" "b:has-bug a:unknown"
    spirvet 0 minimize --corpus corpus
    expect_rows corpus "a:has-bug b:has-bug"
}

test_queued_cases_are_joined_only_if_they_are_one_case() {
    add_target a FAULTS=assert:front+half
    campaign found 1
    mkdir -p corpus/queue
    local file name
    file=$(find found/findings -type f | head -n 1)
    for name in a b c; do
        sed "s/^; target: a/; target: $name/" "$file" >"corpus/queue/$name.spvasm"
    done
    sed -i 's/^.*OpMemoryModel.*/OpCapability Int16\n&/' corpus/queue/c.spvasm
    expect_rows corpus "a:has-bug b:has-bug" c:has-bug
    spirvet 0 report --corpus corpus
    expect_text out "3 cases are not yet minimised"
}

add_shim() {
    add_target "$@" COMPUTES=0
    echo "results = none" >>targets.ini
}

# add_tool NAME KEY [TEXT]: it copies a module, but fails as the test driver does if that has the text.
add_tool() {
    cat >"$1" <<SCRIPT
#!/bin/sh
if spirv-dis "\$1" | grep -q '${3:-no such text}'; then
    echo "$1: lower.c:12: lower_type: Assertion \\\`front' failed." >&2
    kill -ABRT \$\$
fi
cp "\$1" "\$2"
SCRIPT
    chmod +x "$1"
    add_command "$1" "$2 = ./$1 {input} {output}" "spirv = 1.0-1.4" "address-bits = 64" \
        "capabilities = Int8 Int16 Int64 Float16 Float64 Vector16 GenericPointer"
}

test_a_pass_counts_only_where_the_failure_could_show() {
    add_target device "FAULTS=wrong-byte+half error+double assert:build+packed"
    add_shim shim
    add_tool compiler compile
    add_tool rewriter transform
    campaign corpus 1 --target device
    spirvet 0 minimize --corpus corpus
    spirvet 0 report --corpus corpus --json
    expect_json '[.bugs[] | [.targets[0].outcome, .stands_out, (.targets[] |
        select(.result == "passes").name)]] | unique' \
        '[["api-error",false],["crash",true,"compiler","shim"],["mismatch",false]]'
    expect_json '[.bugs[].targets[1:][].outcome] | unique' '["pass"]'
}

test_a_broken_rule_does_not_join_two_tools() {
    local name
    for name in one two; do
        add_tool "$name" transform
        cat >>"$name" <<'SCRIPT'
spirv-dis "$1" -o in.spvasm
grep -q "OpTypeFloat 16" in.spvasm || exit 0
grep -v "OpCapability Float16" in.spvasm |
    spirv-as --target-env "spv$(sed -n 's/^; Version: //p' in.spvasm)" -o "$2" -
SCRIPT
    done
    spirvet 1 fuzz --seed 1 --cases 1 --with half --corpus corpus
    expect_rows corpus "one:has-bug two:fails" "two:has-bug one:fails"
    expect_json_text '.bugs[0].signature' "invalid output"
}

test_every_result_says_that_nothing_ran_on_hardware() {
    add_shim shim FAULTS=assert:front+half
    add_tool compiler compile "OpTypeFloat 16"
    add_tool rewriter transform "OpTypeFloat 16"
    add_target device
    local notice="nothing ran on hardware" doubt="shim or simulator could be the cause" name
    local notices=({shim,compiler,rewriter}": $notice")
    spirvet 1 fuzz --seed 1 --cases 2 --with half --corpus corpus
    expect_text err "${notices[@]}"
    expect_text out "${notices[@]}" "$doubt"
    spirvet 0 report --corpus corpus
    expect_text out "${notices[@]}" "$doubt" "shared by compiler, rewriter, shim"
    ! grep -q "device: $notice" out || fail "a device is hardware"

    expect_rows corpus "compiler:has-bug rewriter:has-bug shim:has-bug device:passes"
    expect_json '.targets | map([.backend, .notice[:23]])' \
        "[[\"compile\",\"$notice\"],[\"device\",null],[\"transform\",\"$notice\"],[\"no-results\",\"$notice\"]]"
    expect_json "[.findings[] | [.target, (.notice | contains(\"$notice\"), contains(\"$doubt\"))]] | unique" \
        '[["compiler",true,false],["rewriter",true,false],["shim",true,true]]'
    expect_equal "$(grep -L "^; notice: $notice" corpus/findings/*)" ""
    expect_equal "$(grep -l "$doubt" corpus/findings/*)" "$(grep -l '^; target: shim' corpus/findings/*)"

    cp "$(grep -l '^; target: shim' corpus/findings/* | head -n 1)" half.spvasm
    : >fails.txt
    spirvet 1 replay half.spvasm --baseline fails.txt --new-baseline new.txt --junit junit.xml
    expect_equal "$(sort new.txt | paste -s -d' ')" \
        "half@compiler,Crash half@rewriter,Crash half@shim,Crash"
    for name in shim compiler rewriter; do
        xmllint --xpath "string(//testsuite[@name='$name']//property[@name='notice']/@value)" \
            junit.xml >property
        xmllint --xpath "string(//testsuite[@name='$name']//failure)" junit.xml >failure
        expect_text property "$notice"
        expect_text failure "$notice"
    done
    expect_equal "$(xmllint --xpath 'count(//properties)' junit.xml)" 3
    spirvet 0 replay half.spvasm --baseline new.txt --table
    expect_text err "${notices[@]}" "3 still failing"
}

run_tests
