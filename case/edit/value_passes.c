// Passes that give instructions simpler values to work on.
#include "case/edit/draft.h"

static bool is_computed(const struct draft *draft, const struct instruction *instruction)
{
    return draft_block(draft, instruction) && instruction->type && instruction->op != SpvOpVariable;
}

// Exactly the instructions that are taken go, and their users get stand-ins. So the one that
// fails is found by bisection, and is freed from all that leads to it and from it.
void drop_instructions(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        const bool is_statement = draft_block(draft, next) && !next->id && !is_terminator(next->op);
        if ((is_statement || is_computed(draft, next)) && !draft_steers_loop(draft, next) &&
            draft_takes(draft))
            draft_edit(draft, next)->removed = true;
    }
    draft->keeps_unused = true;
}

// Where the usual stand-in hides the failure: a small index, or a number with bits all over.
void try_other_numbers(struct draft *draft)
{
    static const uint64_t numbers[] = {3, 2, 0, UINT64_C(0x1726354453627179)};
    FOR_EACH_INSTRUCTION (next, draft) {
        const struct type *type = draft->test->types[next->type];
        if (!is_computed(draft, next) || type->kind != TYPE_INT || !draft->uses[next->id] ||
            draft_steers_loop(draft, next))
            continue;
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            if (draft_takes(draft))
                draft_replace(draft, next->id, draft_number(draft, type, numbers[n]));
    }
}

// One use of a parameter, or of a value that has others, gets a constant.
void replace_operands(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (user, draft) {
        const struct block *block = draft_block(draft, user);
        for (uint32_t o = 0; block && o < user->count; o++) {
            if (!user->is_id[o])
                continue;
            const struct instruction *value =
                module_definition(&draft->test->module, user->operands[o]);
            const struct type *type = draft->test->types[value->type];
            const bool is_site =
                value->op == SpvOpFunctionParameter ||
                (is_computed(draft, value) && draft->uses[value->id] > 1 &&
                 !(draft_steers_loop(draft, value) && draft_steers_loop(draft, user)));
            if (is_site && type->kind != TYPE_POINTER && type->kind != TYPE_OPAQUE &&
                draft_takes(draft))
                draft_edit(draft, user)->operands[o] = draft_stand_in(draft, block, user, o, type);
        }
    }
}

// A result gives way to the nearest earlier value of its type. Of pointers, only a variable gives
// way, to another: any other could break a promise not to write.
void reuse_values(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    size_t *latest = NEW(draft->arena, size_t, module->bound); // by type
    size_t *previous = NEW(draft->arena, size_t, module->code.count);
    size_t function = 0;
    bool may_alias = true;
    bool *is_counter = NEW(draft->arena, bool, module->bound);
    FOR_EACH_INSTRUCTION (next, draft) {
        if (next->op == SpvOpFunctionCall)
            may_alias &= !forbids_aliases(module, module_definition(module, next->operands[0]));
        if (next->op == SpvOpLoad)
            is_counter[next->operands[0]] |= draft_steers_loop(draft, next);
    }
    FOR_EACH_INSTRUCTION (next, draft) {
        const size_t position = draft_position(draft, next);
        const struct type *type = draft->test->types[next->type];
        function = next->op == SpvOpFunction ? position : function;
        if (!function || function == position || !type || type->kind == TYPE_OPAQUE ||
            (type->kind == TYPE_POINTER &&
             (next->op != SpvOpVariable || !may_alias || is_counter[next->id])))
            continue;
        size_t earlier = previous[position] = latest[type->id];
        latest[type->id] = position;
        while (earlier > function && !flow_is_available(&draft->flow, earlier, position))
            earlier = previous[earlier];
        if (earlier > function && draft_block(draft, next) && draft->uses[next->id] &&
            !draft_steers_loop(draft, next) && draft_takes(draft))
            draft_replace(draft, next->id, draft_original(draft, earlier)->id);
    }
}

struct accesses {
    LIST(size_t) stores;
    LIST(size_t) loads;
};

// The last store that happens on every way to a load, or NULL.
static const struct instruction *store_before(const struct draft *draft,
                                              const struct accesses *accesses, size_t load)
{
    bool is_counter = false;
    for (size_t s = accesses->stores.count; s-- > 0;) {
        const size_t store = accesses->stores.items[s];
        if (flow_is_available(&draft->flow, store, load))
            return is_counter && draft->flow.by_position[store] != draft->flow.by_position[load]
                       ? NULL
                       : draft_original(draft, store);
        is_counter |= draft->steers_loop[store] && draft->steers_loop[load];
    }
    return NULL;
}

static void forward(struct draft *draft, const struct accesses *accesses, uint32_t variable)
{
    size_t forwarded = 0;
    for (size_t l = 0; l < accesses->loads.count; l++) {
        const struct instruction *store = store_before(draft, accesses, accesses->loads.items[l]);
        if (!store)
            continue;
        if (forwarded++ == 0 && !draft_takes(draft))
            return;
        draft_replace(draft, draft_original(draft, accesses->loads.items[l])->id,
                      store->operands[1]);
    }
    if (forwarded && forwarded + accesses->stores.count == draft->uses[variable])
        for (size_t s = 0; s < accesses->stores.count; s++)
            draft->module.code.items[accesses->stores.items[s]].removed = true;
}

// Without optimisation, a compiler passes every value through a variable.
void forward_stores(struct draft *draft)
{
    struct accesses *accesses = NEW(draft->arena, struct accesses, draft->test->module.bound);
    FOR_EACH_INSTRUCTION (next, draft) {
        if (next->op == SpvOpStore)
            APPEND(draft->arena, accesses[next->operands[0]].stores, draft_position(draft, next));
        if (next->op == SpvOpLoad)
            APPEND(draft->arena, accesses[next->operands[0]].loads, draft_position(draft, next));
    }
    FOR_EACH_INSTRUCTION (pointer, draft)
        if (draft_block(draft, pointer) && pointer->id)
            forward(draft, &accesses[pointer->id], pointer->id);
    draft->keeps_unused = true;
}

static bool is_pointer_chain(SpvOp op)
{
    return op == SpvOpPtrAccessChain || op == SpvOpInBoundsPtrAccessChain;
}

static bool is_chain(SpvOp op)
{
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || is_pointer_chain(op);
}

static bool has_zero_element(const struct draft *draft, const struct instruction *chain)
{
    uint64_t element = 0;
    return is_pointer_chain(chain->op) &&
           module_integer_constant(&draft->test->module, chain->operands[1], &element) &&
           element == 0;
}

// A chain that goes on from another starts where that one does.
void merge_chains(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (outer, draft) {
        if (!is_chain(outer->op) ||
            (is_pointer_chain(outer->op) && !has_zero_element(draft, outer)))
            continue;
        const struct instruction *base =
            module_definition(&draft->test->module, outer->operands[0]);
        if (!is_chain(base->op) || !draft_takes(draft))
            continue;
        struct instruction merged = instruction_copy(draft->arena, draft_edit(draft, base));
        for (uint32_t o = is_pointer_chain(outer->op) ? 2 : 1; o < outer->count; o++)
            instruction_add_id(draft->arena, &merged, outer->operands[o]);
        if (outer->op == SpvOpAccessChain || outer->op == SpvOpPtrAccessChain)
            merged.op = is_pointer_chain(merged.op) ? SpvOpPtrAccessChain : SpvOpAccessChain;
        merged.id = outer->id;
        merged.type = outer->type;
        *draft_edit(draft, outer) = merged;
    }
}

void drop_zero_elements(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (chain, draft) {
        if (!has_zero_element(draft, chain) || chain->count < 3 || !draft_takes(draft))
            continue;
        struct instruction *edited = draft_edit(draft, chain);
        edited->op = chain->op == SpvOpPtrAccessChain ? SpvOpAccessChain : SpvOpInBoundsAccessChain;
        instruction_remove_operand(edited, 1);
    }
}

// Tables, and constants that are computed.
void null_constants(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (constant, draft) {
        if ((constant->op != SpvOpConstantComposite && constant->op != SpvOpSpecConstantOp) ||
            draft->test->types[constant->type]->kind == TYPE_POINTER || !draft_takes(draft))
            continue;
        draft_edit(draft, constant)->op = SpvOpConstantNull;
        draft_edit(draft, constant)->count = 0;
    }
}

static void defer_unused_operations(struct draft *draft, size_t position)
{
    FOR_EACH_INSTRUCTION (constant, draft) {
        if (constant->op != SpvOpSpecConstantOp || !draft->is_unused[constant->id] ||
            !draft_takes(draft))
            continue;
        const struct instruction operation = instruction_operation(constant);
        APPEND(draft->arena, draft->insertions,
               (struct insertion){position, instruction_copy(draft->arena, &operation)});
        draft_edit(draft, constant)->removed = true;
    }
}

// An OpSpecConstantOp becomes the plain instruction, right before its user if it has one. That
// shows whether the failure needs it to be one, and the other passes know only plain instructions.
void defer_spec_operations(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (user, draft) {
        if (!draft_block(draft, user) || user->op == SpvOpVariable || user->op == SpvOpPhi)
            continue;
        if (draft_position(draft, user) == draft->flow.blocks.items[0]->terminator)
            defer_unused_operations(draft, draft_position(draft, user));
        for (uint32_t o = 0; o < user->count; o++) {
            const struct instruction *constant =
                user->is_id[o] ? module_definition(&draft->test->module, user->operands[o]) : NULL;
            if (!constant || constant->op != SpvOpSpecConstantOp || !draft_takes(draft))
                continue;
            const struct instruction operation = instruction_operation(constant);
            struct instruction plain = instruction_copy(draft->arena, &operation);
            draft_edit(draft, user)->operands[o] = plain.id = draft->module.bound++;
            APPEND(draft->arena, draft->insertions,
                   (struct insertion){draft_position(draft, user), plain});
        }
    }
}
