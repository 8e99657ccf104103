#include "case/file/launch_text.h"

#include "case/legality/limits.h"
#include "case/svm.h"
#include "support/scan.h"

bool parse_set_step(struct arena *arena, const char *text, struct step *set, struct error *error)
{
    uint64_t id = 0;
    *set = (struct step){.kind = STEP_SET};
    if (!scan_number(&text, UINT32_MAX, &id) || !scan_literal(&text, "=") ||
        !scan_hex_bytes(arena, &text, &set->spec_value) || !scan_end(&text))
        return FAIL(error, "expected ID=HEX, with the bytes in memory order and no 0x, as in "
                           "7=2a000000");
    set->spec_id = (uint32_t)id;
    return true;
}

static size_t scan_dimensions(const char **cursor, uint64_t least, uint64_t most, size_t numbers[3])
{
    size_t count = 0;
    do {
        uint64_t number = 0;
        if (count == 3 || !scan_number(cursor, most, &number) || number < least)
            return 0;
        numbers[count++] = number;
    } while (scan_literal(cursor, ","));
    return count;
}

size_t scan_sizes(const char **cursor, size_t sizes[3])
{
    return scan_dimensions(cursor, 1, UINT32_MAX, sizes);
}

size_t scan_offsets(const char **cursor, size_t offsets[3])
{
    return scan_dimensions(cursor, 0, SIZE_MAX, offsets);
}

bool parse_argument(struct arena *arena, const char *text, struct argument *argument,
                    struct error *error)
{
    *argument = (struct argument){.kind = ARGUMENT_VALUE};
    uint64_t count = 0;
    if (scan_literal(&text, "auto")) {
        argument->kind = ARGUMENT_DERIVED;
    } else if (scan_literal(&text, "bytes")) {
        argument->kind = ARGUMENT_BYTES;
        if (!scan_hex_bytes(arena, &text, &argument->bytes))
            return FAIL(error, "expected pairs of hexadecimal digits, in memory order");
    } else if (scan_literal(&text, "buffer")) {
        argument->kind = ARGUMENT_BUFFER;
    } else if (scan_literal(&text, "local")) {
        argument->kind = ARGUMENT_LOCAL;
    }
    if ((argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_LOCAL) &&
        !scan_number(&text, SIZE_MAX, &count))
        return FAIL(error, "expected the number of elements");
    argument->count = count;
    scan_blanks(&text);
    const bool has_value =
        argument->kind == ARGUMENT_VALUE || (argument->kind == ARGUMENT_BUFFER && *text == '{');
    if (has_value && !tree_scan(arena, &text, &argument->value, error))
        return false;
    return scan_end(&text) || FAIL(error, "unexpected '%.20s'", text);
}

static bool resolve_bytes(struct arena *arena, struct argument *argument, enum argument_kind kind,
                          const struct type *type, struct error *error)
{
    const struct bytes bytes = argument->bytes;
    if (kind == ARGUMENT_LOCAL)
        return FAIL(error, "the kernel takes 'local COUNT' here");
    if (kind == ARGUMENT_VALUE ? bytes.size != type->size : bytes.size % type->size != 0)
        return FAIL(error, "it takes %s%zu bytes, not %zu",
                    kind == ARGUMENT_VALUE ? "" : "a multiple of ", type->size, bytes.size);
    if (bytes.size / type->size * (1 + type->inner_values) > MAX_LAUNCH_VALUES)
        return FAIL(error, "it is past the limit of %d values", MAX_LAUNCH_VALUES);
    const struct type buffer = {
        .kind = TYPE_ARRAY, .element = type, .count = bytes.size / type->size};
    *argument = (struct argument){
        .kind = kind,
        .count = kind == ARGUMENT_VALUE ? 0 : buffer.count,
        .value = tree_from_bytes(arena, kind == ARGUMENT_VALUE ? type : &buffer, bytes.data),
        .is_svm = argument->is_svm,
        .is_kept = argument->is_kept,
        .expected = argument->expected,
        .line = argument->line};
    return true;
}

static bool resolve_argument(struct arena *arena, struct argument *argument,
                             enum argument_kind kind, const struct type *type, struct error *error)
{
    if (!type->has_layout)
        return true;
    if (argument->kind == ARGUMENT_BYTES)
        return resolve_bytes(arena, argument, kind, type, error);
    const struct type buffer = {
        .kind = TYPE_ARRAY, .element = type, .count = argument->value.children.count};
    return tree_resolve(&argument->value, argument->kind == ARGUMENT_VALUE ? type : &buffer, error);
}

bool resolve_arguments(struct arena *arena, const struct test_case *test, struct step *run,
                       struct error *error)
{
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    const size_t parameters = kernel ? function_parameter_count(kernel) : 0;
    for (size_t a = 0; a < MIN(step_parameter_count(run), parameters); a++) {
        struct argument *argument = &run->arguments.items[a];
        const struct instruction *parameter = function_parameter(kernel, a);
        if (!resolve_argument(arena, argument, parameter_kind(test, parameter),
                              parameter_type(test, parameter), error))
            return FAIL_AT(error, argument->line, "argument %zu: %s", a, error->message);
    }
    for (size_t a = step_parameter_count(run); a < run->arguments.count; a++) {
        struct argument *buffer = &run->arguments.items[a];
        const struct type *pointer = svm_first_pointer(test, run, a).type;
        if (pointer && !resolve_argument(arena, buffer, ARGUMENT_BUFFER, pointer->element, error))
            return FAIL_AT(error, buffer->line, "SVM buffer %zu: %s", a, error->message);
    }
    return true;
}
