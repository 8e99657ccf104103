// The coordinator owns all of a campaign's state, and decides what runs next. It never waits: what
// takes time is a job, which runs on a thread of its own and touches only what it was given. Time
// is a parameter, so tests can drive it with no threads and no clock.
#pragma once

#include "corpus/minimizer/search.h"
#include "corpus/triage/known_bugs.h"
#include "fuzzers/campaign/batches.h"
#include "fuzzers/campaign/campaign.h"

// Where a failure is on its way to a hit or a finding.
enum stage {
    STAGE_UNREAD,   // it is a file of the corpus
    STAGE_WAITING,  // to be attributed, confirmed or minimised
    STAGE_REPLAYED, // it is a minimised finding, and fails on this build
    STAGE_SHRINKING,
    STAGE_STUDIED, // it is minimised, and has a pattern
    STAGE_DONE,
};

// It belongs to the job that works on it, if there is one.
struct failure {
    struct arena arena;
    enum stage stage;
    const struct test_case *test;
    struct verdict verdict;
    struct finding *finding;        // its file in the corpus, or NULL
    const struct finding *deferred; // the known case that it began as, or NULL
    const char *unconfirmed;        // the path of its file that accuses nobody, or NULL
    bool is_batch;                  // none of its cases fails alone
    bool is_counted;
    bool is_inherited;                   // from an earlier run
    const struct known_bug *counted_for; // it is a hit of that already
    double seconds;                      // that it has cost

    uint64_t attributed_at; // the version of the known bugs that did not explain it
    struct known_bug *minimises_to;
    bool has_drifted;       // that bug was known, and the case does not have its pattern
    uint32_t interruptions; // by a target that failed its health check
    struct probe probe;
    struct search *search;
    const struct test_case *minimal;
    struct study study;
};

enum { MOST_INTERRUPTIONS = 3 };

// The coordinator's own note of a failure, which it may read while a job has the failure.
struct open_failure {
    struct failure *failure;
    uint64_t symptom;
    bool is_busy, is_confirmed, is_being_minimised, is_inherited;
};

// The coordinator's copy of a known bug, with the same index.
struct avoided_bug {
    struct finding *finding;
    struct pattern pattern; // empty once it is a duplicate
    bool spoils_batches;    // cases have made up its pattern between them
    double since, seconds;  // of the target's time: when it was found, and what it has cost
};

struct symptom_record {
    uint64_t symptom, times_minimised;
};

struct health_record {
    enum { TARGET_UNCHECKED, TARGET_HEALTHY, TARGET_PAUSED, TARGET_DROPPED } state;
    bool is_being_checked;
    uint32_t failed_checks;
    double since, retry_seconds;                  // the check was asked for, or the last one failed
    char reason[sizeof(struct error){0}.message]; // or ""
};

struct target_state {
    struct subject subject;
    struct tally *tally;
    struct health_record health;
    size_t running_jobs, running_triage;
    double fuzzing_seconds, triage_seconds, confirming_seconds, searching_seconds;
    uint64_t saved_cases;
    double idle_since;

    uint64_t next_seed, saved_seed; // no seed from `saved_seed` on may be used yet
    uint64_t cases_left;            // less those that are being drawn
    size_t running_draws;
    bool has_run_out; // the supply has
    struct batches batches;

    struct known_bugs known;
    bool is_known_lent;      // to a job
    uint64_t known_version;  // as of its last return
    struct sample unsampled; // for `known`, once it is back
    size_t sampled;          // cases in all
    LIST(struct avoided_bug) avoided;
    LIST(struct open_failure) failures;
    LIST(struct failure *) unread; // the last goes first
    size_t unreplayed;             // of those, and of those being read: minimised findings
    struct findings deferred;      // a gate's known cases that have no pattern, until one is needed
    LIST(struct symptom_record) symptoms;
    uint64_t regroupings;   // the catalog's, when splits were last heeded
    size_t bugs_when_split; // how many were known then
    size_t adopted;         // of the catalog's findings
    size_t compared;        // likewise: those before this need not be tried here
    double comparing_seconds;
    bool has_stopped_comparing;   // another target's finding may have taken it down
    bool has_missed_confirmation; // for lack of time
};

struct campaign {
    struct campaign_settings settings;
    const struct targets *targets;
    struct catalog *catalog;
    struct arena arena;
    double start, deadline;
    double next_settling;             // of a gate, which stops fuzzing before its deadline
    LIST(struct target_state) states; // of the usable targets
    struct tallies tallies;           // likewise, and then those of targets that cannot be used
    struct findings stored;           // by this run
    struct findings replayed;         // for the first time on this build
    size_t running_jobs;              // of those that count towards `settings.jobs`
    double next_save, last_reload, next_reload;
    bool is_saving, is_reloading;
    bool is_stopped; // by the user
    bool has_accusation, has_failed;
    struct error error;
};

enum account { FOR_UPKEEP, FOR_FUZZING, FOR_TRIAGE, FOR_MEASURING };

struct job_kind {
    const char *name;
    enum account account;
    void (*run)(struct job *job);                                           // on its own thread
    void (*finish)(struct campaign *campaign, struct job *job, double now); // on the coordinator's
};

// Each kind has this as the first member of a struct with its task and its result.
struct job {
    const struct job_kind *kind;
    struct arena arena;
    struct target_state *state; // for finish(); or NULL
    const struct subject *subject;
    double seconds;
    bool needs_check; // the target may be out of order
    bool has_failed;
    struct error error;
};

// coordinator.c
void coordinator_start(struct campaign *campaign, struct campaign_settings settings,
                       const struct targets *targets, struct catalog *catalog, double now);
// NULL if nothing can start now.
struct job *coordinator_next(struct campaign *campaign, double now);
// Takes the result of a job that has run, and frees it.
void coordinator_finish(struct campaign *campaign, struct job *job, double now);
// With no job running: whether none will come either.
bool coordinator_is_done(const struct campaign *campaign, double now);
void *job_new(const struct job_kind *kind, size_t size, struct target_state *state);
#define NEW_JOB(type, kind, state) ((type *)job_new(kind, sizeof(type), state))

// upkeep.c
struct job *upkeep_next(struct campaign *campaign, double now);
struct job *save_job(struct campaign *campaign, double now);
void request_check(struct target_state *state, double now);
// Why it is not being tested, or "".
const char *target_ailment(const struct campaign *campaign, const struct target_state *state,
                           double now);

// overtime.c
double overtime_seconds(const struct campaign_settings *settings);
// Ends a gate's fuzzing when its time is up, and the campaign once that has a verdict.
void overtime_tick(struct campaign *campaign, double now);

// progress.c
void show_progress(const struct campaign *campaign, double now);

// finishing.c
// Whether its open failures need all the time that is left.
bool is_finishing(const struct campaign *campaign, const struct target_state *state, double now);

// fuzzing.c
bool has_fuzzing_left(const struct target_state *state);
struct job *fuzzing_next(struct campaign *campaign, struct target_state *state);

// batch_job.c
struct job *batch_job(struct target_state *state, const struct bin *bin);

// seeds.c
const struct test_case *subject_case(struct arena *arena, const struct subject *subject,
                                     uint64_t seed, size_t *checks);
struct bytes label_of_seeds(struct arena *arena, const struct subject *subject,
                            const uint64_t *seeds, size_t count);
// The merged case that a run's label stands for, or NULL if this target cannot tell.
const struct test_case *labelled_case(struct arena *arena, const struct subject *subject,
                                      struct bytes label);

// failures.c
// Takes over the arena, which holds the case and the verdict.
struct failure *failure_new(struct arena *arena, const struct test_case *test,
                            struct verdict verdict);
void failure_free(struct failure *failure);
void open_failure(struct campaign *campaign, struct target_state *state, struct failure *failure);
// Whether so many wait that fuzzing must pause.
bool has_backlog(const struct target_state *state);
// Without `may_minimise`, only the jobs that are soon done.
struct job *triage_next(struct campaign *campaign, struct target_state *state, bool may_minimise);
// After the deadline: one failure of each new symptom.
struct job *last_confirmation(struct campaign *campaign, struct target_state *state);

// stored_failures.c
// Takes up the catalog's new findings.
void adopt_findings(struct campaign *campaign, struct target_state *state);
// False if it has no pattern that this release can read, so must be studied.
bool add_known_bug(struct campaign *campaign, struct target_state *state, struct finding *finding,
                   uint64_t symptom);
// splits.c. The known bugs must not be lent.
void heed_splits(struct campaign *campaign, struct target_state *state);
// Makes known bugs of the findings that have failed on this build.
void carry_over(struct campaign *campaign, struct target_state *state);
bool is_for_this_shard(const struct campaign *campaign, const struct finding *finding);
// Takes up the deferred cases that could explain this failure.
void recall_deferred(struct campaign *campaign, struct target_state *state,
                     const struct open_failure *open);
void list_open_failures(struct campaign *campaign, struct target_state *state);

// read_job.c
struct job *read_job(struct campaign *campaign, struct target_state *state,
                     struct failure *failure);

// unproven.c
// In a folder of the corpus whose files accuse nobody. Returns the path, or NULL on an error.
const char *keep_unproven(struct arena *arena, const struct subject *subject, const char *part,
                          const char *suffix, const struct test_case *test, struct error *error);
void keep_before_pause(struct job *job, const struct test_case *test);
const char *unproven_folder(struct arena *arena, const struct subject *subject, const char *part);

// other_targets.c
// Whether a finding of another target has yet to be tried on this build of this one.
bool has_comparing_left(const struct campaign *campaign, const struct target_state *state);
// NULL if there is none, or if it has had its share of the time and `is_idle` is false.
struct job *compare_job(struct campaign *campaign, struct target_state *state, bool is_idle);

// triage_results.c
struct triage_job {
    struct job job;
    struct failure *failure;
    struct known_bugs *known;      // if it is lent
    const struct targets *targets; // of which the unhealthy ones skip every case
    struct known_bug *hit;         // the bug that the failure proved to be
    struct known_bug *added;
    struct finding *stored; // the file that it wrote
    bool is_set_aside;      // it is done with for now, but its file stays
};

void *triage_job_new(const struct job_kind *kind, size_t size, struct campaign *campaign,
                     struct target_state *state, struct failure *failure);
void lend_known_bugs(struct target_state *state, struct triage_job *job);
// Steers round the newest known bug.
void avoid_bug(struct campaign *campaign, struct target_state *state, struct finding *finding);
// On the job's thread.
bool store_evidence(struct triage_job *triage, const struct evidence *evidence,
                    const struct signature *signature, bool is_minimised);
// Every triage job ends with this.
void triage_job_finish(struct campaign *campaign, struct job *job, double now);
// With time past the deadline to see this outcome again, so that a late failure is not lost.
struct run_options recording_options(const struct subject *subject, enum outcome outcome);

// triage_jobs.c and confirm_job.c
void start_probe(const struct campaign *campaign, const struct target_state *state,
                 struct failure *failure);
struct job *attribute_job(struct campaign *campaign, struct target_state *state,
                          struct failure *failure);
struct job *confirm_job(struct campaign *campaign, struct target_state *state,
                        struct failure *failure);
struct job *minimise_job(struct campaign *campaign, struct target_state *state,
                         struct failure *failure);
struct job *store_job(struct campaign *campaign, struct target_state *state,
                      struct failure *failure);
