#include "corpus/triage/cures.h"

#include "case/file/case_diff.h"
#include "case/legality/legality.h"
#include "corpus/triage/study.h"

#define NO_OPTIMISING "-cl-opt-disable"

enum { CONTROL_ROUNDS = 2 };

enum effect { EFFECT_UNKNOWN, EFFECT_PASSES, EFFECT_FAILS_ALIKE, EFFECT_FAILS_OTHERWISE };

struct lists {
    struct text passes, still_fails;
};

static enum effect run_once(const struct cure_search *search, const struct candidate *changed,
                            struct target *target)
{
    const struct trial trial = {search->trial->arena, changed->test, &changed->reference,
                                search->trial->options};
    const struct verdict verdict = trial_expecting(&trial, target, search->signature);
    if (verdict.outcome == OUTCOME_PASS)
        return EFFECT_PASSES;
    if (!verdict_accuses(&verdict))
        return EFFECT_UNKNOWN;
    const bool is_alike = search->signature->outcome == OUTCOME_MISMATCH
                              ? verdict.outcome == OUTCOME_MISMATCH
                              : verdict_shows(&verdict, search->signature);
    return is_alike ? EFFECT_FAILS_ALIKE : EFFECT_FAILS_OTHERWISE;
}

// A failure can come and go, or need a fresh worker. So a pass counts only if it repeats in turn
// with the original's failure. A hang is too costly for that.
static enum effect effect_of(const struct cure_search *search, const struct candidate *changed,
                             struct target *target)
{
    const enum effect first = run_once(search, changed, target);
    if (first != EFFECT_PASSES || search->signature->outcome == OUTCOME_HANG)
        return first;
    const struct candidate original = {search->trial->test, *search->trial->reference};
    for (int round = 0; round < CONTROL_ROUNDS; round++)
        if (run_once(search, &original, search->target) != EFFECT_FAILS_ALIKE ||
            run_once(search, changed, target) != EFFECT_PASSES)
            return EFFECT_UNKNOWN;
    return EFFECT_PASSES;
}

static void list_change(struct lists *lists, const char *change, enum effect effect)
{
    if (effect != EFFECT_UNKNOWN)
        text_add(effect == EFFECT_PASSES ? &lists->passes : &lists->still_fails, "%s%s\n", change,
                 effect == EFFECT_FAILS_OTHERWISE ? " (in another way)" : "");
}

// It shares the module, and keeps the user's source.
static struct test_case *with_own_launch(struct arena *arena, const struct test_case *test)
{
    struct test_case *copy = arena_copy(arena, test, sizeof *test);
    copy->launch = launch_copy(arena, &test->launch);
    return copy;
}

static const char *toggled(struct arena *arena, const char *options, bool is_unoptimised)
{
    struct text text = text_new(arena);
    for (char *rest = arena_strdup(arena, options); rest;) {
        const char *word = strsep(&rest, " ");
        if (*word && !same_string(word, NO_OPTIMISING))
            text_add(&text, "%s%s", text.length ? " " : "", word);
    }
    if (!is_unoptimised)
        text_add(&text, "%s" NO_OPTIMISING, text.length ? " " : "");
    return text.data;
}

static void try_optimisation(const struct cure_search *search, struct lists *lists)
{
    struct arena *arena = search->trial->arena;
    struct test_case *test = with_own_launch(arena, search->trial->test);
    const bool is_unoptimised = HAS_FEATURE(case_features(test), FEATURE_UNOPTIMISED);
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        struct step *step = &test->launch.steps.items[s];
        if (step->kind == STEP_BUILD)
            step->options = toggled(arena, step->options, is_unoptimised);
    }
    const struct candidate changed = {test, *search->trial->reference};
    list_change(lists, is_unoptimised ? "without " NO_OPTIMISING : "with " NO_OPTIMISING,
                effect_of(search, &changed, search->target));
}

static void try_one_item(const struct cure_search *search, struct lists *lists)
{
    struct arena *arena = search->trial->arena;
    const struct candidate original = {search->trial->test, *search->trial->reference};
    if (phase_builds(search->signature->phase) ||
        !HAS_FEATURE(case_features(original.test), FEATURE_WORK_ITEMS))
        return;
    struct test_case *test = with_own_launch(arena, original.test);
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        struct step *step = &test->launch.steps.items[s];
        for (size_t d = 0; step->kind == STEP_RUN && d < step->dimensions; d++) {
            step->global[d] = 1;
            step->local[d] = MIN(step->local[d], 1);
        }
    }
    struct error error;
    struct candidate changed;
    // With nothing left to compare, a wrong value would pass for cured.
    if (check_launch(test, &error) && edit_is_sound(arena, &original, test, &changed) &&
        (writes_any_value(&changed.reference) || !writes_any_value(&original.reference)))
        list_change(lists, "with one work-item", effect_of(search, &changed, search->target));
}

static void try_other_route(const struct cure_search *search, struct lists *lists)
{
    const struct target *target = search->target;
    const struct candidate same = {search->trial->test, *search->trial->reference};
    const char *known = search->verdict->in_opencl_c;
    struct target *twin = target->route == ROUTE_IL ? target->source_twin : target->il_twin;
    enum effect effect = EFFECT_UNKNOWN;
    if (known)
        effect = starts_with(known, "yes")             ? EFFECT_FAILS_ALIKE
                 : starts_with(known, "no: it passes") ? EFFECT_PASSES
                 : starts_with(known, "no")            ? EFFECT_FAILS_OTHERWISE
                                                       : EFFECT_UNKNOWN;
    else if (twin)
        effect = effect_of(search, &same, twin);
    const bool is_specialised =
        effect == EFFECT_PASSES && HAS_FEATURE(case_features(same.test), FEATURE_SPEC_CONSTANT);
    list_change(lists,
                target->route != ROUTE_IL ? "as SPIR-V"
                : is_specialised          ? AS_OPENCL_C " (already specialised)"
                                          : AS_OPENCL_C,
                effect);
}

// The study may have tried it only in a batch, or only built it.
static const char *confirmed_diff(const struct cure_search *search)
{
    struct arena *arena = search->trial->arena;
    const struct candidate nearest = {search->nearest_pass,
                                      reference_run(arena, search->nearest_pass)};
    if (effect_of(search, &nearest, search->target) != EFFECT_PASSES)
        return NULL;
    const char *(*listing)(struct arena *, const struct test_case *) =
        search->listing ? search->listing : case_listing;
    return listing_diff(arena, listing(arena, search->trial->test), listing(arena, nearest.test));
}

struct cures cures_find(struct cure_search search)
{
    struct arena *arena = search.trial->arena;
    // One target alone cannot pass where only a comparison of targets has failed.
    if (!verdict_accuses(search.verdict) || search.verdict->fails_control ||
        search.verdict->outcome == OUTCOME_FLAKY ||
        (search.verdict->outcome == OUTCOME_MISMATCH &&
         search.trial->reference->status != REFERENCE_FINISHED))
        return (struct cures){0};
    struct lists lists = {text_new(arena), text_new(arena)};
    // A tool gets neither options nor a launch.
    if (!backend_is_command(search.target->config->backend)) {
        try_optimisation(&search, &lists);
        try_one_item(&search, &lists);
        if (!search.skips_other_route)
            try_other_route(&search, &lists);
    }
    return (struct cures){lists.passes.data, lists.still_fails.data,
                          search.nearest_pass ? confirmed_diff(&search) : NULL};
}

struct cures cures_from_notes(struct arena *arena, const struct notes *notes)
{
    return (struct cures){notes_join(arena, notes, "passes"),
                          notes_join(arena, notes, "still-fails"),
                          notes_join(arena, notes, "nearest-pass")};
}

static void add_sentence(struct text *text, const char *opening, const char *changes)
{
    const struct strings lines = split_lines(text->arena, changes ? changes : "");
    for (size_t l = 0; l < lines.count; l++)
        text_add(text, "%s%s%s",
                 l == 0                ? opening
                 : l + 1 < lines.count ? ", "
                                       : ", and ",
                 printable(text->arena, lines.items[l]), l + 1 == lines.count ? ".\n" : "");
}

const char *cures_sentences(struct arena *arena, const struct cures *cures)
{
    struct text text = text_new(arena);
    add_sentence(&text, "It passes ", cures->passes);
    add_sentence(&text, "It still fails ", cures->still_fails);
    return text.data;
}

const char *cures_describe(struct arena *arena, const struct cures *cures)
{
    struct text text = text_new(arena);
    text_add(&text, "%s", cures_sentences(arena, cures));
    if (cures->nearest_pass && *cures->nearest_pass) {
        text_add(&text, "It passes after this edit:\n");
        text_add_lines(&text, "  ", cures->nearest_pass);
    }
    return text.data;
}
