// Passes over the stores that let the host see a value.
#include "case/edit/draft.h"

static bool writes_buffer(const struct draft *draft, const struct instruction *instruction)
{
    const SpvOp op = instruction->op;
    return (op == SpvOpStore || op == SpvOpCopyMemory || op == SpvOpCopyMemorySized) &&
           case_type_of(draft->test, instruction->operands[0])->storage ==
               SpvStorageClassCrossWorkgroup;
}

void drop_outputs(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft)
        if (writes_buffer(draft, next) && draft_takes(draft))
            draft_edit(draft, next)->removed = true;
}

// A store that has a buffer to itself.
struct output {
    const struct instruction *store, *kernel, *buffer;
    const struct instruction *slot; // the chain that picks a work-item's element, or NULL
};

static bool find_output(const struct draft *draft, const struct instruction *store,
                        struct output *output)
{
    const struct module *module = &draft->test->module;
    const struct instruction *pointer = module_definition(module, store->operands[0]);
    const struct instruction *slot = NULL;
    uint32_t base = 0;
    uint32_t first = 0;
    while (draft->uses[pointer->id] == 1 &&
           (pointer->op == SpvOpBitcast || instruction_indices(pointer, &base, &first))) {
        uint64_t element = 0;
        if ((pointer->op == SpvOpPtrAccessChain || pointer->op == SpvOpInBoundsPtrAccessChain) &&
            !module_integer_constant(module, pointer->operands[1], &element))
            slot = pointer;
        pointer =
            module_definition(module, pointer->operands[pointer->op == SpvOpBitcast ? 0 : base]);
    }
    const struct block *block = draft_block(draft, store);
    *output = (struct output){store, draft_original(draft, block->function), pointer, slot};
    return pointer->op == SpvOpFunctionParameter &&
           parameter_kind(draft->test, pointer) == ARGUMENT_BUFFER && draft->uses[pointer->id] == 1;
}

// In a buffer, a struct would bring in the question of its layout.
static bool is_plain_data(const struct type *type)
{
    return type && !type_is_aggregate(type) &&
           (type_lane(type)->kind == TYPE_INT || type_lane(type)->kind == TYPE_FLOAT);
}

static void retype_buffer(struct draft *draft, const struct output *output, uint32_t element)
{
    const uint32_t pointer = draft_pointer_type(draft, SpvStorageClassCrossWorkgroup, element);
    uint32_t position = 0;
    while (function_parameter(output->kernel, position) != output->buffer)
        position++;
    draft_own_signature(draft, output->kernel)->operands[1 + position] = pointer;
    draft_edit(draft, output->buffer)->type = pointer;
    if (output->slot) {
        draft_edit(draft, output->slot)->type = pointer;
        draft_edit(draft, output->slot)->operands[0] = output->buffer->id;
        draft_edit(draft, output->slot)->count = 2;
    }
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        if (!draft_runs(draft, s, output->kernel))
            continue;
        struct argument *argument = &draft->launch.steps.items[s].arguments.items[position];
        argument->value = (struct tree){0};
        argument->count = output->slot ? argument->count : 1;
    }
}

static void observe(struct draft *draft, const struct output *output,
                    const struct instruction *value)
{
    retype_buffer(draft, output, value->type);
    const uint32_t operands[] = {output->slot ? output->slot->id : output->buffer->id, value->id};
    const struct instruction store = draft_instruction(draft, SpvOpStore, operands, 2);
    const size_t position = draft_position(draft, value);
    const struct block *block = draft->flow.by_position[position];
    if (!block || flow_is_available(&draft->flow, position, draft_position(draft, output->store))) {
        *draft_edit(draft, output->store) = store;
        return;
    }
    draft_edit(draft, output->store)->removed = true;
    const size_t end =
        block->terminator - is_merge(draft_original(draft, block->terminator - 1)->op);
    APPEND(draft->arena, draft->insertions, (struct insertion){end, store});
}

// The operands of what is stored, and then ever earlier values. The last sites are tried first, so
// this is a binary search.
static void offer_earlier_values(struct draft *draft, const struct output *output)
{
    const struct module *module = &draft->test->module;
    const struct instruction *stored = module_definition(module, output->store->operands[1]);
    for (uint32_t o = 0; o < stored->count; o++) {
        const struct instruction *operand =
            stored->is_id[o] ? module_definition(module, stored->operands[o]) : NULL;
        if (operand && operand->op != SpvOpConstant && operand->op != SpvOpFunction &&
            is_plain_data(draft->test->types[operand->type]) && draft_takes(draft))
            observe(draft, output, operand);
    }
    size_t distance = 0;
    for (const struct instruction *next = output->store; --next > output->kernel;) {
        if (!is_plain_data(draft->test->types[next->type]) || next->op == SpvOpFunctionParameter)
            continue;
        distance++;
        if ((distance & (distance - 1)) == 0 && draft_takes(draft))
            observe(draft, output, next);
    }
}

// What comes after the first wrong value only carries it to the host. So that value is stored.
void observe_earlier(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft) {
        struct output output;
        if (next->op == SpvOpStore && writes_buffer(draft, next) &&
            find_output(draft, next, &output))
            offer_earlier_values(draft, &output);
    }
}
