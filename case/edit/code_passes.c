// Passes over instructions and constants.
#include "case/edit/draft.h"

static bool is_structural(SpvOp op)
{
    return op == SpvOpFunction || op == SpvOpFunctionParameter || op == SpvOpFunctionEnd ||
           op == SpvOpLabel || is_terminator(op);
}

// Stores, and whatever nothing uses.
void drop_statements(struct draft *draft)
{
    bool in_functions = false;
    FOR_EACH_INSTRUCTION (next, draft) {
        in_functions |= next->op == SpvOpFunction;
        const bool is_root = next->id ? draft->is_unused[next->id] : in_functions;
        if (is_root && !is_structural(next->op) && !draft_steers_loop(draft, next) &&
            draft_takes(draft))
            draft_edit(draft, next)->removed = true;
    }
}

// What nothing uses goes, but its first operand stays, since the bug may need that.
void drop_last_users(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    bool *is_kept = arena_copy(draft->arena, draft->is_unused, module->bound * sizeof(bool));
    FOR_EACH_INSTRUCTION (next, draft) {
        if (!next->id || draft->uses[next->id] || !next->count || !next->is_id[0] ||
            !draft_block(draft, next) || !draft_takes(draft))
            continue;
        draft_edit(draft, next)->removed = true;
        is_kept[next->operands[0]] = true;
    }
    draft->is_unused = is_kept;
}

// Replaces a result with an operand of its own type.
void bypass_instructions(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        if (!next->type || next->op == SpvOpFunction || draft->is_unused[next->id] ||
            draft_steers_loop(draft, next) || is_debug_instruction(&draft->test->module, next))
            continue;
        for (uint32_t i = 0; i < next->count; i++) {
            const struct instruction *operand =
                next->is_id[i] ? module_definition(&draft->test->module, next->operands[i]) : NULL;
            if (operand && operand->type == next->type && operand->op != SpvOpFunction &&
                flow_is_available(&draft->flow, draft_position(draft, operand),
                                  draft_position(draft, next)) &&
                draft_takes(draft))
                draft_replace(draft, next->id, operand->id);
        }
    }
}

// The constant indices that lead from a variable to a pointer, behind a first word left free.
static bool path_from(struct draft *draft, uint32_t variable, uint32_t pointer, struct words *path)
{
    const struct module *module = &draft->test->module;
    if (pointer == variable) {
        APPEND(draft->arena, *path, 0);
        return true;
    }
    const struct instruction *chain = module_definition(module, pointer);
    uint32_t base = 0;
    uint32_t first = 0;
    if (chain->op == SpvOpCompositeExtract || !instruction_indices(chain, &base, &first) ||
        !path_from(draft, variable, chain->operands[base], path))
        return false;
    for (uint32_t i = 1; i < chain->count; i++) {
        uint64_t index = 0;
        if (!module_integer_constant(module, chain->operands[i], &index))
            return false;
        if (i >= first)
            APPEND(draft->arena, *path, (uint32_t)index);
    }
    return true;
}

// Turns the loads through a pointer into extracts from the value that it points to.
static void promote(struct draft *draft, uint32_t pointer, uint32_t value)
{
    FOR_EACH_INSTRUCTION (load, draft) {
        struct words path = {0};
        if (load->op != SpvOpLoad || !path_from(draft, pointer, load->operands[0], &path))
            continue;
        if (path.count == 1) {
            draft_replace(draft, load->id, value);
            continue;
        }
        struct instruction *extract = draft_edit(draft, load);
        extract->op = SpvOpCompositeExtract;
        extract->count = (uint32_t)path.count;
        extract->operands = path.items;
        extract->operands[0] = value;
        extract->is_id = NEW(draft->arena, bool, path.count);
        extract->is_id[0] = true;
    }
}

static void pass_directly(struct draft *draft, const struct instruction *kernel, uint32_t position)
{
    const struct instruction *parameter = function_parameter(kernel, position);
    const uint32_t type = parameter_type(draft->test, parameter)->id;
    promote(draft, parameter->id, parameter->id);
    draft_edit(draft, parameter)->type = type;
    draft_own_signature(draft, kernel)->operands[1 + position] = type;
    for (const struct decoration *d = draft->test->module.decorations[parameter->id]; d;
         d = d->next)
        draft_edit(draft, d->source)->removed = true;
}

// A ByVal struct of one member becomes that member. It never stops halfway, as a direct struct:
// drivers handle those apart, so the case could drift to another bug.
void unwrap_by_value(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (kernel, draft) {
        const struct instruction *parameter = NULL;
        for (uint32_t p = 0;
             kernel->op == SpvOpFunction && (parameter = function_parameter(kernel, p)); p++) {
            const struct type *type = parameter_type(draft->test, parameter);
            if (!module_is_by_value(&draft->test->module, parameter->id) ||
                type->kind != TYPE_STRUCT || type->count != 1 ||
                type_holds(type->members[0], TYPE_STRUCT) || !draft_takes(draft))
                continue;
            pass_directly(draft, kernel, p);
            draft->then = unwrap_types;
        }
    }
}

// Reads a value that was a variable's only store directly, not from the variable.
void promote_variables(struct draft *draft)
{
    uint32_t *stores = NEW(draft->arena, uint32_t, draft->test->module.bound);
    FOR_EACH_INSTRUCTION (store, draft)
        if (store->op == SpvOpStore)
            stores[store->operands[0]]++;
    FOR_EACH_INSTRUCTION (store, draft)
        if (store->op == SpvOpStore && stores[store->operands[0]] == 1 &&
            module_definition(&draft->test->module, store->operands[0])->op == SpvOpVariable &&
            draft_takes(draft)) {
            draft_edit(draft, store)->removed = true;
            promote(draft, store->operands[0], store->operands[1]);
        }
}

// Takes a member straight from what its composite was made of.
void fold_extracts(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (extract, draft) {
        if (extract->op != SpvOpCompositeExtract || extract->count < 2)
            continue;
        const struct instruction *whole =
            module_definition(&draft->test->module, extract->operands[0]);
        if (!is_construction(whole, draft->test->types[whole->type]) ||
            extract->operands[1] >= whole->count || !draft_takes(draft))
            continue;
        const uint32_t member = whole->operands[extract->operands[1]];
        if (extract->count == 2) {
            draft_replace(draft, extract->id, member);
        } else {
            draft_edit(draft, extract)->operands[0] = member;
            instruction_remove_operand(draft_edit(draft, extract), 1);
        }
    }
}

static void make_plain(struct draft *draft, const struct instruction *constant, SpvOp op)
{
    draft_edit(draft, constant)->op = op;
    const struct decoration *spec_id =
        module_decoration(&draft->test->module, constant->id, SpvDecorationSpecId);
    if (spec_id)
        draft_edit(draft, spec_id->source)->removed = true;
}

// Specialization constants become plain ones; OpUndef becomes null, and a null scalar becomes 0.
void simplify_constants(struct draft *draft)
{
    static const SpvOp plainer[][2] = {{SpvOpSpecConstant, SpvOpConstant},
                                       {SpvOpSpecConstantTrue, SpvOpConstantTrue},
                                       {SpvOpSpecConstantFalse, SpvOpConstantFalse},
                                       {SpvOpSpecConstantComposite, SpvOpConstantComposite},
                                       {SpvOpUndef, SpvOpConstantNull}};
    FOR_EACH_INSTRUCTION (constant, draft) {
        for (size_t i = 0; i < COUNT_OF(plainer); i++)
            if (constant->op == plainer[i][0] && draft_takes(draft))
                make_plain(draft, constant, plainer[i][1]);
        const struct type *type = draft->test->types[constant->type];
        if (constant->op != SpvOpConstantNull || type->kind == TYPE_POINTER ||
            type->kind == TYPE_OPAQUE || type_is_composite(type) || !draft_takes(draft))
            continue;
        make_plain(draft, constant, type->kind == TYPE_BOOL ? SpvOpConstantFalse : SpvOpConstant);
        if (type->kind != TYPE_BOOL)
            draft_set_literal(draft, draft_edit(draft, constant), type->bits, 0);
    }
}

// Mostly the slot of an output buffer, which can then shrink.
void lower_elements(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (chain, draft) {
        uint64_t element = 0;
        if ((chain->op == SpvOpPtrAccessChain || chain->op == SpvOpInBoundsPtrAccessChain) &&
            module_integer_constant(&draft->test->module, chain->operands[1], &element) &&
            element > 1 && draft_takes(draft))
            draft_edit(draft, chain)->operands[1] = draft_integer(draft, 32, 1);
    }
}

void merge_duplicates(struct draft *draft)
{
    draft->merges = draft_takes(draft);
}

// A copy becomes a load and a store, whose value the other passes can follow.
void split_copies(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (copy, draft) {
        if ((copy->op != SpvOpCopyMemory && copy->op != SpvOpCopyMemorySized) ||
            !draft_takes(draft))
            continue;
        struct instruction load = draft_instruction(draft, SpvOpLoad, &copy->operands[1], 1);
        load.type = case_type_of(draft->test, copy->operands[1])->element->id;
        load.id = draft->module.bound++;
        APPEND(draft->arena, draft->insertions,
               (struct insertion){draft_position(draft, copy), load});
        *draft_edit(draft, copy) =
            draft_instruction(draft, SpvOpStore, (uint32_t[]){copy->operands[0], load.id}, 2);
    }
}
