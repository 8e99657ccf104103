// A chain takes a value from a source, through a few steps, to the output. Sources and steps are
// rows of the tables in chain.c, and compose in any order.
#pragma once

#include "generators/locations.h"

// What travels: a value, or else what a location holds.
struct cargo {
    uint32_t value;
    struct location at; // its type is the cargo's in either case
};

struct chain {
    struct generator *generator;
    struct cargo cargo;
    // What the steps must have left intact. It is observed at the end, after every write.
    LIST(struct cargo) bystanders;
    size_t call_depth; // a helper sees none of the kernel's arguments
};

static inline struct cargo cargo_of(uint32_t value, const struct type *type)
{
    return (struct cargo){value, {.type = type}};
}

static inline const struct type *cargo_type(const struct chain *chain)
{
    return chain->cargo.at.type;
}

// chain.c
void take_steps(struct chain *chain, uint32_t count);
void add_bystander(struct chain *chain, struct cargo cargo);
// With no run-time index inside a helper.
struct chain_style choose_access_style(const struct chain *chain);

// Each source and step has a `can_` function that says whether the cargo and the mask allow it.

// sources.c
bool can_come_from_parameter(const struct chain *chain);
void come_from_parameter(struct chain *chain);
bool can_come_from_buffer(const struct chain *chain);
void come_from_buffer(struct chain *chain);
bool can_come_from_constant(const struct chain *chain);
void come_from_constant(struct chain *chain);
bool can_come_from_spec_constant(const struct chain *chain);
void come_from_spec_constant(struct chain *chain);
bool can_come_from_initializer(const struct chain *chain);
void come_from_initializer(struct chain *chain);
bool can_be_assembled(const struct chain *chain);
void come_assembled(struct chain *chain);

// values.c
bool can_make_constant(const struct generator *generator, const struct type *type);
uint32_t make_constant(struct generator *generator, const struct type *type);
bool can_make_spec_constant(const struct generator *generator, const struct type *type);
uint32_t make_spec_constant(struct generator *generator, const struct type *type);
// From scalars that are known only at run time.
uint32_t assemble_value(struct generator *generator, const struct type *type);
// Some other value, for a decoy or a replacement.
bool can_make_value(const struct generator *generator, const struct type *type);
uint32_t make_value(struct chain *chain, const struct type *type);
// A struct or an array that holds the type at `*index`, or NULL if the mask allows none.
const struct type *random_wrapper(struct generator *generator, const struct type *type,
                                  size_t *index);

// transfers.c
bool can_be_value(const struct chain *chain);
uint32_t cargo_value(struct chain *chain);
void write_cargo(struct chain *chain, struct location to);
void fill_location(struct chain *chain, struct location location);

// storage.c
// Memory of a storage class that the mask allows, which no other work-item writes.
bool can_allocate(const struct chain *chain, const struct type *type);
struct location allocate(struct chain *chain, const struct type *type);
// An element for each work-item of a group. Returns the first.
bool can_allocate_local(const struct generator *generator, const struct type *type);
struct location allocate_local(struct generator *generator, const struct type *type);

// memory_steps.c
bool can_pass_through_memory(const struct chain *chain);
void pass_through_memory(struct chain *chain);
bool can_overwrite_part(const struct chain *chain);
void overwrite_part(struct chain *chain);
bool can_pass_to_neighbour(const struct chain *chain);
void pass_to_neighbour(struct chain *chain);
bool can_leave_for_next_run(const struct chain *chain);
void leave_for_next_run(struct chain *chain);

// pointer_steps.c
bool can_be_generic(const struct chain *chain);
void cast_to_generic(struct chain *chain);
bool can_cast_pointer(const struct chain *chain);
void cast_pointer(struct chain *chain);
bool can_store_pointer(const struct chain *chain);
void store_pointer(struct chain *chain);

// value_steps.c
void copy_object(struct chain *chain);
bool can_copy_logically(const struct chain *chain);
void copy_logically(struct chain *chain);
bool can_narrow(const struct chain *chain);
void narrow_to_part(struct chain *chain);
bool can_insert(const struct chain *chain);
void insert_part(struct chain *chain);
bool can_wrap(const struct chain *chain);
void wrap_value(struct chain *chain);
bool can_move_lanes(const struct chain *chain);
void shuffle_lanes(struct chain *chain);
void insert_lane(struct chain *chain);

// flow_steps.c
bool can_have_rival(const struct chain *chain);
bool can_select(const struct chain *chain);
void select_cargo(struct chain *chain);
void merge_branches(struct chain *chain);
void swap_in_loop(struct chain *chain);

// calls.c
bool can_call(const struct chain *chain);
void call_helper(struct chain *chain);
