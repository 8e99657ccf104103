#!/usr/bin/env bash
# An installed spirvet and the Debian package, away from the checkout and the build folder.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

checkout=$(realpath "$cases/../../..")

install_to() {
    expect_status 0 cmake --install "$build" --prefix "$PWD/$1"
}

# expect_campaign PROGRAM: a crash is found, and it is the one that the build's own program sees.
expect_campaign() {
    only_target faulty FAULTS=segfault@clBuildProgram+half
    expect_status 1 "$1" fuzz --seed 1 --cases 20 --corpus corpus
    expect_text out "1 bug"
    expect_status 1 "$1" replay --json corpus/findings
    local signatures
    signatures=$(jq -ce '.results[0].signatures' out)
    spirvet 1 replay --json corpus/findings
    expect_json '.results[0].signatures' "$signatures"
}

# expect_own_files PROGRAM PREFIX
expect_own_files() {
    expect_status 0 "$1" --data-dir
    expect_equal "$(cat out)" "$2/share/spirvet"
    diff -r "$2/share/spirvet/regressions" "$checkout/corpus/regressions"
    cmp "$2/share/spirvet/spirvet.sbatch" "$checkout/fuzzers/farm/spirvet.sbatch"
    only_target sound
    echo "launcher = sh -c 'echo \"\$0\" >launched; exec \"\$0\" \"\$@\"'" >>targets.ini
    expect_status 0 "$1" replay "$trivial"
    expect_equal "$(cat launched)" "$2/libexec/spirvet/spirvet-worker"
    expect_equal "$(find "$2" -type l -lname '/*')" ""
}

commands() {
    "$build/spirvet" --help | awk '$1 == "spirvet" && /^ / { print $2 }'
}

# options_of [COMMAND]
options_of() {
    "$build/spirvet" "$@" --help | grep -oP '^  \K--[a-z-]+'
}

# completions WORD...: what Tab offers for the last word, or what it leaves to bash.
completions() {
    local COMP_WORDS=("$build/spirvet" "$@") COMP_CWORD=$# COMPREPLY=()
    # shellcheck disable=SC2317 # the completion calls it
    compopt() { COMPREPLY=("($2)"); }
    _spirvet "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_a_moved_prefix_works_through_a_link_on_the_path() {
    install_to first
    mv first "a new place"
    mkdir links
    ln -s "../a new place/bin/spirvet" links/vet
    PATH=$PWD/links:$PATH
    expect_own_files vet "$(pwd -P)/a new place"
    expect_campaign vet
}

test_every_program_that_was_built_is_installed() {
    install_to prefix
    only_target sound
    if [ -e "$build/spirvet-libfuzzer" ]; then
        expect_status 0 prefix/bin/spirvet fuzz --guided --seed 1 --cases 20
    else
        expect_status 2 prefix/bin/spirvet fuzz --guided --seed 1 --cases 20
        expect_text err -DSPIRVET_LIBFUZZER=ON
    fi
}

test_the_regressions_need_no_path() {
    install_to prefix
    only_target sound
    local count program
    count=$(find "$checkout/corpus/regressions" -name '*.spvasm' -o -name '*.spv' | wc -l)
    for program in prefix/bin/spirvet "$build/spirvet"; do
        expect_status '0|1' "$program" replay --regressions --json
        expect_json '[(.results | length), any(.results[]; .outcome == "pass")]' "[$count,true]"
    done
    cp -r "$cases/../mock_suite" suite
    expect_status 0 prefix/bin/spirvet export --regressions --cts suite
    expect_text out struct_param_byval_half
    expect_text err "spirvet: leaving out"

    rm -r prefix/share/spirvet
    expect_status 2 prefix/bin/spirvet replay --regressions
    expect_text err "spirvet: cannot find the files that come with spirvet"
    expect_status 2 prefix/bin/spirvet --data-dir
}

test_workers_still_start_after_an_upgrade() {
    install_to prefix
    # The first worker, which only lists devices, replaces the program as a package manager would.
    cat >upgrade <<'SCRIPT'
cp prefix/libexec/spirvet/spirvet new && mv new prefix/libexec/spirvet/spirvet && exec "$@"
SCRIPT
    only_target sound
    echo "launcher = sh upgrade" >>targets.ini
    expect_status 0 prefix/bin/spirvet replay --json "$trivial"
    expect_json '.results[].outcome' pass
}

test_the_package_works_where_it_is_unpacked() {
    umask 077
    expect_status 0 cpack --config "$build/CPackConfig.cmake" -B packages
    dpkg-deb --field packages/spirvet_*.deb >fields
    spirvet 0 --version
    expect_text fields "Version: $(cut -d' ' -f2 out)" libopencl1 libjansson4 libinih1 libdw1 libpcre2-8-0 libmpfr6
    dpkg-deb --contents packages/spirvet_*.deb >contents
    expect_equal "$(grep -vE '^(drwxr-xr-x|-rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root' contents)" ""
    expect_text contents doc/spirvet/{copyright,LICENSE,README.md,docs/install.md} \
        man1/spirvet.1.gz bash-completion/completions/spirvet
    dpkg-deb --extract packages/spirvet_*.deb root
    file root/usr/libexec/spirvet/spirvet{,-worker} >kinds
    expect_equal "$(grep -c ', stripped' kinds)" 2
    expect_own_files root/usr/bin/spirvet "$(pwd -P)/root/usr"
    expect_campaign root/usr/bin/spirvet
}

test_the_manual_page_has_all_of_the_help() {
    install_to prefix
    zcat prefix/share/man/man1/spirvet.1.gz >source
    # As plain text, with all warnings and no broken lines.
    expect_status 0 groff -man -ww -Tascii -P-cbou -rLL=1000n source
    expect_equal "$(cat err)" ""
    tr -s ' \n' ' ' <out >page
    local command line
    for command in $(commands); do
        spirvet 0 help "$command"
        expect_text out "usage: spirvet $command"
        while read -r line; do
            expect_text page "${line#usage: }"
        done < <(tr -s ' ' <out)
    done
    expect_text page "spirvet fuzz" --data-dir "125 nothing tested"
}

test_completion_follows_the_help() {
    install_to prefix
    # shellcheck source=packaging/completion.bash
    . prefix/share/bash-completion/completions/spirvet
    expect_equal "$(complete -p spirvet)" "complete -F _spirvet spirvet"
    expect_equal "$(completions '')" "$({ commands && options_of; } | paste -sd' ')"
    local command
    for command in $(commands); do
        expect_equal "$(completions "$command" --)" "$(options_of "$command" | paste -sd' ')"
    done
    expect_equal "$(completions re)" "replay report"
    expect_equal "$(completions fuzz --route '')" "il source both"
    expect_equal "$(completions fuzz --profile = s)" "structs spec-constants"
    expect_equal "$(completions triage --status '')" "open reported wontfix invalid"
    expect_equal "$(completions triage '')" "(default)"
    expect_equal "$(completions fuzz --time '')" ""
    expect_equal "$(completions fuzz --guided --cor)" --corpus
    expect_equal "$(completions fuzz --corpus '')" "(dirnames)"
    expect_equal "$(completions gen -o '')" "(default)"
    for command in replay minimize export; do
        expect_equal "$(completions "$command" '')" "(default)"
    done
    expect_equal "$(completions frob '')" ""
}

run_tests
