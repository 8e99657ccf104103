// Finds what a minimised failure needs, by running every single edit of it.
#pragma once

#include "case/tags/pattern.h"
#include "corpus/triage/probe.h"

// An edit that cured the failure, or turned it into another.
struct near_miss {
    struct sites sites;
    bool is_fair; // it cannot merely have hidden a wrong value
    bool passes;
};

struct near_misses {
    struct near_miss *items;
    size_t count, capacity;
};

struct study {
    struct pattern pattern; // what the case shares with the edits that fail too
    feature_set needs;      // likewise
    struct near_misses near_misses;
    const struct test_case *nearest_pass; // the edit that passes and changes least, or NULL
    uint16_t operation; // that a wrong value comes from and needs; it is the pattern's key. Or 0.
    bool is_erratic;    // the edits fail in many ways, as when a driver corrupts its memory
    bool fails_check;
};

// Whether a signature's text, or its detail, has an assertion of the driver's own, and not the
// allocator's; or a rule of SPIR-V that a transform's output breaks.
static inline bool names_check(const char *text)
{
    return text && ((strstr(text, "Assertion ") && !strstr(text, "sysmalloc")) ||
                    strstr(text, "error: invalid SPIR-V: "));
}

struct study study_case(struct arena *arena, struct probe *probe, const struct test_case *minimal);

// The same for one case outside a campaign, if it is small and fails steadily; otherwise the study
// is empty. One that runs out of its half minute has no pattern.
struct study study_if_cheap(const struct trial *trial, struct target *target,
                            const struct signature *signature);

// Makes a candidate of an edit of `original`, unless the edit could excuse the driver.
bool edit_is_sound(struct arena *arena, const struct candidate *original,
                   const struct test_case *edited, struct candidate *candidate);
