// Structs, arrays and vectors as values.
#include "runner/source/lowering.h"

const char *composite_initialiser(struct lowering *lowering, const struct type *type,
                                  const char *children)
{
    if (type->kind == TYPE_VECTOR)
        return FORMAT(lowering, "(%s)(%s)", c_type(lowering, type), children);
    return FORMAT(lowering, type->kind == TYPE_ARRAY ? "{{%s}}" : "{%s}", children);
}

// A value as a child of `parent`. In a vector, true is -1.
static const char *child_value(struct lowering *lowering, const struct type *parent, uint32_t id)
{
    const bool is_bool_lane =
        parent->kind == TYPE_VECTOR && type_of(lowering, id)->kind == TYPE_BOOL;
    return FORMAT(lowering, "%s%s", is_bool_lane ? "-(int)" : "", value_of(lowering, id));
}

static void lower_construct(struct lowering *lowering, const struct instruction *construct,
                            const char *form)
{
    (void)form;
    const struct type *type = type_of(lowering, construct->id);
    struct text children = text_new(lowering->arena);
    size_t lanes = 0;
    for (uint32_t i = 0; i < construct->count; i++) {
        text_add(&children, "%s%s", i ? ", " : "",
                 child_value(lowering, type, construct->operands[i]));
        lanes += type_lane_count(type_of(lowering, construct->operands[i]));
    }
    // spirv-val cannot check this where a specialization constant gives the length.
    if ((type->kind == TYPE_VECTOR ? lanes : construct->count) != type->count)
        refuse(lowering, "the number of constituents does not fit the type");
    define(lowering, construct->id, composite_initialiser(lowering, type, children.data));
}

// The selectors for the indices from operand `first` on, and the type that the last applies to.
static const char *path(struct lowering *lowering, const struct instruction *instruction,
                        uint32_t first, const struct type **parent)
{
    const struct type *type = type_of(lowering, instruction->operands[first - 1]);
    struct text text = text_new(lowering->arena);
    *parent = type;
    for (uint32_t i = first; i < instruction->count; i++) {
        text_add(&text, "%s", c_selector(lowering, type, instruction->operands[i]));
        *parent = type;
        type = type_child(type, instruction->operands[i]);
    }
    return text.data;
}

static void lower_extract(struct lowering *lowering, const struct instruction *extract,
                          const char *form)
{
    const struct type *parent = NULL;
    define(lowering, extract->id,
           FORMAT(lowering, "%s%s", expand(lowering, form, extract->operands),
                  path(lowering, extract, 1, &parent)));
}

static void lower_insert(struct lowering *lowering, const struct instruction *insert,
                         const char *form)
{
    const struct type *parent = NULL;
    const char *selectors = path(lowering, insert, 2, &parent);
    define(lowering, insert->id, expand(lowering, form, insert->operands));
    emit(lowering, "%s%s = %s;", value_of(lowering, insert->id), selectors,
         child_value(lowering, parent, insert->operands[0]));
}

static void lower_shuffle(struct lowering *lowering, const struct instruction *shuffle,
                          const char *form)
{
    (void)form;
    const size_t first_lanes = type_of(lowering, shuffle->operands[0])->count;
    struct text lanes = text_new(lowering->arena);
    for (uint32_t i = 2; i < shuffle->count; i++) {
        // Any lane will do for an undefined one.
        const size_t lane = shuffle->operands[i] == UINT32_MAX ? 0 : shuffle->operands[i];
        const uint32_t vector = shuffle->operands[lane >= first_lanes];
        text_add(&lanes, "%s%s%s", i > 2 ? ", " : "", value_of(lowering, vector),
                 c_selector(lowering, type_of(lowering, vector),
                            lane >= first_lanes ? lane - first_lanes : lane));
    }
    define(lowering, shuffle->id,
           composite_initialiser(lowering, type_of(lowering, shuffle->id), lanes.data));
}

// OpenCL C 1.2 cannot subscript a vector.
static void lower_dynamic_extract(struct lowering *lowering, const struct instruction *extract,
                                  const char *form)
{
    (void)form;
    const struct type *type = type_of(lowering, extract->operands[0]);
    const char *vector = value_of(lowering, extract->operands[0]);
    define(lowering, extract->id, FORMAT(lowering, "%s.s0", vector));
    for (size_t lane = 1; lane < type->count; lane++)
        emit(lowering, "if (%s == %zu) %s = %s%s;", value_of(lowering, extract->operands[1]), lane,
             value_of(lowering, extract->id), vector, c_selector(lowering, type, lane));
}

static void lower_dynamic_insert(struct lowering *lowering, const struct instruction *insert,
                                 const char *form)
{
    const struct type *type = type_of(lowering, insert->id);
    define(lowering, insert->id, expand(lowering, form, insert->operands));
    for (size_t lane = 0; lane < type->count; lane++)
        emit(lowering, "if (%s == %zu) %s%s = %s;", value_of(lowering, insert->operands[2]), lane,
             value_of(lowering, insert->id), c_selector(lowering, type, lane),
             child_value(lowering, type, insert->operands[1]));
}

static void lower_copy(struct lowering *lowering, const struct instruction *copy, const char *form)
{
    (void)form;
    lowering->terms[copy->id] = *term_of(lowering, copy->operands[0]);
}

struct place {
    const char *name;
    const struct type *type;
};

static struct place place_inside(struct lowering *lowering, struct place whole, size_t child,
                                 const char *selector)
{
    return (struct place){FORMAT(lowering, "%s%s", whole.name, selector),
                          type_child(whole.type, child)};
}

static void assign_by_parts(struct lowering *lowering, struct place to, struct place from)
{
    if (to.type == from.type) {
        emit(lowering, "%s = %s;", to.name, from.name);
    } else if (to.type->kind == TYPE_ARRAY) {
        const char *index = FORMAT(lowering, "t%zu", lowering->temporaries++);
        const char *selector = FORMAT(lowering, ".e[%s]", index);
        emit(lowering, "for (size_t %s = 0; %s < %zu; %s++) {", index, index, to.type->count,
             index);
        assign_by_parts(lowering, place_inside(lowering, to, 0, selector),
                        place_inside(lowering, from, 0, selector));
        emit(lowering, "}");
    } else {
        for (size_t m = 0; m < to.type->count; m++) {
            const char *selector = c_selector(lowering, to.type, m);
            assign_by_parts(lowering, place_inside(lowering, to, m, selector),
                            place_inside(lowering, from, m, selector));
        }
    }
}

// The two types have one shape, but perhaps not one layout.
static void lower_logical_copy(struct lowering *lowering, const struct instruction *copy,
                               const char *form)
{
    (void)form;
    const struct place from = {value_of(lowering, copy->operands[0]),
                               type_of(lowering, copy->operands[0])};
    const struct type *type = type_of(lowering, copy->id);
    define_zeroed(lowering, copy->id);
    assign_by_parts(lowering, (struct place){value_of(lowering, copy->id), type}, from);
}

static void lower_select(struct lowering *lowering, const struct instruction *select,
                         const char *form)
{
    const uint32_t *operands = select->operands;
    if (type_of(lowering, operands[0])->kind == TYPE_VECTOR)
        form = FORMAT(lowering, "select($2, $1, convert_%s($0))",
                      c_signed_type(lowering, type_of(lowering, select->id)));
    // Two null generic pointers would make an int.
    else if (same_string(value_of(lowering, operands[1]), value_of(lowering, operands[2])))
        form = "$1";
    define(lowering, select->id, expand(lowering, form, operands));
}

const struct rule composite_rules[] = {
    {SpvOpCompositeConstruct, lower_construct, NULL},
    {SpvOpConstantComposite, lower_construct, NULL},
    {SpvOpSpecConstantComposite, lower_construct, NULL},
    {SpvOpCompositeExtract, lower_extract, "$0"},
    {SpvOpCompositeInsert, lower_insert, "$1"},
    {SpvOpVectorShuffle, lower_shuffle, NULL},
    {SpvOpVectorExtractDynamic, lower_dynamic_extract, NULL},
    {SpvOpVectorInsertDynamic, lower_dynamic_insert, "$0"},
    {SpvOpCopyObject, lower_copy, NULL},
    {SpvOpCopyLogical, lower_logical_copy, NULL},
    {SpvOpExpectKHR, lower_copy, NULL},
    {SpvOpSelect, lower_select, "$0 ? $1 : $2"},
    {0},
};
