// The shape of a function's control flow.
#include "runner/source/lowering.h"

// An edge, as an operand of the branch that ends a block.
struct edge {
    uint32_t block;
    const struct instruction *branch;
    uint32_t operand;
};

bool is_branch_target(const struct instruction *branch, uint32_t operand)
{
    const bool has_selector = branch->op == SpvOpBranchConditional || branch->op == SpvOpSwitch;
    return (branch->op == SpvOpBranch || (has_selector && operand > 0)) && branch->is_id[operand];
}

static const struct instruction *last_of_block(const struct lowering *lowering, uint32_t block)
{
    const struct instruction *last = module_definition(lowering->module, block);
    for (const struct instruction *next = last + 1;
         next->op != SpvOpLabel && next->op != SpvOpFunctionEnd; next++)
        if (next->op != SpvOpLine && next->op != SpvOpNoLine)
            last = next;
    return last;
}

// Marks the blocks that the entry reaches without passing `header`.
static void mark_avoiding(struct lowering *lowering, uint32_t entry, uint32_t header)
{
    struct arena scratch = {0};
    struct words pending = {0};
    APPEND(&scratch, pending, entry);
    while (pending.count > 0) {
        const uint32_t block = pending.items[--pending.count];
        if (block == header || lowering->facts[block].avoided == header)
            continue;
        lowering->facts[block].avoided = header;
        const struct instruction *branch = last_of_block(lowering, block);
        for (uint32_t i = 0; i < branch->count; i++)
            if (is_branch_target(branch, i))
                APPEND(&scratch, pending, branch->operands[i]);
    }
    arena_free(&scratch);
}

static struct edge enter(struct lowering *lowering, uint32_t block)
{
    lowering->facts[block].is_reachable = lowering->facts[block].is_on_path = true;
    return (struct edge){block, last_of_block(lowering, block), 0};
}

void mark_reachable_blocks(struct lowering *lowering, const struct instruction *function)
{
    const struct instruction *entry = function;
    for (; entry->op != SpvOpLabel; entry++)
        if (entry->op == SpvOpFunctionEnd)
            refuse(lowering, "the function is defined in another module");
    struct id_facts *facts = lowering->facts;
    if (facts[entry->id].is_reachable)
        return;
    LIST(struct edge) path = {0};
    APPEND(lowering->arena, path, enter(lowering, entry->id));
    while (path.count > 0) {
        const struct edge edge = path.items[path.count - 1];
        if (path.items[path.count - 1].operand++ == edge.branch->count) {
            facts[edge.block].is_on_path = false;
            path.count--;
            continue;
        }
        if (!is_branch_target(edge.branch, edge.operand))
            continue;
        const uint32_t target = edge.branch->operands[edge.operand];
        if (!facts[target].is_reachable) {
            APPEND(lowering->arena, path, enter(lowering, target));
        } else if (facts[target].is_on_path) {
            mark_avoiding(lowering, entry->id, target);
            lowering->current = edge.branch;
            if (facts[edge.block].avoided == target)
                refuse(lowering, "it closes a loop that has two entries");
        }
    }
}
