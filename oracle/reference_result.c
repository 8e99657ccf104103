// Reads the reference's result.
#include "oracle/reference.h"

#include <ctype.h>

struct origin reference_origin(const struct test_case *test, const struct reference *reference,
                               byte_tag tag)
{
    const uint32_t bound = test->module.bound;
    if (tag >= TAG_FIRST_ORIGIN && tag < TAG_FIRST_ORIGIN + 2 * bound)
        return (struct origin){
            .constant = module_definition(&test->module, (tag - TAG_FIRST_ORIGIN) % bound)};
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *argument = &reference->arguments.items[a];
        if (tag >= argument->first_tag && tag - argument->first_tag < argument->size)
            return (struct origin){.argument = argument, .offset = tag - argument->first_tag};
    }
    return (struct origin){0};
}

size_t argument_leaf_count(const struct traced_argument *argument)
{
    return argument->size / argument->type->size * argument->type->leaves;
}

bool leaf_is_defined(const struct traced_argument *buffer, struct leaf leaf)
{
    for (size_t i = 0; i < leaf.type->size; i++)
        if (!tag_is_known(buffer->tags[leaf.offset + i]))
            return false;
    return leaf.type->kind != TYPE_POINTER;
}

const struct float_range *tags_range(const struct float_ranges *ranges, const byte_tag *tags,
                                     size_t size)
{
    const size_t number = (tags[0] - TAG_RANGE) / sizeof(double);
    if (tags[0] < TAG_RANGE || number >= ranges->count || ranges->items[number].width != 8 * size)
        return NULL;
    for (size_t at = 0; at < size; at++)
        if (tags[at] != range_tag(number, at))
            return NULL;
    return &ranges->items[number];
}

const struct float_range *leaf_range(const struct traced_argument *buffer, struct leaf leaf)
{
    return leaf.type->kind == TYPE_POINTER
               ? NULL
               : tags_range(&buffer->ranges, buffer->tags + leaf.offset, leaf.type->size);
}

static void write_expected(struct text *text, const struct traced_argument *buffer,
                           const struct type *type, size_t offset)
{
    const size_t longest_text = 2000;
    if (!type_is_composite(type)) {
        const struct float_range *range = leaf_range(buffer, (struct leaf){type, offset});
        if (range)
            range_write(text, range, NOTATION_BITS);
        else if (leaf_is_defined(buffer, (struct leaf){type, offset}))
            write_scalar(text, load_little_endian(buffer->bytes + offset, type->size), type,
                         NOTATION_BITS);
        else
            text_add(text, "?");
        return;
    }
    for (size_t i = 0; i < type->count; i++) {
        text_add(text, "%s", i ? ", " : "{");
        if (text->length > longest_text) {
            text_add(text, "...");
            break;
        }
        write_expected(text, buffer, type_child(type, i), offset + type_child_offset(type, i));
    }
    text_add(text, "}");
}

// In either notation, since a person may have copied the line from a report.
static bool says_the_same(struct arena *arena, const char *a, const char *b,
                          const struct type *element)
{
    a = expected_with_floats(arena, a, element);
    b = expected_with_floats(arena, b, element);
    for (;; a++, b++) {
        a += strspn(a, " \t");
        b += strspn(b, " \t");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}

size_t reference_annotate(struct arena *arena, const struct reference *reference,
                          struct test_case *test)
{
    size_t stale_line = 0;
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        if (!buffer->is_buffer || reference->status != REFERENCE_FINISHED)
            continue;
        struct argument *argument =
            &test->launch.steps.items[buffer->step].arguments.items[buffer->argument];
        struct text text = text_new(arena);
        const struct type whole = {
            .kind = TYPE_ARRAY, .element = buffer->type, .count = argument->count};
        write_expected(&text, buffer, &whole, 0);
        if (!stale_line && argument->expected &&
            !says_the_same(arena, argument->expected, text.data, buffer->type)) {
            // Older files have "?" for a range.
            struct traced_argument plain = *buffer;
            plain.ranges.count = 0;
            struct text older = text_new(arena);
            write_expected(&older, &plain, &whole, 0);
            stale_line = says_the_same(arena, argument->expected, older.data, buffer->type)
                             ? 0
                             : argument->line;
        }
        argument->expected = text.data;
    }
    return stale_line;
}

bool reference_of_generated(struct arena *arena, const struct test_case *test,
                            struct reference *reference, struct error *error)
{
    *reference = reference_run(arena, test);
    const char *origin = notes_find(&test->notes, "origin");
    const bool has_finished = reference->status == REFERENCE_FINISHED;
    return (has_finished && !reference->has_overflow) ||
           FAIL(error, "a bug in spirvet's generators (%s): %s", origin ? origin : "from choices",
                has_finished ? "an overflow" : reference->reason);
}
