// Runs a case and judges it. No failure is believed until a fresh worker has shown it again.
#pragma once

#include "oracle/verdict.h"
#include "runner/target.h"

static const double confirming_timeout_factor = 3;

struct trial {
    struct arena *arena;
    const struct test_case *test;
    const struct reference *reference;
    struct run_options options;
};

// A fresh worker, and a longer time-out, so that a busy machine is not taken for a hang.
struct run_options confirming_options(const struct target *target, struct run_options options);

struct verdict trial_once(const struct trial *trial, struct target *target);
// The same for a case that may well fail so. A crash in a build then need not cost the worker.
struct verdict trial_expecting(const struct trial *trial, struct target *target,
                               const struct signature *signature);
// With confirming_options().
struct verdict trial_afresh(const struct trial *trial, struct target *target);
// Runs a failure again, in up to four fresh workers, or two for a hang. The result is a failure
// with the signatures that repeated, or OUTCOME_FLAKY, or a pass if it was merely slow, or a skip
// if there was no time or no worker.
struct verdict trial_confirm(const struct trial *trial, struct target *target,
                             const struct verdict *first);
// Tries as many fresh workers, until the signature shows. Returns the last verdict.
struct verdict trial_reproduce(const struct trial *trial, struct target *target,
                               const struct signature *signature);

struct repeats {
    uint32_t failures, runs;
};

// How often the signature shows. Runs that were skipped or cut short do not count.
struct repeats trial_count_repeats(const struct trial *trial, struct target *target,
                                   const struct signature *signature, uint32_t runs);

struct result target_result(const struct target *target, struct verdict verdict);
// Confirmed results in the order of `targets`. `known`, if given, already has `known_verdict`,
// and is the only one on which OpenCL C is tried too.
struct result *trial_everywhere(const struct trial *trial, const struct targets *targets,
                                const struct target *known, const struct verdict *known_verdict);
// The same, but each target's first run is in its entry of `own_workers`. So those workers see a
// series of cases with nothing in between, whatever has to be confirmed.
struct result *trial_everywhere_in(const struct trial *trial, const struct targets *targets,
                                   struct worker **own_workers);
