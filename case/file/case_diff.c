// An edit renumbers the ids after it, so a plain diff would show most lines. This one aligns the
// lines with their ids left out, gives the new ids the old names, and then compares.
#include "case/file/case_diff.h"

#include "case/file/case_file.h"
#include "case/spirv_tools.h"

#include <ctype.h>

enum { MOST_LINES = 600 };

struct line {
    struct strings words;
    const char *shape;    // the words, with "%" for each id
    const char *names;    // of its ids, without their digits
    struct line *partner; // in the other listing, or NULL
};

struct listing {
    struct line *items;
    size_t count, capacity;
};

struct renaming {
    struct arena *arena;
    struct strings from, to;
};

const char *case_listing(struct arena *arena, const struct test_case *test)
{
    struct text text = text_new(arena);
    case_write_launch(&text, "; ", test, NOTATION_FLOATS, false);
    text_add(&text, "%s", spirv_disassemble(arena, &test->module));
    return text.data;
}

static void add_without_digits(struct text *text, const char *word)
{
    for (; *word; word++)
        if (!isdigit((unsigned char)*word))
            text_append(text, word, 1);
}

static struct listing read_listing(struct arena *arena, const char *text)
{
    struct listing listing = {0};
    const struct strings lines = split_lines(arena, text);
    for (size_t l = 0; l < lines.count; l++) {
        struct line line = {0};
        struct text shape = text_new(arena);
        struct text names = text_new(arena);
        for (char *rest = arena_strdup(arena, lines.items[l]); rest;) {
            const char *word = strsep(&rest, " ");
            if (*word) {
                APPEND(arena, line.words, word);
                text_add(&shape, "%s ", *word == '%' ? "%" : word);
                add_without_digits(&names, *word == '%' ? word : "");
            }
        }
        line.shape = shape.data;
        line.names = names.data;
        if (line.words.count > 0)
            APPEND(arena, listing, line);
    }
    return listing;
}

// Lines of one shape can be partners, and better ones if their ids have the same names too.
static int likeness(const struct line *a, const struct line *b)
{
    return same_string(a->shape, b->shape) ? 2 + same_string(a->names, b->names) : 0;
}

// By their heaviest common subsequence.
static void align(struct arena *arena, struct listing a, struct listing b)
{
    const size_t row = b.count + 1;
    int *best = NEW(arena, int, (a.count + 1) * row);
    for (size_t i = a.count; i-- > 0;) {
        for (size_t j = b.count; j-- > 0;) {
            const int paired = best[(i + 1) * row + j + 1] + likeness(&a.items[i], &b.items[j]);
            const int unpaired = MAX(best[(i + 1) * row + j], best[i * row + j + 1]);
            best[i * row + j] = MAX(paired, unpaired);
        }
    }
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        const int like = likeness(&a.items[i], &b.items[j]);
        if (like > 0 && best[i * row + j] == best[(i + 1) * row + j + 1] + like) {
            a.items[i].partner = &b.items[j];
            b.items[j++].partner = &a.items[i++];
        } else if (best[i * row + j] == best[(i + 1) * row + j]) {
            i++;
        } else {
            j++;
        }
    }
}

static size_t index_of(const struct strings *words, const char *word)
{
    size_t index = 0;
    while (index < words->count && !same_string(words->items[index], word))
        index++;
    return index;
}

static bool has(const struct strings *words, const char *word)
{
    return index_of(words, word) < words->count;
}

// No two ids get one name.
static void offer_name(struct renaming *renaming, const char *id, const char *name)
{
    if (*id != '%' || has(&renaming->from, id) || has(&renaming->to, name))
        return;
    APPEND(renaming->arena, renaming->from, id);
    APPEND(renaming->arena, renaming->to, name);
}

static bool defines(struct listing listing, const char *id)
{
    for (size_t l = 0; l < listing.count; l++)
        if (same_string(listing.items[l].words.items[0], id))
            return true;
    return false;
}

static struct renaming rename_ids(struct arena *arena, struct listing before, struct listing after)
{
    struct renaming renaming = {.arena = arena};
    const struct line *end = after.items + after.count;
    for (const struct line *line = after.items; line < end; line++)
        if (line->partner)
            offer_name(&renaming, line->words.items[0], line->partner->words.items[0]);
    // A constant is named after its value, so another's name would mislead.
    for (const struct line *line = after.items; line < end; line++)
        if (strstr(line->shape, " = OpConstant "))
            offer_name(&renaming, line->words.items[0], line->words.items[0]);
    // An instruction that has changed is known by its uses.
    for (const struct line *line = after.items; line < end; line++)
        for (size_t w = 1; line->partner && w < line->words.count; w++)
            offer_name(&renaming, line->words.items[w], line->partner->words.items[w]);
    for (const struct line *line = after.items; line < end; line++) {
        const char *id = line->words.items[0];
        if (!defines(before, id))
            offer_name(&renaming, id, id);
        offer_name(&renaming, id, arena_format(arena, "%%new_%s", id + 1));
    }
    return renaming;
}

static const char *written(const struct renaming *renaming, const struct line *line)
{
    struct text text = text_new(renaming->arena);
    for (size_t w = 0; w < line->words.count; w++) {
        const size_t index = index_of(&renaming->from, line->words.items[w]);
        text_add(&text, "%s%s", w ? " " : "",
                 index < renaming->from.count ? renaming->to.items[index] : line->words.items[w]);
    }
    return text.data;
}

const char *listing_diff(struct arena *arena, const char *before, const char *after)
{
    const struct listing a = read_listing(arena, before);
    const struct listing b = read_listing(arena, after);
    if (a.count > MOST_LINES || b.count > MOST_LINES)
        return NULL;
    align(arena, a, b);
    const struct renaming none = {.arena = arena};
    const struct renaming renaming = rename_ids(arena, a, b);
    struct text diff = text_new(arena);
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        const bool is_removed = i < a.count && !a.items[i].partner;
        const bool is_added = !is_removed && j < b.count && !b.items[j].partner;
        const char *old = is_added ? NULL : written(&none, &a.items[i++]);
        const char *new = is_removed ? NULL : written(&renaming, &b.items[j++]);
        if (old && new &&same_string(old, new))
            continue;
        if (old)
            text_add(&diff, "- %s\n", old);
        if (new)
            text_add(&diff, "+ %s\n", new);
    }
    return diff.data;
}
