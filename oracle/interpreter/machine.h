// The interpreter's state. A value is its bytes in memory layout with a tag for each, so loads,
// stores, extracts and bitcasts are all copies, and definedness travels with them.
//
// To support an opcode, add a row to the table of one of the *_operations files.
#pragma once

#include "case/collectives.h"
#include "case/floats.h"
#include "case/integers.h"
#include "oracle/reference.h"
#include "support/map.h"

#include <setjmp.h>
#include <spirv/unified1/OpenCL.std.h>

struct value {
    const struct type *type;
    uint8_t *bytes;
    byte_tag *tags;
};

// One scalar of a value. It is known only if all its bytes are.
struct lane {
    uint64_t bits;
    byte_tag tag;
};

// What a work-item holds for an id. With no recursion, an id has one value at a time.
struct local {
    struct value value;
    uint32_t object;     // of a variable or a ByVal parameter: the last that it had, or 0
    uint32_t iterations; // of a loop's header: since the loop was entered
    uint32_t event;      // of the trace, that gave it its value
    uint32_t missed;     // of a non-uniform instruction: `meetings` when others ran it alone
};

// A call in progress has promised not to write, or not to touch, an object through a parameter.
struct guard {
    uint32_t object;
    bool forbids_reads;
};

struct frame {
    const struct instruction *call;     // NULL for the kernel
    uint32_t block;                     // that holds the call
    size_t variable_count, guard_count; // of the work-item, before the call
};

struct work_item {
    uint32_t number; // unique in its run, from 1
    size_t local_id[3];
    struct local *locals; // by id
    const struct instruction *next;
    uint32_t block;
    LIST(struct frame) frames; // empty once it has finished
    LIST(uint32_t) variables;  // their objects
    LIST(struct guard) guards;
    const struct instruction *barrier; // or the collective that it waits at; or NULL
    SpvScope meeting;                  // for whom it waits: Workgroup or Subgroup
    uint32_t fences;                   // the memory that this barrier orders, as a semantics mask
    uint32_t index;                    // its linear local id
    uint32_t place;                    // as in struct sub_groups
    uint16_t sub_group;
    uint16_t local_phase, global_phase; // its sub-group's barriers that have ordered that memory
    uint32_t meetings;                  // grows whenever its whole sub-group has to be together
    uint32_t decision;                  // as in struct event
    uint64_t path;                      // a hash of its branches since then
};

// The atomics whose results depend on the order of the work-items. Each pass over the launch may
// find more, and the pass that finds none is the one that counts.
struct contention {
    bool *is_contended; // by id
    bool has_grown;
};

// Bytes that an asynchronous copy may touch until the work-group waits for its event.
struct copied_bytes {
    uint32_t event, object;
    size_t offset, size;
    bool is_written;
};

// Time, for one kind of shared memory. It passes at each work-group and at each barrier that
// covers that memory.
struct epochs {
    uint32_t now;
    uint32_t group_start;
    uint32_t horizon; // all before it is ordered with all that follows
};

// What is wanted of a launch besides its result. It lives in the reference's arena.
struct recorder {
    uint8_t **last_read;  // by id, or NULL
    struct trace trace;   // of the run that its `step` names, if that is one
    uint32_t *globals;    // by id: their events
    struct words sources; // of the current instruction
};

struct machine;
typedef void operation_function(struct machine *machine, const struct instruction *instruction);

// An OpenCL.std instruction runs as if it had an opcode of its own, with only its own operands.
enum { CORE_OPCODES = 6144, ALL_OPCODES = CORE_OPCODES + 256 };
#define STD(name) (CORE_OPCODES + OpenCLstd_##name)

// A table of these ends with a NULL function.
struct operation {
    uint32_t op;
    operation_function *run;
};

extern const struct operation atomic_operations[], bit_operations[], composite_operations[],
    constant_operations[], control_operations[], conversion_operations[], float_operations[],
    float_test_operations[], geometric_operations[], inexact_operations[], integer_operations[],
    memory_operations[], pointer_operations[], print_operations[], std_integer_operations[],
    vector_memory_operations[];

// It lasts for one build, as program-scope variables do.
struct machine {
    struct arena *arena;
    const struct test_case *test;
    const struct test_case *host; // as in struct device_ways
    struct reference *reference;
    struct arena *reference_arena;
    size_t step;
    size_t allocated_bytes;
    size_t executed;                 // in this run
    size_t step_limit;               // a lower one than the usual, or 0
    operation_function **operations; // by opcode
    const struct instruction *current;
    struct value *globals;     // by id
    struct value *incoming;    // by id: what each OpPhi is about to take
    uint8_t **last_read;       // by id, in the reference's arena; NULL unless they are wanted
    struct recorder *recorder; // NULL unless this run is traced
    struct set_index sets;
    LIST(struct object) objects;
    LIST(size_t) local_objects; // those that are in Workgroup storage and live
    const struct loop **loops;  // by label; NULL if the module has no barrier
    bool has_relaxed_options, has_relaxed_floats, may_contract;
    bool is_embedded;                        // the profile whose rules for floats hold
    const struct printf_call **printf_calls; // by id: those that have been read; or NULL
    struct map true_values;                  // those that have been computed

    // The run. If the driver chooses the local size, each work-item is taken as a group of one.
    size_t dimensions, global_size[3], global_offset[3], enqueued_size[3];
    size_t group_id[3], local_size[3], group_shape; // of the work-group that is running
    bool is_local_size_open;
    struct sub_groups run_choice, sub_groups; // of the run, and of the work-group
    struct contention *contention;            // NULL if one order of the work-items is enough
    struct work_item *item; // NULL among the constants, and in an asynchronous copy
    LIST(struct work_item *) idle_items;
    LIST(struct copied_bytes) copies;
    uint32_t events; // so far
    struct epochs local_epochs, global_epochs;
    jmp_buf stopped;
};

// program.c
// For the program that step `build` of the launch makes.
void machine_start(struct machine *machine, struct arena *arena, const struct test_case *test,
                   size_t build);
// The caller sets `reference` and its arena. A machine that has stopped cannot run again.
void machine_run(struct machine *machine, const struct step *run);
// Makes the constants and variables, unless a run has.
void machine_load(struct machine *machine);

// arguments.c
void machine_pass_arguments(struct machine *machine, const struct step *run,
                            const struct instruction *kernel);

// machine.c
// These end the interpretation, naming the current instruction.
_Noreturn void machine_undefined(struct machine *machine, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void machine_unsupported(struct machine *machine, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void machine_prepare(struct machine *machine);
void machine_execute(struct machine *machine, const struct instruction *instruction);
// Whether it is debug information, or otherwise has no effect.
bool machine_ignores(const struct machine *machine, const struct instruction *instruction);
void *machine_alloc(struct machine *machine, size_t count, size_t size);
// These count towards the limit on steps.
void machine_spend(struct machine *machine, size_t steps);
void machine_spend_bytes(struct machine *machine, size_t bytes);
const struct decoration *machine_decoration(const struct machine *machine,
                                            const struct instruction *instruction,
                                            SpvDecoration kind);

// values.c
// Wholly undefined.
struct value value_new(struct machine *machine, const struct type *type);
const struct value *machine_operand(struct machine *machine, const struct instruction *instruction,
                                    uint32_t index);
// Where an instruction's result goes. It starts wholly undefined.
struct value *machine_result(struct machine *machine, const struct instruction *instruction);
// Copies all of `from` to an offset in `to`, or all of `to` from an offset in `from`.
void value_put(struct machine *machine, struct value *to, size_t offset, const struct value *from);
void value_get(struct machine *machine, struct value *to, const struct value *from, size_t offset);
// Gives the leaves tags that count up from `first`, or all the same one.
void tag_leaves(byte_tag *tags, const struct type *type, size_t count, byte_tag first,
                bool counts_up);
// The bits in each lane.
uint32_t value_width(const struct value *value);
// One lane as a value that shares its bytes. Here and below, a scalar serves for every lane.
struct value value_part(const struct value *value, size_t index);
struct lane value_lane(const struct value *value, size_t index);
void value_set_lane(struct value *value, size_t index, struct lane lane);
// The tag of something made of two others. If both are known, it is the more telling origin.
byte_tag combine_tags(byte_tag a, byte_tag b);
// The tag of something computed from two others. Its only origin can be a specialization constant.
byte_tag computed_tag(const struct machine *machine, byte_tag a, byte_tag b);
// Notes an overflow, and returns the tag of its result.
byte_tag machine_overflow(struct machine *machine);
// The bits of a lane that decides what happens next, and so must be known.
uint64_t machine_decide(struct machine *machine, struct lane lane, const char *what);
uint64_t machine_decide_operand(struct machine *machine, const struct instruction *instruction,
                                uint32_t index, const char *what);

// control_operations.c
// Starts a function in the current work-item. `call` is NULL for the kernel, whose arguments are
// among the globals.
void machine_enter(struct machine *machine, const struct instruction *function,
                   const struct instruction *call);

// loops.c
void loops_find(struct machine *machine);
// Keeps track of the current work-item's iterations and path as it branches to a label.
void loops_note_branch(struct machine *machine, uint32_t label);
// A hash of the calls and the loop iterations that a work-item is in.
uint64_t loops_position(const struct machine *machine, const struct work_item *item);

// work_groups.c
void machine_run_groups(struct machine *machine, const struct step *run,
                        const struct instruction *kernel);
size_t machine_global_id(const struct machine *machine, size_t d);
void machine_read_built_in(struct machine *machine, SpvBuiltIn built_in, struct value *value);
// Stops if what `what` does depends on a local size that the driver chooses.
void machine_need_local_size(struct machine *machine, const char *what);

// Makes the current work-item wait at an instruction whose first operand is the scope.
void machine_wait(struct machine *machine, const struct instruction *instruction);

// recorder.c
void recorder_start(struct machine *machine, size_t arguments);
// Stands for machine_execute() in a work-item.
void recorder_execute(struct machine *machine, const struct instruction *instruction);

// sub_groups.c
void sub_groups_note_use(struct machine *machine);
// While the choice is not known, the whole work-group runs as one sub-group.
struct sub_groups sub_groups_of_shape(const struct machine *machine, size_t shape);
size_t sub_group_stride(const struct machine *machine);
struct lane sub_group_built_in(struct machine *machine, SpvBuiltIn built_in);

// retry_loops.c
// A block that repeats a compare-and-exchange, with what that last saw, until it succeeds.
struct retry_loop {
    const struct instruction *phi, *test, *branch;
    SpvOp update; // the atomic that does the same, or OpIMul; 0 if there is none
    const struct instruction *computation;
    uint32_t operand; // of the computation: the one that is not the old value
};
bool retry_loop_find(const struct machine *machine, const struct instruction *exchange,
                     struct retry_loop *loop);
// Goes on as after the last try, in which the old value could have been any.
void retry_loop_leave(struct machine *machine, const struct retry_loop *loop);

// reals.c
struct real {
    double value;
    byte_tag tag;
};

// Whether build options, execution modes or a decoration let a driver bend the rules.
bool floats_are_relaxed(const struct machine *machine, const struct instruction *instruction);
// A float operand; unspecified if a driver may flush it, or may bend the rules of `instruction`.
struct real real_read(const struct machine *machine, const struct instruction *instruction,
                      struct lane lane, uint32_t width);
// A float result; unspecified if drivers may differ on its bits.
struct lane real_result(const struct machine *machine, struct rounded rounded, uint32_t width,
                        byte_tag tag, bool has_stated_rounding);
// A float's bits, which need not survive in a register if it is a NaN or a denormal.
byte_tag float_bits_tag(struct lane lane, uint32_t width);

// conversion_operations.c
// `mode` is SpvFPRoundingModeMax for the default.
struct lane convert_float(const struct machine *machine, const struct instruction *instruction,
                          struct lane lane, uint32_t from_width, uint32_t to_width,
                          SpvFPRoundingMode mode);
