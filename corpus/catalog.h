// What a corpus folder holds; docs/corpus.md lists its files.
//
// No file has two writers, so there are no locks, and two corpora merge by copying. Loading folds
// all runs into one catalog. A catalog is not thread-safe.
#pragma once

#include "corpus/evidence.h"
#include "corpus/tally.h"

enum { RUN_FORMAT_VERSION = 1 };

// Failures that did not repeat in a fresh worker.
struct flake {
    const char *target, *driver_id, *route;
    const char *signature;
    const char *history; // a folder of cases that show it when run in a row, or ""
    uint64_t hits, own_hits;
};

struct catalog {
    struct arena arena;
    const char *folder;
    const char *run_file;
    LIST(struct finding *) findings;
    LIST(struct flake) flakes;
    struct tallies runs;     // one for each run that was loaded and each of its targets
    struct strings obsolete; // queued files, to delete once the run file says what took their place
    const char *newer_file;  // a run file in a later release's format, or NULL
    struct strings warnings; // files that could not be read
};

// A folder that does not exist is an empty corpus.
void catalog_load(struct catalog *catalog, const char *folder);
void catalog_free(struct catalog *catalog);
const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file);
// Adds a copy.
struct finding *catalog_add(struct catalog *catalog, const struct finding *finding);

// Takes over the minimised findings that other runs have added to a later load of the folder.
void catalog_adopt(struct catalog *catalog, const struct catalog *later);
// Gives the hits of queued rows whose file is gone to the findings that took their place.
void catalog_adopt_orphans(struct catalog *catalog, const struct catalog *orphans);
// The row for a flake's target and signature, which is new if it has no hits.
struct flake *catalog_flake(struct catalog *catalog, const struct flake *like);
// The same, for one that is known to be new.
struct flake *catalog_add_flake(struct catalog *catalog, const struct flake *like);

// Creates the folders, and this run's own file.
bool catalog_begin_run(struct catalog *catalog, struct error *error);
bool catalog_save_run(struct catalog *catalog, const struct tally *tallies, size_t count,
                      struct error *error);

// store.c
struct match {
    struct finding *finding; // NULL with KINSHIP_NONE
    enum kinship kinship;
};

// The minimised finding that explains a row or a failure best.
struct match catalog_explain(const struct catalog *catalog, const struct finding *form);
// The queued case that stands for a failure until it is minimised, or NULL.
struct finding *catalog_waiting(const struct catalog *catalog, const struct finding *failure);
// Deletes a queued case, and gives its hits to the finding that it is a form of.
void catalog_absorb(struct catalog *catalog, struct finding *queued, struct finding *general);
// NULL on an error.
struct finding *catalog_enqueue(struct catalog *catalog, const struct evidence *evidence,
                                const char *signature, struct error *error);
// Replaces a queued case with a smaller one, which stays in the queue.
bool catalog_checkpoint(struct catalog *catalog, struct finding *queued,
                        const struct evidence *evidence, struct error *error);
// Takes a case off the queue and stores its minimal form, unless that adds nothing. Returns the
// finding that it has become, which is not `queued` if it was known, or NULL on an error.
struct finding *catalog_promote(struct catalog *catalog, struct finding *queued,
                                const struct evidence *evidence, struct error *error);
