#include "corpus/minimizer/passes.h"

static const struct pass slicing[] = {
    {{drop_kernels}, BY_HALVES, ALWAYS},
    {{drop_outputs}, BY_HALVES, ALWAYS},
    {{drop_statements}, BY_HALVES, ALWAYS},
};

// All that the wrong value does not come from goes. But a statement can also spoil a value that it
// should leave alone, so the second list keeps those.
static const struct pass_list slice = {slicing, COUNT_OF(slicing)};
static const struct pass_list one_output = {slicing, COUNT_OF(slicing) - 1};

// What few failures need.
static const struct pass tidying[] = {
    {{drop_functions}, BY_HALVES, ALWAYS},    {{drop_parameters}, BY_HALVES, ALWAYS},
    {{drop_annotations}, BY_HALVES, ALWAYS},  {{drop_optional_operands}, BY_HALVES, ALWAYS},
    {{lower_elements}, BY_HALVES, ALWAYS},    {{shrink_buffers}, ONE_BY_ONE, ALWAYS},
    {{merge_duplicates}, ONE_BY_ONE, ALWAYS},
};

static const struct pass finishing[] = {
    {{lower_spec_ids}, BY_HALVES, ALWAYS},
    {{drop_capabilities}, BY_HALVES, ALWAYS},
    {{lower_version}, ONE_BY_ONE, ALWAYS},
};

static const struct pass_list tidy = {tidying, COUNT_OF(tidying)};
static const struct pass_list finish = {finishing, COUNT_OF(finishing)};

static const struct pass passes[] = {
    {{.shortcut = &slice}, SHORTCUT, IF_FOCUSED},
    {{.shortcut = &one_output}, SHORTCUT, IF_FOCUSED},
    {{keep_excerpt}, AFRESH, IF_FOCUSED | IF_IT_COMPUTES | ADDS_INPUTS},
    // Whole parts of a module.
    {{drop_kernels}, BY_HALVES, ALWAYS},
    {{merge_programs}, ONE_BY_ONE, ALWAYS},
    {{simplify_calls}, BY_HALVES, ALWAYS},
    {{shrink_refused_sizes}, BY_HALVES, ALWAYS},
    {{drop_offsets}, BY_HALVES, ALWAYS},
    {{drop_partial_groups}, BY_HALVES, ALWAYS},
    {{strip_debug_information}, BY_HALVES, ALWAYS},
    {{run_known_item}, ONE_BY_ONE, IF_FOCUSED | IF_IT_COMPUTES},
    {{run_one_item}, BY_HALVES, ALWAYS},
    {{drop_untaken_paths}, BY_HALVES, IF_FOCUSED},
    {{skip_iterations}, ONE_BY_ONE, IF_FOCUSED},
    {{keep_only_declarations}, BY_HALVES, UNLESS_WRONG_VALUE},
    {{drop_functions}, BY_HALVES, ALWAYS},
    {{drop_promises}, BY_HALVES, IF_IT_COMPUTES},
    {{empty_functions}, BY_HALVES, ALWAYS},
    {{drop_unreachable_blocks}, BY_HALVES, ALWAYS},
    {{straighten_functions}, BY_HALVES, ALWAYS},
    {{open_loops}, BY_HALVES, ALWAYS},
    {{cut_edges}, BY_HALVES, ALWAYS},
    {{merge_blocks}, BY_HALVES, ALWAYS},
    {{drop_calls}, BY_HALVES, ALWAYS},
    {{inline_calls}, BY_HALVES, ALWAYS},
    // Instructions.
    {{forward_stores}, BY_HALVES, IF_IT_COMPUTES},
    {{drop_statements}, BY_HALVES, ALWAYS},
    {{drop_directives}, BY_HALVES, ALWAYS},
    {{drop_instructions}, BY_HALVES, IF_IT_COMPUTES | UNLESS_WRONG_VALUE},
    {{observe_earlier}, ONE_BY_ONE, IF_WRONG_VALUE},
    {{fold_values}, BY_HALVES, IF_WRONG_VALUE},
    {{reuse_equal_values}, BY_HALVES, IF_WRONG_VALUE},
    {{load_values}, BY_HALVES, IF_FOCUSED | IF_IT_COMPUTES | IF_LARGE | ADDS_INPUTS},
    {{return_early}, BY_HALVES, ALWAYS},
    {{skip_empty_blocks}, BY_HALVES, ALWAYS},
    {{.shortcut = &tidy}, SHORTCUT, ALWAYS},
    {{drop_parameters}, BY_HALVES, ALWAYS},
    {{drop_results}, BY_HALVES, ALWAYS},
    {{simplify_pointers}, BY_HALVES, ALWAYS},
    {{pass_pointers_directly}, ONE_BY_ONE, ALWAYS},
    // Types, and details.
    {{drop_members}, BY_HALVES, ALWAYS},
    {{unwrap_types}, BY_HALVES, ALWAYS},
    {{drop_instructions}, BY_HALVES, IF_IT_COMPUTES | IF_LARGE | IF_WRONG_VALUE},
    {{drop_steps}, BY_HALVES, ALWAYS},
    {{split_copies}, BY_HALVES, ALWAYS},
    {{promote_variables}, BY_HALVES, ALWAYS},
    {{fold_extracts}, BY_HALVES, ALWAYS},
    {{bypass_instructions}, BY_HALVES, ALWAYS},
    {{merge_chains}, BY_HALVES, IF_IT_COMPUTES},
    {{simplify_constants}, BY_HALVES, ALWAYS},
    {{widen_spec_bools}, BY_HALVES, ALWAYS},
    {{fold_spec_operations}, BY_HALVES, ALWAYS},
    {{null_constants}, BY_HALVES, IF_IT_COMPUTES},
    {{defer_spec_operations}, BY_HALVES, ALWAYS},
    {{ungroup_decorations}, BY_HALVES, ALWAYS},
    {{trim_debug_instructions}, BY_HALVES, ALWAYS},
    {{drop_zero_elements}, BY_HALVES, ALWAYS},
    {{unwrap_by_value}, ONE_BY_ONE, ALWAYS},
    {{shrink_work}, ONE_BY_ONE, ALWAYS},
    {{shrink_offsets}, ONE_BY_ONE, ALWAYS},
    {{run_known_item}, ONE_BY_ONE, ALWAYS},
    {{copy_callees}, ONE_BY_ONE, ALWAYS},
    {{make_private}, ONE_BY_ONE, ALWAYS},
    {{pass_as_arguments}, BY_HALVES, ALWAYS},
    {{simplify_contents}, ONE_BY_ONE, ALWAYS},
    {{retype_scalars}, ONE_BY_ONE, ALWAYS},
    // What the above could not do.
    {{drop_instructions}, BY_HALVES, IF_IT_COMPUTES | IF_STUCK},
    {{drop_last_users}, BY_HALVES, IF_STUCK},
    {{observe_earlier}, ONE_BY_ONE, UNLESS_WRONG_VALUE | IF_STUCK},
    {{fold_values}, BY_HALVES, UNLESS_WRONG_VALUE | IF_STUCK},
    {{reuse_values}, BY_HALVES, IF_IT_COMPUTES | IF_STUCK},
    {{replace_operands}, BY_HALVES, IF_IT_COMPUTES | IF_STUCK},
    {{drop_optional_operands}, BY_HALVES, IF_STUCK},
    {{drop_annotations}, BY_HALVES, IF_STUCK},
    {{lower_elements}, BY_HALVES, IF_STUCK},
    {{shrink_buffers}, ONE_BY_ONE, IF_STUCK},
    {{merge_duplicates}, ONE_BY_ONE, IF_STUCK},
    {{try_other_numbers}, ONE_BY_ONE, IF_THOROUGH},
    {{.shortcut = &finish}, SHORTCUT, IF_STUCK | IS_FINAL},
    {{lower_spec_ids}, BY_HALVES, IF_STUCK | IS_FINAL},
    {{drop_capabilities}, BY_HALVES, IF_STUCK | IS_FINAL},
    {{lower_version}, ONE_BY_ONE, IF_STUCK | IS_FINAL},
};

const struct pass_list all_passes = {passes, COUNT_OF(passes)};
