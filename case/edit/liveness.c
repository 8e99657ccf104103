// What uses what, and the removal of all that an edit left unused.
#include "case/edit/draft.h"

bool is_mention(const struct instruction *instruction, uint32_t operand)
{
    return ((is_annotation(instruction->op) || instruction->op == SpvOpTypeForwardPointer) &&
            operand == 0) ||
           (instruction->op == SpvOpGroupDecorate && operand > 0) ||
           (instruction->op == SpvOpEntryPoint && operand > 1);
}

uint32_t *module_uses(struct arena *arena, const struct module *module)
{
    uint32_t *uses = NEW(arena, uint32_t, module->bound);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->removed)
            continue;
        uses[next->type]++;
        for (uint32_t o = 0; o < next->count; o++)
            if (next->is_id[o] && !is_mention(next, o))
                uses[next->operands[o]]++;
    }
    return uses;
}

size_t *module_positions(struct arena *arena, const struct module *module)
{
    size_t *positions = NEW(arena, size_t, module->bound);
    for (size_t i = 0; i < module->code.count; i++)
        if (module->code.items[i].id)
            positions[module->code.items[i].id] = i;
    return positions;
}

struct marking {
    struct arena *arena;
    const struct module *module;
    bool *is_live; // by position
    LIST(size_t) pending;
};

static void mark(struct marking *marking, size_t position)
{
    if (marking->is_live[position] || marking->module->code.items[position].removed)
        return;
    marking->is_live[position] = true;
    APPEND(marking->arena, marking->pending, position);
}

static bool is_root(const struct instruction *instruction, const bool *is_kept)
{
    return !instruction->id || is_kept[instruction->id] || instruction->op == SpvOpLabel ||
           instruction->op == SpvOpFunctionParameter;
}

// By position: what has no result or is kept, and all that those need. A function's body lives
// only if the function does.
static const bool *find_live(struct arena *arena, const struct module *module, const bool *is_kept)
{
    const struct instruction *code = module->code.items;
    const size_t *positions = module_positions(arena, module);
    struct marking marking = {
        .arena = arena, .module = module, .is_live = NEW(arena, bool, module->code.count)};
    bool in_function = false;
    for (size_t i = 0; i < module->code.count; i++) {
        if (!in_function && is_root(&code[i], is_kept))
            mark(&marking, i);
        in_function =
            code[i].op == SpvOpFunction || (in_function && code[i].op != SpvOpFunctionEnd);
    }
    while (marking.pending.count) {
        size_t position = marking.pending.items[--marking.pending.count];
        const struct instruction *next = &code[position];
        mark(&marking, positions[next->type]);
        for (uint32_t o = 0; o < next->count; o++)
            if (next->is_id[o] && !is_mention(next, o))
                mark(&marking, positions[next->operands[o]]);
        while (next->op == SpvOpFunction && code[position++].op != SpvOpFunctionEnd)
            if (is_root(&code[position], is_kept))
                mark(&marking, position);
    }
    return marking.is_live;
}

bool *module_unused(struct arena *arena, const struct module *module, const uint32_t *uses)
{
    bool *is_unused = NEW(arena, bool, module->bound);
    for (uint32_t id = 1; id < module->bound; id++)
        is_unused[id] = uses[id] == 0;
    const bool *is_live = find_live(arena, module, is_unused);
    for (size_t i = 0; i < module->code.count; i++)
        is_unused[module->code.items[i].id] |= !is_live[i];
    return is_unused;
}

// What was unused before the edit stays: the bug may need it, and is a pass's to remove.
void draft_sweep(struct draft *draft)
{
    struct module *module = &draft->module;
    bool *is_kept = NEW(draft->arena, bool, module->bound);
    FOR_EACH_INSTRUCTION (next, draft)
        is_kept[next->id] =
            draft->is_unused[next->id] ||
            (draft->keeps_unused && draft_block(draft, next) && next->op != SpvOpVariable);
    const bool *is_live = find_live(draft->arena, module, is_kept);
    for (size_t i = 0; i < module->code.count; i++)
        module->code.items[i].removed = !is_live[i];
}
