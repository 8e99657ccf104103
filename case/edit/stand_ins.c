// Values to use where a pass has removed one. They aim to keep the case defined: a divisor is 1, an
// index is 0, and a pointer points to memory.
#include "case/edit/draft.h"

static bool is_same(const struct instruction *a, const struct instruction *b)
{
    return !a->removed && a->op == b->op && a->type == b->type && a->count == b->count &&
           memcmp(a->operands, b->operands, a->count * sizeof(uint32_t)) == 0;
}

static uint32_t intern(struct draft *draft, struct instruction constant)
{
    for (size_t i = 0; i < draft->last_globals.count; i++)
        if (is_same(&draft->last_globals.items[i], &constant))
            return draft->last_globals.items[i].id;
    for (const struct instruction *next = draft->module.code.items; next->op != SpvOpFunction;
         next++)
        if (is_same(next, &constant))
            return next->id;
    constant.id = draft->module.bound++;
    APPEND(draft->arena, draft->last_globals, constant);
    return constant.id;
}

static uint64_t bits_of_one(const struct type *type)
{
    if (type->kind == TYPE_INT)
        return 1;
    return type->bits == 16 ? 0x3c00 : type->bits == 32 ? 0x3f800000 : UINT64_C(0x3ff) << 52;
}

uint32_t draft_number(struct draft *draft, const struct type *type, uint64_t bits)
{
    struct instruction constant = {.op = SpvOpConstant, .type = type->id};
    draft_set_literal(draft, &constant, type->bits, bits);
    return intern(draft, constant);
}

uint32_t draft_constant(struct draft *draft, const struct type *type, bool is_one)
{
    if (type->kind == TYPE_INT || type->kind == TYPE_FLOAT)
        return draft_number(draft, type, is_one ? bits_of_one(type) : 0);
    struct instruction constant =
        draft_instruction(draft, type->has_layout ? SpvOpConstantNull : SpvOpUndef, NULL, 0);
    constant.type = type->id;
    if (type->kind == TYPE_BOOL) {
        constant.op = is_one ? SpvOpConstantTrue : SpvOpConstantFalse;
    } else if (type->kind == TYPE_VECTOR && is_one) {
        constant.op = SpvOpConstantComposite;
        const uint32_t lane = draft_constant(draft, type->element, true);
        for (size_t i = 0; i < type->count; i++)
            instruction_add_id(draft->arena, &constant, lane);
    }
    return intern(draft, constant);
}

uint32_t draft_value(struct draft *draft, const struct type *type, const uint8_t *bytes)
{
    if (type->kind == TYPE_BOOL)
        return draft_constant(draft, type, *bytes != 0);
    if (!type_is_composite(type))
        return draft_number(draft, type, load_little_endian(bytes, type->size));
    struct instruction constant = draft_instruction(draft, SpvOpConstantComposite, NULL, 0);
    constant.type = type->id;
    for (size_t i = 0; i < type->count; i++)
        instruction_add_id(
            draft->arena, &constant,
            draft_value(draft, type_child(type, i), bytes + type_child_offset(type, i)));
    return intern(draft, constant);
}

bool forbids_aliases(const struct module *module, const struct instruction *function)
{
    const struct instruction *parameter = NULL;
    for (size_t p = 0; (parameter = function_parameter(function, p)); p++)
        if (module_has_attribute(module, parameter->id, SpvFunctionParameterAttributeNoAlias) ||
            module_decoration(module, parameter->id, SpvDecorationRestrict))
            return true;
    return false;
}

static bool is_free_of_promises(const struct module *module, uint32_t parameter)
{
    return !module_has_attribute(module, parameter, SpvFunctionParameterAttributeNoWrite) &&
           !module_has_attribute(module, parameter, SpvFunctionParameterAttributeNoReadWrite);
}

static uint32_t variable_of(struct draft *draft, uint32_t function, const struct type *pointer)
{
    for (size_t i = 0; i < draft->variables.count; i++) {
        const struct new_variable *made = &draft->variables.items[i];
        if (made->function == function && made->instruction.type == pointer->id)
            return made->instruction.id;
    }
    struct instruction variable = {
        .op = SpvOpVariable, .type = pointer->id, .id = draft->module.bound++};
    draft_set_literal(draft, &variable, 32, SpvStorageClassFunction);
    if (pointer->element->has_layout)
        instruction_add_id(draft->arena, &variable, draft_constant(draft, pointer->element, false));
    APPEND(draft->arena, draft->variables, (struct new_variable){function, variable});
    return variable.id;
}

static uint32_t parameter_of(const struct draft *draft, const struct block *block,
                             const struct type *type)
{
    for (size_t i = block->function + 1; i < block->entry->first; i++) {
        const struct instruction *next = &draft->module.code.items[i];
        if (next->op == SpvOpFunctionParameter && !next->removed && next->type == type->id &&
            is_free_of_promises(&draft->test->module, next->id))
            return next->id;
    }
    return 0;
}

static bool wants_one(const struct instruction *user, uint32_t operand, const struct type *type)
{
    uint32_t base = 0;
    uint32_t first_index = 0;
    if (user->op >= SpvOpUDiv && user->op <= SpvOpFMod && operand == 1)
        return true;
    // Elsewhere 1 hides fewer wrong results than 0, but a vector of ones takes more instructions.
    return (type->kind == TYPE_INT || type->kind == TYPE_FLOAT) &&
           !instruction_indices(user, &base, &first_index);
}

uint32_t draft_stand_in(struct draft *draft, const struct block *block,
                        const struct instruction *user, uint32_t operand, const struct type *type)
{
    const struct module *module = &draft->test->module;
    if (type->kind == TYPE_POINTER && user->op == SpvOpFunctionCall &&
        forbids_aliases(module, module_definition(module, user->operands[0])))
        return 0;
    if (type->kind == TYPE_POINTER && type->storage == SpvStorageClassFunction &&
        user->op != SpvOpReturnValue)
        return variable_of(draft, draft->module.code.items[block->function].id, type);
    const uint32_t parameter = type->kind == TYPE_POINTER || type->kind == TYPE_OPAQUE
                                   ? parameter_of(draft, block, type)
                                   : 0;
    if (parameter || type->kind == TYPE_POINTER)
        return parameter;
    return draft_constant(draft, type, wants_one(user, operand, type));
}
