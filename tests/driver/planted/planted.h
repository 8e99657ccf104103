// Narrow faults, made from the ingredients of real drivers' bugs. ../README.md says what each does.
#pragma once

#include "oracle/interpreter/memory.h"
#include "tests/driver/faults.h"

// Each ends with a NULL name.
extern const struct fault_kind argument_faults[], layout_faults[], memory_faults[],
    sequence_faults[], specialization_faults[], svm_faults[], value_faults[];
// In computation/.
extern const struct fault_kind access_faults[], collective_faults[], control_faults[],
    conversion_faults[], float_faults[], integer_faults[], peephole_faults[],
    synchronisation_faults[], work_size_faults[];

const struct instruction *operand_definition(const struct machine *machine,
                                             const struct instruction *instruction, uint32_t index);
const struct type *result_type(const struct machine *machine,
                               const struct instruction *instruction);
bool is_constant(const struct instruction *instruction);
bool is_access_chain(const struct instruction *instruction);
// Whether a struct or an array, but not a vector.
bool is_aggregate(const struct type *type);

// Gives the build's arrays the lengths that they have in a launch, or by default if it is NULL.
void lay_out_for(const struct call *call, const struct launch *launch);

// What an id holds now, for a fault to change.
struct value *value_of(struct machine *machine, uint32_t id);
// What a pointer leads to, after a sound access through it. `room` gets the bytes left in the
// object.
struct value memory_at(struct machine *machine, const struct value *pointer, size_t *room);
// Runs an instruction as if it had another opcode. Returns true, as a miscompilation then does.
bool run_as(struct machine *machine, const struct instruction *instruction, SpvOp op);
// Makes the bytes from `start` up to `end` a known zero.
void zero_bytes(const struct value *value, size_t start, size_t end);
void zero_last_leaf(const struct value *value);
