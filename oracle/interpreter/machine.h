// The interpreter's state. A value is its bytes in memory layout with a tag for each, so loads,
// stores, extracts and bitcasts are all copies, and definedness travels with them.
//
// To support an opcode, add a row to the table of one of the *_operations files.
#pragma once

#include "oracle/reference.h"

#include <setjmp.h>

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

// A variable or a buffer. A pointer is an object's number, in its tags, and an offset.
struct object {
    const char *name;
    uint8_t *bytes;
    byte_tag *tags;
    size_t size, alignment;
    bool is_read_only, is_off_limits;
};

struct work_item {
    struct value *values; // by id; with no recursion, an id has one value at a time
    const struct instruction *next;
    bool has_finished;
};

struct machine;
typedef void operation_function(struct machine *machine, const struct instruction *instruction);

// A table of these ends with a NULL function.
struct operation {
    SpvOp op;
    operation_function *run;
};

extern const struct operation constant_operations[], composite_operations[], memory_operations[],
    integer_operations[], control_operations[];

struct machine {
    struct arena *arena; // lasts for one run step
    const struct test_case *test;
    struct reference *reference;
    struct arena *reference_arena;
    size_t step;
    size_t allocated_bytes;
    size_t executed;
    operation_function **operations; // by opcode
    const struct instruction *current;
    struct value *globals;  // by id
    struct work_item *item; // NULL among the constants
    LIST(struct object) objects;
    jmp_buf stopped;
};

// These end the interpretation, naming the current instruction.
_Noreturn void machine_undefined(struct machine *machine, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void machine_unsupported(struct machine *machine, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void machine_prepare(struct machine *machine);
void machine_execute(struct machine *machine, const struct instruction *instruction);
void *machine_alloc(struct machine *machine, size_t count, size_t size);
// Counts towards the limit on steps.
void machine_spend(struct machine *machine, size_t steps);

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

// A scalar serves for every lane.
struct lane value_lane(const struct value *value, size_t index);
void value_set_lane(struct value *value, size_t index, struct lane lane);
// The tag of something computed from two others.
byte_tag combine_tags(byte_tag a, byte_tag b);
// The bits of a lane that decides what happens next, and so must be known.
uint64_t machine_decide(struct machine *machine, struct lane lane, const char *what);
int64_t sign_extend(uint64_t bits, uint32_t width);

// memory_operations.c
// Makes `pointer` point to a new object.
void machine_add_object(struct machine *machine, struct object object, struct value *pointer);
// A variable's memory, wholly undefined.
struct object object_new(struct machine *machine, const char *name, const struct type *type,
                         size_t count);

// control_operations.c
void machine_enter(struct machine *machine, const struct instruction *function);
