// What a corpus folder holds:
//
//   findings/HASH.spvasm   minimised cases; never changed
//   queue/HASH.spvasm      confirmed failures that await minimising
//   runs/ID.json           what one run saw and counted; only that run writes it
//
// No file has two writers, so there are no locks, and two corpora merge by copying. Loading folds
// all runs into one catalog. A catalog is not thread-safe.
#pragma once

#include "corpus/evidence.h"

// One way in which one driver fails on one file.
struct finding {
    const char *file; // relative to the corpus
    const char *target, *driver, *driver_id, *route;
    const char *signature;
    const char *in_opencl_c; // as in a verdict, or ""
    enum outcome outcome;
    enum finding_class class;
    bool is_suspect;
    bool is_minimised;
    bool is_primary; // minimised for this target, not merely tried on it
    feature_set features;
    // What all cases that shrank to this finding had in common. A failure with the same signature
    // and all of these is counted as this one again.
    feature_set needs;
    uint64_t instructions;
    uint64_t hits;

    bool is_set_aside; // queued, but this run cannot minimise it
    uint64_t own_hits; // this run's share
    bool is_own;       // this run has something to say about it
};

// What one target did.
struct tally {
    const char *target, *route, *driver, *host;
    uint64_t cases, failures, flaky, skipped;
};

struct catalog {
    struct arena arena;
    const char *folder;
    const char *run_file;
    LIST(struct finding *) findings;
    LIST(struct tally) tallies; // of the runs that were loaded, by target and route
    struct strings warnings;    // files that could not be read
};

// A folder that does not exist is an empty corpus.
void catalog_load(struct catalog *catalog, const char *folder);
void catalog_free(struct catalog *catalog);
const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file);
// Adds a copy.
struct finding *catalog_add(struct catalog *catalog, const struct finding *finding);

// Creates the folders, and this run's own file.
bool catalog_begin_run(struct catalog *catalog, struct error *error);
bool catalog_save_run(const struct catalog *catalog, const struct tally *tallies, size_t count,
                      struct error *error);

// store.c
// The finding that explains a failure of a case with these features, or NULL if it is new.
struct finding *catalog_match(const struct catalog *catalog, const struct target *target,
                              const char *signature, feature_set features);
bool finding_is_for(const struct finding *finding, const struct target *target);
// The same target, driver and route.
bool findings_share_target(const struct finding *a, const struct finding *b);
void finding_count_hits(struct finding *finding, uint64_t hits);
// Drops a row from memory; the files stay.
void catalog_forget(struct catalog *catalog, const struct finding *finding);
// NULL on an error.
struct finding *catalog_enqueue(struct catalog *catalog, const struct evidence *evidence,
                                const char *signature, struct error *error);
// Replaces a queued case with a smaller one, which stays in the queue.
bool catalog_checkpoint(struct catalog *catalog, struct finding *queued,
                        const struct evidence *evidence, struct error *error);
// Takes a case off the queue and stores its minimal form, unless that is known. Returns the finding
// that it has become, which is not `queued` if it was known, or NULL on an error.
struct finding *catalog_promote(struct catalog *catalog, struct finding *queued,
                                const struct evidence *evidence, struct error *error);
