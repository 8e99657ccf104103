#include "case/edit/new_buffers.h"

#include "case/svm.h"

bool type_is_plain(const struct type *type)
{
    const enum type_kind kind = type ? type_lane(type)->kind : TYPE_OPAQUE;
    return kind == TYPE_BOOL || kind == TYPE_INT || kind == TYPE_FLOAT;
}

static uint32_t add(struct new_buffers *buffers, SpvOp op, uint32_t type, const uint32_t *ids,
                    uint32_t count)
{
    struct instruction added = draft_instruction(buffers->draft, op, ids, count);
    added.type = type;
    added.id = type ? buffers->draft->module.bound++ : 0;
    APPEND(buffers->draft->arena, buffers->code, added);
    return added.id;
}

static void add_literal(struct draft *draft, struct instruction *instruction, uint32_t literal)
{
    instruction_add_id(draft->arena, instruction, literal);
    instruction->is_id[instruction->count - 1] = false;
}

static const struct type *integers(struct draft *draft, uint32_t bits, size_t lanes)
{
    struct type *type = NEW(draft->arena, struct type, 1);
    if (lanes == 1) {
        *type =
            (struct type){.kind = TYPE_INT, .id = draft_integer_type(draft, bits), .bits = bits};
    } else {
        *type = (struct type){.kind = TYPE_VECTOR,
                              .element = integers(draft, bits, 1),
                              .count = lanes,
                              .id = draft->module.bound++};
        struct instruction vector =
            draft_instruction(draft, SpvOpTypeVector, &type->element->id, 1);
        add_literal(draft, &vector, (uint32_t)lanes);
        vector.id = type->id;
        APPEND(draft->arena, draft->first_globals, vector);
    }
    type_lay_out(draft->arena, type);
    return type;
}

static uint32_t new_id_variable(struct new_buffers *buffers, const struct type *type)
{
    struct draft *draft = buffers->draft;
    struct instruction variable = {
        .op = SpvOpVariable, .type = draft_pointer_type(draft, SpvStorageClassInput, type->id)};
    variable.id = draft->module.bound++;
    add_literal(draft, &variable, SpvStorageClassInput);
    APPEND(draft->arena, draft->last_globals, variable);
    struct instruction decoration = draft_instruction(draft, SpvOpDecorate, &variable.id, 1);
    add_literal(draft, &decoration, SpvDecorationBuiltIn);
    add_literal(draft, &decoration, SpvBuiltInGlobalInvocationId);
    APPEND(draft->arena, draft->decorations, decoration);
    return variable.id;
}

static uint32_t item_id(struct new_buffers *buffers)
{
    struct draft *draft = buffers->draft;
    if (buffers->item)
        return buffers->item;
    const struct module *module = &draft->test->module;
    if (module->address_bits == 64)
        draft_require(draft, SpvCapabilityInt64);
    const struct type *type = integers(draft, module->address_bits, 3);
    uint32_t variable = 0;
    for (const struct instruction *next = module->code.items; next->op != SpvOpFunction; next++) {
        const struct decoration *built_in =
            module_decoration(module, next->id, SpvDecorationBuiltIn);
        if (next->op == SpvOpVariable && built_in &&
            built_in->value == SpvBuiltInGlobalInvocationId)
            variable = next->id;
    }
    variable = variable ? variable : new_id_variable(buffers, type);
    for (const struct instruction *entry = module->code.items; entry->op != SpvOpFunction;
         entry++) {
        if (entry->op != SpvOpEntryPoint || entry->operands[1] != buffers->kernel->id)
            continue;
        bool is_listed = false;
        for (uint32_t o = 0; o < entry->count; o++)
            is_listed |= entry->is_id[o] && entry->operands[o] == variable;
        if (!is_listed)
            instruction_add_id(draft->arena, draft_edit(draft, entry), variable);
    }
    const uint32_t ids = add(buffers, SpvOpLoad, type->id, &variable, 1);
    buffers->item = add(buffers, SpvOpCompositeExtract, type->element->id, &ids, 1);
    add_literal(draft, &buffers->code.items[buffers->code.count - 1], 0);
    return buffers->item;
}

// Returns a pointer to the element that this work-item uses.
static uint32_t add_buffer(struct new_buffers *buffers, const struct type *type,
                           struct argument buffer)
{
    struct draft *draft = buffers->draft;
    struct instruction parameter = {
        .op = SpvOpFunctionParameter,
        .type = draft_pointer_type(draft, SpvStorageClassCrossWorkgroup, type->id)};
    parameter.id = draft->module.bound++;
    buffer.kind = ARGUMENT_BUFFER;
    APPEND(draft->arena, buffers->parameters, parameter);
    APPEND(draft->arena, buffers->arguments, buffer);
    if (buffer.count == 1)
        return parameter.id;
    const uint32_t operands[] = {parameter.id, item_id(buffers)};
    return add(buffers, SpvOpInBoundsPtrAccessChain, parameter.type, operands, 2);
}

static const struct type *type_in_memory(struct draft *draft, const struct type *type)
{
    return type_lane(type)->kind == TYPE_BOOL ? integers(draft, 32, type_lane_count(type)) : type;
}

static struct tree tree_in_memory(struct arena *arena, const struct type *type,
                                  const uint8_t *bytes, bool is_inverted)
{
    struct tree tree = tree_from_bytes(arena, type, bytes);
    for (size_t l = 0; type_lane(type)->kind == TYPE_BOOL && l < type_lane_count(type); l++) {
        struct tree *lane = type->kind == TYPE_VECTOR ? &tree.children.items[l] : &tree;
        lane->bits = (lane->bits != 0) != is_inverted;
    }
    return tree;
}

uint32_t buffers_load(struct new_buffers *buffers, const struct type *type, struct values values,
                      size_t items, SpvOp test)
{
    struct draft *draft = buffers->draft;
    const struct type *stored = type_in_memory(draft, type);
    struct argument buffer = {.count = items};
    for (size_t v = 0; v < MIN(values.count, items); v++)
        APPEND(draft->arena, buffer.value.children,
               tree_in_memory(draft->arena, type, values.items[v], test == SpvOpIEqual));
    const uint32_t pointer = add_buffer(buffers, stored, buffer);
    const uint32_t loaded = add(buffers, SpvOpLoad, stored->id, &pointer, 1);
    if (stored == type)
        return loaded;
    const uint32_t operands[] = {loaded, draft_constant(draft, stored, false)};
    return add(buffers, test, type->id, operands, 2);
}

void buffers_store(struct new_buffers *buffers, const struct type *type, uint32_t value,
                   size_t items)
{
    struct draft *draft = buffers->draft;
    const struct type *stored = type_in_memory(draft, type);
    if (stored != type) {
        const uint32_t operands[] = {value, draft_constant(draft, stored, true),
                                     draft_constant(draft, stored, false)};
        value = add(buffers, SpvOpSelect, stored->id, operands, 3);
    }
    const uint32_t operands[] = {add_buffer(buffers, stored, (struct argument){.count = items}),
                                 value};
    add(buffers, SpvOpStore, 0, operands, 2);
}

void buffers_place(struct new_buffers *buffers, uint32_t kept, size_t parameters_at, size_t code_at)
{
    struct draft *draft = buffers->draft;
    struct instruction *signature = draft_own_signature(draft, buffers->kernel);
    signature->count = 1 + kept;
    for (size_t p = 0; p < buffers->parameters.count; p++) {
        instruction_add_id(draft->arena, signature, buffers->parameters.items[p].type);
        APPEND(draft->arena, draft->insertions,
               (struct insertion){parameters_at, buffers->parameters.items[p]});
        for (size_t s = 0; s < draft->launch.steps.count; s++)
            if (draft_runs(draft, s, buffers->kernel))
                step_add_parameter(draft->arena, &draft->launch.steps.items[s],
                                   buffers->arguments.items[p]);
    }
    for (size_t i = 0; i < buffers->code.count; i++)
        APPEND(draft->arena, draft->insertions,
               (struct insertion){code_at, buffers->code.items[i]});
}
