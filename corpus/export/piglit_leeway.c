// Says what the verdict allows in each buffer as intervals of bits, which a kernel can check with
// integers alone: undefined values and padding, error bounds, NaNs and flushed denormals.
#include "case/floats.h"
#include "corpus/export/piglit.h"

#include <math.h>

struct planner {
    struct arena *arena;
    const struct test_case *test;
    struct piglit_run *run;
    const struct trace *trace;
    const struct traced_argument *buffer;
    uint8_t *expected;
    bool is_contended;
};

// A trace counts the work-items from 1, group by group.
static size_t global_linear_id(const struct step *run, size_t number)
{
    size_t starts[3] = {0};
    size_t sides[3] = {1, 1, 1};
    size_t rest = number - 1;
    size_t layer = step_work_items(run);
    for (size_t d = run->dimensions; d-- > 0;) {
        const size_t local = MAX(run->local[d], 1);
        layer /= run->global[d];
        starts[d] = rest / (layer * local) * local;
        sides[d] = MIN(local, run->global[d] - starts[d]);
        rest -= starts[d] * layer;
        layer *= sides[d];
    }
    size_t id = 0;
    for (size_t d = 0, stride = 1; d < run->dimensions; stride *= run->global[d++]) {
        id += (starts[d] + rest % sides[d]) * stride;
        rest /= sides[d];
    }
    return id;
}

// The latest event that has written one of the bytes, or 0.
static uint32_t last_writer(const struct planner *planner, size_t offset, size_t size)
{
    const uint32_t *writers = planner->trace->writers.items[planner->buffer->argument];
    uint32_t last = 0;
    for (size_t at = offset; writers && at < offset + size; at++)
        last = MAX(last, writers[at]);
    return last;
}

static void allow(struct planner *planner, uint32_t writer, struct leeway leeway)
{
    const struct step *run = &planner->test->launch.steps.items[planner->run->step];
    const struct event *event = &planner->trace->events.items[writer];
    planner->is_contended |= is_atomic(event->instruction->op) && step_work_items(run) > 1;
    leeway.item = global_linear_id(run, event->item);
    leeway.argument = planner->buffer->argument;
    leeway.expected = load_little_endian(planner->expected + leeway.offset, leeway.size);
    APPEND(planner->arena, planner->run->leeways, leeway);
}

static void allow_anything(struct planner *planner, uint32_t writer, size_t offset, size_t size)
{
    memset(planner->expected + offset, 0, size);
    for (size_t at = offset; at < offset + size; at += sizeof(uint64_t)) {
        const size_t part = MIN(offset + size - at, sizeof(uint64_t));
        allow(planner, writer, (struct leeway){.offset = at, .size = part, .high = UINT64_MAX});
    }
}

// The bits of floats grow with their magnitude, so each sign has an interval of its own.
static void allow_floats(struct planner *planner, uint32_t writer, struct leaf leaf,
                         const struct float_range *range)
{
    const uint32_t width = leaf.type->bits;
    const uint64_t infinity = float_nearest(INFINITY, width);
    for (uint64_t is_negative = 0; is_negative < 2; is_negative++) {
        const uint64_t sign = is_negative << (width - 1);
        const double least = is_negative ? -range->high : range->low;
        const double most = is_negative ? -range->low : range->high;
        struct leeway leeway = {.offset = leaf.offset, .size = leaf.type->size};
        if (least <= most && most >= 0) {
            leeway.low = sign | (least > 0 ? float_nearest(least, width) : 0);
            leeway.high = sign | (most > 0 ? float_nearest(most, width) : 0);
            allow(planner, writer, leeway);
        }
        if (range->may_be_nan) {
            leeway.low = sign | (infinity + 1);
            leeway.high = sign | truncate_bits(UINT64_MAX, width - 1);
            allow(planner, writer, leeway);
        }
    }
}

// As leaf_is_wrong() judges it.
static void plan_leaf(struct planner *planner, struct leaf leaf)
{
    const uint32_t writer = last_writer(planner, leaf.offset, leaf.type->size);
    const struct float_range *range = leaf_range(planner->buffer, leaf);
    const uint64_t bits = load_little_endian(planner->expected + leaf.offset, leaf.type->size);
    const bool is_float = leaf.type->kind == TYPE_FLOAT;
    if (!writer)
        return;
    if (range)
        allow_floats(planner, writer, leaf, range);
    else if (!leaf_is_defined(planner->buffer, leaf))
        allow_anything(planner, writer, leaf.offset, leaf.type->size);
    else if (is_float && float_is_nan(bits, leaf.type->bits))
        allow_floats(planner, writer, leaf, &(struct float_range){.low = 1, .may_be_nan = true});
    else if (is_float && float_may_be_flushed(bits, leaf.type->bits))
        allow_floats(planner, writer, leaf, &(struct float_range){0});
}

// A store to any part of a struct may change its padding.
static void plan_padding(struct planner *planner, size_t start, size_t end)
{
    const size_t size = planner->buffer->type->size;
    const uint32_t writer = end > start ? last_writer(planner, start / size * size, size) : 0;
    if (writer)
        allow_anything(planner, writer, start, end - start);
}

static void plan_buffer(struct planner *planner)
{
    const struct type *type = planner->buffer->type;
    for (size_t start = 0; start < planner->buffer->size; start += type->size) {
        // program-tester itself passes over the fourth lane of a 3-vector.
        const bool has_padding = type->kind != TYPE_VECTOR;
        size_t end = start;
        for (size_t l = 0; l < type->leaves; l++) {
            const struct leaf leaf = type_leaf(type, start / type->size * type->leaves + l);
            plan_padding(planner, end, leaf.offset);
            plan_leaf(planner, leaf);
            end = leaf.offset + leaf.type->size;
        }
        if (has_padding)
            plan_padding(planner, end, start + type->size);
    }
}

static bool is_compared(const struct traced_argument *buffer)
{
    for (size_t l = 0; l < argument_leaf_count(buffer); l++) {
        const struct leaf leaf = type_leaf(buffer->type, l);
        if (leaf_is_defined(buffer, leaf) || leaf_range(buffer, leaf))
            return true;
    }
    return false;
}

bool piglit_plan_run(struct arena *arena, const struct exported *exported, size_t step,
                     struct piglit_run *run, struct error *error)
{
    const size_t arguments = exported->test->launch.steps.items[step].arguments.count;
    *run = (struct piglit_run){.step = step, .expected = NEW(arena, struct bytes, arguments)};
    struct arena scratch = {0};
    struct planner planner = {.arena = arena,
                              .test = exported->test,
                              .run = run,
                              .trace = reference_trace(&scratch, exported->test, step)};
    for (size_t a = 0; planner.trace && a < exported->reference.arguments.count; a++) {
        const struct traced_argument *buffer = &exported->reference.arguments.items[a];
        if (buffer->step != step || !buffer->is_buffer || !is_compared(buffer))
            continue;
        planner.buffer = buffer;
        planner.expected = arena_copy(arena, buffer->bytes, buffer->size);
        run->expected[buffer->argument] = (struct bytes){planner.expected, buffer->size};
        plan_buffer(&planner);
    }
    arena_free(&scratch);
    if (!planner.trace)
        return FAIL(error, "its run is too long to follow; minimise it first");
    return !planner.is_contended ||
           FAIL(error, "program-tester compares whole buffers, and atomics leave a value in one "
                       "that depends on their order");
}
