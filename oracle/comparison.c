#include "oracle/comparison.h"

static bool is_written(const struct traced_argument *buffer, struct leaf leaf)
{
    for (size_t at = leaf.offset; at < leaf.offset + leaf.type->size; at++)
        if (buffer->tags[at] != buffer->first_tag + at)
            return true;
    return false;
}

// `seen` may be NULL.
static void count_by_reference(const struct traced_argument *buffer, const struct readback *seen,
                               struct comparison *comparison)
{
    const size_t leaves = argument_leaf_count(buffer);
    for (size_t i = 0; i < leaves; i++) {
        const struct leaf leaf = type_leaf(buffer->type, i);
        if (is_written(buffer, leaf))
            ++*((leaf_is_defined(buffer, leaf) || leaf_range(buffer, leaf)) &&
                        (!seen || readback_tells(seen, leaf))
                    ? &comparison->compared
                    : &comparison->not_compared);
    }
}

// With no reference, a value counts as written if the target has changed it.
static void count_by_change(const struct test_case *test, const struct readback *buffer,
                            bool has_peers, struct comparison *comparison)
{
    struct arena arena = {0};
    const struct step *run = &test->launch.steps.items[buffer->step];
    const struct argument *argument = &run->arguments.items[buffer->argument];
    const struct type *type = case_argument_type(test, run, buffer->argument);
    const struct bytes before = argument_bytes(&arena, argument, type);
    for (size_t i = 0; i < argument->count * type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        if (memcmp(before.data + leaf.offset, buffer->bytes.data + leaf.offset, leaf.type->size) !=
            0)
            ++*(has_peers && leaf.type->kind != TYPE_POINTER ? &comparison->compared
                                                             : &comparison->not_compared);
    }
    arena_free(&arena);
}

static struct comparison count_buffers(const struct reference *reference,
                                       const struct execution *execution)
{
    struct comparison comparison = {0};
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        if (buffer->is_buffer)
            count_by_reference(buffer, execution_buffer(execution, buffer->step, buffer->argument),
                               &comparison);
    }
    return comparison;
}

struct comparison comparison_by_reference(const struct reference *reference)
{
    return count_buffers(reference, &(struct execution){0});
}

struct comparison comparison_of(const struct test_case *test, const struct reference *reference,
                                const struct verdict *verdict)
{
    const struct execution *execution = &verdict->execution;
    reference = verdict->followed ? verdict->followed : reference;
    if (reference->status == REFERENCE_FINISHED) {
        const struct comparison all = count_buffers(reference, execution);
        return execution_has_values(execution)
                   ? all
                   : (struct comparison){0, all.compared + all.not_compared};
    }
    struct comparison comparison = {0};
    for (size_t b = 0; b < execution->buffers.count && execution_has_values(execution); b++)
        count_by_change(test, &execution->buffers.items[b], verdict->has_peers, &comparison);
    return comparison;
}

const char *comparison_describe(struct arena *arena, const struct reference *reference,
                                struct comparison comparison)
{
    const bool has_reference = reference->status == REFERENCE_FINISHED;
    const size_t written = comparison.compared + comparison.not_compared;
    struct text text = text_new(arena);
    if ((written == 0 && !reference->printout) || comparison.compared < comparison.not_compared)
        text_add(&text, "warning: ");
    if (written == 0)
        text_add(&text, "no value was compared, since the kernel changes none");
    else
        text_add(&text, "%zu of %zu written value%s compared%s", comparison.compared, written,
                 written == 1 ? "" : "s",
                 !has_reference && comparison.compared ? ", with the other targets only" : "");
    if (has_reference && comparison.not_compared > 0)
        text_add(&text, "; the others have no error bound, or are undefined or addresses");
    return text.data;
}
