// What a corpus folder holds; docs/corpus.md lists its files.
//
// No name is used again for something else, so there are no locks, and two corpora merge by
// copying. Loading folds all runs into one catalog. A catalog is not thread-safe.
#pragma once

#include "corpus/store/evidence.h"
#include "corpus/store/run_files.h"
#include "corpus/store/tally.h"

enum { RUN_FORMAT_VERSION = 2 };

// Failures that did not repeat in a fresh worker.
struct flake {
    const char *target, *driver_id, *route;
    const char *signature;
    const char *history; // a folder of cases that show it when run in a row, or ""
    uint64_t hits, own_hits;
};

// A file that is missing, cannot be read, or is not what it was.
struct damage {
    const char *file;           // relative to the corpus
    const char *problem;        // names its path
    const struct finding *lost; // what the runs say that it held, or NULL
    const char *heir;           // the file that has its hits now, or NULL
};

struct catalog {
    struct arena arena;
    const char *folder;
    LIST(struct finding *) findings;
    LIST(struct flake) flakes;
    struct tallies runs;    // one for each run that was loaded and each of its targets
    const char *newer_file; // a run file in a later release's format, or NULL
    LIST(struct damage) damage;
    struct strings latest_runs;   // that no other names; a new run does, so that their loss shows
    struct strings leftovers;     // paths of what newer files have replaced
    struct run_states unnumbered; // files of format 1, which an older copy could overwrite

    // Of this run:
    const char *run;
    uint64_t revision;        // the next
    LIST(uint64_t) revisions; // those that may be on disk
    struct strings retired;   // queued files that it has replaced
    size_t deleted;           // of those; each goes once the run file says what took its place
    json_t *texts;            // of the findings' files, to mend them from
};

// A folder that does not exist is an empty corpus.
void catalog_load(struct catalog *catalog, const char *folder);
// The same for catalog_adopt(), which needs no queued or flaky case to be read.
void catalog_load_findings(struct catalog *catalog, const char *folder);
void catalog_free(struct catalog *catalog);
const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file);
struct finding *finding_copy(struct arena *arena, const struct finding *finding);
// Adds a copy.
struct finding *catalog_add(struct catalog *catalog, const struct finding *finding);

// Takes over the minimised findings that other runs have added to a later load of the folder.
void catalog_adopt(struct catalog *catalog, const struct catalog *later);
// Gives the hits of rows whose file is gone or damaged to the findings that took their place.
// Returns those, or NULL, for each row.
const struct finding **catalog_adopt_orphans(struct arena *arena, struct catalog *catalog,
                                             const struct catalog *orphans);
// The row for a flake's target and signature, which is new if it has no hits.
struct flake *catalog_flake(struct catalog *catalog, const struct flake *like);
// The same, for one that is known to be new.
struct flake *catalog_add_flake(struct catalog *catalog, const struct flake *like);

// Tidies up and creates the folders.
bool catalog_begin_run(struct catalog *catalog, struct error *error);
bool catalog_save_run(struct catalog *catalog, const struct tally *tallies, size_t count,
                      struct error *error);
// After a last save that worked: deletes this run's earlier states.
void catalog_end_run(struct catalog *catalog);

// stored_cases.c
// NULL if the file is missing or damaged.
const struct test_case *catalog_read_case(struct arena *arena, const struct catalog *catalog,
                                          const char *file, struct error *error);
// Whether the file has been renamed to say that it is no longer wanted.
bool catalog_has_dropped(const struct catalog *catalog, const char *file);
// Leaves a sound file as it is.
bool catalog_write_case(struct catalog *catalog, const char *file, const char *text,
                        struct error *error);
// Writes again the findings' files that were lost since an earlier call, and returns their names.
struct strings catalog_mend(struct arena *arena, struct catalog *catalog);

// store.c
// NULL on an error.
struct finding *catalog_enqueue(struct catalog *catalog, const struct evidence *evidence,
                                const struct signature *signature, struct error *error);
bool catalog_promote(struct catalog *catalog, struct finding *queued,
                     const struct evidence *evidence, const struct signature *signature,
                     struct error *error);
