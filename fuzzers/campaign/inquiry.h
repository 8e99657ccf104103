// The builds that go into one queued failure. Between them the campaign fuzzes, so a long inquiry
// starves nothing.
#pragma once

#include "fuzzers/campaign/tasks.h"

struct inquiry {
    struct arena arena;
    struct campaign *campaign;
    struct lane *lane;
    const struct finding *queued;
    const char *signature;
    enum outcome outcome;
    LIST(feature_set) known;      // the target's triggers so far
    LIST(feature_set) lookalikes; // the sharp ones of its bugs that fail like this one
    struct strings other_places;  // the signatures of its other bugs that name a place

    uint32_t attempts; // for each case, since a failure that comes and goes must not be missed
    bool insists;      // where the original always fails, a candidate must too
    bool is_careful;   // every run gets a fresh worker
    bool has_ended;    // with the campaign, or with the target's health
    bool is_overtaken; // has ended, since another run has minimised this bug
    uint64_t pauses;   // the target's, at the start
    size_t builds;
    double seconds, resumed;
};

// Wants the lock held.
struct inquiry inquiry_new(struct campaign *campaign, struct lane *lane,
                           const struct finding *queued);
// Charges the time since the last call, and lets the campaign fuzz.
void inquiry_pause(struct inquiry *inquiry);
// Whether the target was healthy throughout. If not, every case may have seemed to fail.
bool inquiry_can_be_trusted(struct inquiry *inquiry);
// Runs the original a few times, to set `attempts`.
void inquiry_calibrate(struct inquiry *inquiry, const struct test_case *test);
// The result is in the inquiry's arena, and as small as it had become if the campaign ended.
const struct test_case *inquiry_shrink(struct inquiry *inquiry, const struct test_case *test);
struct trigger inquiry_learn(struct inquiry *inquiry, const struct test_case *minimal);
// A smallest case that shows the bug without the features that `minimal` has only by convention, or
// NULL. It may change the signature to one that is akin.
const struct test_case *inquiry_strengthen(struct inquiry *inquiry, const struct test_case *minimal,
                                           feature_set needs);
// Looks for failures that the trigger does not explain, and records them: in what is left of the
// original without it, and in the cases that were counted for `queued` while it waited.
void inquiry_seek_others(struct inquiry *inquiry, const struct finding *queued,
                         const struct test_case *original, feature_set needs);
