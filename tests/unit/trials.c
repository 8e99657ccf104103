#include "tests/unit/trials.h"

#include "case/floats.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

enum { BOUNDARIES = 20, SEEDED_ROWS = 200 };

static uint64_t boundary(struct number_type type, size_t index)
{
    const uint64_t top = UINT64_C(1) << (type.width - 1);
    if (!type.is_float) {
        const uint64_t root = UINT64_C(1) << type.width / 2;
        const uint64_t numbers[] = {0,          1,    2,       7,   type.width - 1,
                                    type.width, root, top - 1, top, 0x7fffff};
        return truncate_bits(index % 2 ? ~numbers[index / 2] : numbers[index / 2], type.width);
    }
    const double least = float_least_normal(type.width);
    const double numbers[] = {
        0, least / 4, least, 0.5, 1, 2.5, 127.5, float_largest(type.width), INFINITY, NAN};
    return float_nearest(numbers[index / 2], type.width) | (index % 2 ? top : 0);
}

static uint64_t seeded(struct number_type type, uint64_t seed)
{
    const uint64_t bits = XXH64(&seed, sizeof seed, 0);
    const uint64_t choice = XXH64(&seed, sizeof seed, 1);
    if (choice % 4 == 0)
        return truncate_bits(bits, type.width);
    // Few significant bits make ties, and exact results.
    const uint64_t few = bits >> (choice >> 8) % 64;
    if (!type.is_float)
        return truncate_bits(few << (choice >> 16) % type.width * (choice % 2), type.width) >>
               (choice >> 24) % type.width * (choice % 4 == 2);
    const int exponent = (int)((choice >> 16) % (type.width == 16 ? 20 : 76)) - 6;
    return float_nearest(ldexpl(choice >> 63 ? -(long double)few : few, exponent - ilogbl(few | 1)),
                         type.width);
}

void trial_fill(struct trial *trial)
{
    const size_t pairs = trial->operands[1].width ? BOUNDARIES * BOUNDARIES : BOUNDARIES;
    for (size_t r = 0; r < pairs + SEEDED_ROWS; r++) {
        const size_t picks[] = {r, r / BOUNDARIES, r + 3 * (r / BOUNDARIES), r / 3};
        struct trial_row row = {{0}};
        for (size_t o = 0; o < COUNT_OF(picks) && trial->operands[o].width; o++)
            row.bits[o] = r < pairs ? boundary(trial->operands[o], picks[o] % BOUNDARIES)
                                    : seeded(trial->operands[o], 4 * r + o);
        APPEND(&scratch, trial->rows, row);
    }
}

static const char *name_of(struct number_type type)
{
    if (type.is_float)
        return type.width == 16 ? "half" : type.width == 32 ? "float" : "double";
    return type.width == 1 ? "bool" : arena_format(&scratch, "i%u", type.width);
}

static void add_operation(const struct trial *trial, const char *operands, struct text *globals,
                          struct text *body)
{
    const char *type = name_of(trial->result);
    const bool is_struct = trial->form == TRIAL_MEMBER_0 || trial->form == TRIAL_MEMBER_1;
    if (is_struct)
        text_add(globals, "%%pair = OpTypeStruct %%%s %%%s\n", type, type);
    if (starts_with(trial->operation, "Op"))
        text_add(body, "%%r = %s %%%s%s\n", trial->operation, is_struct ? "pair" : type, operands);
    else
        text_add(body, "%%r = OpExtInst %%%s %%std %s%s%s\n", type, trial->operation, operands,
                 trial->pointee.width ? " %second" : "");
    if (is_struct)
        text_add(body, "%%v = OpCompositeExtract %%%s %%r %d\n", type,
                 trial->form == TRIAL_MEMBER_1);
    else if (trial->form == TRIAL_POINTEE)
        text_add(body, "%%v = OpLoad %%%s %%second\n", name_of(trial->pointee));
    else if (trial->result.width == 1)
        text_add(body, "%%v = OpSelect %%i8 %%r %%yes %%no\n");
    else
        text_add(body, "%%v = OpCopyObject %%%s %%r\n", type);
}

void trial_run(struct trial *trial)
{
    const size_t count = trial->rows.count;
    struct text launch = text_new(&scratch);
    struct text decorations = text_new(&scratch);
    struct text globals = text_new(&scratch);
    struct text parameters = text_new(&scratch);
    struct text operands = text_new(&scratch);
    struct text body = text_new(&scratch);
    for (size_t d = 0; d < COUNT_OF(trial->decorations); d++)
        if (trial->decorations[d])
            text_add(&decorations, "OpDecorate %%r %s\n", trial->decorations[d]);
    text_add(&launch, BUILD_AND_RUN "arg: buffer %zu", count);
    text_add(&parameters, "%%to");
    text_add(&globals,
             "%%to = OpTypePointer CrossWorkgroup %%%s\n%%count = OpConstant %%i32 %zu\n"
             "%%yes = OpConstant %%i8 1\n%%no = OpConstant %%i8 0\n",
             trial->result.width == 1
                 ? "i8"
                 : name_of(trial->form == TRIAL_POINTEE ? trial->pointee : trial->result),
             count);
    if (trial->pointee.width) {
        text_add(&globals, "%%own = OpTypePointer Function %%%s\n", name_of(trial->pointee));
        text_add(&body, "%%second = OpVariable %%own Function\n");
    }
    text_add(&body,
             "OpBranch %%loop\n%%loop = OpLabel\n%%i = OpPhi %%i32 %%c0 %%entry %%next %%loop\n");
    for (size_t o = 0; o < COUNT_OF(trial->operands) && trial->operands[o].width; o++) {
        const char *type = name_of(trial->operands[o]);
        text_add(&launch, "\narg: buffer %zu ", count);
        for (size_t r = 0; r < count; r++)
            text_add(&launch, "%s0x%" PRIx64, r ? ", " : "{", trial->rows.items[r].bits[o]);
        text_add(&launch, "}");
        text_add(&globals, "%%from%zu = OpTypePointer CrossWorkgroup %%%s\n", o, type);
        text_add(&parameters, " %%from%zu", o);
        text_add(&body,
                 "%%a%zu = OpPtrAccessChain %%from%zu %%p%zu %%i\n%%x%zu = OpLoad %%%s %%a%zu\n", o,
                 o, o + 1, o, type, o);
        text_add(&operands, " %%x%zu", o);
    }
    add_operation(trial, operands.data, &globals, &body);
    text_add(&body, "%%slot = OpPtrAccessChain %%to %%p0 %%i\nOpStore %%slot %%v\n"
                    "%%next = OpIAdd %%i32 %%i %%c1\n%%more = OpULessThan %%bool %%next %%count\n"
                    "OpBranchConditional %%more %%loop %%end\n%%end = OpLabel");
    const struct reference reference = reference_run(
        &scratch, extended_sketch_case((struct sketch){.launch = launch.data,
                                                       .decorations = decorations.data,
                                                       .globals = globals.data,
                                                       .parameters = parameters.data,
                                                       .body = body.data}));
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s", reference.reason);
    trial->output = reference.arguments.items[0];
}

struct leaf trial_leaf(const struct trial *trial, size_t row)
{
    return type_leaf(trial->output.type, row);
}

uint64_t trial_result(const struct trial *trial, size_t row)
{
    const struct leaf leaf = trial_leaf(trial, row);
    return load_little_endian(trial->output.bytes + leaf.offset, leaf.type->size);
}

const char *trial_describe(const struct trial *trial, size_t row)
{
    struct text text = text_new(&scratch);
    text_add(&text, "%s to %s", trial->operation, name_of(trial->result));
    for (size_t d = 0; d < COUNT_OF(trial->decorations); d++)
        text_add(&text, " %s", trial->decorations[d] ? trial->decorations[d] : "");
    for (size_t o = 0; o < COUNT_OF(trial->operands) && trial->operands[o].width; o++)
        text_add(&text, " %s:0x%" PRIx64, name_of(trial->operands[o]),
                 trial->rows.items[row].bits[o]);
    text_add(&text, " gives 0x%" PRIx64 "%s", trial_result(trial, row),
             leaf_is_defined(&trial->output, trial_leaf(trial, row)) ? "" : " (not known)");
    return text.data;
}
