#include "oracle/byte_map.h"

enum { MOST_MAPS = 3, MOST_BYTES = 128, BYTES_BEFORE_WRONG = 32, MOST_TYPE_LETTERS = 200 };

struct byte_map {
    const struct traced_argument *argument;
    const uint8_t *expected;
    uint8_t *seen;
    bool *is_seen; // as part of a wrong value
    bool has_wrong;
    size_t first_wrong;
};

static void mark(struct byte_map *map, size_t offset, uint8_t seen)
{
    // A member can be read twice, and go wrong in different bytes.
    if (!map->is_seen[offset] || seen != map->expected[offset])
        map->seen[offset] = seen;
    map->is_seen[offset] = true;
    if (seen != map->expected[offset] && (!map->has_wrong || offset < map->first_wrong)) {
        map->has_wrong = true;
        map->first_wrong = offset;
    }
}

static bool are_in_one_leaf(const struct traced_argument *argument, size_t first, size_t last)
{
    for (size_t i = 0; i < argument_leaf_count(argument); i++) {
        const struct leaf leaf = type_leaf(argument->type, i);
        if (first < leaf.offset + leaf.type->size)
            return first >= leaf.offset && last < leaf.offset + leaf.type->size;
    }
    return false;
}

// A copy keeps each byte's own tag. A number that is widened or narrowed has the tag of its lowest
// byte in all, and the bytes that widening adds come from nowhere.
static struct origin origin_of_byte(const struct test_case *test, const struct reference *reference,
                                    const struct traced_argument *buffer, struct leaf leaf,
                                    size_t at)
{
    size_t lowest = at;
    while (lowest > leaf.offset && buffer->tags[lowest - 1] == buffer->tags[at])
        lowest--;
    struct origin origin = reference_origin(test, reference, buffer->tags[at]);
    if (!origin.argument || origin.argument->is_buffer ||
        (at > lowest &&
         !are_in_one_leaf(origin.argument, origin.offset, origin.offset + at - lowest)))
        return (struct origin){0};
    origin.offset += at - lowest;
    return origin;
}

// In the buffer, and in the value arguments that its bytes should have been copied from.
static void mark_wrong_leaves(const struct test_case *test, const struct reference *reference,
                              const struct readback *readback, struct byte_map *maps, size_t index)
{
    const uint8_t *seen = readback->bytes.data;
    const struct traced_argument *buffer = maps[index].argument;
    for (size_t i = 0; i < argument_leaf_count(buffer); i++) {
        const struct leaf leaf = type_leaf(buffer->type, i);
        const size_t size = leaf.type->size;
        if (!readback_is_wrong(buffer, leaf, readback))
            continue;
        for (size_t at = leaf.offset; at < leaf.offset + size; at++) {
            mark(&maps[index], at, seen[at]);
            const struct origin origin = origin_of_byte(test, reference, buffer, leaf, at);
            if (!origin.argument)
                continue;
            struct byte_map *source = &maps[origin.argument - reference->arguments.items];
            if (source->expected[origin.offset] == buffer->bytes[at])
                mark(source, origin.offset, seen[at]);
        }
    }
}

struct rows {
    struct text offset, member, expected, seen;
};

// A column is a leaf, or with no type the padding from `leaf.offset` to `end`.
static void add_column(struct rows *rows, const struct byte_map *map, struct leaf leaf, size_t end)
{
    struct arena *arena = rows->offset.arena;
    const struct traced_argument *argument = map->argument;
    struct text member = text_new(arena);
    if (leaf.type && argument->is_buffer)
        text_add(&member, "[%zu]", leaf.offset / argument->type->size);
    if (leaf.type)
        type_describe_path(&member, argument->type, leaf.offset % argument->type->size);
    if (member.length == 0)
        text_add(&member, "%s", leaf.type ? "value" : "pad");
    const bool is_defined = leaf.type && (!argument->is_buffer || leaf_is_defined(argument, leaf) ||
                                          leaf_range(argument, leaf));
    struct text expected = text_new(arena);
    struct text seen = text_new(arena);
    for (size_t at = leaf.offset; at < end; at++) {
        text_add(&expected, "%s",
                 is_defined  ? arena_format(arena, "%02x", map->expected[at])
                 : leaf.type ? "??"
                             : "..");
        text_add(&seen, "%s", map->is_seen[at] ? arena_format(arena, "%02x", map->seen[at]) : "..");
    }
    const char *offset = arena_format(arena, "%zu", leaf.offset);
    const int width = (int)MAX(MAX(strlen(offset), member.length), expected.length);
    text_add(&rows->offset, " %-*s", width, offset);
    text_add(&rows->member, " %-*s", width, member.data);
    text_add(&rows->expected, " %-*s", width, expected.data);
    text_add(&rows->seen, " %-*s", width, seen.data);
}

static void add_row(struct text *text, const char *name, const struct text *row)
{
    size_t length = row->length;
    while (length > 0 && row->data[length - 1] == ' ')
        length--;
    text_add(text, "%-8s%.*s\n", name, (int)length, row->data);
}

static void add_map(struct text *text, const struct test_case *test, const struct byte_map *map)
{
    struct arena *arena = text->arena;
    const struct traced_argument *argument = map->argument;
    struct rows rows = {text_new(arena), text_new(arena), text_new(arena), text_new(arena)};
    size_t next = 0;
    while (map->first_wrong >= MOST_BYTES &&
           type_leaf(argument->type, next).offset + BYTES_BEFORE_WRONG < map->first_wrong)
        next++;
    const size_t start = type_leaf(argument->type, next).offset;
    const size_t limit = MIN(argument->size, start + MOST_BYTES);
    size_t at = start;
    while (at < limit) {
        const struct leaf leaf = next < argument_leaf_count(argument)
                                     ? type_leaf(argument->type, next)
                                     : (struct leaf){.offset = limit};
        const bool is_leaf = leaf.type && leaf.offset == at;
        const size_t end = is_leaf ? at + leaf.type->size : MIN(leaf.offset, limit);
        add_column(&rows, map, is_leaf ? leaf : (struct leaf){.offset = at}, end);
        next += is_leaf;
        at = end;
    }
    struct text type = text_new(arena);
    type_describe(&type, argument->type);
    text_add(text, "%s of kernel ", argument->name);
    text_add_quoted(text, test->launch.steps.items[argument->step].kernel);
    text_add(text, ", %s%.*s%s", argument->is_buffer ? "a buffer of " : "", MOST_TYPE_LETTERS,
             type.data, type.length > MOST_TYPE_LETTERS ? "..." : "");
    if (at - start < argument->size)
        text_add(text, ", bytes %zu to %zu of %zu", start, at - 1, argument->size);
    text_add(text, "\n");
    add_row(text, "offset", &rows.offset);
    add_row(text, "member", &rows.member);
    add_row(text, "expected", &rows.expected);
    if (map->has_wrong)
        add_row(text, "seen", &rows.seen);
}

const char *byte_map(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, const struct execution *execution)
{
    const size_t count = reference->status == REFERENCE_FINISHED ? reference->arguments.count : 0;
    struct byte_map *maps = NEW(arena, struct byte_map, count);
    for (size_t a = 0; a < count; a++) {
        const struct traced_argument *traced = &reference->arguments.items[a];
        const struct argument *given =
            &test->launch.steps.items[traced->step].arguments.items[traced->argument];
        maps[a] = (struct byte_map){
            .argument = traced,
            .expected =
                traced->is_buffer ? traced->bytes : argument_bytes(arena, given, traced->type).data,
            .seen = NEW(arena, uint8_t, traced->size),
            .is_seen = NEW(arena, bool, traced->size)};
    }
    bool has_wrong = false;
    for (size_t a = 0; a < count && execution_has_values(execution); a++) {
        const struct readback *seen =
            execution_buffer(execution, maps[a].argument->step, maps[a].argument->argument);
        if (seen && maps[a].argument->is_buffer)
            mark_wrong_leaves(test, reference, seen, maps, a);
        has_wrong |= maps[a].has_wrong;
    }
    struct text text = text_new(arena);
    for (size_t a = 0, shown = 0; a < count && shown < MOST_MAPS; a++) {
        const struct type *type = maps[a].argument->type;
        if (has_wrong ? maps[a].has_wrong : type->kind == TYPE_STRUCT && type->leaves > 0) {
            add_map(&text, test, &maps[a]);
            shown++;
        }
    }
    return text.data;
}
