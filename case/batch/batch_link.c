// Links the parts' modules into one, section by section. An id gets its new number when it is first
// met. So declarations go first, to be shared with equal ones; then functions; and last the
// decorations and names, which only refer to the others.
#include "case/batch/batch_linker.h"

// For an instruction before the first function.
static enum section section_of(SpvOp op)
{
    switch (op) {
    case SpvOpCapability:
        return CAPABILITIES;
    case SpvOpExtension:
        return EXTENSIONS;
    case SpvOpExtInstImport:
        return IMPORTS;
    case SpvOpMemoryModel:
        return MEMORY_MODEL;
    case SpvOpEntryPoint:
        return ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
        return NAMES;
    case SpvOpModuleProcessed:
        return PROCESSES;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return ANNOTATIONS;
    default:
        return GLOBALS;
    }
}

uint32_t linker_new_id(struct linker *linker, const struct part *part, uint32_t id)
{
    if (id && !part->ids[id])
        part->ids[id] = linker->bound++;
    return part->ids[id];
}

// All but the result.
static struct instruction translate(struct linker *linker, const struct part *part,
                                    const struct instruction *instruction)
{
    struct instruction copy = instruction_copy(linker->arena, instruction);
    copy.line = 0;
    copy.type = linker_new_id(linker, part, copy.type);
    for (uint32_t o = 0; o < copy.count; o++)
        if (copy.is_id[o])
            copy.operands[o] = linker_new_id(linker, part, copy.operands[o]);
    return copy;
}

struct instruction *linker_add(struct linker *linker, enum section section, const struct part *part,
                               const struct instruction *instruction)
{
    struct instruction copy = translate(linker, part, instruction);
    copy.id = linker_new_id(linker, part, copy.id);
    APPEND(linker->arena, linker->sections[section], copy);
    return &linker->sections[section].items[linker->sections[section].count - 1];
}

uint32_t linker_share(struct linker *linker, enum section section, struct instruction instruction,
                      uint32_t variant)
{
    const bool has_result = instruction.id != 0;
    instruction.id = 0;
    linker->key.count = 0;
    instruction_encode(linker->arena, &linker->key, &instruction);
    APPEND(linker->arena, linker->key, variant);
    uint32_t *known =
        word_table_at(linker->arena, &linker->shared, linker->key.items, linker->key.count);
    if (!*known) {
        *known = linker->bound++;
        instruction.id = has_result ? *known : 0;
        APPEND(linker->arena, linker->sections[section], instruction);
    }
    return *known;
}

static bool can_share(const struct part *part, const struct instruction *global)
{
    const bool is_decorated = part->module->decorations[global->id] != NULL;
    switch (global->op) {
    case SpvOpTypeStruct:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeForwardPointer:
        return false;
    case SpvOpTypePointer:
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpConstantComposite:
        // A forward pointer has its number already.
        return !is_decorated && !part->ids[global->id];
    case SpvOpVariable:
        return module_decoration(part->module, global->id, SpvDecorationBuiltIn) != NULL;
    default:
        return is_type_declaration(global->op) || section_of(global->op) < ENTRY_POINTS;
    }
}

static void add_declarations(struct linker *linker, const struct part *part)
{
    for (const struct instruction *next = part->module->code.items; next->op != SpvOpFunction;
         next++) {
        const enum section section = section_of(next->op);
        // The types of functions come as they are needed, since fused kernels leave theirs behind.
        if ((section >= ENTRY_POINTS && section != GLOBALS) || next->op == SpvOpTypeFunction)
            continue;
        if (!can_share(part, next)) {
            linker_add(linker, section, part, next);
            continue;
        }
        const struct decoration *built_in =
            module_decoration(part->module, next->id, SpvDecorationBuiltIn);
        const struct instruction translated = translate(linker, part, next);
        const uint32_t first_new = linker->bound;
        const uint32_t id =
            linker_share(linker, section, translated, built_in ? built_in->value : 0);
        if (next->id) {
            part->ids[next->id] = id;
            part->is_taken[next->id] = id < first_new;
        }
    }
}

static bool is_fused(const struct plan *plan, const struct part *part, uint32_t function)
{
    for (size_t g = 0; g < plan->groups.count; g++) {
        const struct group *group = &plan->groups.items[g];
        for (size_t m = 0; group->is_fused && m < group->members.count; m++)
            if (group->members.items[m].part == part->number &&
                group->members.items[m].kernel->id == function)
                return true;
    }
    return false;
}

static void add_other_functions(struct linker *linker, const struct plan *plan,
                                const struct part *part)
{
    const struct module *module = part->module;
    bool is_wanted = false;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpEntryPoint && !is_fused(plan, part, next->operands[1]))
            linker_add_own_entry_point(linker, part, next);
        if (next->op == SpvOpFunction)
            is_wanted = !is_fused(plan, part, next->id);
        if (next->op == SpvOpFunction && is_wanted) {
            const struct instruction *type = module_definition(module, next->operands[1]);
            part->ids[type->id] = linker_share(linker, GLOBALS, translate(linker, part, type), 0);
        }
        if (is_wanted)
            linker_add(linker, FUNCTIONS, part, next);
    }
}

// A SpecId keeps its number unless an earlier part has it.
static uint32_t new_spec_id(struct linker *linker, const struct part *part, uint32_t spec_id)
{
    const uint32_t key[] = {(uint32_t)part->number, spec_id};
    uint32_t *position = word_table_at(linker->arena, &linker->spec_ids, key, COUNT_OF(key));
    if (!*position) {
        while ((*word_table_at(linker->arena, &linker->used_spec_ids, &spec_id, 1))++)
            spec_id = linker->next_spec_id++;
        APPEND(linker->arena, linker->new_spec_ids, spec_id);
        *position = (uint32_t)linker->new_spec_ids.count;
    }
    return linker->new_spec_ids.items[*position - 1];
}

// Whether the merged module has an id of the part as the part's own.
static bool is_own(const struct part *part, uint32_t id)
{
    return !part->is_taken[id] &&
           (part->ids[id] || module_definition(part->module, id)->op != SpvOpTypeFunction);
}

static void drop_foreign_targets(const struct part *part, const struct instruction *own,
                                 struct instruction *group)
{
    group->count = 1;
    for (uint32_t o = 1; o < own->count; o++)
        if (is_own(part, own->operands[o]))
            group->operands[group->count++] = part->ids[own->operands[o]];
}

static void add_annotations(struct linker *linker, const struct part *part)
{
    for (const struct instruction *next = part->module->code.items; next->op != SpvOpFunction;
         next++) {
        const enum section section = section_of(next->op);
        if (section <= ENTRY_POINTS || section == GLOBALS ||
            (next->count > 0 && next->is_id[0] && !is_own(part, next->operands[0])))
            continue;
        struct instruction *copy = linker_add(linker, section, part, next);
        if (copy->op == SpvOpDecorate && copy->operands[1] == SpvDecorationSpecId)
            copy->operands[2] = new_spec_id(linker, part, copy->operands[2]);
        if (copy->op == SpvOpGroupDecorate)
            drop_foreign_targets(part, next, copy);
    }
}

static void add_sets(struct linker *linker, const struct part *part, const struct launch *own,
                     struct launch *launch)
{
    for (const struct step *step = own->steps.items; step->kind != STEP_BUILD; step++) {
        struct step set = {.kind = step->kind, .spec_value = step->spec_value};
        if (step->kind == STEP_SET) {
            set.spec_id = new_spec_id(linker, part, step->spec_id);
        } else {
            // An id that the part lacks is reserved too, so that no other part brings it.
            struct refusal refusal = step->refusals.items[0];
            refusal.target = new_spec_id(linker, part, refusal.target);
            APPEND(linker->arena, set.refusals, refusal);
        }
        APPEND(linker->arena, launch->steps, set);
    }
}

struct module batch_link(struct arena *arena, const struct plan *plan, struct launch *launch)
{
    struct linker linker = {
        .arena = arena, .parts = NEW(arena, struct part, plan->count), .bound = 1};
    for (size_t p = 0; p < plan->count; p++) {
        const struct module *module = &plan->cases[p]->module;
        linker.parts[p] = (struct part){p, module, NEW(arena, uint32_t, module->bound),
                                        NEW(arena, bool, module->bound)};
        add_declarations(&linker, &linker.parts[p]);
    }
    for (size_t g = 0; g < plan->groups.count; g++)
        if (plan->groups.items[g].is_fused)
            linker_add_fused_kernel(&linker, &plan->groups.items[g]);
    for (size_t p = 0; p < plan->count; p++) {
        add_other_functions(&linker, plan, &linker.parts[p]);
        add_annotations(&linker, &linker.parts[p]);
        add_sets(&linker, &linker.parts[p], &plan->cases[p]->launch, launch);
    }

    struct module module = {.version = plan->cases[0]->module.version, .bound = linker.bound};
    for (size_t s = 0; s < SECTION_COUNT; s++)
        module.code.capacity += linker.sections[s].count;
    module.code.items = NEW(arena, struct instruction, module.code.capacity);
    for (size_t s = 0; s < SECTION_COUNT; s++)
        for (size_t i = 0; i < linker.sections[s].count; i++)
            module.code.items[module.code.count++] = linker.sections[s].items[i];
    return module;
}
