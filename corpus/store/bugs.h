// The one grouping of a catalog's findings, for campaigns and reports. It is a pure function of
// what has been observed, and of what people have decided.
#pragma once

#include "corpus/store/catalog.h"

// A build of the driver on which something is known of a bug.
struct bug_build {
    const char *driver, *driver_id;
    bool fails, has_failed; // they differ if a rebuild with this id has mended it
    uint64_t hits;
    int64_t first_run, last_run_began, last_run; // times, or 0
};

// On one target and route: minimised findings that are duplicates, or queued cases of one symptom.
struct bug {
    const char *id;
    struct finding *first;      // the earliest
    struct findings duplicates; // the others, by age
    // That the id comes from: the earliest that no person has called a duplicate.
    const struct finding *id_source;
    struct findings called_duplicates; // those of its cases
    const struct finding *best;        // of those that fail on the newest build on which any does
    // The best as it fails there, with the hits and dates of all.
    struct finding row;
    const char *title;
    enum bug_status status;
    enum bug_status decided;       // what people have said, which a fix hides
    uint64_t regressions;          // how often it has come back
    const char *link, *note;       // a user's text, as printable() gives it; or ""
    bool is_regression;            // it was fixed, and fails again
    LIST(struct bug_build) builds; // oldest first
};

struct bugs {
    struct bug *items;
    size_t count, capacity;
};

// In the order of reading.
struct bugs catalog_bugs(struct arena *arena, const struct catalog *catalog);
// What to read first: open before decided, violations before conventions, silent wrong values
// before crashes, minimised before not. Among equals a regression leads, and then the most hits.
int compare_for_reading(const struct bug *a, const struct bug *b);
// The id that a bug has if this is its `id_source`.
const char *finding_id(struct arena *arena, const struct finding *finding);
// The index runs from 0, for the first, to the number of duplicates.
const struct finding *bug_case(const struct bug *bug, size_t index);
// The finding as a replay has shown it.
struct finding finding_as_replayed(const struct finding *finding, const struct sighting *replay);
