// One run as a [test] section. All data is written as unsigned integers: program-tester would take
// -0 for 0 in a float, and it has no structs.
#include "corpus/export/piglit.h"

#include <inttypes.h>

enum { PIGLIT_GUARD_BYTES = 16, MOST_LANES = 16, LINE_WIDTH = 76 };

struct section {
    struct text *config;
    size_t numbers;
};

// How bytes become numbers.
struct form {
    size_t unit;
    bool is_triple; // every fourth is left out
};

static const char *unit_name(size_t unit)
{
    return unit == 1 ? "uchar" : unit == 2 ? "ushort" : unit == 4 ? "uint" : "ulong";
}

// That of the smallest scalar, if all are a whole number of it.
static size_t smallest_unit(const struct type *type)
{
    size_t sizes = type->size | sizeof(uint64_t);
    for (size_t l = 0; l < type->leaves; l++)
        sizes |= type_leaf(type, l).type->size;
    return sizes & (0 - sizes);
}

// The length of the shortest start that repeats to the end.
static size_t period_of(const uint64_t *numbers, size_t count)
{
    size_t period = 1;
    while (memcmp(numbers, numbers + period, (count - period) * sizeof *numbers) != 0)
        period++;
    return period;
}

static void write_numbers(struct section *section, struct bytes bytes, struct form form,
                          bool may_repeat)
{
    struct text *config = section->config;
    uint64_t *numbers = NEW(config->arena, uint64_t, bytes.size / form.unit);
    size_t count = 0;
    for (size_t i = 0; i < bytes.size / form.unit; i++)
        if (!form.is_triple || i % 4 != 3)
            numbers[count++] = load_little_endian(bytes.data + i * form.unit, form.unit);
    const size_t period = may_repeat ? period_of(numbers, count) : count;
    const size_t written = period <= count / 2 ? period : count;
    text_add(config, written < count ? " repeat" : "");
    const char *newline = memrchr(config->data, '\n', config->length);
    size_t line_start = (size_t)(newline - config->data);
    for (size_t i = 0; i < written; i++) {
        const char *number =
            arena_format(config->arena, numbers[i] < 10 ? " %" PRIu64 : " 0x%" PRIx64, numbers[i]);
        if (config->length - line_start + strlen(number) > LINE_WIDTH) {
            text_add(config, " \\\n   ");
            line_start = config->length - strlen("\n   ");
        }
        text_add(config, "%s", number);
    }
    text_add(config, "\n");
    section->numbers += written;
}

static void write_buffer(struct section *section, const char *key, size_t index, struct bytes bytes,
                         const struct type *type)
{
    const struct form form = {smallest_unit(type), type->kind == TYPE_VECTOR && type->count == 3};
    text_add(section->config, "%s: %zu buffer %s%s[%zu]", key, index, unit_name(form.unit),
             form.is_triple ? "3" : "", bytes.size / form.unit / (form.is_triple ? 4 : 1));
    write_numbers(section, bytes, form, true);
}

// Any vector of the right size will do, since clSetKernelArg takes only bytes. Returns its unit.
static size_t write_value_type(struct section *section, size_t index, size_t size, size_t unit)
{
    unit = MAX(unit, size / MOST_LANES);
    text_add(section->config, "arg_in: %zu %s", index, unit_name(unit));
    if (size > unit)
        text_add(section->config, "%zu", size / unit);
    return unit;
}

static void write_value(struct section *section, size_t index, struct bytes bytes,
                        const struct type *type)
{
    const size_t size = piglit_value_size(bytes.size);
    if (size == 0) {
        write_buffer(section, "arg_in", index, bytes, type);
        return;
    }
    uint8_t padded[LARGEST_PIGLIT_VALUE];
    memcpy(memset(padded, POISON_PADDING, size), bytes.data, bytes.size);
    const size_t unit = write_value_type(section, index, size, smallest_unit(type));
    write_numbers(section, (struct bytes){padded, size}, (struct form){.unit = unit}, false);
}

// More elements behind a buffer, which go on as its first contents do and must stay so.
static struct bytes with_guard(struct arena *arena, struct bytes bytes, struct bytes first,
                               const struct type *type)
{
    const size_t size =
        bytes.size + align_up(PIGLIT_GUARD_BYTES, type->kind == TYPE_VECTOR ? type->size : 1);
    uint8_t *all = memcpy(NEW(arena, uint8_t, size), bytes.data, bytes.size);
    for (size_t at = bytes.size; at < size; at++)
        all[at] = first.data[at % first.size];
    return (struct bytes){all, size};
}

static void write_in_and_out(struct section *section, size_t index, const struct argument *argument,
                             const struct type *type, struct bytes expected)
{
    struct arena *arena = section->config->arena;
    struct bytes given = argument_bytes(arena, argument, type);
    if (expected.size > 0 && memcmp(expected.data, given.data, given.size) != 0) {
        const struct bytes pattern = {given.data,
                                      MAX(argument->value.children.count, 1) * type->size};
        given = with_guard(arena, given, pattern, type);
        expected = with_guard(arena, expected, pattern, type);
    }
    write_buffer(section, "arg_in", index, given, type);
    if (expected.size > 0)
        write_buffer(section, "arg_out", index, expected, type);
}

static void write_table(struct section *section, size_t index, const struct piglit_run *run)
{
    enum { COLUMNS = 7 };
    text_add(section->config, "# The table of spirvet_allow().\narg_in: %zu buffer ulong[%zu] %zu",
             index, 1 + COLUMNS * run->leeways.count, run->leeways.count);
    for (size_t l = 0; l < run->leeways.count; l++) {
        const struct leeway *row = &run->leeways.items[l];
        text_add(section->config,
                 " \\\n    %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " 0x%" PRIx64 " 0x%" PRIx64
                 " 0x%" PRIx64,
                 row->item, row->argument, row->offset, row->size, row->low, row->high,
                 row->expected);
    }
    text_add(section->config, "\n");
    section->numbers += COLUMNS * run->leeways.count;
}

static void write_sizes(struct text *config, const char *key, const size_t *sizes, size_t count,
                        size_t unused)
{
    text_add(config, "%s:", key);
    for (size_t d = 0; d < 3; d++)
        text_add(config, " %zu", d < count ? sizes[d] : unused);
    text_add(config, "\n");
}

size_t piglit_write_section(struct text *config, const struct test_case *test,
                            const struct piglit_run *run, const char *kernel)
{
    const struct step *step = &test->launch.steps.items[run->step];
    text_add(config, "\n[test]\nname: step %zu\nkernel_name: %s\ndimensions: %zu\n", run->step + 1,
             kernel, step->dimensions);
    write_sizes(config, "global_size", step->global, step->dimensions, 1);
    // Without this line it would be 1.
    if (step->local[0])
        write_sizes(config, "local_size", step->local, step->dimensions, 1);
    else
        text_add(config, "local_size: NULL\n");
    if (step_has_offset(step))
        write_sizes(config, "global_offset", step->offset, step->dimensions, 0);
    struct section section = {.config = config};
    for (size_t a = 0; a < step->arguments.count; a++) {
        const struct argument *argument = &step->arguments.items[a];
        const struct type *type = case_argument_type(test, step, a);
        text_add(config, "# ");
        if (argument->kind != ARGUMENT_VALUE)
            text_add(config, "%zu x ", argument->count);
        type_describe(config, type);
        text_add(config, argument->kind == ARGUMENT_LOCAL ? ", in local memory\n" : "\n");
        if (argument->kind == ARGUMENT_VALUE) {
            write_value(&section, a, argument_bytes(config->arena, argument, type), type);
        } else if (argument->kind == ARGUMENT_LOCAL) {
            write_value_type(&section, a, MAX(piglit_value_size(argument_size(argument, type)), 1),
                             1);
            text_add(config, " NULL\n");
        } else {
            write_in_and_out(&section, a, argument, type, run->expected[a]);
        }
    }
    if (run->leeways.count > 0)
        write_table(&section, step->arguments.count, run);
    return section.numbers;
}
