#!/usr/bin/env bash
# What a person sees: the status area, a campaign's last screen, and the replay of a folder.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

terminal() {
    tmux -u -S tmux.socket -f /dev/null "$@"
}

# open_terminal COLUMNS ROWS COMMAND: types the command into a shell.
open_terminal() {
    # shellcheck disable=SC2064 # the folder is known now
    trap "terminal kill-server || true; clean_up '$PWD'" EXIT
    terminal new-session -d -x "$1" -y "$2" "HISTFILE= PS1='prompt> ' bash --norc"
    terminal send-keys "$3" Enter
}

# shows COUNT PATTERN: so many lines of the screen and its history match. They are left in out.
shows() {
    terminal capture-pane -p -S - >out
    [ "$(grep -cE -- "$2" out)" -eq "$1" ]
}

test_the_status_area_survives_a_resize_and_a_suspension() {
    local name
    for name in a b c d 显卡; do
        add_target "$name" FAULTS=hang
    done
    open_terminal 90 12 "'$build/spirvet' fuzz --jobs 1 --timeout 1h"
    wait_until shows 1 '^and 2 more lines$'
    terminal resize-window -x 30 -y 24
    wait_until shows 5 '^([a-d]    |显卡 ) {9}0 +0 .*\.\.\.$'
    wait_until shows 1 '^TARGET'
    terminal send-keys C-z
    wait_until shows 1 'Stopped'
    shows 0 '^TARGET' || fail "the area stays on the screen"
    terminal send-keys fg Enter
    wait_until shows 1 '^TARGET'
    terminal send-keys C-c
    wait_until shows 1 'Nothing is new'
    shows 0 '^TARGET' || fail "the area stays on the screen"
}

test_a_dumb_terminal_gets_no_codes() {
    add_target stuck FAULTS=hang
    local command="stty rows 24 cols 80; '$build/spirvet' fuzz --time 300ms --timeout 1h"
    TERM=xterm expect_status 125 script -qec "$command" /dev/null
    expect_text out $'\e['
    TERM=dumb expect_status 125 script -qec "$command" /dev/null
    ! grep -q $'\e' out || fail "it has a control code"
}

test_the_last_screen_has_what_is_new_on_the_targets_that_ran() {
    add_target old FAULTS=build-failure+spec-bool
    add_target faulty FAULTS=assert:planted+spec-bool
    local run=(fuzz --seed 1 --cases 20 --jobs 1 --profile spec-constants)
    spirvet 1 "${run[@]}" --target old
    expect_text out "New in this run: 1 bug." "  old  Build fails on"
    spirvet 1 "${run[@]}" --target faulty
    expect_text err "faulty: found: Build crashes on"
    expect_text out "New in this run: 1 bug." "  faulty  Build crashes on"
    ! grep -E '\bold\b|planted|SIGABRT' out err || fail "it shows another target, or a stack"
    expect_status 0 bash -c "$(grep ' triage ' out)"
    expect_text out "Build crashes on"
    spirvet 1 "${run[@]}" --target old
    expect_text out "Nothing is new in this run." "Known bugs: 1 failed again."
    expect_status 0 bash -c "$(tail -n 1 out)"
    expect_text out "2 findings"
}

test_many_bugs_on_many_targets_fit_one_screen() {
    local number corpus letters=_abcdefg
    for number in {1..7}; do
        add_target "target$number" "FAULTS=assert:check_${letters:number:1}+spec-bool"
    done
    # The commands are never cut, and with this name each takes three rows from the list.
    corpus=$(printf '%0*d' $((230 - ${#build})) 0)
    spirvet 1 fuzz --seed 1 --cases 1 --with spec-bool --profile spec-constants --corpus "$corpus"
    expect_text out "7 targets: 7 cases, 7 failed" "New in this run: 7 bugs." "  and 2 more"
    expect_equal "$(fold -w 100 out | wc -l)" 23
}

test_the_last_screen_has_a_shared_bug_once() {
    local run=(fuzz --seed 1 --cases 1 --with spec-bool --profile spec-constants --jobs 1)
    add_target a FAULTS=assert:front+spec-bool
    add_target b FAULTS=assert:front+spec-bool
    mkdir mended
    cp "$trivial" mended
    spirvet 1 "${run[@]}" --corpus first --known mended
    expect_text out "0 known; 1 fixed; 1 new." "+1  new: Build crashes on" "a+1  fixed: trivial"
    spirvet 1 "${run[@]}" --corpus second
    expect_text out "New in this run: 1 bug." "+1  Build crashes on"
    only_target a
    add_target b
    spirvet 0 "${run[@]}" --corpus third --known second
    expect_text out "0 known; 1 fixed; 0 new." "+1  fixed: Build crashes on"
}

test_a_folder_shows_failures_and_a_summary() {
    add_target sound
    add_target faulty FAULTS=wrong-byte+spec-constant
    add_target narrow IL=SPIR-V_1.0
    mkdir suite
    cp "$cases/spec.spvasm" "$trivial" suite
    spirvet 1 replay suite --junit junit.xml
    expect_text out suite/spec.spvasm "faulty (il): mismatch" "sound (il): 2 pass" \
        "faulty (il): 1 pass, 1 mismatch" "  1 skipped: " "2 files, "
    ! grep -E 'trivial|\): (pass|skip)' out || fail "it shows more than failures"
    expect_equal "$(grep -c '<testcase' junit.xml)" 6
    spirvet 1 replay suite --verbose
    expect_equal "$(grep -c '^  [a-z]* (il): ' out)" 6
    spirvet 1 replay suite --json
    expect_json '.results | length' 6
}

run_tests
