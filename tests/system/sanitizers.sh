#!/usr/bin/env bash
# Drivers that were built with sanitizers and -fsanitize=fuzzer-no-link, in blind campaigns.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

layer_source=$(realpath "$cases/../sanitized_layer.c")

# add_layered_target FLAGS RUN_TIME BUG
add_layered_target() {
    clang -D_GNU_SOURCE -g -shared -fPIC "-fsanitize=$1" "$layer_source" -o layer.so
    local run_time=
    # A worker that is itself built with sanitizers has their run times.
    if [ -n "$2" ] && ! grep -q __asan_init "$build/spirvet-worker"; then
        run_time=$(clang "-print-file-name=libclang_rt.$2-$(uname -m).so")
    fi
    add_target layered
    printf 'env = %s\n' "LD_PRELOAD=$run_time $PWD/layer.so" "LAYER_BUG=$3" \
        ASAN_OPTIONS=detect_leaks=0 >>targets.ini
}

# The campaign has several failures, and they are one minimised finding with this signature.
expect_one_finding() {
    spirvet 1 fuzz --corpus corpus --cases 12 --seed 1 --jobs 1 --profile spec-constants
    expect_equal "$(count_files corpus/findings)" 1
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map(.hits > 1)' '[true]'
    spirvet 1 replay --json corpus/findings
    # shellcheck disable=SC2053 # a pattern
    [[ $(jq -r '.results[].signatures[]' out) == $1 ]] || fail "the signature is not $1"
}

in_set="crash in clSetProgramSpecializationConstant: sanitizer report, fatal:"
overflow="UndefinedBehaviorSanitizer signed integer overflow at sanitized_layer.c:[0-9]*"

test_the_worker_supplies_the_coverage_symbols() {
    add_layered_target fuzzer-no-link "" none
    echo "env = LD_BIND_NOW=1" >>targets.ini
    spirvet 0 fuzz --corpus corpus --cases 12 --seed 1 --profile spec-constants
}

test_an_address_report_is_a_finding() {
    add_layered_target address,fuzzer-no-link asan copy
    # Without the symboliser, which would take most of the time.
    echo "env = ASAN_OPTIONS=detect_leaks=0:symbolize=0" >>targets.ini
    expect_one_finding "$in_set AddressSanitizer heap-buffer-overflow at layer.so+0x* < layer.so+0x*"
}

test_an_undefined_behaviour_report_is_a_finding() {
    add_layered_target undefined ubsan_standalone overflow
    echo "env = UBSAN_OPTIONS=symbolize=0" >>targets.ini
    expect_one_finding "$in_set $overflow"
}

test_a_report_that_the_worker_survives_is_a_finding() {
    add_layered_target undefined ubsan_standalone overflow
    echo "env = UBSAN_OPTIONS=symbolize=0:halt_on_error=0" >>targets.ini
    expect_one_finding "crash in some call: sanitizer report, fatal: $overflow"
}

run_tests
