// A case being edited. A pass reads `test`, which never changes, and edits the copy: instruction N
// of one is instruction N of the other. It need not be careful, because a draft that comes out
// illegal is thrown away before any driver sees it. It may remove a value that is still used, or
// redirect a branch: draft_finish() supplies stand-ins and mends the blocks.
//
// A pass is one function that walks its sites, the places where it could simplify, and edits those
// for which draft_takes() is true. To add one, write the function and list it in passes.c.
#pragma once

#include "case/edit/variations.h"
#include "case/flow.h"
#include "case/trace.h"

struct new_variable {
    uint32_t function;
    struct instruction instruction;
};

struct insertion {
    size_t before; // a position
    struct instruction instruction;
};

// Where a pass is, and where it was at each site.
struct trail {
    const struct instruction *at;
    struct places places;
};

struct draft {
    struct arena *arena;
    const struct test_case *test;
    const uint32_t *uses;  // by id in `test`; names and decorations do not count
    const bool *is_unused; // by id in `test`: it has no uses, or only in a cycle that has none
    // By position: what a loop's end depends on. Passes leave it, since an endless loop is the
    // costliest of candidates.
    const bool *steers_loop;
    struct flow flow; // of `test`
    // By id: the bytes that each value had on the way to the wrong one, or else when the reference
    // last read it, or NULL. May be NULL itself.
    const uint8_t *const *values;
    const struct slice *slice; // of the wrong value, or NULL

    struct module module;
    struct launch launch;

    size_t first_site, end_site;
    size_t sites; // seen so far
    struct trail *trail;

    LIST(struct instruction) capabilities;  // new ones
    LIST(struct instruction) decorations;   // likewise
    LIST(struct instruction) first_globals; // new ones, before all other types and constants
    LIST(struct instruction) last_globals;  // and after them
    LIST(struct new_variable) variables;
    LIST(struct insertion) insertions; // in the order of their positions
    uint32_t *replacements;            // by id in `test`
    void (*then)(struct draft *draft); // a pass that completes this edit, at all its sites
    bool merges;                       // equal types and constants become one
    bool has_new_edges;                // a branch goes elsewhere
    bool keeps_unused;                 // instructions in blocks stay when they lose their last use
};

struct draft draft_new(struct arena *arena, const struct test_case *test, size_t first_site,
                       size_t end_site);
bool draft_takes(struct draft *draft);
// Clears away what the edits left unused. NULL if the result is not legal.
struct test_case *draft_finish(struct draft *draft);

// liveness.c
// Whether an operand only says something about an id, and so does not keep it alive.
bool is_mention(const struct instruction *instruction, uint32_t operand);
uint32_t *module_uses(struct arena *arena, const struct module *module);
bool *module_unused(struct arena *arena, const struct module *module, const uint32_t *uses);
// Where each id is defined, by a removed instruction too; 0 if nowhere.
size_t *module_positions(struct arena *arena, const struct module *module);
void draft_sweep(struct draft *draft);

// loop_steering.c
const bool *find_loop_steering(struct arena *arena, const struct module *module,
                               const struct flow *flow);

// mend.c
// False if the edits made an endless loop.
bool draft_mend(struct draft *draft);

// sequence_passes.c
// Makes the program numbers, kernel objects and kept arguments fit the steps that are left.
void draft_settle_launch(struct draft *draft);
void drop_argument(struct step *run, size_t position);

// stand_ins.c
uint32_t draft_number(struct draft *draft, const struct type *type, uint64_t bits);
// A constant with these bytes. The type holds no pointer.
uint32_t draft_value(struct draft *draft, const struct type *type, const uint8_t *bytes);
// A constant 1, or 0, in every lane; for other types a null or undefined value.
uint32_t draft_constant(struct draft *draft, const struct type *type, bool is_one);
// A value for an operand that the user, which is in `block`, can most likely work with. 0 for a
// pointer if there is no memory for it.
uint32_t draft_stand_in(struct draft *draft, const struct block *block,
                        const struct instruction *user, uint32_t operand, const struct type *type);
// Whether a function promises that a parameter has no alias.
bool forbids_aliases(const struct module *module, const struct instruction *function);

// draft.c
bool draft_steers_loop(const struct draft *draft, const struct instruction *original);
size_t draft_position(const struct draft *draft, const struct instruction *original);
// NULL outside blocks.
const struct block *draft_block(const struct draft *draft, const struct instruction *original);
const struct instruction *draft_original(const struct draft *draft, size_t position);
// Whether a step of the launch runs this kernel.
bool draft_runs(const struct draft *draft, size_t step, const struct instruction *kernel);
// An instruction whose operands are all ids.
struct instruction draft_instruction(struct draft *draft, SpvOp op, const uint32_t *ids,
                                     uint32_t count);
void draft_branch(struct draft *draft, const struct block *from, const struct block *to);
void draft_return(struct draft *draft, const struct block *from);
void draft_remove_function(struct draft *draft, const struct instruction *function);
void instruction_add_id(struct arena *arena, struct instruction *instruction, uint32_t id);
// The editable copy of an instruction of `test`.
struct instruction *draft_edit(struct draft *draft, const struct instruction *original);
// Removes the definition of `id`, and makes its users use `replacement`.
void draft_replace(struct draft *draft, uint32_t id, uint32_t replacement);
uint32_t draft_resolve(const struct draft *draft, uint32_t id);
// Gives a function a type that no other has, to be edited until the next call of this.
struct instruction *draft_own_signature(struct draft *draft, const struct instruction *function);
// Gives a kernel a last parameter, and each of its runs a copy of the argument. `signature` is from
// draft_own_signature(). Returns the parameter's id.
uint32_t draft_add_parameter(struct draft *draft, const struct instruction *kernel,
                             struct instruction *signature, uint32_t type,
                             struct argument argument);
void draft_require(struct draft *draft, SpvCapability capability);
// Declared after all the module's own types.
uint32_t draft_pointer_type(struct draft *draft, SpvStorageClass storage, uint32_t element);
uint32_t draft_integer_type(struct draft *draft, uint32_t bits);
uint32_t draft_float_type(struct draft *draft, uint32_t bits);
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
         (name) < (draft)->test->module.code.items + (draft)->test->module.code.count &&           \
         ((draft)->trail->at = (name));                                                            \
         (name)++)

#define FOR_EACH_BLOCK(name, list)                                                                 \
    for (struct block *const *name##_at = (list).items, *(name) = NULL;                            \
         name##_at && name##_at < (list).items + (list).count && ((name) = *name##_at);            \
         name##_at++)

// function_passes.c
void drop_functions(struct draft *draft);
void empty_functions(struct draft *draft);
void drop_calls(struct draft *draft);
void drop_results(struct draft *draft);
void inline_calls(struct draft *draft);
void keep_only_declarations(struct draft *draft);
void copy_callees(struct draft *draft);

// block_passes.c
void straighten_functions(struct draft *draft);
void open_loops(struct draft *draft);
void cut_edges(struct draft *draft);
void return_early(struct draft *draft);
void drop_unreachable_blocks(struct draft *draft);
void skip_empty_blocks(struct draft *draft);
void merge_blocks(struct draft *draft);

// value_passes.c
void drop_instructions(struct draft *draft);
void try_other_numbers(struct draft *draft);
void replace_operands(struct draft *draft);
void reuse_values(struct draft *draft);
void forward_stores(struct draft *draft);
void merge_chains(struct draft *draft);
void drop_zero_elements(struct draft *draft);
void null_constants(struct draft *draft);
void defer_spec_operations(struct draft *draft);

// work_size_passes.c
void run_one_item(struct draft *draft);
void shrink_work(struct draft *draft);
void drop_offsets(struct draft *draft);
void shrink_offsets(struct draft *draft);
void drop_partial_groups(struct draft *draft);

// launch_passes.c
// Offers smaller counts, down to 1, and returns the one that is taken.
size_t draft_shrunk(struct draft *draft, size_t count);
void simplify_contents(struct draft *draft);
void drop_kernels(struct draft *draft);
void drop_steps(struct draft *draft);
void drop_parameters(struct draft *draft);
void shrink_buffers(struct draft *draft);

// code_passes.c
void drop_statements(struct draft *draft);
void drop_last_users(struct draft *draft);
void bypass_instructions(struct draft *draft);
void promote_variables(struct draft *draft);
void unwrap_by_value(struct draft *draft);
void fold_extracts(struct draft *draft);
void simplify_constants(struct draft *draft);
void lower_elements(struct draft *draft);
void merge_duplicates(struct draft *draft);
void split_copies(struct draft *draft);

// run_passes.c
void fold_values(struct draft *draft);
void fold_spec_operations(struct draft *draft);
// Whether it is a built-in variable, or a part of one that is loaded or extracted.
bool reads_built_in(const struct module *module, const struct instruction *instruction);
void run_known_item(struct draft *draft);
void reuse_equal_values(struct draft *draft);
void pass_as_arguments(struct draft *draft);

// trace_passes.c
void drop_untaken_paths(struct draft *draft);
void skip_iterations(struct draft *draft);
void load_values(struct draft *draft);

// excerpt.c
void keep_excerpt(struct draft *draft);

// output_passes.c
void drop_outputs(struct draft *draft);
void observe_earlier(struct draft *draft);

// annotation_passes.c
bool is_debug_instruction(const struct module *module, const struct instruction *instruction);
void strip_debug_information(struct draft *draft);
void drop_promises(struct draft *draft);
void trim_debug_instructions(struct draft *draft);
void drop_annotations(struct draft *draft);
void ungroup_decorations(struct draft *draft);
void drop_optional_operands(struct draft *draft);
void drop_capabilities(struct draft *draft);
void lower_version(struct draft *draft);

// member_passes.c
void drop_members(struct draft *draft);
void unwrap_types(struct draft *draft);

// scalar_pass.c
void retype_scalars(struct draft *draft);
void change_scalar_types(struct draft *draft);
void widen_spec_bools(struct draft *draft);

// printf_pass.c
void drop_directives(struct draft *draft);

// svm_passes.c
void simplify_pointers(struct draft *draft);
void pass_pointers_directly(struct draft *draft);

// storage_pass.c
void make_private(struct draft *draft);

// sequence_passes.c
void merge_programs(struct draft *draft);
void simplify_calls(struct draft *draft);
void lower_spec_ids(struct draft *draft);
void shrink_refused_sizes(struct draft *draft);
