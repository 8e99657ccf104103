#include "case/edit/draft.h"

#include "case/floats.h"
#include "case/svm.h"

bool is_annotation(SpvOp op)
{
    return op == SpvOpName || op == SpvOpMemberName || op == SpvOpDecorate ||
           op == SpvOpMemberDecorate || op == SpvOpDecorateId || op == SpvOpDecorateString ||
           op == SpvOpMemberDecorateString || op == SpvOpExecutionMode ||
           op == SpvOpExecutionModeId;
}

bool is_construction(const struct instruction *instruction, const struct type *type)
{
    return (instruction->op == SpvOpConstantComposite ||
            instruction->op == SpvOpSpecConstantComposite ||
            instruction->op == SpvOpCompositeConstruct) &&
           instruction->count == type->count;
}

struct draft draft_new(struct arena *arena, const struct test_case *test, size_t first_site,
                       size_t end_site)
{
    const uint32_t *uses = module_uses(arena, &test->module);
    const struct flow flow = flow_of(arena, &test->module);
    return (struct draft){.arena = arena,
                          .test = test,
                          .uses = uses,
                          .is_unused = module_unused(arena, &test->module, uses),
                          .steers_loop = find_loop_steering(arena, &test->module, &flow),
                          .flow = flow,
                          .module = module_copy(arena, &test->module),
                          .launch = launch_copy(arena, &test->launch),
                          .first_site = first_site,
                          .end_site = end_site,
                          .trail = NEW(arena, struct trail, 1),
                          .replacements = NEW(arena, uint32_t, test->module.bound)};
}

bool draft_takes(struct draft *draft)
{
    const size_t site = draft->sites++;
    APPEND(draft->arena, draft->trail->places, draft->trail->at);
    return site >= draft->first_site && site < draft->end_site;
}

size_t draft_position(const struct draft *draft, const struct instruction *original)
{
    return (size_t)(original - draft->test->module.code.items);
}

bool draft_steers_loop(const struct draft *draft, const struct instruction *original)
{
    return draft->steers_loop[draft_position(draft, original)];
}

const struct block *draft_block(const struct draft *draft, const struct instruction *original)
{
    return draft->flow.by_position[draft_position(draft, original)];
}

const struct instruction *draft_original(const struct draft *draft, size_t position)
{
    return &draft->test->module.code.items[position];
}

bool draft_runs(const struct draft *draft, size_t step, const struct instruction *kernel)
{
    const struct step *run = &draft->launch.steps.items[step];
    return run->kind == STEP_RUN && module_kernel(&draft->test->module, run->kernel) == kernel;
}

struct instruction *draft_edit(struct draft *draft, const struct instruction *original)
{
    return &draft->module.code.items[draft_position(draft, original)];
}

void instruction_add_id(struct arena *arena, struct instruction *instruction, uint32_t id)
{
    uint32_t *operands = NEW(arena, uint32_t, instruction->count + 1);
    bool *is_id = NEW(arena, bool, instruction->count + 1);
    for (uint32_t i = 0; i < instruction->count; i++) {
        operands[i] = instruction->operands[i];
        is_id[i] = instruction->is_id[i];
    }
    operands[instruction->count] = id;
    is_id[instruction->count++] = true;
    instruction->operands = operands;
    instruction->is_id = is_id;
}

struct instruction draft_instruction(struct draft *draft, SpvOp op, const uint32_t *ids,
                                     uint32_t count)
{
    const struct instruction made = {.op = op,
                                     .count = count,
                                     .operands = arena_copy(draft->arena, ids, count * sizeof *ids),
                                     .is_id = NEW(draft->arena, bool, count)};
    for (uint32_t i = 0; i < count; i++)
        made.is_id[i] = true;
    return made;
}

void draft_branch(struct draft *draft, const struct block *from, const struct block *to)
{
    draft->module.code.items[from->terminator] =
        draft_instruction(draft, SpvOpBranch, &to->label, 1);
    draft->has_new_edges = true;
}

void draft_return(struct draft *draft, const struct block *from)
{
    const uint32_t type = draft_original(draft, from->function)->type;
    struct instruction exit = draft_instruction(draft, SpvOpReturn, NULL, 0);
    if (module_definition(&draft->test->module, type)->op != SpvOpTypeVoid) {
        exit.op = SpvOpReturnValue;
        const uint32_t value = draft_stand_in(draft, from, &exit, 0, draft->test->types[type]);
        instruction_add_id(draft->arena, &exit,
                           value ? value : draft_constant(draft, draft->test->types[type], false));
    }
    draft->module.code.items[from->terminator] = exit;
    draft->has_new_edges = true;
}

void draft_remove_function(struct draft *draft, const struct instruction *function)
{
    draft_edit(draft, function)->removed = true;
    while (function->op != SpvOpFunctionEnd)
        draft_edit(draft, ++function)->removed = true;
}

uint32_t draft_resolve(const struct draft *draft, uint32_t id)
{
    while (id < draft->test->module.bound && draft->replacements[id])
        id = draft->replacements[id];
    return id;
}

void draft_replace(struct draft *draft, uint32_t id, uint32_t replacement)
{
    if (draft_resolve(draft, replacement) == id)
        return;
    draft->replacements[id] = replacement;
    draft_edit(draft, module_definition(&draft->test->module, id))->removed = true;
}

struct instruction *draft_own_signature(struct draft *draft, const struct instruction *function)
{
    struct instruction copy = instruction_copy(
        draft->arena, module_definition(&draft->test->module, function->operands[1]));
    copy.id = draft_edit(draft, function)->operands[1] = draft->module.bound++;
    APPEND(draft->arena, draft->last_globals, copy);
    draft->merges = true;
    return &draft->last_globals.items[draft->last_globals.count - 1];
}

void instruction_remove_operand(struct instruction *instruction, uint32_t index)
{
    instruction->count--;
    for (uint32_t i = index; i < instruction->count; i++) {
        instruction->operands[i] = instruction->operands[i + 1];
        instruction->is_id[i] = instruction->is_id[i + 1];
    }
}

void draft_set_literal(struct draft *draft, struct instruction *constant, uint32_t bits,
                       uint64_t value)
{
    value = truncate_bits(value, bits);
    const uint32_t words[] = {(uint32_t)value, (uint32_t)(value >> 32)};
    constant->count = bits > 32 ? 2 : 1;
    constant->operands = arena_copy(draft->arena, words, sizeof words);
    constant->is_id = NEW(draft->arena, bool, 2);
}

uint32_t draft_add_parameter(struct draft *draft, const struct instruction *kernel,
                             struct instruction *signature, uint32_t type, struct argument argument)
{
    const struct instruction parameter = {
        .op = SpvOpFunctionParameter, .type = type, .id = draft->module.bound++};
    const struct instruction *label = kernel;
    while (label->op != SpvOpLabel)
        label++;
    APPEND(draft->arena, draft->insertions,
           (struct insertion){draft_position(draft, label), parameter});
    instruction_add_id(draft->arena, signature, type);
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        if (!draft_runs(draft, s, kernel))
            continue;
        argument.value = tree_copy(draft->arena, &argument.value);
        step_add_parameter(draft->arena, &draft->launch.steps.items[s], argument);
    }
    return parameter.id;
}

void draft_require(struct draft *draft, SpvCapability capability)
{
    if (declares_capability(&draft->test->module, capability))
        return;
    struct instruction added = {.op = SpvOpCapability};
    draft_set_literal(draft, &added, 32, capability);
    APPEND(draft->arena, draft->capabilities, added);
}

static uint32_t add_global(struct draft *draft, struct instruction instruction)
{
    instruction.id = draft->module.bound++;
    APPEND(draft->arena, draft->first_globals, instruction);
    draft->merges = true;
    return instruction.id;
}

uint32_t draft_pointer_type(struct draft *draft, SpvStorageClass storage, uint32_t element)
{
    struct instruction type = {.op = SpvOpTypePointer, .id = draft->module.bound++};
    draft_set_literal(draft, &type, 32, storage);
    instruction_add_id(draft->arena, &type, element);
    APPEND(draft->arena, draft->last_globals, type);
    draft->merges = true;
    return type.id;
}

uint32_t draft_integer_type(struct draft *draft, uint32_t bits)
{
    struct instruction type = {.op = SpvOpTypeInt};
    draft_set_literal(draft, &type, 64, bits);
    return add_global(draft, type);
}

uint32_t draft_float_type(struct draft *draft, uint32_t bits)
{
    struct instruction type = {.op = SpvOpTypeFloat};
    draft_set_literal(draft, &type, 32, bits);
    return add_global(draft, type);
}

uint32_t draft_integer(struct draft *draft, uint32_t bits, uint64_t value)
{
    struct instruction constant = {.op = SpvOpConstant, .type = draft_integer_type(draft, bits)};
    draft_set_literal(draft, &constant, bits, value);
    return add_global(draft, constant);
}

void draft_rewrite_trees(struct draft *draft, tree_rewriter *rewrite, const void *context)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        // An SVM buffer's type is found through the structs before it, so those change last.
        for (size_t a = run->arguments.count; a-- > 0;) {
            struct tree *value = &run->arguments.items[a].value;
            const struct type *type = case_argument_type(draft->test, run, a);
            if (run->arguments.items[a].kind == ARGUMENT_VALUE)
                rewrite(context, value, type);
            else
                for (size_t i = 0; i < value->children.count; i++)
                    rewrite(context, &value->children.items[i], type);
        }
    }
}
