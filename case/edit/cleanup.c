// Turns a draft into a case: applies replacements, and removes what the edits left unused.
#include "case/edit/draft.h"

#include <xxhash.h>

static void map_ids(struct instruction *instruction, const uint32_t *map)
{
    instruction->type = map[instruction->type];
    // What is said about a replaced id goes with it.
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->is_id[i] && !is_mention(instruction, i))
            instruction->operands[i] = map[instruction->operands[i]];
}

static bool is_mergeable(const struct draft *draft, const struct instruction *instruction)
{
    static const SpvOp mergeable[] = {SpvOpTypeInt,   SpvOpTypeFloat,    SpvOpTypeVector,
                                      SpvOpTypeArray, SpvOpTypePointer,  SpvOpTypeFunction,
                                      SpvOpConstant,  SpvOpConstantNull, SpvOpConstantComposite,
                                      SpvOpUndef,     SpvOpConstantTrue, SpvOpConstantFalse};
    bool is_listed = false;
    for (size_t i = 0; i < COUNT_OF(mergeable); i++)
        is_listed |= instruction->op == mergeable[i];
    return is_listed && draft->merges && !instruction->removed;
}

static void replace_and_merge(struct draft *draft)
{
    struct module *module = &draft->module;
    uint32_t *map = NEW(draft->arena, uint32_t, module->bound);
    for (uint32_t id = 0; id < module->bound; id++)
        map[id] = draft_resolve(draft, id);
    const size_t slots = 2 * module->code.count + 1;
    const struct instruction **table = NEW(draft->arena, const struct instruction *, slots);
    uint32_t *merged = NEW(draft->arena, uint32_t, module->bound);
    for (uint32_t id = 0; id < module->bound; id++)
        merged[id] = id;

    bool is_global = true;
    for (size_t i = 0; i < module->code.count; i++) {
        struct instruction *next = &module->code.items[i];
        map_ids(next, map);
        map_ids(next, merged);
        is_global &= next->op != SpvOpFunction;
        if (!is_global || !is_mergeable(draft, next))
            continue;
        const size_t size = next->count * sizeof(uint32_t);
        size_t slot = XXH64(next->operands, size, (uint64_t)next->op << 32 | next->type) % slots;
        while (table[slot] && (table[slot]->op != next->op || table[slot]->type != next->type ||
                               table[slot]->count != next->count ||
                               memcmp(table[slot]->operands, next->operands, size) != 0))
            slot = (slot + 1) % slots;
        if (table[slot]) {
            merged[next->id] = table[slot]->id;
            next->removed = true;
        } else {
            table[slot] = next;
        }
    }
}

// True if a decoration group has lost its last target, and so may be unused now.
static bool remove_stale_mentions(struct draft *draft)
{
    bool has_emptied = false;
    struct module *module = &draft->module;
    bool *is_defined = NEW(draft->arena, bool, module->bound);
    for (size_t i = 0; i < module->code.count; i++)
        is_defined[module->code.items[i].id] |= !module->code.items[i].removed;
    for (size_t i = 0; i < module->code.count; i++) {
        struct instruction *next = &module->code.items[i];
        for (uint32_t o = next->count; o-- > 0;) {
            if (!next->is_id[o] || !is_mention(next, o) || is_defined[next->operands[o]])
                continue;
            if (o == 0)
                next->removed = true;
            else
                instruction_remove_operand(next, o);
        }
        if (!next->removed && next->op == SpvOpGroupDecorate && next->count == 1)
            next->removed = has_emptied = true;
    }
    return has_emptied;
}

static void remove_stale_sets(struct draft *draft)
{
    const struct module *module = &draft->module;
    for (size_t s = draft->launch.steps.count; s-- > 0;) {
        const struct step *step = &draft->launch.steps.items[s];
        const struct refusal *refusal =
            step->kind == STEP_REFUSED_SET ? step->refusals.items : NULL;
        const uint32_t spec_id = refusal ? refusal->target : step->spec_id;
        bool is_stale = refusal ? refusal->mistake != MISTAKE_SPEC_ID : step->kind == STEP_SET;
        for (size_t i = 0; i < module->code.count && is_stale; i++) {
            const struct instruction *next = &module->code.items[i];
            is_stale = next->removed || next->op != SpvOpDecorate ||
                       next->operands[1] != SpvDecorationSpecId || next->operands[2] != spec_id;
        }
        if (is_stale)
            REMOVE_AT(draft->launch.steps, s);
    }
}

static void place_added(struct draft *draft)
{
    struct module placed = {.version = draft->module.version, .bound = draft->module.bound};
    for (size_t i = 0; i < draft->capabilities.count; i++)
        APPEND(draft->arena, placed.code, draft->capabilities.items[i]);
    size_t decorated = 0;
    size_t first = 0;
    size_t last = 0;
    size_t inserted = 0;
    uint32_t function = 0; // whose first label is still to come
    for (size_t i = 0; i < draft->module.code.count; i++) {
        const struct instruction *next = &draft->module.code.items[i];
        const bool is_type = is_type_declaration(next->op);
        while (is_type && decorated < draft->decorations.count)
            APPEND(draft->arena, placed.code, draft->decorations.items[decorated++]);
        while (is_type && first < draft->first_globals.count)
            APPEND(draft->arena, placed.code, draft->first_globals.items[first++]);
        while (next->op == SpvOpFunction && last < draft->last_globals.count)
            APPEND(draft->arena, placed.code, draft->last_globals.items[last++]);
        while (inserted < draft->insertions.count && draft->insertions.items[inserted].before == i)
            APPEND(draft->arena, placed.code, draft->insertions.items[inserted++].instruction);
        APPEND(draft->arena, placed.code, *next);
        for (size_t v = 0; next->op == SpvOpLabel && v < draft->variables.count; v++)
            if (draft->variables.items[v].function == function)
                APPEND(draft->arena, placed.code, draft->variables.items[v].instruction);
        function = next->op == SpvOpFunction ? next->id : next->op == SpvOpLabel ? 0 : function;
    }
    draft->module = placed;
}

// SPIR-V forbids a cast to the operand's own type, but spirv-val lets it pass.
static bool is_idle_cast(const struct test_case *test, const struct instruction *instruction)
{
    return instruction->op == SpvOpBitcast &&
           case_type_of(test, instruction->operands[0])->id == instruction->type;
}

static size_t count_idle_casts(const struct test_case *test)
{
    size_t count = 0;
    for (size_t i = 0; i < test->module.code.count; i++)
        count += is_idle_cast(test, &test->module.code.items[i]);
    return count;
}

static void drop_idle_casts(struct draft *draft)
{
    FOR_EACH_INSTRUCTION (next, draft)
        if (is_idle_cast(draft->test, next))
            draft_replace(draft, next->id, next->operands[0]);
}

struct test_case *draft_finish(struct draft *draft)
{
    if (!draft_mend(draft))
        return NULL;
    place_added(draft);
    replace_and_merge(draft);
    do
        draft_sweep(draft);
    while (remove_stale_mentions(draft));
    remove_stale_sets(draft);
    draft_settle_launch(draft);
    // With no steps it would be legal, but only as a bare module.
    if (draft->launch.steps.count == 0 && draft->test->launch.steps.count > 0)
        return NULL;
    struct error error;
    struct test_case *test =
        case_create_canonical(draft->arena, &draft->module, &draft->launch, &error);
    if (!test)
        return NULL;
    test->notes = notes_copy(draft->arena, &draft->test->notes);
    const bool has_new_idle_casts = count_idle_casts(test) > count_idle_casts(draft->test);
    if (!draft->then && !has_new_idle_casts)
        return test;
    struct draft next = draft_new(draft->arena, test, 0, SIZE_MAX);
    next.then = has_new_idle_casts ? draft->then : NULL;
    (has_new_idle_casts ? drop_idle_casts : draft->then)(&next);
    return draft_finish(&next);
}
