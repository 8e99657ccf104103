// The bugs that a team knows already, and what each of them does on today's targets.
#pragma once

#include "corpus/baseline/changes.h"
#include "corpus/store/bugs.h"

struct known_case {
    const char *path;
    const struct test_case *test;
    const struct finding *finding; // in its corpus, or NULL
    const char *pattern;           // or ""
    feature_set needs;
};

// A bug of a corpus, or a file by itself.
struct known_entry {
    LIST(struct known_case) cases; // the best first
    const struct bug *bug;         // or NULL
    const char *name, *title;
    bool is_minimised;
    bool is_unreliable; // so a pass is no fix
};

// One entry on one target.
struct known_result {
    const struct known_entry *entry;
    const struct target *target;
    // CHANGE_STILL_FAILING makes what it fails for a known bug. CHANGE_CHANGED and CHANGE_REGRESSED
    // are failures that nobody knew of.
    enum change change;
    const char *path, *message;
    const char *earlier_label; // of the target, as known_earlier_label() gives it
    struct findings copies;    // of its failing cases, in the campaign's corpus
};

struct known_list {
    struct arena arena;
    LIST(struct catalog *) corpora;
    LIST(struct known_entry) entries;
    struct strings sequences; // the signatures of failures that need earlier cases
    LIST(struct known_result) results;
    bool needs_all_targets;     // the user has named them, so one that does not start is an error
    struct targets absent;      // that do not start
    size_t earlier_findings;    // that the campaign's corpus had before the copies
    size_t deferrable_findings; // that it has after them, if all are known; otherwise 0
};

void known_list_free(struct known_list *known);

// record.c
// What was last seen of a case on a target, or on what is likely the same driver by another name.
struct known_record {
    enum { RECORD_NONE, RECORD_PASSES, RECORD_FAILS } kind;
    bool is_own; // the case was found on this driver, so its pattern holds here
    enum outcome outcome;
    uint64_t symptom; // or 0
};

struct known_record known_record(struct arena *arena, const struct known_result *result,
                                 const struct known_case *known);

// The one name under which the known cases were found on this platform and kind of device; if there
// is none, or several, the target's own.
const char *known_earlier_label(struct arena *arena, const struct known_list *known,
                                const struct target *target);

// replay_known.c
// Fills in the results, and copies what fails into `catalog`, as findings of today's targets. From
// there a campaign steers round them and tells their duplicates, as it does for its own.
bool known_list_replay(struct known_list *known, const struct targets *targets,
                       struct run_options options, size_t jobs, struct catalog *catalog,
                       struct error *error);
