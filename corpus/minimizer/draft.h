// A case being edited. A pass reads `test`, which never changes, and edits the copy: instruction N
// of one is instruction N of the other. It need not be careful, because a draft that comes out
// illegal is thrown away before any driver sees it.
//
// A pass is one function that walks its sites, the places where it could simplify, and edits those
// for which draft_takes() is true. To add one, write the function and list it in minimizer.c.
#pragma once

#include "case/case.h"

struct draft {
    struct arena *arena;
    const struct test_case *test;
    const uint32_t *uses; // by id in `test`; names and decorations do not count

    struct module module;
    struct launch launch;

    size_t first_site, end_site;
    size_t sites; // seen so far

    LIST(struct instruction) capabilities;  // new ones
    LIST(struct instruction) first_globals; // new ones, before all other types and constants
    LIST(struct instruction) last_globals;  // and after them
    uint32_t *replacements;                 // by id in `test`
    void (*then)(struct draft *draft);      // a pass that completes this edit, at all its sites
    bool merges;                            // equal types and constants become one
};

struct draft draft_new(struct arena *arena, const struct test_case *test, size_t first_site,
                       size_t end_site);
bool draft_takes(struct draft *draft);
// Clears away what the edits left unused. NULL if the result is not legal.
struct test_case *draft_finish(struct draft *draft);

uint32_t *module_uses(struct arena *arena, const struct module *module);

// The editable copy of an instruction of `test`.
struct instruction *draft_edit(struct draft *draft, const struct instruction *original);
// Removes the definition of `id`, and makes its users use `replacement`.
void draft_replace(struct draft *draft, uint32_t id, uint32_t replacement);
uint32_t draft_resolve(const struct draft *draft, uint32_t id);
// Gives a function a type that no other has, to be edited until the next call of this.
struct instruction *draft_own_signature(struct draft *draft, const struct instruction *function);
uint32_t draft_integer_type(struct draft *draft, uint32_t bits);
uint32_t draft_integer(struct draft *draft, uint32_t bits, uint64_t value);
void instruction_remove_operand(struct instruction *instruction, uint32_t index);
// Gives a scalar constant a literal for a type of `bits` bits.
void draft_set_literal(struct draft *draft, struct instruction *constant, uint32_t bits,
                       uint64_t value);
bool is_annotation(SpvOp op);
// Whether it makes a composite of this type from one operand for each child.
bool is_construction(const struct instruction *instruction, const struct type *type);

// Calls `rewrite` on every argument's value and every given element of a buffer.
typedef void tree_rewriter(const void *context, struct tree *tree, const struct type *type);
void draft_rewrite_trees(struct draft *draft, tree_rewriter *rewrite, const void *context);

#define FOR_EACH_INSTRUCTION(name, draft)                                                          \
    for (const struct instruction *(name) = (draft)->test->module.code.items;                      \
         (name) < (draft)->test->module.code.items + (draft)->test->module.code.count; (name)++)

// launch_passes.c
void drop_kernels(struct draft *draft);
void drop_steps(struct draft *draft);
void drop_parameters(struct draft *draft);
void shrink_buffers(struct draft *draft);

// code_passes.c
void drop_statements(struct draft *draft);
void bypass_instructions(struct draft *draft);
void promote_variables(struct draft *draft);
void unwrap_by_value(struct draft *draft);
void fold_extracts(struct draft *draft);
void simplify_constants(struct draft *draft);
void lower_elements(struct draft *draft);
void merge_duplicates(struct draft *draft);

// annotation_passes.c
void drop_annotations(struct draft *draft);
void drop_memory_operands(struct draft *draft);
void drop_capabilities(struct draft *draft);
void lower_version(struct draft *draft);

// member_passes.c
void drop_members(struct draft *draft);
void unwrap_types(struct draft *draft);

// scalar_pass.c
void retype_scalars(struct draft *draft);
