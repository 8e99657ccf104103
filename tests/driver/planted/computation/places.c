// Where a work-item is, in its group and in the code, and what faults remember.
#include "tests/driver/planted/computation/computation.h"

struct memo *memo_of(struct machine *machine, uint32_t id)
{
    struct executable *executable = (struct executable *)machine;
    if (!executable->memos)
        executable->memos = NEW(machine->arena, struct memo, machine->test->module.bound);
    return &executable->memos[id];
}

void save_in_memo(struct machine *machine, uint32_t id, const struct value *value)
{
    struct value *saved = &memo_of(machine, id)->value;
    if (!saved->type)
        *saved = value_new(machine, value->type);
    value_put(machine, saved, 0, value);
}

void restore_from_memo(struct machine *machine, uint32_t id)
{
    value_put(machine, value_of(machine, id), 0, &memo_of(machine, id)->value);
}

uint64_t row_of_items(const struct machine *machine, uint32_t width)
{
    return (uint64_t)machine->global_epochs.horizon << 32 | (machine->item->number - 1) / width;
}

size_t group_size(const struct machine *machine)
{
    return machine->local_size[0] * machine->local_size[1] * machine->local_size[2];
}

size_t index_in_group(const struct machine *machine)
{
    return machine->item->index;
}

const struct flow *machine_flow(struct machine *machine)
{
    struct executable *executable = (struct executable *)machine;
    if (!executable->flow) {
        executable->flow = NEW(machine->arena, struct flow, 1);
        *executable->flow = flow_of(machine->arena, &machine->test->module);
    }
    return executable->flow;
}

const struct block *current_block(struct machine *machine)
{
    return machine_flow(machine)->by_label[machine->item->block];
}

const struct block *block_of(struct machine *machine, const struct instruction *instruction)
{
    return machine_flow(machine)->by_position[instruction - instruction_at(machine, 0)];
}

const struct instruction *instruction_at(const struct machine *machine, size_t position)
{
    return &machine->test->module.code.items[position];
}

bool loads_built_in(struct machine *machine, const struct instruction *load, SpvBuiltIn name)
{
    if (load->op != SpvOpLoad)
        return false;
    const struct decoration *built_in =
        machine_decoration(machine, operand_definition(machine, load, 0), SpvDecorationBuiltIn);
    return built_in && built_in->value == (uint32_t)name;
}

bool is_branch(const struct instruction *instruction)
{
    return instruction->op == SpvOpBranch || instruction->op == SpvOpBranchConditional ||
           instruction->op == SpvOpSwitch;
}

static size_t words_per_case(struct machine *machine, const struct instruction *branch)
{
    return operand_width(machine, branch, 0) > 32 ? 3 : 2;
}

size_t case_count(struct machine *machine, const struct instruction *branch)
{
    return (branch->count - 2) / words_per_case(machine, branch);
}

struct switch_case case_at(struct machine *machine, const struct instruction *branch, size_t index)
{
    const size_t size = words_per_case(machine, branch);
    const uint32_t *words = &branch->operands[2 + index * size];
    const uint64_t literal = words[0] | (size == 3 ? (uint64_t)words[1] << 32 : 0);
    return (struct switch_case){truncate_bits(literal, operand_width(machine, branch, 0)),
                                words[size - 1]};
}

const struct block *branch_target(struct machine *machine, const struct instruction *branch)
{
    struct block *const *blocks = machine_flow(machine)->by_label;
    if (branch->op == SpvOpBranch)
        return blocks[branch->operands[0]];
    const uint64_t selector = machine_decide_operand(machine, branch, 0, "the selector");
    if (branch->op == SpvOpBranchConditional)
        return blocks[branch->operands[selector ? 1 : 2]];
    for (size_t c = 0; c < case_count(machine, branch); c++)
        if (case_at(machine, branch, c).literal == selector)
            return blocks[case_at(machine, branch, c).label];
    return blocks[branch->operands[1]];
}
