// Instructions that the work-items of a work-group or a sub-group run together.
#pragma once

#include "case/module.h"

// A vote, broadcast, shuffle, reduction or scan. Its first operand is the scope.
bool is_collective(SpvOp op);
// One that not all of a sub-group need reach.
bool is_non_uniform(SpvOp op);
// Its second operand is a GroupOperation, and its third the value.
bool is_reduction(SpvOp op);
// An asynchronous copy, or the wait for one. Its first operand is the scope too.
bool is_group_copy(SpvOp op);
// A barrier, a collective or one of those: it makes sense only with a known local size.
bool involves_group(SpvOp op);
bool is_sub_group_built_in(uint32_t built_in);

SpvCapability collective_capability(SpvOp op, bool is_clustered);
// The OpenCL extension that brings a capability from GroupNonUniform to GroupNonUniformClustered.
// NULL for any other.
const char *non_uniform_extension(uint32_t capability);
