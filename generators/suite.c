// Each case is a line of a small language, which spells types as LLVM does:
//
//   {i8, <3 x float>, [2 x i16], <{i8, i32}>}   a struct parameter or a composite constant
//   undef [3 x i8], null [3 x i8], bytes [3 x i8]   a composite's explicit padding
//   i32=7 bool=1 null=i32                       constants on one SpecId, with their defaults
//
// With no choices to draw from, the generators' helpers take their plainest way.
#include "generators/suite.h"

#include "case/floats.h"
#include "generators/generator.h"
#include "support/scan.h"

#include <assert.h>

enum { MOST_MEMBERS = 8, SHARED_ID = 7, FALSE_BYTE = 0x100 };

static const struct layout {
    const char *name, *type;
} layouts[] =
    {
        {"one_type", "{float, float, float}"},
        {"middle_padding", "{i8, i32, i16, i64}"},
        {"trailing_padding", "{i64, i32, i8}"},
        {"packed", "<{i8, i32, i16, i64}>"},
        {"nested", "{i8, {i32, i8}, i8}"},
        {"packed_in_natural", "{i8, <{i8, i32}>, i32}"},
        {"array_of_structs", "{i8, [2 x {i16, i8}], i32}"},
        {"vectors", "{i8, <3 x i32>, i8, <2 x i16>}"},
        {"half", "{half, float, half}"},
        {"double", "{float, double, i8}"},
},
  composites[] = {
      {"trailing_padding_implicit", "{float, i32, i8}"},
      {"middle_padding_implicit", "{i8, i32}"},
      {"trailing_padding_undef", "<{float, i32, i8, undef [3 x i8]}>"},
      {"trailing_padding_null", "<{float, i32, i8, null [3 x i8]}>"},
      {"middle_padding_undef", "<{i32, i8, undef [3 x i8], i8, undef [3 x i8]}>"},
      {"middle_padding_null", "<{i32, i8, null [3 x i8], i8, null [3 x i8]}>"},
      {"middle_padding_bytes", "<{i32, i8, bytes [3 x i8], i8, bytes [3 x i8]}>"},
      {"nested_padding", "{i8, <{i32, i8, undef [3 x i8]}>, {i16, i8}, i32}"},
};

// The rows of the test plan in OpenCL-CTS issue 2546, in its order.
static const struct group {
    const char *name, *constants;
    uint64_t set_to; // 0 leaves the id unset, and FALSE_BYTE sets it to zero
} groups[] = {

    {"equal_defaults_unset", "i32=17 i32=17", 0},
    {"equal_defaults_set", "i32=17 i32=17", 0x12345678},
    {"different_defaults_unset", "i32=17 i32=42", 0},
    {"different_defaults_set", "i32=17 i32=42", 0x12345678},
    {"different_types_unset", "i32=17 float=0x3fc00000", 0},
    {"different_types_set", "i32=17 float=0x3fc00000", 0x40490fdb},
    {"several_true_unset", "bool=1 bool=1", 0},
    {"true_and_false_unset", "bool=1 bool=0", 0},
    {"true_and_false_set", "bool=1 bool=0", FALSE_BYTE},
    {"integer_beside_null_unset", "i32=0 null=i32 i32=0", 0},
    {"integer_beside_null_set", "i32=0 null=i32 i32=0", 0x12345678},
    {"byte_and_bool_unset", "bool=0 i8=17", 0},
    {"byte_and_bool_set", "bool=0 i8=17", 0x42},
    {"bool_beside_null_unset", "bool=0 null=bool bool=0", 0},
    {"bool_beside_null_set", "bool=0 null=bool bool=0", 1},
    {"different_sizes_unset", "i8=17 i16=0x1234 i32=0x12345678", 0},
};

// A type, and for a composite's part also its value.
struct part {
    const struct type *type;
    uint32_t id;
};

struct reader {
    struct generator *generator;
    const char *cursor;
    bool makes_constants;
    uint32_t next_spec_id;
};

static const struct type *read_scalar(struct reader *reader)
{
    static const struct {
        const char *name;
        enum type_kind kind;
        uint32_t bits;
    } scalars[] = {{"bool", TYPE_BOOL, 8},    {"i8", TYPE_INT, 8},       {"i16", TYPE_INT, 16},
                   {"i32", TYPE_INT, 32},     {"i64", TYPE_INT, 64},     {"half", TYPE_FLOAT, 16},
                   {"float", TYPE_FLOAT, 32}, {"double", TYPE_FLOAT, 64}};
    size_t i = 0;
    while (i < COUNT_OF(scalars) && !scan_literal(&reader->cursor, scalars[i].name))
        i++;
    assert(i < COUNT_OF(scalars));
    return builder_scalar(reader->generator->builder, scalars[i].kind, scalars[i].bits);
}

static void add_set(struct generator *generator, uint32_t spec_id, size_t size, uint64_t bits)
{
    uint8_t *bytes = NEW(generator->arena, uint8_t, size);
    store_little_endian(bytes, size, bits);
    APPEND(generator->arena, generator->sets.steps,
           (struct step){.kind = STEP_SET, .spec_id = spec_id, .spec_value = {bytes, size}});
}

// Every other member is set, so that both defaults and set values are checked.
static uint32_t member_constant(struct reader *reader, const struct type *type)
{
    const uint32_t spec_id = reader->next_spec_id++;
    const uint64_t every_byte = UINT64_C(0x0101010101010101);
    const uint64_t bits = UINT64_C(0x1817161514131211) + every_byte * 0x10 * spec_id;
    if (spec_id % 2 == 0)
        add_set(reader->generator, spec_id, type->size, bits + every_byte * 0x88);
    return builder_spec_constant(reader->generator->builder, type, truncate_bits(bits, type->bits),
                                 spec_id);
}

static struct part read_part(struct reader *reader);

static struct part read_padding(struct reader *reader, SpvOp op)
{
    struct builder *builder = reader->generator->builder;
    reader->makes_constants = false;
    const struct type *type = read_part(reader).type;
    reader->makes_constants = true;
    uint32_t ids[MOST_MEMBERS];
    const size_t count = op == SpvOpConstantComposite ? type->count : 0;
    for (size_t i = 0; i < count; i++)
        ids[i] = builder_constant(builder, type->element, 0xa0 + i);
    return (struct part){type, builder_global(builder, op, type, (struct operands){ids, count})};
}

static struct part read_struct(struct reader *reader, bool packed)
{
    struct builder *builder = reader->generator->builder;
    const struct type *types[MOST_MEMBERS];
    uint32_t ids[MOST_MEMBERS];
    size_t count = 0;
    do {
        const struct part member = read_part(reader);
        types[count] = member.type;
        ids[count++] = member.id;
    } while (count < MOST_MEMBERS && scan_literal(&reader->cursor, ","));
    scan_literal(&reader->cursor, packed ? "}>" : "}");
    const struct type *type = builder_struct(builder, types, count, packed);
    return (struct part){type, reader->makes_constants
                                   ? builder_global(builder, SpvOpSpecConstantComposite, type,
                                                    (struct operands){ids, count})
                                   : 0};
}

static struct part read_part(struct reader *reader)
{
    const char **cursor = &reader->cursor;
    if (scan_literal(cursor, "undef"))
        return read_padding(reader, SpvOpUndef);
    if (scan_literal(cursor, "null"))
        return read_padding(reader, SpvOpConstantNull);
    if (scan_literal(cursor, "bytes"))
        return read_padding(reader, SpvOpConstantComposite);
    if (scan_literal(cursor, "<{"))
        return read_struct(reader, true);
    if (scan_literal(cursor, "{"))
        return read_struct(reader, false);
    const bool is_vector = scan_literal(cursor, "<");
    if (is_vector || scan_literal(cursor, "[")) {
        uint64_t count = 0;
        scan_number(cursor, MOST_MEMBERS, &count);
        scan_literal(cursor, "x");
        const struct type *element = read_part(reader).type;
        scan_literal(cursor, is_vector ? ">" : "]");
        return (struct part){(is_vector ? builder_vector : builder_array)(
                                 reader->generator->builder, element, count),
                             0};
    }
    const struct type *scalar = read_scalar(reader);
    return (struct part){scalar, reader->makes_constants ? member_constant(reader, scalar) : 0};
}

static const char *add_parameter_case(struct generator *generator, const struct layout *layout,
                                      bool is_by_value)
{
    struct reader reader = {.generator = generator, .cursor = layout->type};
    const struct type *type = read_part(&reader).type;
    assert(!*reader.cursor);
    if (is_by_value)
        add_by_value_check(generator, type);
    else
        observe_value(generator, add_input(generator, type, type), type);
    return arena_format(generator->arena, "Passes the struct %s %s, and reads back every member.",
                        layout->type,
                        is_by_value ? "behind a ByVal pointer" : "as an OpTypeStruct parameter");
}

static const char *add_composite_case(struct generator *generator, const struct layout *layout)
{
    struct reader reader = {
        .generator = generator, .cursor = layout->type, .makes_constants = true};
    const struct part composite = read_part(&reader);
    assert(!*reader.cursor);
    observe_whole(generator, composite.id, composite.type);
    return arena_format(generator->arena,
                        "Stores an OpSpecConstantComposite of %s, with every other member set.",
                        layout->type);
}

static const char *add_group_case(struct generator *generator, const struct group *group)
{
    struct reader reader = {.generator = generator, .cursor = group->constants};
    size_t size = 0;
    while (!scan_end(&reader.cursor)) {
        const bool is_null = scan_literal(&reader.cursor, "null=");
        const struct type *type = read_scalar(&reader);
        uint64_t bits = 0;
        if (scan_literal(&reader.cursor, "="))
            scan_number(&reader.cursor, UINT64_MAX, &bits);
        size = type->size;
        observe_value(generator,
                      is_null
                          ? builder_global(generator->builder, SpvOpConstantNull, type, NO_OPERANDS)
                          : builder_spec_constant(generator->builder, type, bits, SHARED_ID),
                      type);
    }
    if (group->set_to)
        add_set(generator, SHARED_ID, size, group->set_to);
    return arena_format(
        generator->arena, "The constants %s share a SpecId, which is %s.%s", group->constants,
        group->set_to ? "set" : "not set",
        strstr(group->constants, "null")
            ? " A null constant cannot have a SpecId, so that one has none and must stay zero."
            : "");
}

size_t suite_size(void)
{
    return 2 * COUNT_OF(layouts) + COUNT_OF(composites) + COUNT_OF(groups);
}

struct test_case *suite_case(struct arena *arena, size_t index, const char **name,
                             struct error *error)
{
    struct choices none = choices_from_bytes((struct bytes){0});
    const bool has_spec_ids = index >= 2 * COUNT_OF(layouts);
    struct builder builder = builder_new(arena, SPIRV_VERSION(has_spec_ids ? 1 : 0), 64);
    const struct mask mask = mask_default();
    // One index at a time, as compilers emit it, so that each case tests only its layout.
    struct generator generator = {.arena = arena,
                                  .choices = &none,
                                  .features = ALL_FEATURES & ~FEATURE_BIT(FEATURE_DEEP_EXTRACT),
                                  .mask = &mask,
                                  .builder = &builder};
    begin_kernel(&generator);
    const char *note = NULL;
    const size_t composite = index - 2 * COUNT_OF(layouts);
    const size_t row = composite - COUNT_OF(composites);
    if (!has_spec_ids) {
        *name = arena_format(arena, "struct_param_%s_%s", index % 2 ? "byval" : "direct",
                             layouts[index / 2].name);
        note = add_parameter_case(&generator, &layouts[index / 2], index % 2);
    } else if (composite < COUNT_OF(composites)) {
        *name = arena_format(arena, "spec_composite_%s", composites[composite].name);
        note = add_composite_case(&generator, &composites[composite]);
    } else {
        *name = arena_format(arena, "shared_spec_id_%02zu_%s", row + 1, groups[row].name);
        note = add_group_case(&generator, &groups[row]);
    }
    finish_kernel(&generator);
    struct test_case *test = finish_case(&generator, error);
    if (test)
        APPEND(arena, test->notes, (struct note){"note", note});
    return test;
}
