// What the statements share in which work-items work together.
#pragma once

#include "generators/computation/computation.h"

// group_memory.c
bool device_has(const struct computation *computation, uint32_t group_features);
struct value int32_constant(struct computation *computation, uint32_t number);
struct value local_index(struct computation *computation);
// These two give a pointer to elements that are this work-group's alone. Its id is 0 if there is no
// room. In global memory they are an output, with `per_item` for each work-item.
struct value local_memory(struct computation *computation, const struct type *type, size_t count);
struct value global_memory(struct computation *computation, const struct type *type,
                           size_t per_item);
// Of either kind, with an element for each work-item.
struct value group_memory(struct computation *computation, const struct type *type,
                          uint32_t local_percent);
// From the palette, and so small that a case with an element for each work-item still joins
// batches.
const struct type *group_element(struct computation *computation);
struct value pointer_at(struct computation *computation, struct value first, struct value index);
struct value load_at(struct computation *computation, struct value first, struct value index,
                     bool is_certain);
void store_at(struct computation *computation, struct value first, struct value index,
              struct value value);
uint32_t storage_semantics(SpvStorageClass storage);
// `scope` is the work-group or the sub-group.
void add_barrier(struct computation *computation, SpvScope scope, SpvStorageClass storage);
// Keeps the next iteration of a loop from writing what others still read.
void finish_reading(struct computation *computation, struct value memory);

// group_terms.c
// Operands that keep a sum, product, conjunction or disjunction of many work-items telling. A float
// result is exact in any order.
enum terms { ANY_TERMS, FACTORS, MOSTLY_ONES, MOSTLY_ZEROS };
struct value group_terms(struct computation *computation, const struct type *scalar,
                         enum terms terms);
// Mostly one that tells the work-items apart. It is certain unless it holds floats.
struct value own_value(struct computation *computation, const struct type *type);
// A row of a table of operations.
struct group_operation {
    uint32_t op;
    enum type_kind kind;
    enum terms terms;
};
// Follows the user's aim. NULL if none `is_available`, which may itself be NULL.
const struct group_operation *
choose_group_operation(struct computation *computation, const struct group_operation *table,
                       size_t count,
                       bool (*is_available)(const struct computation *computation, uint32_t op));

// group_functions.c
// The verdict learns from these stores how the driver has formed sub-groups.
void store_sub_group_ids(struct computation *computation);
struct value sub_group_variable(struct computation *computation, SpvBuiltIn built_in);
// It is 0 where the sub-group has no such work-item.
struct value lane_in_sub_group(struct computation *computation, enum variability variability);
// Adds an instruction whose operands follow a scope. Its result is not certain.
struct value emit_collective(struct computation *computation, uint32_t op, SpvScope scope,
                             const struct type *type, struct operands operands);
// NULL if floats are not allowed.
const struct type *scalar_of_kind(struct computation *computation, enum type_kind kind);
