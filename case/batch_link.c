// Links the parts' modules into one, section by section. An id gets its new number when it is first
// met. So declarations go first, to be shared with equal ones; then functions; and last the
// decorations and names, which only refer to the others.
#include "case/batch_plan.h"
#include "case/word_table.h"

// SPIR-V, "Logical Layout of a Module".
enum section {
    CAPABILITIES,
    EXTENSIONS,
    IMPORTS,
    MEMORY_MODEL,
    ENTRY_POINTS,
    EXECUTION_MODES,
    SOURCES,
    NAMES,
    PROCESSES,
    ANNOTATIONS,
    GLOBALS,
    FUNCTIONS,
    SECTION_COUNT,
};

struct part {
    size_t number;
    const struct module *module;
    uint32_t *ids;  // the new ones, by the old; 0 if not yet met
    bool *is_taken; // by old id: it became what is another's, with that one's decorations
};

struct linker {
    struct arena *arena;
    struct part *parts;
    uint32_t bound;
    LIST(struct instruction) sections[SECTION_COUNT];
    struct words key;
    struct word_table shared;   // an instruction without its result, to that result
    struct word_table spec_ids; // a part and its SpecId, to 1 + the position in `new_spec_ids`
    struct word_table used_spec_ids;
    struct words new_spec_ids;
    uint32_t next_spec_id;
};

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

static uint32_t new_id(struct linker *linker, const struct part *part, uint32_t id)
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
    copy.type = new_id(linker, part, copy.type);
    for (uint32_t o = 0; o < copy.count; o++)
        if (copy.is_id[o])
            copy.operands[o] = new_id(linker, part, copy.operands[o]);
    return copy;
}

static struct instruction *add(struct linker *linker, enum section section, const struct part *part,
                               const struct instruction *instruction)
{
    struct instruction copy = translate(linker, part, instruction);
    copy.id = new_id(linker, part, copy.id);
    APPEND(linker->arena, linker->sections[section], copy);
    return &linker->sections[section].items[linker->sections[section].count - 1];
}

// Adds a translated instruction unless there is one like it with the same `variant`. Returns the
// result of that one, or of the new.
static uint32_t share(struct linker *linker, enum section section, struct instruction instruction,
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
            add(linker, section, part, next);
            continue;
        }
        const struct decoration *built_in =
            module_decoration(part->module, next->id, SpvDecorationBuiltIn);
        const struct instruction translated = translate(linker, part, next);
        const uint32_t first_new = linker->bound;
        const uint32_t id = share(linker, section, translated, built_in ? built_in->value : 0);
        if (next->id) {
            part->ids[next->id] = id;
            part->is_taken[next->id] = id < first_new;
        }
    }
}

static void add_operand(struct instruction *instruction, uint32_t word, bool is_id)
{
    instruction->operands[instruction->count] = word;
    instruction->is_id[instruction->count++] = is_id;
}

static struct instruction blank(struct linker *linker, SpvOp op, size_t most_operands)
{
    return (struct instruction){.op = op,
                                .operands = NEW(linker->arena, uint32_t, most_operands),
                                .is_id = NEW(linker->arena, bool, most_operands)};
}

static struct instruction entry_point(struct linker *linker, uint32_t function, const char *name,
                                      size_t most_variables)
{
    const uint32_t name_words = (uint32_t)(strlen(name) / sizeof(uint32_t) + 1);
    struct instruction entry = blank(linker, SpvOpEntryPoint, 2 + name_words + most_variables);
    add_operand(&entry, SpvExecutionModelKernel, false);
    add_operand(&entry, function, true);
    memcpy(entry.operands + entry.count, name, strlen(name));
    entry.count += name_words;
    return entry;
}

static void add_interface(const struct part *part, const struct instruction *own,
                          struct instruction *entry)
{
    for (uint32_t o = 2; o < own->count; o++) {
        bool is_new = own->is_id[o];
        for (uint32_t known = 2; is_new && known < entry->count; known++)
            is_new = !entry->is_id[known] || entry->operands[known] != part->ids[own->operands[o]];
        if (is_new)
            add_operand(entry, part->ids[own->operands[o]], true);
    }
}

static const struct instruction *entry_point_of(const struct part *part, uint32_t kernel)
{
    const struct instruction *next = part->module->code.items;
    while (next->op != SpvOpEntryPoint || next->operands[1] != kernel)
        next++;
    return next;
}

static void add_fused_entry_point(struct linker *linker, const struct group *group,
                                  uint32_t function)
{
    const struct member *members = group->members.items;
    size_t most_variables = 0;
    for (size_t m = 0; m < group->members.count; m++)
        most_variables +=
            entry_point_of(&linker->parts[members[m].part], members[m].kernel->id)->count;
    struct instruction entry = entry_point(linker, function, group->name, most_variables);
    for (size_t m = 0; m < group->members.count; m++) {
        const struct part *part = &linker->parts[members[m].part];
        add_interface(part, entry_point_of(part, members[m].kernel->id), &entry);
        part->ids[members[m].kernel->id] = function;
        part->is_taken[members[m].kernel->id] = m > 0;
    }
    APPEND(linker->arena, linker->sections[ENTRY_POINTS], entry);
}

// Adds the instructions with this opcode from all members.
static void gather(struct linker *linker, const struct group *group, SpvOp op)
{
    for (size_t m = 0; m < group->members.count; m++)
        for (const struct instruction *next = group->members.items[m].kernel;
             next->op != SpvOpFunctionEnd; next++)
            if (next->op == op)
                add(linker, FUNCTIONS, &linker->parts[group->members.items[m].part], next);
}

// The member's first block goes on from the block `label`. Returns the label of its last.
static uint32_t add_body(struct linker *linker, const struct member *member, uint32_t label)
{
    const struct part *part = &linker->parts[member->part];
    const struct instruction *next = member->kernel;
    while (next->op != SpvOpLabel)
        next++;
    part->ids[next->id] = label;
    part->is_taken[next->id] = true;
    for (next++; next->op != SpvOpReturn; next++) {
        if (next->op != SpvOpVariable)
            add(linker, FUNCTIONS, part, next);
        if (next->op == SpvOpLabel)
            label = part->ids[next->id];
    }
    return label;
}

static void add_fused_kernel(struct linker *linker, const struct group *group)
{
    const struct member *first = &group->members.items[0];
    struct instruction signature = blank(linker, SpvOpTypeFunction, 1 + group->parameter_count);
    const uint32_t void_type = linker->parts[first->part].ids[first->kernel->type];
    add_operand(&signature, void_type, true);
    for (const struct member *member = first; member < first + group->members.count; member++)
        for (const struct instruction *next = member->kernel; next->op != SpvOpLabel; next++)
            if (next->op == SpvOpFunctionParameter)
                add_operand(&signature, linker->parts[member->part].ids[next->type], true);
    signature.id = linker->bound++;

    struct instruction function = blank(linker, SpvOpFunction, 2);
    function.type = void_type;
    function.id = linker->bound++;
    add_operand(&function, first->kernel->operands[0], false);
    add_operand(&function, share(linker, GLOBALS, signature, 0), true);
    add_fused_entry_point(linker, group, function.id);

    struct arena *arena = linker->arena;
    APPEND(arena, linker->sections[FUNCTIONS], function);
    gather(linker, group, SpvOpFunctionParameter);
    struct instruction block = blank(linker, SpvOpLabel, 0);
    block.id = linker->bound++;
    APPEND(arena, linker->sections[FUNCTIONS], block);
    gather(linker, group, SpvOpVariable);
    for (size_t m = 0; m < group->members.count; m++)
        block.id = add_body(linker, &group->members.items[m], block.id);
    APPEND(arena, linker->sections[FUNCTIONS], blank(linker, SpvOpReturn, 0));
    APPEND(arena, linker->sections[FUNCTIONS], blank(linker, SpvOpFunctionEnd, 0));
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
        if (next->op == SpvOpEntryPoint && !is_fused(plan, part, next->operands[1])) {
            struct instruction entry = entry_point(
                linker, new_id(linker, part, next->operands[1]),
                batch_kernel_name(linker->arena, part->number, instruction_string(next, 2)),
                next->count);
            add_interface(part, next, &entry);
            APPEND(linker->arena, linker->sections[ENTRY_POINTS], entry);
        }
        if (next->op == SpvOpFunction)
            is_wanted = !is_fused(plan, part, next->id);
        if (next->op == SpvOpFunction && is_wanted) {
            const struct instruction *type = module_definition(module, next->operands[1]);
            part->ids[type->id] = share(linker, GLOBALS, translate(linker, part, type), 0);
        }
        if (is_wanted)
            add(linker, FUNCTIONS, part, next);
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
        struct instruction *copy = add(linker, section, part, next);
        if (copy->op == SpvOpDecorate && copy->operands[1] == SpvDecorationSpecId)
            copy->operands[2] = new_spec_id(linker, part, copy->operands[2]);
        if (copy->op == SpvOpGroupDecorate)
            drop_foreign_targets(part, next, copy);
    }
}

static void add_sets(struct linker *linker, const struct part *part, const struct launch *own,
                     struct launch *launch)
{
    for (const struct step *step = own->steps.items; step->kind == STEP_SET; step++) {
        const struct step set = {.kind = STEP_SET,
                                 .spec_id = new_spec_id(linker, part, step->spec_id),
                                 .spec_value = step->spec_value};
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
            add_fused_kernel(&linker, &plan->groups.items[g]);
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
