// A kernel that computes. It is a tree of statements, each of which takes operands from a pool of
// live values or from new inputs, and adds its results to the pool. Every result reaches the
// output.
//
// The generator knows its inputs, so it picks operands for which the bare operation is defined: a
// guard would hide the bugs of an optimiser. It computes no expected result.
#pragma once

#include "case/tags/sites.h"
#include "generators/generator.h"

#include <spirv/unified1/OpenCL.std.h>

// An operation is a core opcode, or one of these.
#define STD_OP(name) (OPERATION_STD + OpenCLstd_##name)

enum { MOST_ROWS = 16, MOST_LANES = 16, MOST_STATE = 4, PALETTE_SIZE = 2 };

// The constant folder, the scalar unit and the vectoriser are three programs.
enum variability { CONSTANT, UNIFORM, PER_ITEM };

struct value {
    uint32_t id;
    const struct type *type;
    enum variability variability;
    // All drivers agree on it, so it may decide a branch or an address. A computed float may not.
    bool is_certain;
    // If not NULL, lane L in work-item I holds known[I % rows * lanes + L].
    const uint64_t *known;
};

struct pooled_value {
    struct value value;
    bool is_result, is_used;
};

// A block with several ways in, which an edge hands the state to.
struct join;

// A helper gets a parameter for each id of its caller that it uses.
struct frame {
    struct frame *caller;
    LIST(struct parameter) parameters;
    LIST(uint32_t) arguments; // parallel to those: ids of the caller
};

// Where the next statement stands. A construct saves this, and restores it at its end.
struct context {
    size_t first_value;    // of the pool: those before it belong to a caller
    size_t first_join;     // no jump may go to one before it
    size_t first_parting;  // nor to one before this, unless all work-items take the jump
    size_t depth;          // of constructs
    size_t executions;     // the most, of each statement here in one work-item
    bool is_converged;     // the whole work-group comes here together, so a barrier is legal
    bool may_return_alone; // no barrier follows
    bool has_stored_sub_groups;
};

// Bytes of each work-item's own.
struct area {
    uint32_t pointer; // an id of the kernel, to the first element
    const struct type *pointer_type;
};

struct input_buffer {
    uint32_t id;
    const struct type *pointer;
};

struct computation {
    struct generator *generator;
    struct builder *builder;
    struct choices *choices;

    // What this case concentrates on.
    const struct type *integers[PALETTE_SIZE], *floats[PALETTE_SIZE]; // see palette_integer()
    size_t lanes[PALETTE_SIZE];
    uint32_t variability_weights[PER_ITEM + 1];
    LIST(const struct operation_row *) favourites;
    uint32_t *statement_weights;
    bool observes_all; // and not only the results that nothing uses

    // 32-bit ids of the kernel; see in_function(). With one work-item they are constants.
    uint32_t item, row;
    uint32_t local_item; // only if a kind of statement synchronises
    size_t items, group_items, rows;
    size_t least_group_items; // fewer, if a work-group is partial
    LIST(struct input_buffer) inputs;
    LIST(struct area) areas;

    LIST(struct pooled_value) pool;
    // What phis carry along every edge. The first two have one type, a scalar integer.
    struct value state[MOST_STATE];
    size_t state_count;
    LIST(struct join *) joins; // of the constructs that are open
    struct frame *frame;       // NULL in the kernel
    struct context context;
    size_t statements_left;
};

// statements.c
// A kind of statement is a function in a file of its own, and a row there. It may add nothing.
void choose_statements(struct computation *computation);
void add_statements(struct computation *computation, size_t most);
bool has_statement(const struct computation *computation, void (*add)(struct computation *));
// Whether the user has asked for an operation, or ruled it out.
bool aims_at(const struct computation *computation, uint32_t operation);
// A weight for choose_weighted() that follows both.
uint32_t weight_of_operation(const struct computation *computation, uint32_t operation,
                             uint32_t weight);

// palette.c
void choose_palette(struct computation *computation);
const struct type *palette_integer(struct computation *computation);
const struct type *palette_scalar(struct computation *computation, uint32_t float_percent);
// NULL if floats are not allowed.
const struct type *palette_float(struct computation *computation);
size_t palette_lanes(struct computation *computation);
// A scalar for one lane, and NULL for no scalar.
const struct type *with_lanes(struct computation *computation, const struct type *scalar,
                              size_t lanes);
// These two give NULL if the mask has no such type.
const struct type *integer_of_width(struct computation *computation, uint32_t bits);
const struct type *float_of_width(struct computation *computation, uint32_t bits);
const struct type *bools_like(struct computation *computation, const struct type *type);

// numbers.c
// Often at a boundary. With more `tameness`, from 0 to MOST_TAMENESS, it is ever nearer to 1.
enum { MOST_TAMENESS = 8 };
uint64_t random_number(struct computation *computation, const struct type *scalar,
                       uint32_t tameness);

// inputs.c
enum variability choose_variability(struct computation *computation);
// Room for the `known` numbers of a value.
uint64_t *new_numbers(struct computation *computation, const struct type *type);
// A new constant, argument or load of a scalar or vector that holds these numbers. Unless it is
// PER_ITEM, only their first row counts. If the kernel has no room, it is a constant all the same.
struct value input_with(struct computation *computation, const struct type *type,
                        enum variability variability, uint64_t *numbers);
struct value random_input(struct computation *computation, const struct type *type,
                          enum variability variability);
// With each lane from `least` to `most`.
struct value input_between(struct computation *computation, const struct type *type,
                           enum variability variability, uint64_t least, uint64_t most);
// A plain constant with the same number in each lane.
struct value splat(struct computation *computation, const struct type *type, uint64_t bits);
// Appends elements to the kernel's input buffer of a type, at a multiple of `alignment` elements.
// Returns a pointer to the first, or 0 if there is no room.
uint32_t input_elements(struct computation *computation, const struct type *type,
                        const uint64_t *numbers, size_t count, size_t alignment);
void add_struct_input(struct computation *computation);

// pool.c
// An id of the kernel, such as a parameter, as the function being built knows it.
uint32_t in_function(struct computation *computation, uint32_t id, const struct type *type);
// The work-item's number, in the function being built.
struct value item_index(struct computation *computation);
// What an operation gives. NULL unless it is a plain one on known integers.
uint64_t *follow_numbers(struct computation *computation, uint32_t operation,
                         const struct type *type, const struct value *operands, size_t count);
// Adds one instruction, and no result to the pool. Its operands are all values.
struct value emit_operation(struct computation *computation, uint32_t operation,
                            const struct type *type, const struct value *operands, size_t count);
#define EMIT(computation, operation, type, ...)                                                    \
    emit_operation(computation, operation, type, (const struct value[]){__VA_ARGS__},              \
                   sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value))
// For an instruction that emit_operation() cannot add.
struct value unknown_value(uint32_t id, const struct type *type, bool is_certain);
// Both let later statements use a value. A result is also sure to reach the output.
void offer_value(struct computation *computation, struct value value);
void add_result(struct computation *computation, struct value value);
// From the pool, and recent ones most often. Its id is 0 if there is none.
struct value pick_value(struct computation *computation, const struct type *type,
                        enum variability most, bool must_be_certain);
// An operation has taken it, so it reaches the output through that.
void note_use(struct computation *computation, struct value value);
// From the pool, or else a new input.
struct value any_value(struct computation *computation, const struct type *type,
                       enum variability most, bool must_be_certain);
// A scalar or vector of integers as one of another width.
struct value resize(struct computation *computation, struct value value, const struct type *type,
                    bool is_signed);
// Observes the results that were added since the pool had `count` values, and forgets them.
void close_scope(struct computation *computation, size_t count);

// outputs.c
// Stores it at once, to a place of its own for each work-item.
void store_output(struct computation *computation, struct value value);
// Reserves `count` elements of an output buffer for each work-item, and returns a pointer to the
// first of them all; or 0 if there is no room.
uint32_t output_elements(struct computation *computation, const struct type *type, size_t count);

// state.c
void choose_state(struct computation *computation);
// Lets later statements use the state as it is now.
void offer_state(struct computation *computation);
// Mixes a value into the state, so that every iteration of a loop counts. It may not fit.
void mix_into_state(struct computation *computation, struct value value);
void add_state_update(struct computation *computation);
void observe_state(struct computation *computation);

// conditions.c
// A certain scalar bool.
struct value random_condition(struct computation *computation, enum variability variability);
// One that is false in every work-item, though a compiler cannot know.
struct value false_condition(struct computation *computation, enum variability variability);

// branches.c
// Begins a block that only `condition` leads to. Returns the label of the other way.
uint32_t open_side_block(struct computation *computation, struct value condition);
// Joins the other way. The block must have left the pool and the state as they were.
void close_side_block(struct computation *computation, uint32_t rest);

// The kinds of statement.
void choose_favourites(struct computation *computation); // operations.c
void add_operation(struct computation *computation);
bool is_inexact_operation(uint32_t operation); // inexact.c
void add_inexact_operation(struct computation *computation);
void add_idiom(struct computation *computation);           // idioms.c
void add_lane_operation(struct computation *computation);  // lanes.c
void add_vector_transfer(struct computation *computation); // vector_transfers.c
void add_prefetch(struct computation *computation);
void add_branch(struct computation *computation); // branches.c
void add_switch(struct computation *computation);
void add_jump(struct computation *computation);
void add_decoy(struct computation *computation);
void add_loop(struct computation *computation);        // loops.c
void add_array_loop(struct computation *computation);  // array_loops.c
void add_built_in(struct computation *computation);    // built_ins.c
void add_float_idiom(struct computation *computation); // idioms.c
void add_helper(struct computation *computation);      // helpers.c
void add_areas(struct computation *computation);       // memory.c
void observe_areas(struct computation *computation);
void add_memory_access(struct computation *computation);
void add_counter_variable(struct computation *computation);
void add_lifetime(struct computation *computation);
void add_exchange(struct computation *computation);    // barriers.c
void add_fence(struct computation *computation);       // group_memory.c
void add_own_atomics(struct computation *computation); // atomics.c
void add_shared_atomics(struct computation *computation);
void add_atomic_flag(struct computation *computation);
void add_group_functions(struct computation *computation);       // group_functions.c
void add_non_uniform_functions(struct computation *computation); // non_uniform.c
void add_group_copy(struct computation *computation);            // group_copies.c
