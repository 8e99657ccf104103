#!/usr/bin/env bash
# Targets that are commands: how they are described, supervised and blamed.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"
usual_profile=data

# add_compiler NAME SCRIPT [LINE]...: the script has the module in $1, and its assembly in $text.
add_compiler() {
    # shellcheck disable=SC2016 # for the script
    printf '#!/bin/sh\ntext=$(spirv-dis "$1")\nhas() { case $text in *"$1"*) ;; *) return 1 ;; esac; }\n%s\n' \
        "$2" >"$1"
    chmod +x "$1"
    add_command "$1" "compile = ./$1 {input}" "${@:3}"
}

# The trivial modules have no struct.
add_struct_hater() {
    add_compiler tool "if has OpTypeStruct; then $1; fi" "spirv = 1.0" "capabilities =" "${@:2}"
}

test_what_a_tool_takes_is_found_out() {
    add_compiler picky "has 'OpTypeFloat 64' && exit 1; has 'OpTypeInt 16' && kill -ABRT \$\$
        has Physical32 && ! has 'Version: 1.3'"
    spirvet 0 targets --json
    expect_json '.targets[] | [.backend, .address_bits, .fp16, .fp64, (.il_versions | join(" "))]' \
        '["compile",32,true,false,"1.0 1.1 1.2 1.4 1.5 1.6"]'
    spirvet 0 fuzz --seed 1 --cases 60 --corpus corpus
}

test_what_the_file_says_is_believed() {
    add_compiler tool "! has 'OpTypeFloat 64'" "spirv = 1.0-1.1, 1.4" "capabilities = int64, Float64" \
        "address-bits = 64"
    spirvet 0 targets --json
    expect_json '.targets[] | [.fp16, .fp64, .sub_groups, .il_versions]' \
        '[false,true,false,["1.0","1.1","1.4"]]'
    hunt 3 --with double --jobs 1
    expect_json '[.findings[].outcome] | unique' '["build-failure"]'
}

test_a_capability_that_all_devices_have_may_be_lacking() {
    sed '/OpCapability Kernel/a OpCapability Linkage' "$cases/spec.spvasm" >linkage.spvasm
    add_compiler asked "! has Linkage" "spirv = 1.1" "capabilities ="
    add_compiler told "! has Linkage" "spirv = 1.1" "capabilities = Linkage"
    spirvet 1 replay --json linkage.spvasm
    expect_json '[.results[].outcome]' '["skip","build-failure"]'
}

test_a_missing_tool_or_a_bad_flag_is_no_finding() {
    add_command missing "compile = no-such-tool {input}"
    add_command flag "transform = spirv-opt --no-such-flag {input} -o {output}"
    add_command silent "transform = true {input} {output}"
    add_command text "transform = spirv-dis {input} -o {output}"
    spirvet 125 replay "$cases/struct.spvasm"
    cat err >>out
    expect_text out "cannot run no-such-tool" "Unknown flag '--no-such-flag'" "nothing written" \
        "no binary SPIR-V module"
}

test_a_tool_that_breaks_later_is_no_finding() {
    add_struct_hater "touch '$PWD/broken'"
    echo "! test -e '$PWD/broken'" >>tool
    spirvet '[^01]|125|0' fuzz --seed 1 --cases 30 --jobs 1 --corpus corpus
    expect_text err "paused as unhealthy"
    spirvet 0 report --corpus corpus --json
    expect_json '.findings | length' 0
}

test_a_refusal_has_its_message() {
    add_struct_hater "echo \"error: cannot lower %17 of \$1\"; exit 3"
    spirvet 1 replay --json "$cases/struct.spvasm"
    expect_json '.results[].signatures[]' \
        "build-failure in tool: exit status 3, log: error: cannot lower %# of"
    expect_json_text '.results[].explanation' "nothing ran on hardware"
    spirvet 1 replay --table "$cases/struct.spvasm"
    expect_text out "tool: nothing ran on hardware"
}

test_what_a_tool_always_prints_signs_no_failure() {
    add_compiler tool "echo \"built with assertions; process \$\$ reads \$1\"
        if has OpTypeStruct; then echo 'error: no structs'; exit 3; fi" "spirv = 1.0" "capabilities ="
    spirvet 1 replay --json "$cases/struct.spvasm"
    expect_json '.results[].signatures[]' "build-failure in tool: exit status 3, log: error: no structs"
}

test_a_crash_has_its_stack() {
    cat >crasher.c <<'C'
#include <signal.h>
#include <stdio.h>
static void hide_stack(int number) { signal(number, SIG_DFL); }
int *volatile nowhere;
__attribute__((noinline)) static void lower_struct(void) { *nowhere = 1; }
int main(int argc, char **argv)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = hide_stack}, NULL);
    FILE *file = fopen(argv[argc - 1], "rb");
    for (unsigned word; fread(&word, 4, 1, file) == 1;)
        if (word == (4 << 16 | 30))
            lower_struct();
}
C
    cc -o crasher crasher.c
    add_command tool "compile = ./crasher {input}"
    spirvet 1 replay --json "$cases/struct.spvasm"
    expect_json '.results[].signatures[]' "crash in crasher: SIGSEGV, at lower_struct < main"
    spirvet 0 minimize "$cases/struct.spvasm" -o small.spvasm
    expect_text small.spvasm OpTypeStruct "at lower_struct"
}

nothing_is_left() {
    [ -z "$(ls -A tmp)" ] && ! pgrep -f "$PWD/nap" >/dev/null
}

test_a_hang_leaves_nothing_behind() {
    cp "$(command -v sleep)" nap
    add_struct_hater "touch litter; '$PWD/nap' 600 & wait"
    spirvet 1 replay --json --timeout 100ms "$cases/struct.spvasm"
    expect_json '.results[] | [.outcome, .class]' '["hang","convention"]'
    wait_until nothing_is_left
    [ ! -e litter ] || fail "the command ran in the user's folder"
}

test_a_command_ends_with_spirvet() {
    cp "$(command -v sleep)" nap
    add_struct_hater "'$PWD/nap' 600 & touch '$PWD/started'; wait"
    "$build/spirvet" replay --timeout 1h "$cases/struct.spvasm" >out 2>err &
    wait_until test -e started
    stop_with KILL 137
    wait_until nothing_is_left
}

test_memory_and_logs_are_bounded() {
    add_struct_hater "yes | head -c 20000000; tail /dev/zero" "env = SPIRVET_WORKER_MIB=64"
    spirvet 1 replay --json --timeout 10m "$cases/struct.spvasm"
    expect_json '.results[] | [.outcome, .class, (.log | length < 200000)]' \
        '["crash","convention",true]'
    expect_json_text '.results[].signatures[]' "took more memory"
}

test_a_command_that_is_killed_is_not_blamed() {
    add_struct_hater "kill -KILL \$\$"
    spirvet '0|125' replay --json "$cases/struct.spvasm"
    expect_json '.results[].outcome' skip
}

test_a_command_that_lacks_disk_or_memory_is_not_blamed() {
    add_struct_hater "cp \"\$1\" /dev/full" "env = LC_ALL=C"
    add_compiler starved "if has OpTypeStruct; then ulimit -v 100000; kill -SEGV \$\$; fi" \
        "spirv = 1.0" "capabilities ="
    spirvet '0|125' replay --json "$cases/struct.spvasm"
    expect_json '[.results[].outcome]' '["skip","skip"]'
    expect_text out "disk is full" "memory ran short"
}

test_no_name_goes_through_a_shell() {
    # shellcheck disable=SC2016 # it must stay text
    export TMPDIR=$PWD/'a $(touch pwned) {output} b'
    mkdir "$TMPDIR"
    add_command copy "transform = dd status=none if={input} of={output}" "spirv = 1.0"
    spirvet 0 replay --json "$cases/struct.spvasm"
    expect_json '.results[] | [.outcome, .compared]' '["pass",2]'
    expect_equal "$(find . -name pwned)" ""
}

test_a_rebuilt_tool_is_another_build() {
    add_struct_hater true
    spirvet 0 targets --json
    local before
    before=$(jq '.targets[].driver_id' out)
    spirvet 0 targets --json
    expect_equal "$(jq '.targets[].driver_id' out)" "$before"
    echo true >>tool
    spirvet 0 targets --json
    [ "$(jq '.targets[].driver_id' out)" != "$before" ] || fail "the id is as before"
}

test_mistakes_in_the_file_are_named() {
    local lines message
    while IFS='#' read -r lines message; do
        printf '[t]\n%b\n' "$lines" >bad.ini
        spirvet 2 targets --targets bad.ini
        expect_text err "$message"
    done <<'ROWS'
compile = tool#{input} among
transform = tool {input}#needs {output}
compile = tool {input} > log#no shell
compile = tool {input}\ncompile = other {input}#no {output} to pass on
compile = tool {input}\nresults = none#only one of
compile = tool {input}\nicd = lib.so#no 'icd'
results = some#only be none
spirv = 1.2#a driver is asked
compile = tool {input}\nspirv = 2.0#versions up to
compile = tool {input}\ncapabilities = fp64#no capability 'fp64'
compile = tool {input}\naddress-bits = 48#32 or 64
compile = tool {input}\nspecialization = yes#kept or frozen
ROWS
}

test_debians_translator() {
    local translator
    translator=$(command -v "llvm-spirv-$(clang -dumpversion | cut -d. -f1)" || echo llvm-spirv)
    add_command reader "compile = $translator -r {input} -o {output}" "spirv = 1.0-1.2"
    add_command round-trip "transform = $translator -r {input} -o {output}" \
        "transform = $translator {input} -o {output}" "specialization = frozen" \
        "spirv = 1.0-1.2" "capabilities = Int64"
    spirvet 0 replay --json --spec 7=34120000 "$cases/spec.spvasm"
    expect_json '[.results[] | [.outcome, .compared]]' '[["pass",0],["pass",1]]'
    spirvet 1 replay --json --target reader \
        "$build/spirvet-data/regressions/found/extract_through_aggregate_to_lane.spvasm"
    expect_json '.results[].outcome' crash
}

run_tests
