// Runs a case and judges it. No failure is believed until a fresh worker has shown it again.
#pragma once

#include "oracle/verdict.h"
#include "runner/target.h"

enum { CONFIRMING_TIMEOUT_FACTOR = 3 };

struct trial {
    struct arena *arena;
    const struct test_case *test;
    const struct reference *reference;
    struct run_options options;
};

struct verdict trial_once(const struct trial *trial, struct target *target);
// In a fresh worker and with a longer time-out, so that a busy machine is not taken for a hang.
struct verdict trial_afresh(const struct trial *trial, struct target *target);
// Runs a failure again. The result is a failure with the signatures that repeated, or
// OUTCOME_FLAKY, or a pass if it was merely slow, or a skip if there was no time or no worker.
struct verdict trial_confirm(const struct trial *trial, struct target *target,
                             const struct verdict *first);
struct result target_result(const struct target *target, struct verdict verdict);
// Confirmed results in the order of `targets`. `known`, if given, already has `known_verdict`.
struct result *trial_everywhere(const struct trial *trial, const struct targets *targets,
                                const struct target *known, const struct verdict *known_verdict);
