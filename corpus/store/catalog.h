// What a corpus folder holds; docs/reference/corpus.md lists its files.
//
// No name is used again for something else, so there are no locks, and two corpora merge by
// copying. Loading folds all runs into one catalog. A catalog is not thread-safe.
#pragma once

#include "corpus/store/decisions.h"
#include "corpus/store/run_files.h"
#include "corpus/store/tally.h"
#include "support/map.h"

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

struct duplicate {
    struct finding *finding, *original;
};

struct catalog {
    struct arena arena;
    const char *folder;
    struct findings findings; // those that this run has retired stay
    struct findings entries;  // those, and all others that a run has mentioned
    LIST(struct duplicate) duplicates;
    LIST(struct flake) flakes;
    struct decisions decisions;
    struct map decision_ids;
    LIST(struct duplicate) apart; // findings of one target that a person has split
    uint64_t regroupings;         // counts the times that decisions may have changed those
    struct map entry_index, duplicate_index, flake_index;
    int64_t last_rank;
    struct tallies runs;    // one for each run that was loaded and each of its targets
    const char *newer_file; // a file in a later release's format, or NULL
    LIST(struct damage) damage;
    struct strings latest_runs;   // that no other names; a new run does, so that their loss shows
    struct strings leftovers;     // paths of what newer files have replaced
    struct run_states unnumbered; // files of format 1, which an older copy could overwrite

    // Of this run:
    json_t *observations;    // all but its hits
    struct findings counted; // that it has hits of
    struct findings retired;
    struct run_writer *writer;
};

// A folder that does not exist is an empty corpus.
void catalog_load(struct catalog *catalog, const char *folder);
// The same for catalog_adopt(), which needs no queued or flaky case to be read.
void catalog_load_findings(struct catalog *catalog, const char *folder);
void catalog_free(struct catalog *catalog);
const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file);

// What a run observes. None of these touches the disk, and pointers to findings stay valid.

// A copy, or the finding that has this file already. A retired one comes back to the queue.
struct finding *catalog_add(struct catalog *catalog, const struct finding *finding);
void catalog_count_hits(struct catalog *catalog, struct finding *finding,
                        const struct target *target, uint64_t hits);
void catalog_note_pattern(struct catalog *catalog, struct finding *finding, const char *pattern,
                          feature_set needs);
// Both are minimised findings of one target and route.
void catalog_note_duplicate(struct catalog *catalog, struct finding *finding,
                            struct finding *original);
// A skip, a flake, or a target that fails its control case, tells nothing and is not noted.
void catalog_note_replay(struct catalog *catalog, struct finding *finding,
                         const struct target *target, const struct verdict *verdict);
// Its hits go to the heir, which may be queued too, or NULL. The next save deletes its file.
void catalog_retire(struct catalog *catalog, struct finding *queued, struct finding *heir);
// The row for a flake's target and signature, which is new if it has no hits.
struct flake *catalog_flake(struct catalog *catalog, const struct flake *like);
// Takes other runs' minimised findings, patterns, duplicates and replays from a later load, and
// people's decisions.
void catalog_adopt(struct catalog *catalog, const struct catalog *later);

// save.c. One save is under way at a time.

// Tidies up and creates the folders.
bool catalog_begin_run(struct catalog *catalog, struct error *error);
// Touches no file. The catalog may change while the save is written.
struct run_save *catalog_prepare_save(struct arena *arena, struct catalog *catalog,
                                      const struct tally *tallies, size_t count);
// In any thread: writes the run's file, deletes what it has replaced, and mends lost findings.
bool run_save_write(const struct run_save *save, struct error *error);
// Afterwards: the files that it wrote again, to tell the user.
struct strings run_save_mended(const struct run_save *save);
// After a last save that worked: deletes this run's earlier states.
void catalog_end_run(struct catalog *catalog);
void run_writer_free(struct run_writer *writer);

// For the loader.

// A new one is not listed, and has no facts yet.
struct finding *catalog_entry(struct catalog *catalog, const char *file, const char *target,
                              const char *route);
// NULL if no file or run has mentioned it.
struct finding *catalog_find(const struct catalog *catalog, const char *file, const char *target,
                             const char *route);
void catalog_list(struct catalog *catalog, struct finding *entry);
// False if the pair was known.
bool catalog_link(struct catalog *catalog, struct finding *finding, struct finding *original);
// Sets each finding's `original` anew, after `apart` has changed.
void catalog_link_again(struct catalog *catalog);
// The end of the line of heirs that begins with this entry, or NULL if there is none.
struct finding *catalog_last_heir(const struct catalog *catalog, struct finding *entry);
