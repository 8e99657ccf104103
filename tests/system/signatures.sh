#!/usr/bin/env bash
# A crash is signed by the driver's functions, as far as the driver's own file names them.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

named='^crash in clBuildProgram: SIGSEGV, at segfault < [a-z_]+$'
unnamed='^crash in clBuildProgram: SIGSEGV, at copy.so\+0x[0-9a-f]+ < copy.so\+0x[0-9a-f]+$'

# expect_signature PATTERN: leaves it in $signature.
expect_signature() {
    spirvet 1 replay --json "$trivial"
    signature=$(jq -r '.results[].signatures[]' out)
    [[ $signature =~ $1 ]] || fail "'$signature' does not match '$1'"
}

test_a_static_function_is_named() {
    add_target faulty FAULTS=segfault
    expect_signature "$named"
    expect_json_text '.results[].log' "] segfault"
}

test_a_stripped_driver_gives_the_same_offsets_in_every_run() {
    strip -o copy.so "$driver"
    driver=$PWD/copy.so add_target faulty FAULTS=segfault
    expect_signature "$unnamed"
    local first=$signature
    expect_signature "$unnamed"
    expect_equal "$signature" "$first"
}

# The worker loads far/copy.so, by a path that means ./copy.so to spirvet.
use_a_launcher_that_changes_paths() {
    mkdir far
    driver=/proc/self/cwd/copy.so add_target faulty FAULTS=segfault
    echo "launcher = env -C $PWD/far" >>"$SPIRVET_TARGETS"
}

test_another_file_at_the_drivers_path_names_nothing() {
    use_a_launcher_that_changes_paths
    cp "$driver" far/copy.so
    objcopy --remove-section .note.gnu.build-id "$driver" copy.so
    expect_signature "$unnamed"
    cp "$driver" copy.so
    expect_signature "$named"
}

test_a_driver_without_a_build_id_is_named() {
    objcopy --remove-section .note.gnu.build-id "$driver" copy.so
    driver=$PWD/copy.so add_target faulty FAULTS=segfault
    expect_signature "$named"
}

run_tests
