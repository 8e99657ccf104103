// Types with their memory layout (OpenCL SPIR-V Environment, "Alignment of Types", and the C
// convention for structs). A leaf is a scalar or pointer inside a type; the rest is padding.
#pragma once

#include "case/module.h"

enum type_kind {
    TYPE_OPAQUE, // void, functions, images, events and the like
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_POINTER,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRUCT,
};

struct type {
    enum type_kind kind;
    uint32_t id;
    uint32_t bits;               // of a scalar, a pointer or an event; a bool has 8
    SpvStorageClass storage;     // of a pointer
    const struct type *element;  // of a vector or an array; a pointer's pointee
    const struct type **members; // of a struct
    size_t count;                // lanes, elements or members
    bool packed;

    // From type_lay_out():
    bool has_layout; // false if it is or holds something opaque, or an array of unknown length
    size_t size, alignment;
    size_t *offsets;      // of a struct's members
    size_t *first_leaves; // likewise, the number of leaves before each
    size_t leaves;
    size_t inner_values; // its leaves and the composites in between
    size_t leaf_bytes;
    size_t depth;
    uint32_t kinds; // bit 1 << kind for itself and all that it holds
};

struct leaf {
    const struct type *type;
    size_t offset;
};

// False if the type is past the limits on size or depth.
bool type_lay_out(struct arena *arena, struct type *type);
// A valid module's types, by id. The launch's specialization decides the length of some arrays.
struct launch;
const struct type **types_of_module(struct arena *arena, const struct module *module,
                                    const struct launch *launch, struct error *error);

// Whether a built-in variable that holds this type is made of size_t.
bool built_in_is_size(const struct type *type, uint32_t built_in);
// It is opaque. Its size is only the room that the reference gives it.
bool type_is_event(const struct type *type);
bool type_is_composite(const struct type *type);
bool type_is_aggregate(const struct type *type);
// Whether a driver could lay the type out in another way without breaking a specification.
bool type_has_layout_choice(const struct type *type);
bool type_holds(const struct type *type, enum type_kind kind);
const struct type *type_child(const struct type *type, size_t index);
size_t type_child_offset(const struct type *type, size_t index);
// A vector's lane type and count; any other type is its own single lane.
const struct type *type_lane(const struct type *type);
size_t type_lane_count(const struct type *type);
// Leaves count in memory order, and run on through the following elements of a buffer.
struct leaf type_leaf(const struct type *type, size_t index);

// As LLVM spells it: <{i32, [3 x i8], <2 x float>}>.
void type_describe(struct text *text, const struct type *type);
// "OpTypeImage", for a message.
const char *type_opcode_name(const struct module *module, const struct type *type);
// The path to the byte at `offset`, like ".1[2]". False if that byte is padding.
bool type_describe_path(struct text *text, const struct type *type, size_t offset);

size_t align_up(size_t offset, size_t alignment);
