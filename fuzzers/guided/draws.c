// Decides what each seed stands for: a kept input, a mutant, or the seed's own case, as in a blind
// campaign. Half are of the last kind, since a mutant seldom strays far.
#include "case/file/case_file.h"
#include "fuzzers/guided/guide.h"
#include "generators/generate.h"

#include <stdlib.h>

enum {
    MOST_ATTEMPTS = 8,
    // Kept inputs come first, so that what they cover is not kept again. Past so many they take
    // the mutants' half, so that a large folder cannot use up a run.
    LEADING_REPLAYS = 2048,
};

static struct draw *slot_of(struct guide *guide, const struct subject *subject, uint64_t seed)
{
    return &guide->draws[seed / MAX(subject->settings->shard.count, 1) % REMEMBERED_SEEDS];
}

const struct draw *guide_recall(struct guide *guide, const struct subject *subject, uint64_t seed)
{
    const struct draw *draw = slot_of(guide, subject, seed);
    return draw->kind != DRAW_NONE && draw->seed == seed ? draw : NULL;
}

static void remember(struct guide *guide, const struct subject *subject, struct draw draw)
{
    pthread_mutex_lock(&guide->lock);
    struct draw *slot = slot_of(guide, subject, draw.seed);
    free(slot->choices);
    *slot = draw;
    guide->mutants += draw.kind == DRAW_MUTANT;
    pthread_mutex_unlock(&guide->lock);
}

// Makes a case of `start` and then the seed's stream, and gives `draw` just the choices that it
// took. False if that case was drawn lately, as most changes to a byte change no choice.
static bool try_input(struct guide *guide, const struct subject *subject, struct bytes start,
                      struct draw *draw)
{
    struct arena arena = {0};
    struct text taken = text_new(&arena);
    struct choices choices =
        draw->kind == DRAW_KEPT ? choices_from_bytes(start) : choices_from_seed(draw->seed);
    choices.bytes = start;
    choices.record = &taken;
    size_t checks = 0;
    const uint64_t hash =
        case_hash(generate_unchecked_from(&arena, choices, &subject->mask, &checks));
    free(draw->choices);
    draw->size = taken.length;
    draw->choices = malloc(taken.length + 1);
    if (!draw->choices)
        out_of_memory();
    memcpy(draw->choices, taken.data, taken.length);
    arena_free(&arena);

    pthread_mutex_lock(&guide->lock);
    const bool is_new = guide->case_hashes[hash % REMEMBERED_CASES] != hash;
    guide->case_hashes[hash % REMEMBERED_CASES] = hash;
    pthread_mutex_unlock(&guide->lock);
    return is_new;
}

static bool try_mutant(struct guide *guide, const struct subject *subject, struct draw *draw)
{
    struct arena arena = {0};
    struct bytes mutant;
    struct error error;
    pthread_mutex_lock(&guide->lock);
    const bool has_one =
        !guide->has_failed && mutator_take(&guide->mutator, &arena, &mutant, &error);
    if (!has_one)
        guide_fail(guide, &error);
    pthread_mutex_unlock(&guide->lock);
    const bool is_new = has_one && try_input(guide, subject, mutant, draw);
    arena_free(&arena);
    return is_new;
}

bool guide_draw(struct guide *guide, const struct subject *subject, uint64_t seed)
{
    pthread_mutex_lock(&guide->lock);
    const bool is_guided_turn = guide->draw_count++ % 2 == 1;
    const bool replays =
        guide->replayed < guide->earlier.count &&
        (is_guided_turn || guide->only_shrinks || guide->replayed < LEADING_REPLAYS);
    const struct kept_input *kept = replays ? &guide->earlier.items[guide->replayed++] : NULL;
    const bool has_failed = guide->has_failed;
    pthread_mutex_unlock(&guide->lock);
    if (has_failed || (!kept && guide->only_shrinks))
        return false;

    struct draw draw = {.seed = seed, .kind = DRAW_MUTANT};
    bool is_drawn = false;
    for (int attempt = 0; !kept && is_guided_turn && !is_drawn && attempt < MOST_ATTEMPTS;
         attempt++)
        is_drawn = try_mutant(guide, subject, &draw);
    if (!is_drawn) {
        draw.kind = kept ? DRAW_KEPT : DRAW_FRESH;
        draw.path = kept ? kept->path : NULL;
        try_input(guide, subject, kept ? kept->choices : (struct bytes){0}, &draw);
    }
    remember(guide, subject, draw);
    return true;
}

const struct test_case *guide_generate(struct guide *guide, struct arena *arena,
                                       const struct subject *subject, uint64_t seed, size_t *checks)
{
    pthread_mutex_lock(&guide->lock);
    const struct draw *draw = guide_recall(guide, subject, seed);
    const bool is_seeds_own = !draw || draw->kind == DRAW_FRESH;
    const struct bytes choices =
        is_seeds_own ? (struct bytes){0}
                     : (struct bytes){arena_copy(arena, draw->choices, draw->size), draw->size};
    pthread_mutex_unlock(&guide->lock);
    if (is_seeds_own)
        return generate_unchecked(arena, seed, &subject->mask, checks);
    struct test_case *test =
        generate_unchecked_from(arena, choices_from_bytes(choices), &subject->mask, checks);
    APPEND(arena, test->notes, (struct note){"origin", "fuzz --guided"});
    return test;
}
