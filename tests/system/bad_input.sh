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

test_json_names_the_bad_files_among_good_ones() {
    add_target sound
    sed 's/OpReturn/OpFrob/' "$trivial" >'bad "one".spvasm'
    spirvet 2 replay --json 'bad "one".spvasm' "$trivial" missing.spvasm
    expect_json '[.results[].outcome]' '["pass"]'
    expect_json '[.bad_files[].file]' '["bad \"one\".spvasm","missing.spvasm"]'
    expect_json_text '.bad_files[].reason' OpFrob 'No such file'
    spirvet 0 replay --json "$trivial"
    expect_json .bad_files '[]'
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
    refused_edit d "bad.spvasm"
    expect_equal "$(journal build)" ""
    refused_edit 's/OpStore %out %in/& Aligned 1024/' "undefined behaviour"
    expect_equal "$(journal run)" ""
}

test_what_surrounds_a_pasted_module_is_named() {
    add_target sound
    refused_edit '1i```spirv' "bad.spvasm:1: a Markdown fence"
    refused_edit $'$a```' "bad.spvasm:28: a Markdown fence"
    refused_edit '1iHere is the module:' "bad.spvasm:1: not SPIR-V assembly"
    refused_edit $'$aThanks!' "bad.spvasm:28: not SPIR-V assembly"
    refused_edit $'$d' "bad.spvasm:26: invalid SPIR-V: Missing OpFunctionEnd"
}

# refused_bytes OFFSET BYTES MESSAGE: for good.spv with those bytes changed.
refused_bytes() {
    cp good.spv bad.spv
    printf '%b' "$2" | dd of=bad.spv bs=1 seek="$1" conv=notrunc status=none
    refused "bad.spv: $3" replay bad.spv
}

test_broken_binaries() {
    add_target sound
    spirv-as --target-env spv1.0 "$cases/struct.spvasm" -o good.spv
    refused_bytes 5 '\x07' "the module's version word is 0x00010700; spirvet reads SPIR-V 1.0 to 1.6"
    refused_bytes 12 '\x00' "broken SPIR-V: the id bound is 0"
    refused_bytes 12 '\x03' "broken SPIR-V: in instruction 7, an id is not below the bound"
    mkdir short
    local size
    for ((size = 0; size < $(stat -c %s good.spv); size++)); do
        head -c "$size" good.spv >"short/$size.spv"
    done
    spirvet 2 replay short
    expect_equal "$(grep -c '^spirvet: short/[0-9]*\.spv:' err)" "$size"
    expect_equal "$(journal build)" ""
}

test_a_file_gives_only_harmless_build_options() {
    add_target sound
    local options
    for options in "-Xclang -load -Xclang x.so" -fplugin=x.so "-include x.h" "-I ." @x -Dx=y \
        "-cl-opt-disable -Xclang" '-w\\x09-Xclang' '-w\\x0a-Xclang' -cl-opt-disable=x; do
        refused_edit "s/build:/& \"$options\"/" "bad.spvasm:5: a file may not give the build option"
    done
    refused_edit '1d; s/build:/compile-and-link: "-I."/' "the build option '-I.'"
    refused "may not give" minimize bad.spvasm -o small
    refused "may not give" export bad.spvasm --repro bugs
    expect_equal "$(journal build)" ""
    spirvet 0 replay bad.spvasm --build-options=-I.
    sed 's/build:/& " -w  -cl-std=CL3.0 -cl-mad-enable"/' "$cases/struct.spvasm" >good.spvasm
    spirvet 0 replay good.spvasm
}

test_a_corpus_gives_only_harmless_build_options() {
    add_target faulty FAULTS=assert+int8
    spirvet 1 fuzz --seed 1 --cases 3 --corpus corpus
    spirvet 0 minimize --corpus corpus
    mkdir -p other/queue
    sed -E 's/^; (build|compile-and-link):.*/; build: "-I."/' corpus/findings/*.spvasm \
        >other/queue/1.spvasm
    : >journal
    spirvet '0|2' minimize --corpus other
    expect_text err "a file may not give the build option '-I.'"
    expect_equal "$(journal fault)" ""
}

test_a_case_as_people_save_it() {
    add_target sound
    spirvet 0 replay "$cases/struct.spvasm" -o plain
    mkdir "my größe"
    { printf '\xef\xbb\xbf\r\n; %0100000d\r\n' 0 &&
        sed 's/0x22334455/0X22334455/; /note:/!s/ /\t/g; s/$/\r\n\r/' "$cases/struct.spvasm"; } |
        head -c -4 >"my größe/a b.spvasm"
    spirvet 0 replay "my größe/a b.spvasm" -o "my größe/saved"
    cmp plain "my größe/saved"
}

test_a_targets_file_as_people_save_it() {
    mkdir "my größe"
    ln -s "$driver" "my größe/a b.so"
    printf '\xef\xbb\xbf[größe]\r\n\r\n; %0100000d\r\n\ticd\t=\t%s\r\nenv = TEST_DRIVER_NAME=é\r\n%s' \
        0 "$PWD/my größe/a b.so" "device = 0X0" >"my größe/t.ini"
    spirvet 0 targets --json --targets "my größe/t.ini"
    expect_json '.targets | map([.name, .device])' '[["größe","é"]]'
}

test_a_bad_file_does_not_stop_the_others() {
    add_target sound
    head -c 2000 "$driver" >binary.spvasm
    refused binary.spvasm replay --json binary.spvasm "$trivial"
    expect_json '.results | map([.file, .outcome])' "[[\"$trivial\",\"pass\"]]"
}

test_the_last_value_of_an_option_holds() {
    add_target sound
    spirvet 0 replay --json --json --targets missing --targets targets.ini --jobs 2 --jobs 1 \
        --target sound --target sound --global 1,2,3 --global 1 "$trivial" -o twice.spvasm
    expect_json '.results | map(.outcome)' '["pass"]'
    expect_equal "$(grep replaces err)" \
        "spirvet: --targets takes one value, so 'targets.ini' replaces 'missing'"
    spirvet 0 replay --global 1 "$trivial" -o once.spvasm
    cmp once.spvasm twice.spvasm
}

test_output_that_cannot_be_written() {
    add_target sound
    local status=0
    "$build/spirvet" targets --json >/dev/full 2>err || status=$?
    expect_equal "$status" 2
    expect_text err "cannot write to standard output"
}

run_tests
