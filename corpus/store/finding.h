// A stored failure: the facts in its file's header, and what runs have observed about it since.
#pragma once

#include "corpus/store/evidence.h"

// What is known of a finding on one build of one target, which need not be its own.
struct sighting {
    const char *target, *route, *driver, *driver_id;
    enum backend backend;
    uint64_t hits, own_hits;
    int64_t first_seen, last_seen; // of the hits, as time() gives them; or 0

    bool has_passed; // in some replay, even if another failed
    // A rebuild can keep its id. When a replay last failed, and last passed after failures; or 0.
    int64_t failed, mended;

    int64_t replayed; // when its file was run there, or 0. The rest tell what that gave.
    enum outcome outcome;
    enum finding_class class;
    bool is_suspect;
    bool is_afterwards; // another target tried it after it had been stored
    const char *signature, *in_opencl_c;
    const char *detail; // as in a finding
    uint64_t symptom;
};

// Of new cases with the features that a finding needs. Only run files of format 1 have these.
struct samples {
    uint32_t count, failures, alike, symptoms;
};

// One file, for one target and route. Only in format 1 can several findings share a file.
struct finding {
    const char *file; // relative to the corpus
    const char *target, *route;
    const char *driver, *driver_id; // the build that it was found on
    enum backend backend;
    const char *signature;   // as text
    const char *detail;      // as telling_detail() gives it
    enum phase phase;        // in which it fails, or PHASE_NONE if the file does not say
    uint64_t symptom;        // 0 in the files of release 0.1
    const char *in_opencl_c; // as in a verdict, or ""
    struct cures cures;      // on the build that it was found on
    enum outcome outcome;
    enum finding_class class;
    bool is_suspect, is_minimised;
    feature_set features;
    struct repeats repeats;
    struct samples samples;
    uint64_t instructions;
    uint64_t builds; // of modules, to minimise and study it

    const char *pattern; // the newest that was noted, else the header's, else ""
    feature_set needs;
    const char *first_pattern; // the header's, or NULL
    feature_set first_needs;
    uint64_t pattern_revision; // 0 for the header's
    // What it is a duplicate of, or NULL. That may be a duplicate too, but there is no cycle.
    const struct finding *original;
    bool awaits_fix; // a person has reported its bug

    LIST(struct sighting) sightings;
    uint64_t hits, own_hits; // on all builds of its target, and those that this run has counted
    int64_t first_seen, last_seen;
    int64_t rank; // more than that of every finding that was known when it was stored; or 0

    // A queued case leaves the queue by retiring, and the same case may come back in a later round.
    bool is_retired;
    uint64_t round;
    struct finding *heir; // has its hits; or NULL
    bool is_listed;       // among the catalog's findings
};

struct findings {
    struct finding **items;
    size_t count, capacity;
};

bool findings_include(struct findings findings, const struct finding *finding);

// The driver's own frames or words in a signature, whichever call or program led to them; or NULL.
const char *telling_detail(const struct signature *signature, enum backend backend);
// As a file has it, or "".
const char *phase_name(enum phase phase);
// What a reader must know of a failure that no hardware has shown, or NULL.
const char *finding_notice(struct arena *arena, enum backend backend);

// The end of its chain of originals.
const struct finding *finding_root(const struct finding *finding);
// The same target name and route, on any build.
bool finding_is_for(const struct finding *finding, const struct target *target);

// NULL if nothing is known of it on that build.
struct sighting *finding_sighting(const struct finding *finding, const char *target,
                                  const char *route, const char *driver_id);
// The earlier first.
int compare_finding_ages(const struct finding *a, const struct finding *b);

enum presence { PRESENCE_UNKNOWN, PRESENCE_FAILS, PRESENCE_PASSES };

// On this very build. Where it fails, `symptom` becomes the one that it has there, unless NULL.
enum presence finding_presence(const struct finding *finding, const struct target *target,
                               uint64_t *symptom);

// Equal for findings of one symptom on one target and route, even if their files record none.
const char *finding_symptom_key(struct arena *arena, const struct finding *finding);
// It has passed since it last failed on that build.
bool sighting_is_mended(const struct sighting *sighting);
bool sighting_failed_replay(const struct sighting *sighting);
bool sighting_is_at_home(const struct finding *finding, const struct sighting *sighting);
// The file failed on another target or route when it was stored.
bool sighting_fails_elsewhere(const struct finding *finding, const struct sighting *sighting);
// Folds in what `news` says. The order of the calls does not matter.
struct sighting *finding_sight(struct arena *arena, struct finding *finding,
                               const struct sighting *news);
// The same for a pattern: the highest revision stands.
void finding_take_pattern(struct arena *arena, struct finding *finding, const char *pattern,
                          feature_set needs, uint64_t revision);
// Copies what a file's header says, but keeps a pattern that was noted.
void finding_take_facts(struct arena *arena, struct finding *finding, const struct finding *facts);
void finding_bequeath_hits(struct arena *arena, struct finding *finding, struct finding *heir);
// The earlier of two times, of which 0 is unknown.
int64_t earlier_time(int64_t a, int64_t b);

// title.c
const char *finding_title(struct arena *arena, const struct finding *finding);
// For a failure that has no case to name: a signature's text up to its frames or its log line.
const char *without_stack(struct arena *arena, const char *signature);

// finding_file.c. These touch only the folder, so any thread may call them.
const char *corpus_path(struct arena *arena, const char *folder, const char *file);
// Leaves a sound file of the same case, target and symptom as it is. NULL on an error.
struct finding *finding_store(struct arena *arena, const char *folder,
                              const struct evidence *evidence, const struct signature *signature,
                              bool is_minimised, struct error *error);
// False if the file is missing or damaged. `target` is NULL if its header describes no finding.
bool finding_read(struct arena *arena, const char *folder, const char *file,
                  struct finding *finding, struct error *error);
// NULL if the file is missing or damaged.
const struct test_case *finding_read_case(struct arena *arena, const char *folder, const char *file,
                                          struct error *error);
// Whether the file has been renamed to say that it is no longer wanted.
bool corpus_has_dropped(const char *folder, const char *file);
// Keeps a sound file's text in `*text`, and writes a lost one again from there. True if it wrote.
bool finding_mend(struct arena *arena, const char *folder, const char *file, const char **text);
