#!/usr/bin/env bash
# The pipeline on the drivers that the targets file $SPIRVET_REAL_TARGETS names.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

if [ -z "${SPIRVET_REAL_TARGETS:-}" ]; then
    echo "Skipped: set SPIRVET_REAL_TARGETS to a targets file, such as scripts/drivers writes."
    exit 77
fi
real_targets=$(realpath "$SPIRVET_REAL_TARGETS")

# One test, because a driver's first start with an empty cache is slow.
test_real_drivers() {
    export SPIRVET_TARGETS=$real_targets
    # A target without an icd line means what is installed.
    unset OCL_ICD_VENDORS
    spirvet 0 replay --json "$trivial"
    expect_json '.results | map(.outcome) | unique' '["pass"]'
    local targets
    targets=$(jq -c '.results | map(.target) | sort' out)

    spirvet '0|1' fuzz --seed 1 --cases 10 --corpus corpus
    cat out
    spirvet 0 report --corpus corpus --json
    expect_json '.targets | map(.name) | sort' "$targets"
    expect_json '.targets | map([.cases, .skipped]) | unique' '[[10,0]]'
    if [ "$(jq '.findings | length' out)" -gt 0 ]; then
        expect_findings_replay corpus
    fi
    expect_equal "$(ls -A tmp)" ""
}

run_tests
