#include "oracle/explain_value.h"

#include "oracle/computed_values.h"
#include "oracle/explain_sequence.h"

static void add_type(struct text *text, const struct type *type)
{
    struct text name = text_new(text->arena);
    type_describe(&name, type);
    text_add(text, "%.200s%s", name.data, name.length > 200 ? "..." : "");
}

// "member .2[0] of argument 1"
static void add_position(struct text *text, const struct traced_argument *argument, size_t offset)
{
    struct text path = text_new(text->arena);
    if (argument->is_buffer)
        text_add(&path, "[%zu]", offset / argument->type->size);
    const bool is_leaf = type_describe_path(&path, argument->type, offset % argument->type->size);
    if (!is_leaf)
        text_add(text, "padding of ");
    else if (path.length > 0)
        text_add(text, "%s %s of ", *path.data == '.' ? "member" : "element", path.data);
    text_add(text, "%s", argument->name);
}

static void add_constant(struct text *text, const struct test_case *test, size_t step,
                         const struct instruction *constant)
{
    const struct type *type = test->types[constant->type];
    const struct decoration *spec_id =
        module_decoration(&test->module, constant->id, SpvDecorationSpecId);
    text_add(text, "the ");
    add_type(text, type);
    text_add(text, " %sconstant", constant->op == SpvOpConstantNull ? "null " : "");
    if (constant->line)
        text_add(text, " on line %u", constant->line);
    else if (spec_id)
        text_add(text, " %%%u", constant->id);
    if (!spec_id)
        return;
    text_add(text, " (SpecId %u, default ", spec_id->value);
    describe_scalar(text, instruction_literal(constant), type);
    const struct step *set = launch_specialization(&test->launch, step, spec_id->value);
    text_add(text, ", %s", set ? "set to " : "not set");
    if (set)
        describe_scalar(text, load_little_endian(set->spec_value.data, set->spec_value.size), type);
    text_add(text, ")");
}

static bool is_filled_with(uint64_t bits, size_t size, uint8_t byte)
{
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)(bits >> 8 * i) != byte)
            return false;
    return true;
}

// Input bytes tell their own offset, so a wrong value can often be found among them.
static bool add_argument_source(struct text *text, const struct test_case *test,
                                const struct reference *reference, struct origin origin,
                                uint64_t seen)
{
    const struct type *whole = origin.argument->type;
    struct leaf leaf = type_leaf(whole, 0);
    for (size_t i = 1; leaf.offset + leaf.type->size <= origin.offset % whole->size; i++)
        leaf = type_leaf(whole, i);
    const size_t size = leaf.type->size;
    if (is_filled_with(seen, size, POISON_PADDING)) {
        text_add(text, "what the host put in padding");
        return true;
    }
    uint8_t wanted[sizeof seen];
    store_little_endian(wanted, size, seen);
    // Its own argument first.
    for (size_t a = 0; a <= reference->arguments.count; a++) {
        const struct traced_argument *argument =
            a == 0 ? origin.argument : &reference->arguments.items[a - 1];
        if (argument->step != origin.argument->step || (a > 0 && size == 1))
            continue;
        const struct bytes bytes = argument_bytes(
            text->arena,
            &test->launch.steps.items[argument->step].arguments.items[argument->argument],
            argument->type);
        const uint8_t *found = memmem(bytes.data, bytes.size, wanted, size);
        const size_t offset = found ? (size_t)(found - bytes.data) : 0;
        if (found && !(argument == origin.argument && offset == origin.offset)) {
            text_add(text, "the bytes at offset %zu, in ", offset);
            add_position(text, argument, offset);
            return true;
        }
    }
    return false;
}

static bool add_constant_source(struct text *text, const struct test_case *test, size_t step,
                                const struct instruction *constant, uint64_t seen)
{
    const size_t size = test->types[constant->type]->size;
    const uint64_t low = size < sizeof seen ? seen & ((UINT64_C(1) << 8 * size) - 1) : seen;
    if (is_scalar_spec_constant(constant->op) && instruction_literal(constant) == low) {
        text_add(text, "its default");
        return true;
    }
    for (size_t i = 0; low > 1 && i < test->module.code.count; i++) {
        const struct instruction *other = &test->module.code.items[i];
        if (other->op == SpvOpSpecConstant && instruction_literal(other) == low) {
            text_add(text, "the default of ");
            add_constant(text, test, step, other);
            return true;
        }
    }
    return false;
}

static void add_seen_source(struct text *text, const struct test_case *test,
                            const struct reference *reference, const struct mismatch *mismatch,
                            struct origin origin)
{
    struct text source = text_new(text->arena);
    if (is_filled_with(mismatch->seen, mismatch->leaf.type->size, POISON_UNWRITTEN))
        text_add(text, "  nothing was written there\n");
    else if (explain_stale_value(&source, test, mismatch->buffer->step, origin, mismatch->leaf,
                                 mismatch->seen) ||
             (origin.argument &&
              add_argument_source(&source, test, reference, origin, mismatch->seen)) ||
             (origin.constant && add_constant_source(&source, test, mismatch->buffer->step,
                                                     origin.constant, mismatch->seen)))
        text_add(text, "  what was seen matches %s\n", source.data);
}

static void add_others(struct text *text, const struct mismatch *mismatch,
                       const struct result *results, size_t count, size_t index)
{
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        const struct verdict *verdict = &results[i].verdict;
        if (i == index || verdict->outcome == OUTCOME_SKIP ||
            (verdict->outcome == OUTCOME_PASS && !execution_has_values(&verdict->execution)))
            continue;
        text_add(text, "%s%s ",
                 has_any ? ", " : "  other targets: ", result_label(text->arena, &results[i]));
        has_any = true;
        const struct readback *buffer = execution_buffer(
            &verdict->execution, mismatch->buffer->step, mismatch->buffer->argument);
        const struct leaf leaf = mismatch->leaf;
        if (buffer && execution_has_values(&verdict->execution))
            describe_scalar(text,
                            load_little_endian(buffer->bytes.data + leaf.offset, leaf.type->size),
                            leaf.type);
        else
            text_add(text, "(%s)", outcome_name(verdict->outcome));
    }
    text_add(text, "%s", has_any ? "\n" : "");
}

static void add_mismatch(struct text *text, struct tracer *tracer, const struct mismatch *mismatch,
                         bool is_first)
{
    const struct test_case *test = tracer->test;
    const struct reference *reference = tracer->reference;
    const struct traced_argument *buffer = mismatch->buffer;
    const struct leaf leaf = mismatch->leaf;
    text_add(text, "kernel ");
    text_add_quoted(text, test->launch.steps.items[buffer->step].kernel);
    explain_which_run(text, &test->launch, buffer->step);
    if (!leaf.type) {
        text_add(text, " wrote 0x%02x at offset %zu of %s, which has only %zu bytes\n",
                 (unsigned)mismatch->seen, leaf.offset, buffer->name, buffer->size);
        return;
    }
    text_add(text, ", ");
    add_position(text, buffer, leaf.offset);
    text_add(text, ": expected ");
    const struct float_range *range = leaf_range(buffer, leaf);
    if (range)
        range_write(text, range, NOTATION_FLOATS);
    else
        describe_scalar(text, mismatch->expected, leaf.type);
    text_add(text, ", seen ");
    if (mismatch->is_undefined) {
        text_add(text, "an undefined value\n");
        return;
    }
    describe_scalar(text, mismatch->seen, leaf.type);
    text_add(text, "\n");
    if (range && !is_filled_with(mismatch->seen, leaf.type->size, POISON_UNWRITTEN))
        range_explain(text, range, mismatch->seen);
    if (buffer->tags[leaf.offset] == TAG_PRESCRIBED)
        text_add(text,
                 "  this is an edge case of a function, where the specification allows no error\n");

    const bool is_computed = signature_is_computed(&mismatch->signature);
    if (mismatch->culprit)
        text_add(
            text,
            "  %s\n  that is the first instruction on its way that fails in a kernel of its own\n",
            mismatch->culprit);
    else if (is_computed && is_first)
        tracer_describe(tracer, text, mismatch);
    const struct origin origin = is_computed || mismatch->culprit
                                     ? (struct origin){0}
                                     : reference_origin(test, reference, buffer->tags[leaf.offset]);
    if (origin.argument == buffer && origin.offset == leaf.offset) {
        text_add(text, "  the kernel should leave it as it was\n");
        return;
    }
    if (origin.argument || origin.constant)
        text_add(text, "  it should come from ");
    if (origin.constant) {
        add_constant(text, test, buffer->step, origin.constant);
        text_add(text, "\n");
    } else if (origin.argument) {
        add_position(text, origin.argument, origin.offset);
        text_add(text, ", at offset %zu of ", origin.offset % origin.argument->type->size);
        add_type(text, origin.argument->type);
        text_add(text, "\n");
    }
    add_seen_source(text, test, reference, mismatch, origin);
}

void explain_wrong_values(struct text *text, const struct test_case *test,
                          const struct reference *reference, const struct result *results,
                          size_t count, size_t index, const struct signature *signature)
{
    const struct verdict *verdict = &results[index].verdict;
    struct arena scratch = {0};
    struct tracer tracer = {.arena = &scratch,
                            .test = test,
                            .reference = verdict->followed ? verdict->followed : reference};
    size_t shown = 0;
    for (size_t i = 0; i < verdict->mismatches.count; i++) {
        const struct mismatch *mismatch = &verdict->mismatches.items[i];
        if (signature && !signature_covers(signature, &mismatch->signature))
            continue;
        shown++;
        bool is_first = true;
        for (const struct mismatch *earlier = verdict->mismatches.items; earlier < mismatch;
             earlier++)
            is_first &= !signature_covers(&earlier->signature, &mismatch->signature);
        add_mismatch(text, &tracer, mismatch, is_first);
        if (mismatch->leaf.type)
            add_others(text, mismatch, results, count, index);
    }
    arena_free(&scratch);
    if (verdict->mismatch_count > shown)
        text_add(text, "and %zu more wrong value%s\n", verdict->mismatch_count - shown,
                 verdict->mismatch_count - shown == 1 ? "" : "s");
}

const char *explain_leaf(struct arena *arena, const struct test_case *test,
                         const struct reference *reference, const struct traced_argument *buffer,
                         size_t offset)
{
    struct text text = text_new(arena);
    add_position(&text, buffer, offset);
    const struct origin origin = reference_origin(test, reference, buffer->tags[offset]);
    const struct decoration *spec_id =
        origin.constant ? module_decoration(&test->module, origin.constant->id, SpvDecorationSpecId)
                        : NULL;
    if (origin.argument) {
        text_add(&text, ", from ");
        add_position(&text, origin.argument, origin.offset);
    } else if (spec_id) {
        text_add(&text, ", from SpecId %u", spec_id->value);
    }
    return text.data;
}
