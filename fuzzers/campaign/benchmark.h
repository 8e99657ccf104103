// Measures a campaign from inside. The baseline, a process for each check, runs between its
// batches, so both meet the same load.
#pragma once

#include "fuzzers/campaign/coordinator.h"
#include "support/memory_use.h"

enum { BENCHMARK_PARTS = 10 };

struct bench_baseline {
    uint64_t next_seed;
    uint64_t checks;
    double seconds; // of the checks that passed
    double all_seconds;
    bool is_running;
    struct tally early; // the target's, when the warm-up ended
    double early_minimising;
};

struct benchmark {
    struct arena arena;
    double warm_up; // in seconds
    bool is_warm;
    struct bench_baseline *baselines; // by target
    double next_sample;
    struct memory_use peaks[BENCHMARK_PARTS];
};

// Hooks itself into the settings, which must have a time limit.
void benchmark_attach(struct benchmark *benchmark, struct campaign_settings *settings,
                      size_t targets);
// Once the workers have ended, since only then is their CPU time known.
const char *benchmark_report(struct arena *arena, const struct benchmark *benchmark,
                             const struct campaign *campaign);
