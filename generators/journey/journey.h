// A journey takes a value from a source, through a few steps, to the output. Sources and steps are
// rows of the tables in journey.c, and compose in any order.
#pragma once

#include "generators/locations.h"

// What travels: a value, or else what a location holds.
struct cargo {
    uint32_t value;
    struct location at; // its type is the cargo's in either case
};

struct journey {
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

static inline const struct type *cargo_type(const struct journey *journey)
{
    return journey->cargo.at.type;
}

// journey.c
void take_steps(struct journey *journey, uint32_t count);
void add_bystander(struct journey *journey, struct cargo cargo);
// With no run-time index inside a helper.
struct chain_style journey_chain_style(const struct journey *journey);

// Each source and step has a `can_` function that says whether the cargo and the mask allow it.

// sources.c
bool can_come_from_parameter(const struct journey *journey);
void come_from_parameter(struct journey *journey);
bool can_come_from_buffer(const struct journey *journey);
void come_from_buffer(struct journey *journey);
bool can_come_from_constant(const struct journey *journey);
void come_from_constant(struct journey *journey);
bool can_come_from_spec_constant(const struct journey *journey);
void come_from_spec_constant(struct journey *journey);
bool can_come_from_initializer(const struct journey *journey);
void come_from_initializer(struct journey *journey);
bool can_be_assembled(const struct journey *journey);
void come_assembled(struct journey *journey);

// values.c
bool can_make_constant(const struct generator *generator, const struct type *type);
uint32_t make_constant(struct generator *generator, const struct type *type);
bool can_make_spec_constant(const struct generator *generator, const struct type *type);
uint32_t make_spec_constant(struct generator *generator, const struct type *type);
// From scalars that are known only at run time.
uint32_t assemble_value(struct generator *generator, const struct type *type);
// Some other value, for a decoy or a replacement.
bool can_make_value(const struct generator *generator, const struct type *type);
uint32_t make_value(struct journey *journey, const struct type *type);
// A struct or an array that holds the type at `*index`, or NULL if the mask allows none.
const struct type *random_wrapper(struct generator *generator, const struct type *type,
                                  size_t *index);

// transfers.c
bool can_be_value(const struct journey *journey);
uint32_t cargo_value(struct journey *journey);
void write_cargo(struct journey *journey, struct location to);
void fill_location(struct journey *journey, struct location location);

// storage.c
// Memory of a storage class that the mask allows, which no other work-item writes.
bool can_allocate(const struct journey *journey, const struct type *type);
struct location allocate(struct journey *journey, const struct type *type);
// An element for each work-item of a group. Returns the first.
bool can_allocate_local(const struct generator *generator, const struct type *type);
struct location allocate_local(struct generator *generator, const struct type *type);

// memory_steps.c
bool can_pass_through_memory(const struct journey *journey);
void pass_through_memory(struct journey *journey);
bool can_overwrite_part(const struct journey *journey);
void overwrite_part(struct journey *journey);
bool can_pass_to_neighbour(const struct journey *journey);
void pass_to_neighbour(struct journey *journey);
bool can_leave_for_next_run(const struct journey *journey);
void leave_for_next_run(struct journey *journey);

// pointer_steps.c
bool can_be_generic(const struct journey *journey);
void cast_to_generic(struct journey *journey);
bool can_cast_pointer(const struct journey *journey);
void cast_pointer(struct journey *journey);
bool can_store_pointer(const struct journey *journey);
void store_pointer(struct journey *journey);

// value_steps.c
void copy_object(struct journey *journey);
bool can_copy_logically(const struct journey *journey);
void copy_logically(struct journey *journey);
bool can_narrow(const struct journey *journey);
void narrow_to_part(struct journey *journey);
bool can_insert(const struct journey *journey);
void insert_part(struct journey *journey);
bool can_wrap(const struct journey *journey);
void wrap_value(struct journey *journey);
bool can_move_lanes(const struct journey *journey);
void shuffle_lanes(struct journey *journey);
void insert_lane(struct journey *journey);

// flow_steps.c
bool can_have_rival(const struct journey *journey);
bool can_select(const struct journey *journey);
void select_cargo(struct journey *journey);
void merge_branches(struct journey *journey);
void swap_in_loop(struct journey *journey);

// calls.c
bool can_call(const struct journey *journey);
void call_helper(struct journey *journey);
