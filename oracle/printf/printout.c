#include "oracle/printf/printout.h"

void pieces_add(struct arena *arena, struct pieces *pieces, struct piece piece)
{
    struct piece *last = pieces->count ? &pieces->items[pieces->count - 1] : NULL;
    if (piece.kind == PIECE_LITERAL && last && last->kind == PIECE_LITERAL)
        last->text = arena_format(arena, "%s%s", last->text, piece.text);
    else if (piece.kind != PIECE_LITERAL || *piece.text)
        APPEND(arena, *pieces, piece);
}

bool pieces_are_literal(const struct pieces *pieces)
{
    return pieces->count == 1 && pieces->items[0].kind == PIECE_LITERAL;
}

const char *pieces_text(struct arena *arena, const struct pieces *pieces)
{
    struct text text = text_new(arena);
    for (size_t p = 0; p < pieces->count; p++)
        text_add(&text, "%s", pieces->items[p].text);
    return text.data;
}

const struct printout *printout_of(const struct printout *latest, size_t step)
{
    static const struct printout nothing;
    while (latest && latest->step != step)
        latest = latest->earlier;
    return latest ? latest : &nothing;
}

const char *printout_text(struct arena *arena, const struct printout *printout)
{
    struct text text = text_new(arena);
    for (size_t c = 0; c < printout->calls.count; c++)
        text_add(&text, "%s", pieces_text(arena, &printout->calls.items[c].pieces));
    return text.data;
}
