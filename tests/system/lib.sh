# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use these variables
#
# A test file sources this, defines functions named test_*, and ends with run_tests. Each function
# runs in an empty folder of its own, with none of the machine's drivers in sight.
#
#   usage: TOPIC.sh BUILD_FOLDER [test_NAME...]

build=$(realpath "${1:?usage: $0 BUILD_FOLDER [test_NAME...]}")
chosen_tests=("${@:2}")
cases=$(realpath "$(dirname "${BASH_SOURCE[0]}")/cases")
trivial=$(realpath "$cases/../../../scripts/trivial.spvasm")
driver=$build/libspirvet-test-driver.so

fail() {
    echo "FAILED: $*"
    local frame file
    for ((frame = 0; frame < ${#BASH_LINENO[@]} - 2; frame++)); do
        [ "${BASH_SOURCE[frame + 1]}" = "${BASH_SOURCE[0]}" ] ||
            echo "  at ${BASH_SOURCE[frame + 1]}:${BASH_LINENO[frame]}"
    done
    for file in out err; do
        [ ! -s "$file" ] || { echo "--- $file" && head -n 60 "$file" | cat -v; }
    done
    exit 1
} >&2

# add_target NAME [SETTING=VALUE]...: adds the test driver to the targets that spirvet sees.
add_target() {
    export SPIRVET_TARGETS=$PWD/targets.ini
    printf '[%s]\nicd = %s\n' "$1" "$driver" >>"$SPIRVET_TARGETS"
    local setting
    for setting in "${@:2}"; do
        echo "env = TEST_DRIVER_$setting" >>"$SPIRVET_TARGETS"
    done
}

# add_command NAME LINE...: adds a section with these lines.
add_command() {
    export SPIRVET_TARGETS=$PWD/targets.ini
    printf '%s\n' "[$1]" "${@:2}" >>"$SPIRVET_TARGETS"
}

# require_programs NAME...: skips the whole file if one is missing, except under scripts/test --all.
require_programs() {
    local program
    for program in "$@"; do
        ! command -v "$program" >/dev/null || continue
        [ -z "${SPIRVET_NEVER_SKIP:-}" ] || fail "$program is not installed"
        echo "Skipped: $program is not installed. scripts/test --all installs it."
        exit 77
    done
}

# Before the tests, since they run in other folders.
require_real_targets() {
    if [ -z "${SPIRVET_REAL_TARGETS:-}" ]; then
        echo "Skipped: set SPIRVET_REAL_TARGETS to a targets file, such as scripts/drivers writes."
        exit 77
    fi
    real_targets=$(realpath "$SPIRVET_REAL_TARGETS")
}

use_real_targets() {
    export SPIRVET_TARGETS=$real_targets
    # A target without an icd line means what is installed.
    unset OCL_ICD_VENDORS
}

only_target() {
    rm -f targets.ini
    add_target "$@"
}

# expect_status PATTERN COMMAND...: leaves the command's output in the files out and err, and its
# status in last_status.
expect_status() {
    last_status=0
    "${@:2}" >out 2>err </dev/null || last_status=$?
    [[ $last_status =~ ^($1)$ ]] || fail "status $last_status, not $1, from: ${*:2}"
    # A sanitizer ends a program with status 1, as findings do. Words in quotes are no report:
    # libFuzzer prints the strings that spirvet compares a driver's log with.
    ! grep -E '^SUMMARY: [A-Za-z]+Sanitizer|^[^"]*: runtime error: ' err >&2 ||
        fail "a sanitizer objects"
}

# Tests of the campaign itself set this to `data`, whose cases are small and quick.
usual_profile=

# spirvet STATUS ARGUMENT...
spirvet() {
    if [[ $usual_profile && ${2:-} =~ ^(fuzz|gen|bench)$ && $* != *--profile* ]]; then
        set -- "$@" --profile "$usual_profile"
    fi
    expect_status "$1" "$build/spirvet" "${@:2}"
}

# stop_with SIGNAL STATUS: ends the last background job.
stop_with() {
    local status=0
    kill "-$1" $!
    wait $! 2>/dev/null || status=$?
    [[ $status =~ ^($2)$ ]] || fail "status $status after SIG$1"
}

# hunt CASES [OPTION...]: leaves the report in out.
hunt() {
    spirvet 1 fuzz --seed 1 --cases "$1" --corpus corpus "${@:2}"
    spirvet 0 report --corpus corpus --json
}

expect_equal() {
    [ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# expect_text FILE TEXT...
expect_text() {
    local text
    for text in "${@:2}"; do
        grep -qaF -- "$text" "$1" || fail "$1 lacks '$text'"
    done
}

# expect_json FILTER VALUE: in the last output. Strings have no quotes, and the rest is compact.
expect_json() {
    expect_equal "$(jq -rc "$1" out)" "$2"
}

# expect_json_text FILTER TEXT...
expect_json_text() {
    jq -r "$1" out >selected
    expect_text selected "${@:2}"
}

count_files() {
    find "$1" -type f | wc -l
}

# journal EVENT: the test driver's lines "PID EVENT [DETAIL]".
journal() {
    grep -E "^[0-9]+ $1( |\$)" "$TEST_DRIVER_JOURNAL" || true
}

journal_has() {
    [ "$(journal "$2" | wc -l)" -ge "$1" ]
}

# The workers of this test, and their children, that still run.
living_processes() {
    local ids
    ids=$(cut -d' ' -f1 "$TEST_DRIVER_JOURNAL" | sort -u | paste -sd,)
    [ -z "$ids" ] || { ps -o pid=,stat=,comm= -p "$ids" || true; } |
        awk '$2 !~ /^Z/ && $3 == "spirvet-worker" { print $1 }'
}

# The limit is only there to end a test that has failed.
wait_until() {
    local limit=$((SECONDS + 180))
    until "$@"; do
        [ "$SECONDS" -lt "$limit" ] || fail "it never came to: $*"
        sleep 0.05
    done
}

# with_enough_time SECONDS FUNCTION: for a campaign that must get somewhere within its --time. The
# function takes the seconds and says whether it did. A busy machine gets ever more of them.
with_enough_time() {
    local seconds
    for ((seconds = $1; seconds <= 64; seconds *= 2)); do
        ! "$2" "$seconds" || return 0
    done
    fail "no time was enough for $2"
}

# expect_findings_replay CORPUS: each row of the report is what a replay gives.
expect_findings_replay() {
    spirvet 0 report --corpus "$1" --json
    local rows file target outcome
    rows=$(jq -r '.findings[] | [.file, .target, .outcome] | @tsv' out)
    [ -n "$rows" ] || fail "$1 has no finding"
    while IFS=$'\t' read -r file target outcome; do
        spirvet 1 replay --json --target "$target" "$1/$file"
        expect_json '.results[].outcome' "$outcome"
    done <<<"$rows"
}

clean_up() {
    { jobs -pr && living_processes; } | xargs -r kill -KILL 2>/dev/null || true
    rm -rf "$1"
}

run_one() {
    folder=$(mktemp -d)
    trap 'clean_up "$folder"' EXIT
    cd "$folder" || exit
    unset SPIRVET_{TARGETS,PROFILE,SPIRV_VAL} OCL_ICD_FILENAMES OPENCL_VENDOR_PATH "${!TEST_DRIVER_@}"
    export XDG_CACHE_HOME=$folder/cache TMPDIR=$folder/tmp OCL_ICD_VENDORS=$folder/vendors/
    export TEST_DRIVER_JOURNAL=$folder/journal
    mkdir cache tmp vendors
    touch journal
    ulimit -Sc 0
    "$1"
}

run_tests() {
    [ ${#chosen_tests[@]} -gt 0 ] || mapfile -t chosen_tests < <(compgen -A function test_)
    local name status start failures=0
    for name in "${chosen_tests[@]}"; do
        start=$SECONDS
        # Not as a condition, which would turn off errexit inside the test.
        set +e
        (
            set -e
            run_one "$name"
        )
        status=$?
        set -e
        if [ "$status" -eq 0 ]; then
            echo "ok      $name ($((SECONDS - start)) s)"
        else
            echo "not ok  $name"
            failures=$((failures + 1))
        fi
    done
    [ "$failures" -eq 0 ]
}
