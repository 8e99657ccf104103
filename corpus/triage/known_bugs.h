// What is known of one target's bugs, and the evidence that keeps their patterns narrow. A pattern
// starts as all that a minimised case needs. It widens only to take in another failure, and only
// if the driver's answers allow. One thread uses this at a time.
#pragma once

#include "case/edit/variations.h"
#include "corpus/triage/sample.h"
#include "corpus/triage/study.h"

struct known_bug {
    size_t index;
    const char *file;         // of the minimised case, relative to `folder`
    struct study study;       // its pattern lasts as long as the known bugs do
    bool is_studied;          // if not, it has a pattern from the corpus and no near misses
    enum finding_class class; // the strongest of its cases
    LIST(uint64_t) symptoms;
    const struct variation *usual_repair;
    uint64_t changed_at;
    bool may_have_duplicates;
    // Its pattern is what an earlier driver did, and a gate must see where today's does worse.
    bool is_baseline;
    bool has_spread;            // of such a one: its case now fails at widths at which it passed
    struct known_bug *original; // what it has proved to be a duplicate of, or NULL
    LIST(struct known_bug *) apart; // that a person has split from it
};

struct known_bugs {
    struct arena arena;
    const char *folder;
    struct probe probe; // with no signature: what every probe of this target starts from
    LIST(struct known_bug *) bugs;
    struct sample sample;
    uint64_t version; // counts the changes
};

// Keeps a copy. A bug that is being considered needs only `study`, `class` and one symptom.
struct known_bug *known_bugs_add(struct known_bugs *known, const struct known_bug *bug);
bool known_bug_shows(const struct known_bug *bug, uint64_t symptom);
// An erratic bug may show anything, in a call where it has failed.
bool known_bug_may_show(const struct known_bug *bug, uint64_t symptom);
// A check that fails through most edits of its case is no chance symptom.
bool known_bug_has_own_check(const struct known_bug *bug);
// Wrong values of two operations are two bugs. A crash in one place need not be.
enum pairing known_bug_pairing(const struct known_bug *bug);
void known_bug_add_symptom(struct known_bugs *known, struct known_bug *bug, uint64_t symptom);
void known_bug_add_near_misses(struct known_bugs *known, struct known_bug *bug,
                               const struct near_misses *misses);
void known_bug_widen(struct known_bugs *known, struct known_bug *bug, const struct pattern *wider,
                     feature_set features);

// Puts first the site that says most: the study's operation, or else the one that the fewest passes
// and near misses have.
void choose_key_site(const struct known_bugs *known, const struct known_bug *bug,
                     struct pattern *pattern);
// widening.c
// Whether the driver bears out that the cases which match `wider`, and neither bug's own pattern,
// have the same bug. `other` may be NULL. With `skips_edits`, the near misses have no say.
bool evidence_allows(struct known_bugs *known, const struct pattern *wider, struct known_bug *bug,
                     struct known_bug *other, bool skips_edits);

// scatter.c
// Whether the sample shows that these bugs are one with this pattern, which fails in many ways.
bool is_scattered(const struct sample *sample, const struct pattern *pattern,
                  struct known_bug *const *bugs, size_t count);

// duplicates.c
// The known bug that has the same cause, or NULL. `adds_nothing` says whether that one has all its
// pattern, symptom and class already.
struct known_bug *known_bugs_find_original(struct known_bugs *known, struct known_bug *bug,
                                           bool *adds_nothing);
void known_bugs_join(struct known_bugs *known, struct known_bug *original,
                     struct known_bug *duplicate);
// A pattern that has widened can prove to be another's bug.
void known_bugs_join_duplicates(struct known_bugs *known);

// attribution.c
struct attribution {
    struct known_bug *bug; // whose repair cured the failure, or NULL
    // What is left to explain, with no known bug in it that could be edited out; or NULL.
    const struct test_case *test;
    struct verdict verdict;
    bool is_undecided; // the driver could not be asked
};

// Considers the bugs that have changed after `since`. `minimises_to` is the bug that this case
// became when it was minimised, or NULL.
struct attribution attribute_failure(struct arena *arena, struct known_bugs *known,
                                     const struct test_case *test, const struct verdict *verdict,
                                     uint64_t since, const struct known_bug *minimises_to);
// For a stored case that fails on a new build. That can crash in another place for the same bug,
// and then the bug's repair cures it.
bool has_same_cause(const struct trial *trial, struct target *target, const struct verdict *verdict,
                    uint64_t old_symptom, const char *old_pattern);
