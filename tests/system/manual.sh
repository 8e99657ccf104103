#!/usr/bin/env bash
# The commands of the README and the walkthrough, taken from those pages, and the manual's links.
# shellcheck disable=SC2016 # Markdown's backticks
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

checkout=$(realpath "$cases/../../..")
fault=corrupt:OpIAdd.i32

# scripts/try is the real one. The other two install packages and build, and this test runs inside
# scripts/test, so they only have to exist.
make_checkout() {
    [[ -x $checkout/scripts/drivers && -x $checkout/scripts/test ]] || fail "a script is missing"
    ln -s "$build" build
    mkdir scripts
    cp "$checkout"/scripts/{try,lib.sh} scripts
    printf '#!/usr/bin/env bash\necho %q\n' "$PWD/targets.ini" >scripts/drivers
    printf '#!/usr/bin/env bash\n' >scripts/test
    chmod +x scripts/*
    only_target pocl
    add_target rusticl "FAULTS=$fault"
}

fix_the_driver() {
    only_target pocl
    add_target rusticl
}

# steps PAGE: "heading TEXT", "command TEXT" and "output TEXT", in the page's order.
steps() {
    awk '/^```/ { block = block ? "" : $0; next }
        !block && /^#/ { print "heading", $0 }
        block == "```sh" { sub(/ +# .*/, ""); print "command", $0 }
        block == "```console" { print sub(/^\$ /, "") ? "command" : "output", $0 }' "$checkout/$1"
}

first_finding() {
    "$build/spirvet" report --json | jq -r ".findings[0].$1"
}

# A page's bug becomes the test driver's, and a campaign ends by its cases, not by the clock.
adapted() {
    local command=$1
    if [[ $command =~ findings/[0-9a-f]{16}\.spvasm ]]; then
        command=${command/"${BASH_REMATCH[0]}"/$(first_finding file)}
    elif [[ $command =~ triage\ [0-9a-f]{10} ]]; then
        command=${command/"${BASH_REMATCH[0]}"/triage $(first_finding id)}
    elif [[ $command =~ bugs/[a-z0-9_]+/ ]]; then
        command=${command/"${BASH_REMATCH[0]}"/$(echo bugs/*/)}
    fi
    case $command in
    scripts/try | *"spirvet fuzz"*) command+=" --time 7d --seed 1 --cases 4 --with OpIAdd --jobs 1 --batch 1" ;;
    ./repro*) command="TEST_DRIVER_FAULTS=$fault OCL_ICD_VENDORS=\$driver ${command/rusticl/Test}" ;;
    cc\ *) command="${SPIRVET_TEST_COMPILER:-cc} ${command#cc }" ;;
    esac
    echo "$command"
}

usual_status() {
    case $1 in
    *--new-baseline*) echo 1 ;;
    *--baseline*) echo 0 ;;
    *"spirvet fuzz"* | *"spirvet replay"* | ./repro*) echo 1 ;;
    *) echo 0 ;;
    esac
}

# follow PAGE: runs its commands. Of the output that it shows, the words before a colon must appear.
follow() {
    local kind text label='^([^:0-9]+:)' spirvet_function
    spirvet_function=$(declare -f spirvet)
    unset -f spirvet
    while read -r kind text; do
        case $kind in
        heading) [[ $text != *"After the fix" ]] || fix_the_driver ;;
        command) expect_status "$(usual_status "$text")" eval "$(adapted "$text")" ;;
        output) [[ ! $text =~ $label ]] || grep -qF -- "${BASH_REMATCH[1]}" out err || fail "no $text" ;;
        esac
    done < <(steps "$1")
    eval "$spirvet_function"
}

test_the_readme_finds_and_shows_a_bug() {
    make_checkout
    follow README.md
    expect_text out "ONLY ON rusticl"
}

test_the_walkthrough_takes_a_bug_to_its_fix() {
    make_checkout
    follow docs/walkthrough.md
    expect_text out "0 still failing; 1 fixed; 0 new."
    expect_equal "$(cat ci/fails.txt)" ""
    expect_text bugs/*/report.md "# Wrong result from"
    expect_text report.html "<html"
    spirvet 0 report --json
    expect_json '[.findings[] | select(.link) | .status]' '["fixed"]'
}

prose() {
    sed '/^```/,/^```/d' "$1"
}

# As GitHub and GitLab make them of the headings.
anchors() {
    prose "$1" | sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}'
}

# broken_links PAGE...
broken_links() {
    local page link file
    for page in "$@"; do
        while read -r link; do
            file=${page%/*}/${link%%#*}
            [[ $link != \#* ]] || file=$page
            if [ ! -e "$file" ] || { [[ $link == *\#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); }; then
                echo "$page: $link"
            fi
        done < <(prose "$page" | sed -E 's/`[^`]*`//g' | grep -oP '\]\(\K(?!https?:)[^)]+')
    done
}

test_every_link_resolves() {
    printf '%s\n' "# It's here" '[a](#its-here) [b](#gone) [c](gone.md) [d](page.md#its-here)' >page.md
    expect_equal "$(broken_links ./page.md | paste -sd' ')" "./page.md: #gone ./page.md: gone.md"
    local pages
    mapfile -t pages < <(find "$checkout/docs" -name '*.md')
    expect_equal "$(broken_links "$checkout/README.md" "${pages[@]}")" ""
}

test_every_page_that_the_code_names_exists() {
    local page
    cd "$checkout"
    while read -r page; do
        [ -f "$page" ] || fail "there is no $page"
    done < <(grep -rohP '\bdocs/[a-z/-]+\.md' case cli corpus fuzzers generators oracle packaging runner scripts tests | sort -u)
}

run_tests
