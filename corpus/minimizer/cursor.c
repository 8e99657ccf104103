#include "corpus/minimizer/cursor.h"

enum {
    SMALL_MODULE = 40, // instructions
    // While a large module shrinks fast, a pass yields after this many refusals in a row. What it
    // leaves is cheaper to search when the other passes have had their turn.
    PATIENCE = 8,
    // Some edits only simplify. They must not go on for ever.
    MOST_ROUNDS_WITHOUT_SHRINKING = 8,
};

struct cursor cursor_new(size_t size)
{
    return (struct cursor){
        .last_pass = SIZE_MAX, .is_hasty = true, .round_start_size = size, .least_size = size};
}

void cursor_note_inconclusive(struct cursor *at)
{
    at->round_is_inconclusive = true;
    at->last_inconclusive = at->pass;
    at->last_pass = SIZE_MAX;
}

bool cursor_start_round(struct cursor *at, size_t size)
{
    at->last_pass = at->last_inconclusive;
    if (!at->round_is_inconclusive ||
        at->rounds_without_shrinking >= MOST_ROUNDS_WITHOUT_SHRINKING) {
        if (at->is_thorough || size <= SMALL_MODULE)
            return false;
        at->is_thorough = true;
        at->last_pass = SIZE_MAX;
    } else if (size < at->least_size) {
        at->is_thorough &= size > SMALL_MODULE;
    }
    at->rounds_without_shrinking = size < at->least_size ? 0 : at->rounds_without_shrinking + 1;
    at->least_size = MIN(at->least_size, size);
    at->is_hasty = size < at->round_start_size - at->round_start_size / 4;
    at->round_start_size = size;
    at->round_is_inconclusive = false;
    at->pass = 0;
    return true;
}

void cursor_lose_patience(struct cursor *at, size_t size)
{
    if (at->is_hasty && at->refusals >= PATIENCE && size > SMALL_MODULE) {
        cursor_note_inconclusive(at);
        at->end = 0;
        at->chunk = 1;
    }
}

bool cursor_is_due(const struct cursor *at, const struct pass *pass, size_t size, unsigned holding)
{
    const bool is_last_round = at->rounds_without_shrinking >= MOST_ROUNDS_WITHOUT_SHRINKING;
    holding |= IS_FINAL | ADDS_INPUTS | (size > SMALL_MODULE ? IF_LARGE : 0) |
               (!at->round_is_inconclusive || is_last_round ? IF_STUCK : 0) |
               (at->is_thorough ? IF_THOROUGH | IF_IT_COMPUTES : 0);
    return !(pass->when & ~holding) && (at->pass <= at->last_pass || (pass->when & IF_STUCK));
}
