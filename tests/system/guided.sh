#!/usr/bin/env bash
# fuzz --guided: its feedback, its kept inputs, and that it is a campaign like any other.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

counting_driver=$build/libspirvet-counting-driver.so

# guided STATUS OPTION...
guided() {
    spirvet "$1" fuzz --guided --corpus corpus "${@:2}"
}

# The number before these words in the last run's summary.
figure() {
    grep -oE "[0-9]+ $1" err | cut -d' ' -f1
}

expect_less() {
    [ "$1" -lt "$2" ] || fail "$1 is not less than $2"
}

mutators_of() {
    pgrep -P "$1" -f spirvet-libfuzzer
}

has_ended() {
    ! ps -o stat= -p "$1" | grep -q '^[^Z]'
}

has_inputs() {
    compgen -G 'corpus/inputs/*/*.choices' >/dev/null
}

test_features_guide_a_plain_driver() {
    add_target sound
    guided 0 --cases 300 --seed 1 --jobs 1
    expect_equal "$(figure 'edges of') $(figure 'for edges alone') $(figure builds)" "0 0 0"
    expect_equal "$(figure more)" "$(count_files corpus/inputs/sound-il-all)"
    expect_less 0 "$(figure 'of [0-9]+ mutants')"
    expect_less "$(journal build | wc -l)" 200
    spirvet 0 report --corpus corpus --json
    expect_json '.targets[].cases' 300
    spirvet 0 replay --choices "$(find corpus/inputs -type f | sed -n 1p)"
    expect_equal "$(ls -A tmp)$(living_processes)" ""
}

# With batches, the clock decides how many cases get a build of their own.
test_one_seed_gives_one_run_without_batches() {
    add_target sound
    spirvet 0 fuzz --guided --corpus again --cases 200 --seed 1 --jobs 1 --batch 1
    TEST_DRIVER_FAULTS=slow TEST_DRIVER_SLOW_MS=5 guided 0 --cases 200 --seed 1 --jobs 1 --batch 1
    expect_less 0 "$(figure 'of [0-9]+ mutants')"
    diff -r corpus/inputs again/inputs || fail "one seed gave two runs"
}

test_a_drivers_edges_keep_inputs() {
    driver=$counting_driver add_target counting
    echo "launcher = env LAUNCHED=1" >>targets.ini
    guided 0 --cases 2 --seed 1 --jobs 1
    local early
    early=$(figure 'edges of')
    expect_less 100 "$early"
    # With edge counters, the mutants of one case of thousands of work-items take minutes.
    guided 0 --cases 200 --seed 3 --jobs 1 --without many-items
    expect_less "$early" "$(figure 'edges of')"
    expect_less 0 "$(figure 'for edges alone')"
}

test_libfuzzer_sees_a_drivers_edges() {
    local features=()
    for driver in "$driver" "$counting_driver"; do
        only_target one
        expect_status 0 "$build/spirvet-libfuzzer" -seed=1 -runs=2
        features+=("$(sed -nE 's/.*INITED.* ft: ([0-9]+).*/\1/p' err)")
    done
    expect_less $((features[0] + 100)) "${features[1]}"
}

test_inputs_merge_and_shrink() {
    add_target sound
    guided 0 --cases 100 --seed 1 --jobs 2 --shard 0/2
    spirvet 0 fuzz --guided --corpus other --cases 100 --seed 1 --jobs 2 --shard 1/2
    cp -r other/. corpus
    : >corpus/inputs/sound-il-all/empty.choices
    local merged covered
    merged=$(count_files corpus/inputs)
    guided 0 --cases "$merged" --seed 1 --jobs 1 --batch 1
    expect_text err "had $merged inputs and kept 0 more"
    covered=$(figure 'features and')

    guided 0 --cases 5 --seed 1 --profile structs
    expect_text err "had 0 inputs"
    spirvet 0 fuzz --shrink-inputs --corpus corpus --jobs 2
    expect_less "$(count_files corpus/inputs/sound-il-all)" "$merged"
    spirvet 0 fuzz --shrink-inputs --corpus corpus --batch 1
    expect_equal "$(figure 'features and')" "$covered"
}

test_it_goes_on_after_a_finding() {
    add_target sound
    add_target faulty FAULTS=assert+half
    guided 1 --cases 200 --seed 1 --jobs 2
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | map(.target + " " + .outcome)' '["faulty crash"]'
    expect_json '.targets | map(.cases)' '[200,200]'
    expect_equal "$(count_files corpus/findings)" 1
    expect_findings_replay corpus
}

test_an_unhealthy_target_gives_nothing() {
    add_target broken FAULTS=segfault
    guided 125 --time 1s --seed 1
    expect_equal "$(find corpus -name '*.spvasm' -o -name '*.choices')" ""
}

test_it_stops_with_its_libfuzzer() {
    add_target sound
    local signal id mutator status
    for signal in TERM KILL; do
        rm -rf corpus
        "$build/spirvet" fuzz --guided --corpus corpus --seed 1 --jobs 1 >out 2>err &
        id=$! status=0
        wait_until has_inputs
        mutator=$(mutators_of "$id")
        kill -"$signal" "$id"
        wait "$id" 2>/dev/null || status=$?
        expect_equal "$status" "$([ "$signal" = TERM ] && echo 0 || echo 137)"
        wait_until has_ended "$mutator"
    done
    guided 0 --cases 20 --seed 1
}

test_a_lost_libfuzzer_is_an_error() {
    add_target sound
    "$build/spirvet" fuzz --guided --corpus corpus --seed 1 --jobs 2 >out 2>err &
    local id=$! status=0
    wait_until has_inputs
    kill -KILL "$(mutators_of "$id")"
    wait "$id" || status=$?
    expect_equal "$status" 2
    expect_text err "spirvet-libfuzzer ended with SIGKILL"
}

test_a_build_without_libfuzzer_says_so() {
    add_target sound
    cp "$build/spirvet" "$build/spirvet-worker" .
    expect_status 2 ./spirvet fuzz --guided --cases 1
    expect_text err -DSPIRVET_LIBFUZZER=ON
}

run_tests
