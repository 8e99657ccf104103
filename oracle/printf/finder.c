#include "oracle/printf/finder.h"

#include <ctype.h>

// About a second's worth.
enum { MOST_STEPS = 200 * 1000 * 1000, STEPS_PER_FLOAT = 200, BYTES_PER_STEP = 16 };
// As for "infinity", a NaN's payload, or all the digits of %a.
enum { MOST_EXTRA_CHARACTERS = 32 };

struct finder finder_new(struct arena *arena, const char *text)
{
    return (struct finder){.arena = arena,
                           .text = text,
                           .length = strlen(text),
                           .may_follow_number = true,
                           .may_precede_number = true};
}

bool finder_is_spent(const struct finder *finder)
{
    return finder->steps > MOST_STEPS;
}

// Adds where a piece that begins at `start` can end.
static void add_ends(struct finder *finder, const struct piece *piece, size_t start, size_t side)
{
    const char *text = finder->text + start;
    size_t least = 0;
    size_t most = 0;
    if (piece->kind == PIECE_LITERAL) {
        least = most = strlen(piece->text);
        if (strncmp(text, piece->text, most) != 0)
            return;
    } else if (piece->kind == PIECE_OPEN) {
        // One character may be a newline, for %c.
        most = MAX(strcspn(text, "\n"), *text != '\0');
    } else {
        least = 1;
        const size_t longest =
            piece->kind == PIECE_FLOAT ? strlen(piece->text) + MOST_EXTRA_CHARACTERS : SIZE_MAX;
        while (most < longest && text[most] &&
               (isalnum((unsigned char)text[most]) || strchr(" +-.()_", text[most])))
            most++;
    }
    for (size_t length = least; length <= most; length++) {
        finder->steps += 1 + finder->ends[side].count + (piece->number ? STEPS_PER_FLOAT : 0);
        bool is_new = !finder_is_spent(finder);
        for (size_t e = 0; is_new && e < finder->ends[side].count; e++)
            is_new = finder->ends[side].items[e] != start + length;
        if (is_new && (!piece->number || float_text_is_right(piece->number, text, length)))
            APPEND(finder->arena, finder->ends[side], start + length);
    }
}

static bool splits_number(const struct finder *finder, size_t at)
{
    const char *text = finder->text + at;
    return at > 0 && isdigit((unsigned char)*text) && strchr("-.0123456789", text[-1]);
}

bool finder_at(struct finder *finder, const struct pieces *pieces, size_t start, struct span *found)
{
    finder->steps++;
    if (!finder->may_follow_number && splits_number(finder, start))
        return false;
    finder->ends[0].count = 0;
    APPEND(finder->arena, finder->ends[0], start);
    size_t side = 0;
    for (size_t p = 0; p < pieces->count && finder->ends[side].count > 0; p++, side = !side) {
        finder->ends[!side].count = 0;
        for (size_t e = 0; e < finder->ends[side].count; e++)
            add_ends(finder, &pieces->items[p], finder->ends[side].items[e], !side);
    }
    *found = (struct span){start, SIZE_MAX};
    for (size_t e = 0; e < finder->ends[side].count; e++) {
        const size_t end = finder->ends[side].items[e];
        if (finder->may_precede_number || !splits_number(finder, end))
            found->end = MIN(found->end, end);
    }
    return found->end != SIZE_MAX;
}

bool finder_next(struct finder *finder, const struct pieces *pieces, struct span within,
                 struct span *found)
{
    const struct piece *first = &pieces->items[0];
    for (size_t at = within.start; at < within.end && !finder_is_spent(finder); at++) {
        if (first->kind == PIECE_LITERAL) {
            const char *next =
                memmem(finder->text + at, finder->length - at, first->text, strlen(first->text));
            const size_t place = next ? (size_t)(next - finder->text) : finder->length;
            finder->steps += (place - at) / BYTES_PER_STEP;
            at = place;
        }
        if (at < within.end && finder_at(finder, pieces, at, found))
            return true;
    }
    return false;
}
