// Replaces a scalar type with a more ordinary one throughout, so that the types that are left in a
// finding are those that it needs.
#include "case/edit/draft.h"
#include "case/floats.h"

struct retyping {
    struct draft *draft;
    const struct type *from;
    uint32_t bits; // of the type that takes its place
    bool is_float; // likewise; then `from` is one too
};

// In a wider value the bytes count on, so that each still tells where it belongs.
static uint64_t refit(const struct retyping *retyping, uint64_t value)
{
    if (retyping->is_float)
        return float_from_double(float_to_double(value, retyping->from->bits), retyping->bits,
                                 SpvFPRoundingModeRTZ)
            .bits;
    for (uint32_t width = retyping->from->bits; width < retyping->bits; width *= 2)
        value |= (value + UINT64_C(0x01010101) * (width / 8)) << width;
    return truncate_bits(value, retyping->bits);
}

static void rewrite_tree(const void *context, struct tree *tree, const struct type *type)
{
    const struct retyping *retyping = context;
    if (type == retyping->from)
        tree->bits = refit(retyping, tree->bits);
    for (size_t i = 0; i < type->count; i++)
        rewrite_tree(retyping, &tree->children.items[i], type_child(type, i));
}

static void rewrite_sets(const struct retyping *retyping, const struct instruction *constant)
{
    struct draft *draft = retyping->draft;
    const struct decoration *spec_id =
        module_decoration(&draft->test->module, constant->id, SpvDecorationSpecId);
    for (size_t s = 0; spec_id && s < draft->launch.steps.count; s++) {
        const struct step *set = &draft->test->launch.steps.items[s];
        struct refusal *refusal = draft->launch.steps.items[s].refusals.items;
        if (set->kind == STEP_REFUSED_SET && refusal->mistake == MISTAKE_SPEC_NULL &&
            refusal->target == spec_id->value)
            refusal->size = retyping->bits / 8;
        if (set->kind != STEP_SET || set->spec_id != spec_id->value)
            continue;
        const size_t size = retyping->bits / 8;
        uint8_t *bytes = NEW(draft->arena, uint8_t, size);
        store_little_endian(
            bytes, size,
            refit(retyping, load_little_endian(set->spec_value.data, set->spec_value.size)));
        draft->launch.steps.items[s].spec_value = (struct bytes){bytes, size};
    }
}

static bool is_integer_afterwards(const struct retyping *retyping, const struct type *type,
                                  uint32_t *bits)
{
    const struct type *lane = type_lane(type);
    *bits = lane == retyping->from ? retyping->bits : lane->bits;
    return lane == retyping->from ? !retyping->is_float : lane->kind == TYPE_INT;
}

// A conversion between integers is needless, or has to be a UConvert, by their new widths.
static void rewrite_conversion(const struct retyping *retyping,
                               const struct instruction *conversion)
{
    struct draft *draft = retyping->draft;
    const struct type *from = case_type_of(draft->test, conversion->operands[0]);
    const struct type *to = draft->test->types[conversion->type];
    uint32_t from_bits = 0;
    uint32_t to_bits = 0;
    if (!is_integer_afterwards(retyping, from, &from_bits) ||
        !is_integer_afterwards(retyping, to, &to_bits) ||
        type_lane_count(from) != type_lane_count(to))
        return;
    if (from_bits == to_bits)
        draft_replace(draft, conversion->id, conversion->operands[0]);
    else if (conversion->op != SpvOpSConvert)
        draft_edit(draft, conversion)->op = SpvOpUConvert;
}

static void retype(const struct retyping *retyping)
{
    struct draft *draft = retyping->draft;
    draft_replace(draft, retyping->from->id,
                  retyping->is_float ? draft_float_type(draft, retyping->bits)
                                     : draft_integer_type(draft, retyping->bits));
    FOR_EACH_INSTRUCTION (next, draft) {
        if ((next->op >= SpvOpConvertFToU && next->op <= SpvOpFConvert) || next->op == SpvOpBitcast)
            rewrite_conversion(retyping, next);
        if (next->type != retyping->from->id ||
            (next->op != SpvOpConstant && next->op != SpvOpSpecConstant))
            continue;
        // A plain constant can be an index or a length, so it keeps its value.
        const uint64_t value = instruction_literal(next);
        draft_set_literal(
            draft, draft_edit(draft, next), retyping->bits,
            next->op == SpvOpConstant && !retyping->is_float ? value : refit(retyping, value));
        rewrite_sets(retyping, next);
    }
    draft_rewrite_trees(draft, rewrite_tree, retyping);
}

// OpenCL has no atomics on narrow integers, and spirv-val does not know.
static bool is_used_atomically(const struct draft *draft, const struct type *type)
{
    FOR_EACH_INSTRUCTION (next, draft)
        if (is_atomic(next->op) && case_type_of(draft->test, next->operands[0])->element == type)
            return true;
    return false;
}

// From least to most ordinary; the last site is tried first.
static const struct {
    uint32_t bits;
    SpvCapability capability;
} integers[] = {{64, SpvCapabilityInt64},
                {16, SpvCapabilityInt16},
                {8, SpvCapabilityInt8},
                {32, SpvCapabilityKernel}};

static void offer_integers(struct draft *draft, bool only_simplifies)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = draft->test->types[next->id];
        if (!type || (type->kind != TYPE_INT && type->kind != TYPE_FLOAT))
            continue;
        bool is_more_ordinary = false;
        for (size_t i = 0; i < COUNT_OF(integers); i++) {
            const uint32_t bits = integers[i].bits;
            const bool is_worth_trying = bits == type->bits
                                             ? type->kind == TYPE_FLOAT
                                             : is_more_ordinary && (bits == 8 || bits == 32);
            is_more_ordinary |= bits == type->bits;
            const bool is_other = bits != type->bits || type->kind == TYPE_FLOAT;
            const bool is_offered = only_simplifies ? is_worth_trying : is_other;
            const bool is_legal = bits >= 32 || !is_used_atomically(draft, type);
            draft->trail->at = next;
            if (is_offered && is_legal && draft_takes(draft)) {
                draft_require(draft, integers[i].capability);
                retype(&(struct retyping){draft, type, bits, false});
            }
        }
    }
}

static void offer_floats(struct draft *draft, bool only_simplifies)
{
    static const SpvCapability capabilities[] = {SpvCapabilityFloat16, SpvCapabilityKernel,
                                                 SpvCapabilityFloat64};
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = draft->test->types[next->id];
        for (uint32_t i = 0; next->op == SpvOpTypeFloat && i < COUNT_OF(capabilities); i++) {
            const uint32_t bits = 16U << i;
            if (bits == type->bits || (bits != 32 && (only_simplifies || type->bits != 32)) ||
                !draft_takes(draft))
                continue;
            draft_require(draft, capabilities[i]);
            retype(&(struct retyping){draft, type, bits, true});
        }
    }
}

void retype_scalars(struct draft *draft)
{
    offer_floats(draft, true);
    offer_integers(draft, true);
}

void change_scalar_types(struct draft *draft)
{
    offer_floats(draft, false);
    offer_integers(draft, false);
}

static void widen_spec_bool(struct draft *draft, const struct instruction *constant,
                            const struct type *type, const uint64_t values[2])
{
    // Its type can be declared after it.
    struct instruction *wide = draft_edit(draft, constant);
    *wide = (struct instruction){
        .op = SpvOpSpecConstant, .type = draft_integer_type(draft, type->bits), .id = constant->id};
    draft_set_literal(draft, wide, type->bits, values[constant->op == SpvOpSpecConstantTrue]);
    const struct decoration *spec_id =
        module_decoration(&draft->test->module, constant->id, SpvDecorationSpecId);
    for (size_t s = 0; spec_id && s < draft->launch.steps.count; s++) {
        const struct step *set = &draft->test->launch.steps.items[s];
        if (set->kind != STEP_SET || set->spec_id != spec_id->value)
            continue;
        uint8_t *bytes = NEW(draft->arena, uint8_t, type->size);
        store_little_endian(bytes, type->size, values[set->spec_value.data[0] != 0]);
        draft->launch.steps.items[s].spec_value = (struct bytes){bytes, type->size};
    }
}

// A specialization constant that only chooses between two integers becomes such an integer.
void widen_spec_bools(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct instruction select = instruction_operation(next);
        if (select.op != SpvOpSelect)
            continue;
        const struct instruction *condition = module_definition(module, select.operands[0]);
        uint64_t values[2] = {0}; // if false, and if true
        if (!is_scalar_spec_constant(condition->op) || draft->uses[condition->id] > 1 ||
            !module_integer_constant(module, select.operands[1], &values[1]) ||
            !module_integer_constant(module, select.operands[2], &values[0]) || !draft_takes(draft))
            continue;
        widen_spec_bool(draft, condition, draft->test->types[next->type], values);
        draft_replace(draft, next->id, condition->id);
    }
}
