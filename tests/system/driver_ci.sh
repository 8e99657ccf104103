#!/usr/bin/env bash
# replay in a driver's CI: expectation files, JUnit, upgrades and bisecting.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# Of the three tests in suite/, each fault strikes one.
crash_struct='segfault+int8'
fail_struct='build-failure+int8'
fail_spec='build-failure+spec-constant'

# suite_on FAULTS
suite_on() {
    mkdir -p suite
    cp "$cases/spec.spvasm" "$cases/struct.spvasm" "$trivial" suite
    only_target gpu "FAULTS=$1"
}

# expect_changes STATUS CHANGES OPTION...
expect_changes() {
    spirvet "$1" replay suite --json "${@:3}"
    expect_json '[.results[].change | values] | join(" ")' "$2"
}

# expect_lines FILE LINE...
expect_lines() {
    expect_equal "$(cat "$1")" "$(printf '%s\n' "${@:2}")"
}

expect_xml() {
    xmllint --noout junit.xml || fail "junit.xml is not well-formed"
    expect_equal "$(xmllint --xpath "$1" junit.xml)" "$2"
}

test_only_an_unexpected_result_fails_the_run() {
    suite_on "$crash_struct"
    echo struct,Crash >fails
    expect_changes 0 "none still-failing none" --baseline fails
    expect_json '.results[1] | [.test, .expected, .outcome]' '["struct","Crash","crash"]'
    expect_changes 1 "none new none" --baseline /dev/null
    suite_on "$fail_struct"
    expect_changes 1 "none changed none" --baseline fails
    suite_on ""
    expect_changes 1 "none fixed none" --baseline fails
    spirvet 1 replay suite --baseline fails
    expect_text out "  struct  # was Crash, now pass" "2 passing; 0 still failing; 1 fixed; 0 new."
}

test_flakes_do_not_count_and_skips_do_not_run() {
    suite_on "$crash_struct"
    printf '# both\n^s(pec|truct)$\n' >patterns
    echo spec,Fail >fails
    expect_changes 0 "known-flake known-flake none" --baseline fails --flakes patterns
    : >journal
    expect_changes 0 "skipped skipped none" --baseline fails --skips patterns
    expect_equal "$(journal fault)" ""
    expect_text err "spec  # was Fail, now skip"
}

test_a_failure_that_does_not_repeat_is_a_flake() {
    suite_on segfault+after=spec-constant
    spirvet 0 replay --json --jobs 1 suite/spec.spvasm suite/struct.spvasm --new-baseline fails
    expect_json '.results | map(.change)' '["none","flake"]'
    expect_lines fails ""
}

test_nothing_tested_is_no_success() {
    suite_on ""
    echo . >skips
    echo struct,Crash >fails
    expect_changes 125 "skipped skipped skipped" --skips skips --new-baseline fails
    suite_on build-failure
    expect_changes 125 "untested untested untested" --baseline fails --new-baseline fails
    suite_on ""
    add_target lost DEVICES=0
    spirvet 125 replay suite/spec.spvasm --baseline fails --junit junit.xml
    expect_xml 'string(//testcase[error]/@classname)' lost
    expect_lines fails struct,Crash
}

test_a_bad_list_runs_nothing() {
    suite_on ""
    local option line message
    while IFS='|' read -r option line message; do
        printf '# first\n%b\n' "$line" >list
        spirvet 2 replay suite "--$option" list
        expect_text err "$message"
    done <<'END'
baseline|struct|list:2: expected NAME,Status
baseline|struct,Broken|list:2: the status 'Broken'
baseline|a,Fail\na,Crash|list:3: 'a' is on line 2
flakes|(struct|list:2: '(struct' is no regular expression
flakes|struct,Fail|list:2: 'struct,Fail' ends in a status
skips|[a-z&&[^s]]|list:2: '[a-z&&[^s]]' has '[a-z&&'
skips|common-skips.txt|a list cannot include another
END
    spirvet 2 replay suite --baseline missing
    spirvet 2 replay suite --baseline list --junit ./list
    expect_text err "--junit would overwrite list"
    expect_equal "$(journal start)" ""
}

test_several_lists_of_patterns_add_up() {
    suite_on "$crash_struct"
    printf '%s\n' '\Aspec\z' >first
    printf '%s\n' '^st[\w]+$' >second
    expect_changes 0 "skipped skipped none" --skips first --skips second
    suite_on "$crash_struct $fail_spec"
    expect_changes 0 "known-flake known-flake none" --flakes first --flakes second
    spirvet 2 replay suite --skips first --skips second --junit first
    expect_text err "--junit would overwrite first"
}

test_a_later_baseline_overrides_an_earlier_one() {
    suite_on "$crash_struct $fail_spec"
    printf '%s\n' spec,Fail struct@gpu,Fail absent,Fail >common
    echo struct,Crash >own
    expect_changes 0 "still-failing still-failing none" --baseline common --baseline own
    expect_text err "Compared with common and own:" "no test of this run: 1 (absent)"
    expect_changes 1 "still-failing changed none" --baseline own --baseline common
}

test_only_the_last_baseline_is_updated() {
    suite_on "$fail_spec"
    printf '%s\n' spec,Fail struct,Fail >common
    printf '%s\n' struct,Crash trivial,Crash >own
    chmod 640 own
    spirvet 1 replay suite --baseline common --baseline own --new-baseline own
    expect_lines own struct,Pass
    expect_equal "$(stat -c %a own)" 640
    suite_on ""
    spirvet 1 replay suite --baseline common --baseline own --new-baseline own
    expect_lines own struct,Pass spec,Pass
    spirvet 0 replay suite --baseline common --baseline own
    spirvet 2 replay suite --baseline common --baseline own --new-baseline common
    expect_text err "give it last"
    expect_lines common spec,Fail struct,Fail
}

test_a_list_as_people_save_it() {
    suite_on "$crash_struct $fail_spec"
    printf '\xef\xbb\xbf"spec","Fail"\r\n\r\n,\r\n\tsuite/struct.spvasm , crash,0.3 # why' >fails
    printf '\xef\xbb\xbf "^trivial$" \r\n\r\n' >skips
    expect_changes 0 "still-failing still-failing skipped" --baseline fails --skips skips
}

test_names_do_not_depend_on_the_folder() {
    suite_on "$crash_struct"
    mv suite/struct.spvasm $'suite/ a,#@"%\n\xff.spvasm'
    spirvet 1 replay suite --new-baseline fails
    expect_lines fails '%20a%2c%23%40%22%25%0a%ff,Crash'
    mkdir other
    mv suite other/checkout
    spirvet 0 replay "$PWD/other" --baseline fails
    cp "$trivial" other/spec.spvasm
    spirvet 2 replay other --baseline fails
    expect_text err "would both be the test 'spec'"
}

test_several_targets() {
    suite_on "$crash_struct"
    add_target cpu
    echo struct,Crash >fails
    expect_changes 1 "none none still-failing fixed none none" --baseline fails --new-baseline fails
    expect_lines fails struct,Crash struct@cpu,Pass
    spirvet 0 replay suite --baseline fails
    spirvet 0 replay suite --baseline fails --target cpu
    spirvet 1 replay suite --new-baseline fails
    expect_lines fails struct@gpu,Crash
    printf 'cpu\n^s.*@gpu$\n' >skips
    expect_changes 0 "skipped none skipped none none none" --skips skips
}

test_one_target_does_not_speak_for_the_others() {
    suite_on ""
    printf '%s\n' struct,Crash spec@cpu,Fail >fails
    spirvet 1 replay suite --baseline fails --new-baseline fails
    expect_lines fails struct,Crash spec@cpu,Fail struct@gpu,Pass
}

test_an_artifact_is_a_test() {
    add_target gpu
    echo choices >crash-1
    echo crash-1,Crash >fails
    spirvet 1 replay --json --choices crash-1 --baseline fails
    expect_json '.results[] | [.test, .change]' '["crash-1","fixed"]'
    spirvet 125 replay --choices crash-1 --skips <(echo ^crash)
}

test_updating_the_baseline_in_place() {
    suite_on "$fail_struct $fail_spec"
    printf '%s\n' '# head' 'absent,Timeout' '' 'struct,Crash # bug 1' 'trivial,Fail # bug 2' >fails
    ln -s fails link
    spirvet 1 replay suite --baseline link --new-baseline link
    expect_text out "name no test of this run: 1 (absent)"
    expect_lines fails '# head' 'absent,Timeout' '' 'struct,Fail # bug 1' '# bug 2' 'spec,Fail'
    cp fails before
    spirvet 0 replay suite --baseline fails --new-baseline fails
    cmp fails before
}

test_a_failed_write_loses_nothing() {
    suite_on ""
    { seq -f 'absent_%g,Fail' 10000 && echo struct,Fail; } >fails
    cp fails before
    ln -s fails link
    (
        trap '' XFSZ
        ulimit -f 64
        spirvet 2 replay suite --baseline link --new-baseline link
    )
    expect_text err "File too large"
    cmp fails before
}

test_junit_marks_what_gives_the_status() {
    suite_on "$crash_struct $fail_spec"
    echo struct,Crash >fails
    spirvet 1 replay suite --baseline fails --junit junit.xml
    expect_xml 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@skipped)' 311
    expect_xml 'concat(//testcase[failure]/@name, " ", //testcase[skipped]/@name)' "spec struct"
    echo nonsense >suite/bad.spvasm
    spirvet 2 replay suite --junit junit.xml
    expect_xml 'concat(count(//failure), " ", //testcase[error]/@name)' "2 bad"
}

test_junit_holds_any_bytes() {
    local every_byte
    every_byte=$(printf '%b' "$(printf '\\x%02x' {1..46} {48..127})")
    # Two noncharacters, a surrogate, a code beyond Unicode and half a character.
    local no_xml=$'\xef\xbf\xbe\xef\xbf\xbf\xed\xa0\x80\xf4\x90\x80\x80\xc3'
    mkdir suite
    cp "$cases/struct.spvasm" "suite/$every_byte]]>$no_xml.spvasm"
    echo "<$no_xml" >"suite/bad$no_xml.spvasm"
    add_target gpu FAULTS=hostile-log+int8
    add_target other "FAULTS=assert:]]><&$no_xml+int8"
    spirvet 2 replay suite --junit junit.xml
    expect_xml 'concat(count(//failure), count(//error))' 22
    expect_xml 'count(//system-out[contains(., "error: \x1b]0;title")])' 1
    expect_xml 'count(//system-out[contains(., "]]><&\xef\xbf\xbe")])' 1
}

test_a_corpus_after_an_upgrade() {
    add_target gpu "FAULTS=$crash_struct $fail_spec"
    add_target cpu
    mkdir suite
    spirvet 0 minimize "$cases/spec.spvasm" -o suite/spec.spvasm
    spirvet 0 minimize "$cases/struct.spvasm" -o suite/struct.spvasm
    expect_changes 1 "still-failing none still-failing none"
    only_target gpu "FAULTS=$fail_spec"
    add_target cpu "FAULTS=$crash_struct"
    add_target added "FAULTS=$crash_struct"
    expect_changes 1 "still-failing none none fixed new unrecorded"
    spirvet 1 replay suite
    expect_text out "struct@gpu  # was Crash, now pass" "struct@cpu,Crash" "1 fixed; 1 new."
    only_target gpu
    expect_changes 0 "fixed fixed"
}

test_two_targets_are_compared() {
    suite_on "$fail_spec"
    add_target next "FAULTS=$crash_struct"
    spirvet 1 replay suite --compare gpu,next --junit junit.xml
    expect_text out "spec  # was Fail, now pass" "struct,Crash" "1 fixed; 1 regressed."
    expect_xml 'concat(count(//testcase), //failure/@type)' 3regressed
    add_target clean
    expect_changes 0 "fixed none none" --compare gpu,clean
    add_target wrong FAULTS=wrong-byte+spec-constant
    expect_changes 1 "changed none none" --compare gpu,wrong
    add_target lacking ADDRESS_BITS=32
    expect_changes 0 "none unrecorded none" --compare lacking,next
    add_target broken FAULTS=build-failure
    spirvet 125 replay suite --compare broken,clean
    spirvet 2 replay suite --compare gpu
    spirvet 2 replay suite --compare typo,clean
    expect_text err "there is no target 'typo', and no file records"
    spirvet 2 replay suite --compare gpu,typo
    spirvet 2 replay suite --compare gpu,clean --baseline /dev/null
}

test_findings_are_compared_under_another_name() {
    add_target gpu "FAULTS=$fail_spec"
    add_target lacking ADDRESS_BITS=32
    mkdir suite
    spirvet 0 minimize "$cases/spec.spvasm" -o suite/spec.spvasm
    only_target lacking "FAULTS=$fail_spec"
    expect_changes 1 unrecorded
    expect_json_text '.results[].was' "skip: "
    only_target gpu FAULTS=error+spec-constant
    expect_changes 1 changed
    only_target next
    spirvet 0 replay suite
    expect_text out "--compare gpu,next"
    expect_changes 0 fixed --compare gpu,next
}

test_a_corpus_with_a_sequence() {
    add_target gpu FAULTS=segfault+after=spec-bool
    spirvet 1 fuzz --seed 1 --cases 40 --jobs 1 --batch 1 --corpus suite
    expect_changes 1 "none still-failing"
    spirvet 1 replay suite --new-baseline fails
    expect_lines fails "$(ls suite/flaky)/002,Crash"
    spirvet 0 replay suite --baseline fails
    only_target gpu
    expect_changes 0 "none fixed"
}

test_git_bisect_skips_what_cannot_be_tested() {
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    git init -q .
    local subject
    # Two drivers that test nothing lie where git looks first.
    for subject in good good-2 unloadable broken good-3 culprit bad-2 bad; do
        case $subject in
        good*) only_target gpu ;;
        unloadable) only_target gpu FAULTS=segfault@clIcdGetPlatformIDsKHR ;;
        broken) only_target gpu FAULTS=build-failure ;;
        *) only_target gpu "FAULTS=$crash_struct" ;;
        esac
        git add targets.ini
        git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m "$subject"
    done
    expect_status 0 git bisect start HEAD HEAD~7
    expect_status 0 git bisect run "$build/spirvet" replay --baseline /dev/null "$cases/struct.spvasm"
    expect_equal "$(git log -1 --format=%s refs/bisect/bad)" culprit
    git bisect log >steps
    expect_text steps "# skip: " "# first bad commit: "
}

run_tests
