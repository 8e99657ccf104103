// Runs before the campaign's clock starts, so that a long list takes nothing from --time.
#include "fuzzers/gate/known.h"

#include "corpus/triage/control.h"
#include "corpus/triage/known_bugs.h"
#include "fuzzers/console.h"
#include "oracle/explain.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/stop.h"

// A failure can come and go.
enum { RUNS_TO_FAIL = 4 };

// One that still fails, as it was recorded.
struct failing_case {
    const char *pattern;
    uint64_t symptom;
};

// One entry on one target. It belongs to the thread that took it.
struct task {
    struct arena arena;
    struct known_result result;
    size_t target;
    LIST(struct failing_case) failing;
    bool has_failed;
    struct error error;
};

struct tasks {
    const struct targets *targets;
    struct run_options options;
    const char *folder;
    LIST(struct task) list;
    pthread_mutex_t lock; // of what follows
    size_t next;
    bool *is_out_of_order; // by target
};

void known_list_free(struct known_list *known)
{
    for (size_t c = 0; c < known->corpora.count; c++)
        catalog_free(known->corpora.items[c]);
    arena_free(&known->arena);
}

static enum change change_of_pass(const struct known_entry *entry, const struct known_case *known,
                                  struct known_record record)
{
    const bool is_another_drivers =
        record.kind == RECORD_NONE && notes_find(&known->test->notes, "target");
    if (record.kind == RECORD_PASSES || is_another_drivers)
        return CHANGE_NONE;
    return entry->is_unreliable ? CHANGE_NOT_SEEN : CHANGE_FIXED;
}

// A new bug can strike a known case too, and must not pass for that case's own.
static enum change change_of_failure(const struct known_entry *entry,
                                     const struct known_case *known, struct known_record record,
                                     const struct trial *trial, struct target *target,
                                     const struct verdict *verdict)
{
    // An invalid case may fail in any way. A bug that nobody means to fix may come back.
    const enum bug_status decided = entry->bug ? entry->bug->decided : BUG_OPEN;
    if (decided == BUG_INVALID ||
        (decided == BUG_WONTFIX && record.kind == RECORD_PASSES && record.is_own))
        return CHANGE_STILL_FAILING;
    if (record.kind != RECORD_FAILS)
        return record.kind == RECORD_PASSES ? CHANGE_REGRESSED : CHANGE_STILL_FAILING;
    const bool is_same =
        record.symptom ? symptoms_share_call(record.symptom,
                                             signature_symptom(&verdict->signatures.items[0])) &&
                             has_same_cause(trial, target, verdict, record.symptom,
                                            record.is_own ? known->pattern : "")
                       : record.outcome == verdict->outcome;
    return is_same ? CHANGE_STILL_FAILING : CHANGE_CHANGED;
}

// With no pattern it is studied, and in the queue it is minimised too.
static void copy_failure(const struct tasks *tasks, struct task *task,
                         const struct known_case *known, struct evidence *evidence,
                         struct known_record record, enum change change)
{
    const struct known_entry *entry = task->result.entry;
    const bool is_minimised =
        entry->is_minimised &&
        (change == CHANGE_STILL_FAILING || (change == CHANGE_REGRESSED && record.is_own));
    if (is_minimised && record.is_own && *known->pattern) {
        evidence->pattern = known->pattern;
        evidence->needs = known->needs;
    }
    struct finding *copy =
        finding_store(&task->arena, tasks->folder, evidence, &evidence->verdict.signatures.items[0],
                      is_minimised, &task->error);
    task->has_failed = !copy;
    if (copy)
        APPEND(&task->arena, task->result.copies, copy);
}

// What a bug's cases did together: one that still fails outweighs all others.
static int weight(enum change change)
{
    static const int weights[CHANGE_COUNT] = {
        [CHANGE_NONE] = 1,        [CHANGE_FIXED] = 2,        [CHANGE_NOT_SEEN] = 3,
        [CHANGE_KNOWN_FLAKE] = 4, [CHANGE_CHANGED] = 5,      [CHANGE_UNTESTED] = 6,
        [CHANGE_REGRESSED] = 7,   [CHANGE_STILL_FAILING] = 8};
    return weights[change];
}

// A duplicate of a case that still fails would teach the campaign nothing.
static bool adds_nothing(const struct task *task, const struct known_case *known, uint64_t symptom)
{
    for (size_t f = 0; f < task->failing.count && *known->pattern; f++)
        if (task->failing.items[f].symptom == symptom &&
            same_string(task->failing.items[f].pattern, known->pattern))
            return true;
    return false;
}

static void replay_case(const struct tasks *tasks, struct task *task, struct arena *arena,
                        const struct known_case *known)
{
    struct target *target = tasks->targets->items[task->target];
    struct known_result *result = &task->result;
    const struct known_record record = known_record(arena, result, known);
    if (adds_nothing(task, known, record.symptom))
        return;
    const struct reference reference = reference_run(arena, known->test);
    struct trial trial = {arena, known->test, &reference, tasks->options};
    trial.options.cases = apparent_batch_size(known->test);
    const enum change of_pass = change_of_pass(result->entry, known, record);
    struct evidence evidence = {.verdict = trial_once(&trial, target)};
    const struct verdict *verdict = &evidence.verdict;
    for (int run = 1;
         run < RUNS_TO_FAIL && of_pass != CHANGE_NONE && verdict->outcome == OUTCOME_PASS; run++)
        evidence.verdict = trial_once(&trial, target);
    if (verdict_accuses(verdict))
        evidence = evidence_confirm(arena, tasks->targets, task->target, known->test, verdict,
                                    tasks->options);
    enum change change = CHANGE_SKIPPED;
    if (verdict->execution.was_unavailable || verdict->execution.was_cut_short)
        change = CHANGE_UNTESTED;
    else if (verdict->outcome == OUTCOME_PASS)
        change = of_pass;
    else if (verdict->outcome == OUTCOME_FLAKY)
        change = CHANGE_KNOWN_FLAKE;
    else if (evidence.results && verdict_accuses(verdict))
        change = change_of_failure(result->entry, known, record, &trial, target, verdict);

    if (!result->message || weight(change) > weight(result->change)) {
        result->change = change;
        result->path = known->path;
        result->message = arena_strdup(&task->arena, verdict_summary(arena, verdict));
        result->copies.count = 0;
    }
    if (change == CHANGE_STILL_FAILING)
        APPEND(&task->arena, task->failing, (struct failing_case){known->pattern, record.symptom});
    if (change == result->change &&
        (change == CHANGE_STILL_FAILING || change == CHANGE_CHANGED || change == CHANGE_REGRESSED))
        copy_failure(tasks, task, known, &evidence, record, change);
}

static void run_task(const struct tasks *tasks, struct task *task)
{
    const struct known_entry *entry = task->result.entry;
    for (size_t c = 0; c < entry->cases.count && !task->has_failed; c++) {
        struct arena arena = {0};
        replay_case(tasks, task, &arena, &entry->cases.items[c]);
        arena_free(&arena);
    }
}

static void *work(void *user_data)
{
    struct tasks *tasks = user_data;
    pthread_mutex_lock(&tasks->lock);
    while (tasks->next < tasks->list.count && !stop_requested()) {
        struct task *task = &tasks->list.items[tasks->next++];
        if (tasks->is_out_of_order[task->target])
            continue;
        struct arena arena = {0};
        console_status(arena_format(&arena, "Replaying known bugs: %zu of %zu", tasks->next,
                                    tasks->list.count));
        pthread_mutex_unlock(&tasks->lock);
        run_task(tasks, task);
        const bool is_out_of_order =
            task->result.change == CHANGE_UNTESTED &&
            control_check(&arena, tasks->targets->items[task->target], tasks->options.limits)
                    .outcome != OUTCOME_PASS;
        arena_free(&arena);
        pthread_mutex_lock(&tasks->lock);
        tasks->is_out_of_order[task->target] |= is_out_of_order;
    }
    pthread_mutex_unlock(&tasks->lock);
    return NULL;
}

static void add_result(struct known_list *known, struct task *task, struct catalog *catalog)
{
    struct known_result *result = &task->result;
    struct finding **copies = result->copies.items;
    for (size_t c = 0; c < result->copies.count; c++) {
        copies[c] = catalog_add(catalog, copies[c]);
        for (size_t earlier = 0; earlier < c && *copies[c]->pattern; earlier++)
            if (same_string(copies[earlier]->pattern, copies[c]->pattern))
                catalog_note_duplicate(catalog, copies[c], copies[earlier]);
    }
    if (!result->message)
        result->message = "it was not run";
    APPEND(&known->arena, known->results, *result);
    arena_adopt(&known->arena, &task->arena);
}

bool known_list_replay(struct known_list *known, const struct targets *targets,
                       struct run_options options, size_t jobs, struct catalog *catalog,
                       struct error *error)
{
    struct arena *arena = &known->arena;
    if (!folder_create(catalog_path(arena, catalog, "findings"), error) ||
        !folder_create(catalog_path(arena, catalog, "queue"), error))
        return false;
    struct tasks tasks = {.targets = targets,
                          .options = options,
                          .folder = catalog->folder,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .is_out_of_order = NEW(arena, bool, targets->count)};
    const char **labels = NEW(arena, const char *, targets->count);
    for (size_t t = 0; t < targets->count; t++)
        labels[t] = known_earlier_label(arena, known, targets->items[t]);
    for (size_t e = 0; e < known->entries.count; e++) {
        const struct known_entry *entry = &known->entries.items[e];
        for (size_t t = 0; t < targets->count; t++)
            if (!targets->items[t]->problem)
                APPEND(arena, tasks.list,
                       (struct task){.result = {.entry = entry,
                                                .target = targets->items[t],
                                                .earlier_label = labels[t],
                                                .change = CHANGE_UNTESTED,
                                                .path = entry->cases.items[0].path},
                                     .target = t});
    }
    for (size_t t = 0; t < targets->count; t++)
        if (targets->items[t]->problem && !targets->items[t]->device.name)
            APPEND(arena, known->absent, targets->items[t]);
    const double start = clock_now();
    pthread_t *threads = NEW(arena, pthread_t, jobs);
    size_t started = 0;
    while (started + 1 < jobs && pthread_create(&threads[started], NULL, work, &tasks) == 0)
        started++;
    work(&tasks);
    for (size_t t = 0; t < started; t++)
        pthread_join(threads[t], NULL);
    console_status("");
    console_say("Replayed %zu known bug%s in %.1f s.", known->entries.count,
                known->entries.count == 1 ? "" : "s", clock_now() - start);

    known->earlier_findings = catalog->findings.count;
    bool is_stored = true;
    bool are_all_known = known->earlier_findings == 0;
    for (struct task *task = tasks.list.items; task < tasks.list.items + tasks.list.count; task++) {
        if (task->has_failed)
            *error = task->error;
        is_stored &= !task->has_failed;
        are_all_known &=
            task->result.copies.count == 0 || task->result.change == CHANGE_STILL_FAILING;
        add_result(known, task, catalog);
    }
    known->deferrable_findings = are_all_known ? catalog->findings.count : 0;
    return is_stored;
}
