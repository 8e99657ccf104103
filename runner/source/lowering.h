// The state of one lowering. Each SPIR-V value becomes a C variable that is set once, and each
// instruction a statement, by the rule that one of the tables below gives for its opcode. Only
// scalar constants and access chains stay expressions.
#pragma once

#include "case/case.h"

#include <setjmp.h>

// A value, as C can name it. A pointer has up to three forms.
struct term {
    const char *value;  // NULL for a pointer that may be misaligned or of the wrong type
    const char *object; // the lvalue that it points to; NULL if only bytewise access is safe
    const char *bytes;  // its address as a pointer to uchar
    bool is_lane;
    bool is_member; // of a struct or a vector, so C allows no step to a neighbour
};

// What is known of an id for the whole program.
struct id_facts {
    const char *name;       // from OpName
    bool is_used_type;      // a struct or array that needs a definition
    bool is_punned_type;    // a pointer to it, if of unknown origin, needs bytewise access
    bool is_lowered;        // a function
    struct words locals;    // the Workgroup variables that a function and its callees use
    size_t last_search;     // the last search for a function's globals that found this one
    bool is_declared;       // a variable in constant memory
    bool is_reachable;      // a block
    bool is_on_path;        // a block, during the search for those
    uint32_t avoided;       // the last loop header without which a block could be reached
    uint32_t space_class;   // of a generic pointer, or of a variable that holds one
    uint32_t space_storage; // of such a class, plus one; 0 if nothing says
};

enum space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_LOCAL, SPACE_CONSTANT, SPACE_COUNT };

struct lowering {
    struct arena *arena;
    const struct test_case *test;
    const struct module *module;
    const struct instruction *first_function;
    size_t build_step;
    struct error *error;
    jmp_buf refused;

    const struct instruction *current; // what a refusal names
    const struct instruction *function;
    uint32_t block;
    size_t temporaries;
    size_t searches;
    struct id_facts *facts;
    struct term *terms;
    bool has_half_values;
    bool all_types_punned;
    bool must_repeat;                      // a type turned out to be punned after it was used
    bool copies[SPACE_COUNT][SPACE_COUNT]; // the helpers in use, by target and source
    struct text constants;                 // at program scope
    struct text functions;
};

struct rule {
    SpvOp op;
    void (*lower)(struct lowering *, const struct instruction *, const char *form);
    const char *form; // for expand()
};

// Each ends with an empty row.
extern const struct rule arithmetic_rules[], composite_rules[], constant_rules[], control_rules[],
    conversion_rules[], extended_rules[], memory_rules[], pointer_rules[], synchronization_rules[];

#define FORMAT(lowering, ...) arena_format((lowering)->arena, __VA_ARGS__)

// statements.c
_Noreturn void refuse(struct lowering *lowering, const char *reason);
void emit(struct lowering *lowering, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Declares the variable of an id, with an initialiser.
void define(struct lowering *lowering, uint32_t id, const char *initialiser);
// Says that the C variable of an id holds its value.
void bind_variable(struct lowering *lowering, uint32_t id);
const struct term *term_of(struct lowering *lowering, uint32_t id);
const char *value_of(struct lowering *lowering, uint32_t id);
const char *signed_value_of(struct lowering *lowering, uint32_t id);
// An expression of the signed counterpart of `type`, as `type`.
const char *from_signed(struct lowering *lowering, const struct type *type, const char *expression);
// In `form`, $0 is an operand, $s0 its signed view, $w0 its value safe from promotion to int,
// $T the type of the first operand, and $P the type that it points to.
const char *expand(struct lowering *lowering, const char *form, const uint32_t *operands);
void lower_instruction(struct lowering *lowering, const struct instruction *instruction);

// names.c
const char *name_of(struct lowering *lowering, uint32_t id);
// extended.c
bool is_extended_function(const char *name);
bool is_debug_information(const struct lowering *lowering, const struct instruction *instruction);

// printf.c
void lower_printf(struct lowering *lowering, const struct instruction *instruction);

// c_types.c
const struct type *type_of(struct lowering *lowering, uint32_t id);
const char *c_type(struct lowering *lowering, const struct type *type);
// The signed integer type with the lanes and width of `type`.
const char *c_signed_type(struct lowering *lowering, const struct type *type);
// The type of a value; unlike c_type(), it knows where a generic pointer points.
const char *c_type_of(struct lowering *lowering, uint32_t id);
const char *c_pointer_type(struct lowering *lowering, enum space space, const struct type *pointee);
const char *c_declaration(struct lowering *lowering, const char *type, const char *name);
// ".m1", ".e[1]" or ".s1".
const char *c_selector(struct lowering *lowering, const struct type *type, uint64_t index);
const char *c_type_definitions(struct lowering *lowering);

// address_spaces.c
void infer_address_spaces(struct lowering *lowering);
bool is_generic_pointer(const struct type *type);
enum space space_of_storage(struct lowering *lowering, SpvStorageClass storage);
// Where a pointer points.
enum space space_of(struct lowering *lowering, uint32_t pointer);
// Where a generic pointer points, or the one that a variable holds.
enum space inferred_space(struct lowering *lowering, uint32_t id);
const char *space_name(enum space space);

// constants.c
// Emits `declaration`, which is of the private variable `name`, and sets that to zero.
void declare_zeroed(struct lowering *lowering, const char *declaration, const char *name,
                    const struct type *type);
void define_zeroed(struct lowering *lowering, uint32_t id);
const char *static_initialiser(struct lowering *lowering, uint32_t constant);

// conversions.c
const char *rounding_suffix(struct lowering *lowering, uint32_t mode);

// composites.c
// An initialiser from the values of a composite's children.
const char *composite_initialiser(struct lowering *lowering, const struct type *type,
                                  const char *children);

// pointers.c
void bind_object(struct lowering *lowering, uint32_t pointer, const char *object);
void bind_pointer(struct lowering *lowering, uint32_t pointer, const char *address);
// For a pointer that is known to be aligned and of its object's type.
void bind_plain_pointer(struct lowering *lowering, uint32_t pointer, const char *address);
// Defines a pointer that may be neither, from an address of type pointer to uchar.
void define_byte_pointer(struct lowering *lowering, uint32_t pointer, const char *bytes);
// A pointer as a value of its own type, for a built-in function or a comparison.
const char *address_of(struct lowering *lowering, uint32_t pointer);

// memory.c
const char *load_from(struct lowering *lowering, uint32_t pointer);
void store_to(struct lowering *lowering, uint32_t pointer, const char *value);
void copy_bytes(struct lowering *lowering, enum space to_space, const char *to,
                enum space from_space, const char *from, const char *size);
const char *copy_helpers(struct lowering *lowering);
// Declares a Workgroup variable, which only a kernel may do.
void declare_local(struct lowering *lowering, uint32_t variable);

// flow_graph.c
bool is_branch_target(const struct instruction *branch, uint32_t operand);
// Also refuses a loop with two entries, which OpenCL C leaves to the implementation.
void mark_reachable_blocks(struct lowering *lowering, const struct instruction *function);

// functions.c
// With the functions that it calls. `kernel_name` is NULL unless it is an entry point.
void lower_function(struct lowering *lowering, const struct instruction *function,
                    const char *kernel_name);
