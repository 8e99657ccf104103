// Miscompiles of arithmetic, control flow, memory accesses and synchronisation.
#pragma once

#include "case/flow.h"
#include "tests/driver/planted/planted.h"

// lanes.c
// One lane of an instruction: its first operands, read in three ways, and its right result.
struct lanes {
    uint64_t bits[3];
    int64_t numbers[3];
    double reals[3];
    uint32_t width, result_width; // the first is the first operand's
    uint64_t right;
};

typedef uint64_t lane_rule(const struct lanes *in);

// Runs an instruction, and gives each known lane of its result what the rule says. Returns true.
bool run_by_rule(struct machine *machine, const struct instruction *instruction, lane_rule *rule);
// Runs another operation on one or two ids, for this instruction's result. Returns true.
bool run_instead(struct machine *machine, const struct instruction *instruction, uint32_t op,
                 uint32_t first, uint32_t second);
// The bits of the nearest float.
uint64_t nearest_float(double value, uint32_t width);
// Whether the opcode is `op`, which may be STD(...).
bool is_op(const struct instruction *instruction, uint32_t op);
uint32_t result_width(const struct machine *machine, const struct instruction *instruction);
uint32_t operand_width(struct machine *machine, const struct instruction *instruction,
                       uint32_t index);
bool yields_vector(const struct machine *machine, const struct instruction *instruction);
bool has_constant_operand(const struct machine *machine, const struct instruction *instruction,
                          uint32_t index);
// Whether an operand is a constant with the same bits in all lanes.
bool is_splat(struct machine *machine, const struct instruction *instruction, uint32_t index,
              uint64_t *bits);

// places.c
// What a fault remembers about an id, for all work-items.
struct memo {
    struct value value;
    uint64_t owner, count;
};

struct memo *memo_of(struct machine *machine, uint32_t id);
void save_in_memo(struct machine *machine, uint32_t id, const struct value *value);
void restore_from_memo(struct machine *machine, uint32_t id);
// A number for the current work-item, or for its row of `width`, that no other run has.
uint64_t row_of_items(const struct machine *machine, uint32_t width);
size_t group_size(const struct machine *machine);
size_t index_in_group(const struct machine *machine);
const struct flow *machine_flow(struct machine *machine);
const struct block *current_block(struct machine *machine);
// NULL if it is in no block.
const struct block *block_of(struct machine *machine, const struct instruction *instruction);
const struct instruction *instruction_at(const struct machine *machine, size_t position);
bool loads_built_in(struct machine *machine, const struct instruction *load, SpvBuiltIn name);
bool is_branch(const struct instruction *instruction);

struct switch_case {
    uint64_t literal;
    uint32_t label;
};

size_t case_count(struct machine *machine, const struct instruction *branch);
struct switch_case case_at(struct machine *machine, const struct instruction *branch, size_t index);
// Where a branch is about to go.
const struct block *branch_target(struct machine *machine, const struct instruction *branch);
