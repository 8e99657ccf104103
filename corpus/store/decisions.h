// What people have decided about bugs. Each decision is a file of its own that never changes, so
// decisions merge by copying. It names cases, not ids, since a case stays what it is however bugs
// are grouped.
#pragma once

#include "corpus/store/finding.h"

// In the order of reading. A replay decides that a bug is fixed, and people decide the rest.
enum bug_status { BUG_OPEN, BUG_REPORTED, BUG_WONTFIX, BUG_INVALID, BUG_FIXED };

const char *bug_status_name(enum bug_status status);
// Only those that a person can give.
bool bug_status_parse(const char *name, enum bug_status *status);

// One target's bug, as the person saw it.
struct named_bug {
    const char *id, *target, *route;
    struct strings files; // the first is the one that the id came from
    uint64_t regressions; // how often it had come back
};

struct named_bugs {
    struct named_bug *items;
    size_t count, capacity;
};

enum regrouping { REGROUP_NONE, REGROUP_JOIN, REGROUP_SPLIT };

struct decision {
    const char *id;
    int64_t rank; // more than that of every decision that its author could see
    int64_t time;
    const char *author;
    struct named_bugs bugs;

    bool has_status;
    enum bug_status status;
    const char *link, *note; // NULL to leave it as it is
    enum regrouping regrouping;
    struct named_bugs others; // that `bugs` join, or leave
    const char *undoes;       // a decision's id, or NULL

    bool is_undone;
};

// The earliest first.
struct decisions {
    struct decision *items;
    size_t count, capacity;
};

// The finding that an entry has become, by minimising or in place of a lost file; or NULL.
struct catalog;
struct finding *finding_now(const struct catalog *catalog, struct finding *entry);
// Those of its cases that this corpus has, each as it is now.
struct findings named_findings(struct arena *arena, const struct catalog *catalog,
                               const struct named_bug *bug);
struct findings all_named_findings(struct arena *arena, const struct catalog *catalog,
                                   struct named_bugs bugs);
// Keeps a copy of each that is new, and lets the catalog's duplicates and patterns heed the splits.
void catalog_take_decisions(struct catalog *catalog, const struct decisions *decisions);

// decision_file.c
enum { DECISION_FORMAT_VERSION = 1 };
enum decision_reading { DECISION_READ, DECISION_DAMAGED, DECISION_TOO_NEW };
enum decision_reading decision_read(struct arena *arena, const char *path,
                                    struct decision *decision, struct error *error);
// Gives it an id, a time, an author and a rank, and writes it into the corpus.
bool decision_store(struct arena *arena, const struct catalog *catalog, struct decision *decision,
                    struct error *error);
struct decision decision_copy(struct arena *arena, const struct decision *decision);
