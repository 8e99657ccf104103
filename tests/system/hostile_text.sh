#!/usr/bin/env bash
# What a driver says reaches terminals and case files as harmless UTF-8.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

expect_harmless() {
    local file
    for file in "$@"; do
        iconv -f UTF-8 -t UTF-8 "$file" >/dev/null || fail "$file is not UTF-8"
        ! LC_ALL=C grep -qaP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' "$file" ||
            fail "$file has a control code"
    done
}

add_hostile_target() {
    export TEST_DRIVER_NAME=$'Odd "\e[2J\xff\nOpNop é' TEST_DRIVER_VENDOR=$'\a\xc2\x9b'
    add_target hostile "FAULTS=$1"
}

test_the_device_name() {
    add_hostile_target ""
    spirvet 0 targets
    expect_harmless out err
    expect_text out 'Odd "\x1b[2J\xff\x0aOpNop é'
    spirvet 0 targets --json
    expect_harmless out
    expect_json '.targets[].device' 'Odd "\x1b[2J\xff\x0aOpNop é'
}

test_the_log_in_a_replay() {
    add_hostile_target hostile-log
    spirvet 1 replay "$trivial"
    expect_harmless out err
    expect_text out '| error: \x1b]0;title\x07' '| printed: \x1b]0;title\x07' '\xff\xfe'
    spirvet 1 replay --json "$trivial"
    expect_harmless out err
    expect_json_text '.results[].log' title
}

test_the_log_in_a_corpus() {
    add_hostile_target hostile-log+int8
    spirvet 1 fuzz --seed 1 --cases 3 --corpus corpus
    expect_harmless out err
    spirvet 0 minimize --corpus corpus
    expect_harmless out err corpus/findings/* corpus/runs/*
    expect_text corpus/findings/* '; log: error: \x1b]0;title' '; log: OpNop' \
        '; log: ; run: "injected"'
    spirvet 0 report --corpus corpus
    expect_harmless out err
    expect_findings_replay corpus
}

test_a_strangers_file() {
    add_target sound
    local key escape=$'\e[2J\xc2\x9b'
    {
        head -n 2 "$cases/struct.spvasm"
        for key in note origin target driver driver-id host route signature outcome log; do
            echo "; $key: $escape"
        done
        sed "1,3d; s/\"copy\"/\"$escape\"/" "$cases/struct.spvasm"
    } >$'odd\e[2J.spvasm'
    spirvet 0 replay odd*
    expect_harmless out err
    spirvet 0 replay --json odd*
    expect_harmless out err
    spirvet 0 replay --table odd*
    expect_harmless out err
    spirvet 0 replay --show-source odd*
    expect_harmless out err
    spirvet 0 export odd* --repro bugs
    expect_harmless out err bugs/*/report.md bugs/*/repro.c
    echo "$escape" >>odd*
    spirvet 2 replay odd*
    expect_harmless out err
}

run_tests
