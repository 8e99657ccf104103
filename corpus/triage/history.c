#include "corpus/triage/history.h"

#include "case/file/case_file.h"
#include "corpus/triage/trial.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

// Each trial starts a worker, and one that shows a hang waits for the time-out.
enum { MOST_TRIALS = 40, MOST_TRIALS_FOR_HANG = 12 };

struct reduction {
    struct target *target;
    struct run_limits limits;
    const struct signature *signature;
    struct reference reference; // of the last case
    bool accepts_place;         // since the whole sequence does not always give the signature
    size_t trials_left;
};

enum showing { SHOWS_NOTHING, SHOWS_PLACE, SHOWS_SIGNATURE };

static bool may_go_on(const struct reduction *reduction)
{
    return reduction->trials_left > 0 && !stop_requested() &&
           clock_now() < reduction->limits.deadline;
}

static enum showing showing_of(const struct verdict *verdict, const struct signature *signature)
{
    if (verdict_shows(verdict, signature))
        return SHOWS_SIGNATURE;
    if (!outcome_is_failure(verdict->execution.outcome))
        return SHOWS_NOTHING;
    const struct signature place = failure_place(&verdict->execution);
    return signature_covers(&place, signature) ? SHOWS_PLACE : SHOWS_NOTHING;
}

// Only the last case is judged.
static enum showing run_sequence(struct reduction *reduction, const struct sequence *sequence)
{
    if (!may_go_on(reduction))
        return SHOWS_NOTHING;
    reduction->trials_left--;
    struct worker *worker = NULL;
    struct run_options options =
        confirming_options(reduction->target, (struct run_options){.limits = reduction->limits});
    options.is_fresh = false;
    options.own_worker = &worker;
    enum showing showing = SHOWS_NOTHING;
    bool is_cut_short = false;
    for (size_t i = 0; i < sequence->count && !is_cut_short; i++) {
        struct arena arena = {0};
        const struct test_case *test = sequence->items[i];
        options.cases = apparent_batch_size(test);
        const struct execution execution = target_run(&arena, reduction->target, test, options);
        is_cut_short = execution.was_cut_short;
        if (i + 1 == sequence->count) {
            const struct verdict verdict = judge(&arena, test, &reduction->reference, execution);
            showing = showing_of(&verdict, reduction->signature);
        }
        arena_free(&arena);
    }
    if (worker)
        worker_stop(worker);
    return showing;
}

// The weaker of two runs, so that luck does not decide.
static enum showing run_twice(struct reduction *reduction, const struct sequence *sequence)
{
    const enum showing first = run_sequence(reduction, sequence);
    if (first == SHOWS_NOTHING)
        return first;
    const enum showing second = run_sequence(reduction, sequence);
    return MIN(first, second);
}

static bool try_without(struct arena *arena, struct reduction *reduction, struct sequence *sequence,
                        size_t start, size_t end)
{
    struct sequence shorter = {0};
    for (size_t i = 0; i < sequence->count; i++)
        if (i < start || i >= end)
            APPEND(arena, shorter, sequence->items[i]);
    if (run_twice(reduction, &shorter) < (reduction->accepts_place ? SHOWS_PLACE : SHOWS_SIGNATURE))
        return false;
    *sequence = shorter;
    return true;
}

bool history_reduce(struct arena *arena, struct target *target, struct sequence *sequence,
                    const struct signature *signature, struct run_options options)
{
    if (sequence->count == 0)
        return false;
    struct reduction reduction = {
        .target = target,
        .limits = options.limits,
        .signature = signature,
        .reference = reference_run(arena, sequence->items[sequence->count - 1]),
        .trials_left = signature->outcome == OUTCOME_HANG ? MOST_TRIALS_FOR_HANG : MOST_TRIALS};
    const enum showing whole = run_twice(&reduction, sequence);
    if (whole == SHOWS_NOTHING)
        return false;
    reduction.accepts_place = whole == SHOWS_PLACE;
    // All earlier cases at once, then halves, quarters and so on.
    for (size_t chunk = sequence->count - 1; chunk > 0; chunk = chunk == 1 ? 0 : (chunk + 1) / 2) {
        for (size_t start = 0; start + 1 < sequence->count && may_go_on(&reduction);) {
            const size_t end = MIN(start + chunk, sequence->count - 1);
            if (!try_without(arena, &reduction, sequence, start, end))
                start = end;
        }
    }
    return true;
}

static const char *sequence_note(struct arena *arena, const struct target *target, size_t index,
                                 size_t count)
{
    if (count == 1)
        return "This case fails only now and then, so replay it several times.";
    return arena_format(arena,
                        "File %zu of %zu. No single file is to blame: the last one fails only\n"
                        "when the same process has run the others before it. To see that:\n"
                        "spirvet replay --jobs 1 --target %s%s THIS_FOLDER",
                        index + 1, count, target->name,
                        target->route == ROUTE_SOURCE ? " --route source" : "");
}

static bool write_member(const char *folder, const struct target *target,
                         const struct sequence *sequence, size_t index,
                         const struct signature *signature, struct error *error)
{
    struct arena arena = {0};
    struct test_case test = *sequence->items[index];
    const char *origin = notes_find(&test.notes, "origin");
    const struct note notes[] = {
        {"note", sequence_note(&arena, target, index, sequence->count)},
        {"origin", origin ? origin : ""},
        {"target", target->name},
        {"driver", target_describe(&arena, target)},
        {"driver-id", target->driver_id},
        {"host", target->device.host},
        {"route", route_name(target->route)},
        {"outcome", index + 1 == sequence->count ? outcome_name(signature->outcome) : ""},
        {"signature", index + 1 == sequence->count ? signature_text(&arena, signature) : ""},
    };
    test.notes = (struct notes){0};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        APPEND(&arena, test.notes, notes[i]);
    const char *text = case_write(&arena, &test);
    const bool is_written = file_write(arena_format(&arena, "%s/%03zu.spvasm", folder, index + 1),
                                       text, strlen(text), error);
    arena_free(&arena);
    return is_written;
}

static uint64_t sequence_hash(const struct target *target, const struct sequence *sequence)
{
    uint64_t hash = XXH64(target->label, strlen(target->label), 0);
    hash = XXH64(target->driver_id, strlen(target->driver_id), hash);
    for (size_t i = 0; i < sequence->count; i++) {
        const uint64_t member = case_hash(sequence->items[i]);
        hash = XXH64(&member, sizeof member, hash);
    }
    return hash;
}

const char *history_write(struct arena *arena, const char *corpus_folder,
                          const struct target *target, const struct sequence *sequence,
                          const struct signature *signature, struct error *error)
{
    const char *name = arena_format(arena, "flaky/%016" PRIx64, sequence_hash(target, sequence));
    const char *path = arena_format(arena, "%s/%s", corpus_folder, name);
    if (!folder_create(arena_format(arena, "%s/flaky", corpus_folder), error))
        return NULL;
    char *hidden = arena_format(arena, "%s/flaky/.XXXXXX", corpus_folder);
    if (!mkdtemp(hidden)) {
        error_set(error, 0, "cannot create the folder %s: %s", hidden, strerror(errno));
        return NULL;
    }
    // A folder within, since mkdtemp()'s own is closed to the corpus's other users.
    const char *draft = arena_format(arena, "%s/draft", hidden);
    bool is_written = folder_create(draft, error);
    for (size_t i = 0; is_written && i < sequence->count; i++)
        is_written = write_member(draft, target, sequence, i, signature, error);
    // If it is there already, it has the same cases, but they may have been damaged.
    if (is_written && rename(draft, path) != 0) {
        is_written = folder_create(path, error);
        for (size_t i = 0; is_written && i < sequence->count; i++)
            is_written = write_member(path, target, sequence, i, signature, error);
    }
    folder_remove(hidden);
    return is_written ? name : NULL;
}
