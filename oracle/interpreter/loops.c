// Natural loops. Work-items must meet at a barrier in the same iteration of each loop around it.
#include "oracle/interpreter/machine.h"

// One of the loops that a block is in.
struct loop {
    uint32_t header;
    const struct loop *next;
};

struct block {
    LIST(uint32_t) predecessors;
    bool is_entry;
    uint32_t last_search;
};

struct search {
    struct block *blocks; // by label
    uint32_t number;
    LIST(uint32_t) found;
};

static void reach(struct machine *machine, struct search *search, uint32_t label)
{
    machine_spend(machine, 1);
    if (search->blocks[label].last_search != search->number)
        APPEND(machine->arena, search->found, label);
    search->blocks[label].last_search = search->number;
}

static bool is_in_loop(const struct machine *machine, uint32_t label, uint32_t header)
{
    const struct loop *loop = machine->loops[label];
    while (loop && loop->header != header)
        loop = loop->next;
    return loop != NULL;
}

// The edge closes a loop unless the function's entry reaches `latch` without passing `header`.
static void try_back_edge(struct machine *machine, struct search *search, uint32_t latch,
                          uint32_t header)
{
    search->number++;
    search->found.count = 0;
    reach(machine, search, header);
    reach(machine, search, latch);
    for (size_t i = 1; i < search->found.count; i++) {
        const struct block *block = &search->blocks[search->found.items[i]];
        if (block->is_entry)
            return;
        for (size_t p = 0; p < block->predecessors.count; p++)
            reach(machine, search, block->predecessors.items[p]);
    }
    for (size_t i = 0; i < search->found.count; i++) {
        const uint32_t label = search->found.items[i];
        if (machine->loops[label] && machine->loops[label]->header == header)
            continue;
        struct loop *loop = machine_alloc(machine, 1, sizeof *loop);
        *loop = (struct loop){header, machine->loops[label]};
        machine->loops[label] = loop;
    }
}

static struct block *find_blocks(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    struct block *blocks = machine_alloc(machine, module->bound, sizeof *blocks);
    uint32_t label = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpLabel)
            blocks[next->id].is_entry = label == 0;
        if (next->op == SpvOpLabel || next->op == SpvOpFunctionEnd)
            label = next->id;
        if (next->op != SpvOpBranch && next->op != SpvOpBranchConditional &&
            next->op != SpvOpSwitch)
            continue;
        for (uint32_t o = next->op == SpvOpBranch ? 0 : 1; o < next->count; o++)
            if (next->is_id[o])
                APPEND(machine->arena, blocks[next->operands[o]].predecessors, label);
    }
    return blocks;
}

void loops_find(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    bool has_barrier = false;
    for (size_t i = 0; i < module->code.count; i++)
        has_barrier |= involves_group(module->code.items[i].op);
    if (!has_barrier)
        return;
    machine->loops = machine_alloc(machine, module->bound, sizeof(struct loop *));
    struct search search = {.blocks = find_blocks(machine)};
    for (uint32_t header = 0; header < module->bound; header++) {
        for (size_t p = 0; p < search.blocks[header].predecessors.count; p++) {
            const uint32_t latch = search.blocks[header].predecessors.items[p];
            // A block comes after those that dominate it.
            if (module->definitions[latch] >= module->definitions[header])
                try_back_edge(machine, &search, latch, header);
        }
    }
}

static uint64_t mix(uint64_t hash, uint32_t word)
{
    return (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

void loops_note_branch(struct machine *machine, uint32_t label)
{
    if (!machine->loops)
        return;
    uint32_t *iterations = &machine->item->locals[label].iterations;
    *iterations = is_in_loop(machine, machine->item->block, label) ? *iterations + 1 : 0;
    machine->item->path = mix(machine->item->path, label);
}

uint64_t loops_position(const struct machine *machine, const struct work_item *item)
{
    uint64_t hash = 0;
    for (size_t f = 1; f <= item->frames.count; f++) {
        const struct frame *frame = f < item->frames.count ? &item->frames.items[f] : NULL;
        hash = mix(hash, frame ? frame->call->id : 0);
        for (const struct loop *loop = machine->loops[frame ? frame->block : item->block]; loop;
             loop = loop->next)
            hash = mix(hash, item->locals[loop->header].iterations);
    }
    return hash;
}
