// The kernels of a merged module. A fused one has its members' parameters, then their variables,
// then their bodies, each going on where the last would have returned.
#include "case/batch/batch_linker.h"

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

void linker_add_own_entry_point(struct linker *linker, const struct part *part,
                                const struct instruction *own)
{
    const char *name = batch_kernel_name(linker->arena, part->number, instruction_string(own, 2));
    struct instruction entry =
        entry_point(linker, linker_new_id(linker, part, own->operands[1]), name, own->count);
    add_interface(part, own, &entry);
    APPEND(linker->arena, linker->sections[ENTRY_POINTS], entry);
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
                linker_add(linker, FUNCTIONS, &linker->parts[group->members.items[m].part], next);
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
            linker_add(linker, FUNCTIONS, part, next);
        if (next->op == SpvOpLabel)
            label = part->ids[next->id];
    }
    return label;
}

void linker_add_fused_kernel(struct linker *linker, const struct group *group)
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
    add_operand(&function, linker_share(linker, GLOBALS, signature, 0), true);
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
