// A report's rows: the bugs of bugs.h, with those that several targets share in one row. Like that
// grouping, this is a pure function of what the corpus stores.
#pragma once

#include "corpus/store/bugs.h"

// What a row's cases say about one target, strongest first.
enum involvement {
    INVOLVEMENT_SHARES,  // it has the bug
    INVOLVEMENT_FAILS,   // on a case, but nothing shows that the cause is the same
    INVOLVEMENT_PASSES,  // and could have shown the failure
    INVOLVEMENT_UNKNOWN, // not tried, or its pass is no evidence
};

struct row_target {
    const char *name, *driver_id;
    enum backend backend;
    enum involvement involvement;
    enum outcome outcome;  // a skip if it was not tried
    const char *signature; // of a failure, or ""
    const struct bug *bug; // the target's own, or NULL
};

// Bugs of one target each that are known to be one, the oldest first.
struct bug_set {
    const struct bug **items;
    size_t count, capacity;
};

struct bug_row {
    const char *id;         // that of its first member
    struct bug_set members; // but those that a person has called duplicates come last
    const struct bug *lead; // the first of those whose status is read first
    uint64_t hits;
    // Those that have the bug, were tried or have run on its route; by involvement, then by name.
    LIST(struct row_target) targets;
    size_t sharers;  // the first so many targets
    bool stands_out; // one target fails, and others pass
};

struct bug_rows {
    struct bug_row *items;
    size_t count, capacity;
};

// In the order of their leads among `bugs`. It reads the cases of bugs that may be one.
struct bug_rows bugs_in_rows(struct arena *arena, const struct catalog *catalog,
                             const struct bugs *bugs);
const char *involvement_name(enum involvement involvement);

// same_bug.c
// Whether a pass on such a target says that it does not have this failure.
bool could_show(enum backend backend, const struct finding *failure);
// What the finding's file gave on the last build of this target that it was tried on, or NULL.
const struct sighting *last_replay_on(const struct finding *finding, const char *target);

struct bug_sets {
    struct bug_set *items;
    size_t count, capacity;
};

struct bug_sets same_bugs(struct arena *arena, const struct catalog *catalog,
                          const struct bugs *bugs);
