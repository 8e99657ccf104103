// The one form of every module, generated or read: a list of instructions, with an index by id.
// To change a module, edit a copy of the list, encode it and parse it again.
#pragma once

#include "support/error.h"
#include "support/text.h"

#include <spirv/unified1/spirv.h>

struct words {
    uint32_t *items;
    size_t count, capacity;
};

// Adds `count` words for the caller to fill in, and returns the first.
uint32_t *words_extend(struct arena *arena, struct words *words, size_t count);

#define SPIRV_VERSION(minor) (0x10000U | (uint32_t)(minor) << 8)
#define SPIRV_MINOR(version) ((version) >> 8 & 0xffU)
enum { NEWEST_SPIRV_MINOR = 6, HEADER_WORDS = 5 };

struct instruction {
    SpvOp op;
    uint32_t type; // 0 if it has none
    uint32_t id;   // 0 if it has no result
    uint32_t count;
    uint32_t *operands; // the words after the type and the result
    bool *is_id;        // for each of those words
    uint32_t line;      // in the assembly that it was read from, or 0
    bool removed;       // left out when encoding
};

struct decoration {
    SpvDecoration kind;
    uint32_t value; // its first operand, or 0
    const struct instruction *source;
    const struct decoration *next;
};

struct module {
    uint32_t version;
    uint32_t bound;
    LIST(struct instruction) code;
    uint32_t address_bits;
    const struct instruction **definitions; // by id
    const struct decoration **decorations;  // by id; those of groups are applied to their targets
};

// Fills in the fields after `code`.
void module_index(struct arena *arena, struct module *module);
struct words module_encode(struct arena *arena, const struct module *module);
void module_encode_header(struct arena *arena, struct words *words, uint32_t version,
                          uint32_t bound);
void instruction_encode(struct arena *arena, struct words *words,
                        const struct instruction *instruction);
struct instruction instruction_copy(struct arena *arena, const struct instruction *instruction);
// A copy whose instructions can be edited. It is not indexed.
struct module module_copy(struct arena *arena, const struct module *module);
// Numbers ids in order of first appearance, as spirv-as does, so text and binary agree.
void module_renumber(struct arena *arena, struct module *module);

const struct instruction *module_definition(const struct module *module, uint32_t id);
const struct decoration *module_decoration(const struct module *module, uint32_t id,
                                           SpvDecoration kind);
bool module_has_attribute(const struct module *module, uint32_t parameter,
                          SpvFunctionParameterAttribute attribute);
bool module_is_by_value(const struct module *module, uint32_t parameter);
// Whether its definition is left to another module.
bool module_is_imported(const struct module *module, uint32_t id);
// The value of an OpConstant or OpConstantNull of integer type.
bool module_integer_constant(const struct module *module, uint32_t id, uint64_t *value);
// 1.1 if it has a SpecId, which 1.0 gives to shaders alone; else 1.0. spirv-val checks all the rest
// that depends on the version.
uint32_t module_least_version(const struct module *module);
bool declares_capability(const struct module *module, SpvCapability capability);
// The OpFunction of an entry point, or NULL.
const struct instruction *module_kernel(const struct module *module, const char *name);
// The work-group size that a kernel's LocalSize or LocalSizeId demands, if it has one.
bool module_required_local_size(const struct module *module, const struct instruction *kernel,
                                size_t sizes[3]);
// The parameter at a position, or NULL past the last.
const struct instruction *function_parameter(const struct instruction *function, size_t position);
size_t function_parameter_count(const struct instruction *function);

const char *instruction_string(const struct instruction *instruction, uint32_t first_operand);
// The bits of a scalar constant; for a specialization constant, its default.
uint64_t instruction_literal(const struct instruction *instruction);
bool is_type_declaration(SpvOp op);
bool is_scalar_spec_constant(SpvOp op);
// Its operands begin with a pointer, a scope and memory semantics.
bool is_atomic(SpvOp op);
// Where the indices of an access chain, extract or insert start, and the operand they lead into.
// A pointer chain's element operand is not one of them.
bool instruction_indices(const struct instruction *instruction, uint32_t *base,
                         uint32_t *first_index);
// The operation that an OpSpecConstantOp stands for; any other instruction unchanged.
struct instruction instruction_operation(const struct instruction *instruction);
