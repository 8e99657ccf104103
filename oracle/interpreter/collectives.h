// What the instructions of work-groups and sub-groups share.
#pragma once

#include "oracle/interpreter/machine.h"

// The work-items that wait at one instruction, in the scans' order.
struct members {
    struct work_item *const *items;
    size_t count;
    size_t group_size; // with those that are not active
};

// collective_operations.c
// Gives all their results.
void collective_finish(struct machine *machine, struct members members);
// These two also make the member the current work-item.
const struct value *member_operand(struct machine *machine, struct work_item *member,
                                   uint32_t index);
struct value *member_result(struct machine *machine, struct work_item *member);
// Its id within its sub-group.
size_t member_lane(const struct machine *machine, const struct work_item *member);

// Stops unless all members have the same value for an operand.
void require_uniform(struct machine *machine, struct members members, uint32_t operand,
                     const char *what);

// group_copies.c
void group_copy_start(struct machine *machine, struct members members);
void group_copy_wait(struct machine *machine, struct members members);

// reductions.c
void collective_reduce(struct machine *machine, struct members members);

// ballots.c
void collective_ballot(struct machine *machine, struct members members);
void collective_read_ballot(struct machine *machine, struct members members);
