#!/usr/bin/env bash
# Bad usage and bad files get status 2, and a message that names the cause.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

# refused MESSAGE ARGUMENT...
refused() {
    spirvet 2 "${@:2}"
    expect_text err "$1"
}

# refused_edit SED_SCRIPT MESSAGE: for an edited copy of struct.spvasm.
refused_edit() {
    sed "$1" "$cases/struct.spvasm" >bad.spvasm
    refused "$2" replay bad.spvasm
    expect_text err bad.spvasm
}

test_bad_usage() {
    add_target sound
    refused "a command is missing"
    refused "no command 'frob'" frob
    refused "no option --frob" fuzz --frob
    refused "no option --cases" replay --cases 1 "$trivial"
    refused "--seed needs a value" fuzz --seed
    refused "--seed '-1'" fuzz --seed -1
    refused "--time 'soon'" fuzz --time soon
    refused "--cases '0'" fuzz --cases 0
    refused "--jobs '0'" fuzz --jobs 0
    refused "--shard '2/2'" fuzz --shard 2/2
    refused "--profile 'images'" fuzz --profile images
    refused "'stray'" fuzz stray
    refused "replay needs a FILE" replay
    refused "-o FILE" minimize "$trivial"
    refused "-o" gen --seed 1
    expect_equal "$(journal start)" ""
}

test_bad_spec() {
    add_target sound
    refused "expected ID=HEX" replay "$cases/spec.spvasm" --spec 7=0x2a
    refused "has no SpecId 8" replay "$cases/spec.spvasm" --spec 8=00000000
    refused "SpecId 7 takes 4 bytes, not 1" replay "$cases/spec.spvasm" --spec 7=00
}

test_bad_paths() {
    add_target sound
    mkdir empty
    touch plain
    refused "missing.spvasm: No such file" replay missing.spvasm
    refused "missing.bin: No such file" replay --choices missing.bin
    refused "missing.ini: No such file" targets --targets missing.ini
    refused "empty holds no .spvasm or .spv file" replay empty
    refused "no corpus folder missing" report --corpus missing
    refused "plain/corpus" fuzz --cases 1 --corpus plain/corpus
    refused "cannot write missing/small" minimize "$trivial" -o missing/small
}

test_bad_files_never_reach_a_driver() {
    add_target sound
    refused_edit 's/spirvet-case: 1/spirvet-case: 99/' "bad.spvasm:1: "
    expect_text err "needs a newer spirvet"
    refused_edit 's/run: "copy"/run: "other"/' 'bad.spvasm:6: the module has no kernel "other"'
    refused_edit '/arg: {/d' "takes 2 arguments, not 1"
    refused_edit 's/{0x11,/{0x111,/' "0x111 does not fit in 8 bits"
    refused_edit '/; build:/d' "needs a 'build:'"
    refused_edit 's/OpStore/OpStorm/' "bad.spvasm:25: "
    expect_text err OpStorm
    refused_edit '/OpCapability Int8/d' "Int8"
    refused_edit 's/OpStore %out %in/& Aligned 1024/' "undefined behaviour"
    refused_edit d "bad.spvasm"
    expect_equal "$(journal build)" ""
}

test_a_bad_file_does_not_stop_the_others() {
    add_target sound
    head -c 2000 "$driver" >binary.spvasm
    refused binary.spvasm replay --json binary.spvasm "$trivial"
    expect_json '.results | map([.file, .outcome])' "[[\"$trivial\",\"pass\"]]"
}

test_output_that_cannot_be_written() {
    add_target sound
    local status=0
    "$build/spirvet" targets --json >/dev/full 2>err || status=$?
    expect_equal "$status" 2
    expect_text err "cannot write to standard output"
}

run_tests
