#include "case/array_lengths.h"

#include "case/floats.h"
#include "case/integers.h"

// An integer or a bool.
struct scalar {
    uint64_t bits;
    uint32_t width; // 0 if the value is not known
};

static uint32_t scalar_width(const struct module *module, uint32_t type_id)
{
    const struct instruction *type = module_definition(module, type_id);
    if (type && type->op == SpvOpTypeInt && type->operands[0] <= 64)
        return type->operands[0];
    return type && type->op == SpvOpTypeBool ? 8 : 0;
}

static struct scalar extract(const struct module *module, const struct scalar *values,
                             const struct instruction *operation)
{
    uint32_t id = operation->operands[0];
    for (uint32_t i = 1; i < operation->count; i++) {
        const struct instruction *whole = module_definition(module, id);
        if (!whole || operation->operands[i] >= whole->count ||
            (whole->op != SpvOpConstantComposite && whole->op != SpvOpSpecConstantComposite))
            return (struct scalar){0};
        id = whole->operands[operation->operands[i]];
    }
    return values[id];
}

static struct scalar operate(const struct module *module, const struct scalar *values,
                             const struct instruction *operation, uint32_t width)
{
    const uint32_t *operands = operation->operands;
    if (operation->count == 0 || !operation->is_id[0] ||
        module_decoration(module, operation->id, SpvDecorationSaturatedConversion))
        return (struct scalar){0};
    if (operation->op == SpvOpCompositeExtract)
        return extract(module, values, operation);
    const struct scalar a = values[operands[0]];
    if (operation->op == SpvOpSelect && a.width)
        return values[operands[a.bits ? 1 : 2]];
    const struct scalar b = operation->count > 1 && operation->is_id[1] ? values[operands[1]] : a;
    uint64_t bits = 0;
    if (!a.width || !b.width || !integer_evaluate(operation->op, a.bits, b.bits, a.width, &bits))
        return (struct scalar){0};
    return (struct scalar){truncate_bits(bits, width), width};
}

static struct scalar evaluate(const struct module *module, const struct set_index *sets,
                              const struct scalar *values, const struct instruction *constant)
{
    const uint32_t width = scalar_width(module, constant->type);
    const SpvOp op = constant->op;
    if (width && op == SpvOpSpecConstantOp) {
        const struct instruction operation = instruction_operation(constant);
        return operate(module, values, &operation, width);
    }
    if (!width || (op != SpvOpConstant && op != SpvOpConstantNull && op != SpvOpConstantTrue &&
                   op != SpvOpConstantFalse && !is_scalar_spec_constant(op)))
        return (struct scalar){0};
    const struct decoration *spec_id = module_decoration(module, constant->id, SpvDecorationSpecId);
    const struct step *set = spec_id ? set_index_find(sets, spec_id->value) : NULL;
    if (!set)
        return (struct scalar){truncate_bits(instruction_literal(constant), width), width};
    if (set->spec_value.size * 8 != width)
        return (struct scalar){0};
    const uint64_t bits = load_little_endian(set->spec_value.data, set->spec_value.size);
    return (struct scalar){op == SpvOpSpecConstant ? bits : bits != 0, width};
}

// Returns whether another build could give other lengths.
static bool measure(const struct module *module, const struct set_index *sets, bool is_first,
                    struct scalar *values, uint64_t *lengths)
{
    bool can_vary = false;
    for (size_t i = 0; i < module->code.count && module->code.items[i].op != SpvOpFunction; i++) {
        const struct instruction *instruction = &module->code.items[i];
        if (instruction->type)
            values[instruction->id] = evaluate(module, sets, values, instruction);
        if (instruction->op != SpvOpTypeArray)
            continue;
        uint64_t length = 0;
        can_vary |= !module_integer_constant(module, instruction->operands[1], &length);
        length = values[instruction->operands[1]].bits;
        lengths[instruction->id] = is_first || lengths[instruction->id] == length ? length : 0;
    }
    return can_vary;
}

const uint64_t *array_lengths(struct arena *arena, const struct module *module,
                              const struct launch *launch)
{
    struct arena scratch = {0};
    struct scalar *values = NEW(&scratch, struct scalar, module->bound);
    uint64_t *lengths = NEW(arena, uint64_t, module->bound);
    bool is_first = true;
    bool can_vary = true;
    for (size_t s = 0; launch && can_vary && s < launch->steps.count; s++) {
        if (launch->steps.items[s].kind != STEP_BUILD)
            continue;
        struct arena for_build = {0};
        const struct set_index sets = set_index_new(&for_build, launch, s);
        can_vary = measure(module, &sets, is_first, values, lengths);
        arena_free(&for_build);
        is_first = false;
    }
    if (is_first)
        measure(module, &(struct set_index){0}, true, values, lengths);
    arena_free(&scratch);
    return lengths;
}
