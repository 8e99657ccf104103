// Builds a module section by section. Scalar, vector, array and pointer types and plain constants
// are interned; structs and specialization constants never are. Capabilities follow from the types.
#pragma once

#include "case/types.h"

struct operands {
    const uint32_t *items;
    size_t count;
};

// C leaves the order of evaluation open, so at most one operand may build or draw something.
#define OPERANDS(...)                                                                              \
    ((struct operands){(const uint32_t[]){__VA_ARGS__},                                            \
                       sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define NO_OPERANDS ((struct operands){0})

struct parameter {
    uint32_t id;
    const struct type *type;
};

struct function_draft {
    struct words variables, body;
    uint32_t first_label, label; // `label` is that of the block being built
};

struct builder {
    struct arena *arena;
    uint32_t version, address_bits, bound;
    uint32_t language_version; // of OpenCL C, for an OpSource; or 0 for none
    struct words capabilities, imports, entry_points, execution_modes, decorations, globals,
        functions;
    struct function_draft function;
    struct words interface; // the global variables that the kernel being built must list
    uint32_t built_ins[SpvBuiltInSubgroupLocalInvocationId + 1]; // their variables, once used
    LIST(const struct type *) types;
    LIST(struct instruction) interned;
};

struct builder builder_new(struct arena *arena, uint32_t version, uint32_t address_bits);
uint32_t builder_id(struct builder *builder);
struct words builder_finish(struct builder *builder);
// For a capability that no type implies.
void builder_require(struct builder *builder, SpvCapability capability);

const struct type *builder_scalar(struct builder *builder, enum type_kind kind, uint32_t bits);
const struct type *builder_event(struct builder *builder);
const struct type *builder_vector(struct builder *builder, const struct type *lane, size_t count);
// The scalar itself for one lane.
const struct type *builder_lanes(struct builder *builder, const struct type *lane, size_t count);
const struct type *builder_array(struct builder *builder, const struct type *element, size_t count);
// For a length that specialization decides. The type's `count` is `least`.
const struct type *builder_spec_array(struct builder *builder, const struct type *element,
                                      uint32_t length, size_t least);
const struct type *builder_struct(struct builder *builder, const struct type *const *members,
                                  size_t count, bool packed);
const struct type *builder_pointer(struct builder *builder, SpvStorageClass storage,
                                   const struct type *pointee);

// A new instruction among the constants.
uint32_t builder_global(struct builder *builder, SpvOp op, const struct type *type,
                        struct operands operands);
uint32_t builder_constant(struct builder *builder, const struct type *scalar, uint64_t bits);
uint32_t builder_spec_constant(struct builder *builder, const struct type *scalar, uint64_t bits,
                               uint32_t spec_id);
void builder_decorate(struct builder *builder, struct operands target_and_decoration);

// For the kernel being built. `initializer` may be 0.
uint32_t builder_global_variable(struct builder *builder, SpvStorageClass storage,
                                 const struct type *type, uint32_t initializer);

// These add to the function being built.
uint32_t builder_variable(struct builder *builder, const struct type *type, uint32_t initializer);
// Loads a built-in variable: one of a sub-group, or an id of three integers of the address width.
uint32_t builder_built_in(struct builder *builder, SpvBuiltIn built_in);
const struct type *builder_built_in_type(struct builder *builder, SpvBuiltIn built_in);
void builder_begin_block(struct builder *builder, uint32_t label);
uint32_t builder_value(struct builder *builder, SpvOp op, const struct type *type,
                       struct operands operands);
// For an id that was needed before its definition.
void builder_define(struct builder *builder, uint32_t id, SpvOp op, const struct type *type,
                    struct operands operands);
// An instruction of OpenCL.std.
uint32_t builder_std(struct builder *builder, uint32_t instruction, const struct type *type,
                     struct operands operands);
// Moves what was added since the body had `end` words to an earlier position.
void builder_move_back(struct builder *builder, size_t end, size_t position);
void builder_statement(struct builder *builder, SpvOp op, struct operands operands);
// Sets the function being built aside, and returns it for builder_end_helper().
struct function_draft builder_begin_helper(struct builder *builder);
// `result` has the id to return, or is all zero for a function of type void.
uint32_t builder_end_helper(struct builder *builder, struct function_draft outer,
                            struct parameter result, SpvFunctionControlMask control,
                            const struct parameter *parameters, size_t count);
const struct type *builder_void(struct builder *builder);
// Wraps all that was added in a kernel. Parameters come last, so a body can make them as it goes.
void builder_end_kernel(struct builder *builder, const char *name,
                        const struct parameter *parameters, size_t count);
