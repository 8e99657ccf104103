// Asks a driver whether cases fail in one given way, in as few builds as that way allows.
#pragma once

#include "case/tags/pattern.h"
#include "corpus/minimizer/minimizer.h"
#include "corpus/triage/trial.h"

// Beyond this, a build costs in proportion to its size, and a batch saves little.
enum { MOST_BATCH_INSTRUCTIONS = 1500 };

// A batch changes what stands around a case, and that can hide a failure or spread it.
enum batching {
    BATCHING_UNTRIED,
    BATCHING_OFF,
    BATCHING_KEEPS_FAILURE, // so what passes in a batch passes alone
    BATCHING_IS_EXACT,      // and a search has shown that what fails in a batch fails alone
};

// The caller fills in the first fields, and leaves the others zero. One thread uses it at a time.
struct probe {
    struct target *target;
    struct run_options options; // with `is_fresh`, every build gets a fresh worker
    struct signature signature; // all mismatches are alike, and probe_verify() notes the latest
    bool keeps_timeout;         // the user chose it, so it is not cut short to look for a hang
    bool defers_fresh_run;      // to the caller, who would repeat it; see probe_verify()
    struct pattern avoided;     // a search takes no candidate that matches it

    uint32_t attempts; // for each case, since a failure that comes and goes must not be missed
    enum batching batching;
    bool is_careful;    // a fresh worker for each build, and a steady failure must stay steady
    bool was_cut_short; // the last question was: time was up, or the user asked to stop
    bool must_accuse;   // the original does, so a failure that accuses nobody is another one
    bool latest_accuses;
    struct signature latest_mismatch;
    struct wrong_value wrong; // one value of that mismatch
    size_t builds;
};

enum answer {
    ANSWER_PASSES,
    ANSWER_FAILS_ALIKE,
    ANSWER_FAILS_OTHERWISE,
    ANSWER_UNKNOWN, // skipped, or out of time
};

struct reply {
    enum answer answer;
    uint64_t symptom;         // of a failure
    struct wrong_value wrong; // one value of a mismatch
};

// Whether a verdict is the failure that the probe seeks.
bool probe_fails_alike(const struct probe *probe, const struct verdict *verdict);
// Tries the failing case a few times, and sets `attempts` and `batching`. False if it never fails
// that way.
bool probe_calibrate(struct probe *probe, const struct candidate *failing);
void probe_ask(struct probe *probe, const struct candidate *candidates, size_t count,
               struct reply *replies);

// Whether batches can serve for cases like this failing one. The first time, that costs a build.
bool probe_can_batch(struct probe *probe, const struct candidate *failing);
// Whether a batch says which of its cases fail, and not only that one does.
bool probe_tells_apart(const struct probe *probe);
// One build, for the first candidate and those right after it that can share a batch with
// `failing`. Returns how many have a reply, which is 0 if they must be asked alone. A failure that
// it reports is likely, not certain.
size_t probe_screen(struct probe *probe, const struct candidate *failing,
                    const struct candidate *candidates, size_t count, struct reply *replies);
// Whether it fails alone in a fresh worker with the full time-out, and as steadily as the original.
bool probe_verify(struct probe *probe, const struct candidate *candidate);
