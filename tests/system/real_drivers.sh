#!/usr/bin/env bash
# The pipeline on the drivers that the targets file $SPIRVET_REAL_TARGETS names.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

require_real_targets

# One test, because a driver's first start with an empty cache is slow.
test_real_drivers() {
    use_real_targets
    spirvet 0 replay --json "$trivial"
    expect_json '.results | map(.outcome) | unique' '["pass"]'
    local targets
    targets=$(jq -c '.results | map(.target) | sort' out)

    # Plain cases, since each real bug takes a minute to minimise.
    spirvet '0|1' fuzz --seed 1 --cases 10 --profile structs --corpus corpus \
        --without packed,vector,workgroup-variable,pointer-in-memory,undef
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
