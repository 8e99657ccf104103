#include "case/legality/legality.h"

#include "case/legality/limits.h"
#include "case/refusals.h"
#include "case/svm.h"

// By SpecId, the sizes that its constants have. These are powers of two, so they make a mask.
static struct word_table find_spec_sizes(struct arena *arena, const struct test_case *test)
{
    struct word_table sizes = {0};
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *constant = &test->module.code.items[i];
        const struct decoration *spec_id =
            is_scalar_spec_constant(constant->op)
                ? module_decoration(&test->module, constant->id, SpvDecorationSpecId)
                : NULL;
        if (spec_id)
            *word_table_at(arena, &sizes, &spec_id->value, 1) |=
                (uint32_t)test->types[constant->type]->size;
    }
    return sizes;
}

static bool check_set(const struct word_table *spec_sizes, const struct step *set,
                      struct error *error)
{
    const uint32_t sizes = word_table_get(spec_sizes, &set->spec_id, 1);
    const size_t given = set->spec_value.size;
    if (sizes == 0)
        return FAIL_AT(error, set->line, "the module has no SpecId %u", set->spec_id);
    return ((sizes & given) && (given & (given - 1)) == 0) ||
           FAIL_AT(error, set->line, "SpecId %u takes %u bytes, not %zu", set->spec_id,
                   sizes & (0 - sizes), given);
}

static bool check_argument(const struct argument *argument, enum argument_kind kind,
                           const struct type *type, struct error *error)
{
    static const char *const forms[] = {[ARGUMENT_VALUE] = "a value",
                                        [ARGUMENT_BUFFER] = "'buffer COUNT'",
                                        [ARGUMENT_LOCAL] = "'local COUNT'"};
    if (!type->has_layout)
        return FAIL(error, "spirvet cannot pass this type: it has no known layout");
    if (argument->kind != kind)
        return FAIL(error, "the kernel takes %s here", forms[kind]);
    if (kind == ARGUMENT_VALUE)
        return tree_fits(&argument->value, type, error);
    if (tree_points_to(&argument->value, 1, SIZE_MAX))
        return FAIL(error, "only a struct that is passed by value can hold an address");
    if (argument->count == 0 || argument->count > MAX_OBJECT_BYTES / type->size)
        return FAIL(error, "it must hold from one element up to the limit of %d bytes",
                    MAX_OBJECT_BYTES);
    if (argument->value.children.count > argument->count)
        return FAIL(error, "%zu values are too many for %zu elements",
                    argument->value.children.count, argument->count);
    for (size_t i = 0; i < argument->value.children.count; i++)
        if (!tree_fits(&argument->value.children.items[i], type, error))
            return false;
    return true;
}

// OpenCL API, clEnqueueNDRangeKernel.
static bool check_work_size(const struct test_case *test, const struct step *run,
                            struct error *error)
{
    const uint64_t largest_id = test->module.address_bits == 32 ? UINT32_MAX : UINT64_MAX;
    size_t items = 1;
    size_t group_items = 1;
    for (size_t d = 0; d < run->dimensions; d++) {
        if (run->global[d] == 0 || run->global[d] > MAX_WORK_ITEMS / items)
            return FAIL_AT(error, run->line, "a run takes from one work-item to the limit of %d",
                           MAX_WORK_ITEMS);
        items *= run->global[d];
        if (run->local[0] && (run->local[d] == 0 || run->local[d] > MAX_WORK_ITEMS / group_items))
            return FAIL_AT(error, run->line,
                           "a work-group takes from one work-item to the limit of %d",
                           MAX_WORK_ITEMS);
        group_items *= MAX(run->local[d], 1);
        if (run->offset[d] > largest_id - run->global[d])
            return FAIL_AT(error, run->line, "the offset plus the global size must fit in %u bits",
                           test->module.address_bits);
    }
    const struct step *build =
        launch_build(&test->launch, (size_t)(run - test->launch.steps.items));
    return !step_has_partial_groups(run) ||
           !has_word(build->options, "-cl-uniform-work-group-size") ||
           FAIL_AT(error, run->line,
                   "with -cl-uniform-work-group-size, the local size must divide the global size");
}

// The set that gives a constant its value in the executable of a run, or NULL.
static const struct step *set_for_run(const struct test_case *test, const struct step *run,
                                      uint32_t constant)
{
    const struct step *steps = test->launch.steps.items;
    const struct step *build = launch_build(&test->launch, (size_t)(run - steps));
    const struct decoration *spec_id =
        module_decoration(&test->module, constant, SpvDecorationSpecId);
    return spec_id ? launch_specialization(&test->launch, (size_t)(build - steps), spec_id->value)
                   : NULL;
}

// Replaces the default values of a LocalSizeId with those that the launch has set.
static bool specialize_required_size(const struct test_case *test, const struct step *run,
                                     const struct instruction *kernel, size_t required[3],
                                     struct error *error)
{
    const struct module *module = &test->module;
    for (const struct instruction *mode = module->code.items; mode->op != SpvOpFunction; mode++) {
        if (mode->op != SpvOpExecutionModeId || mode->operands[0] != kernel->id ||
            mode->operands[1] != SpvExecutionModeLocalSizeId)
            continue;
        for (size_t d = 0; d < 3; d++) {
            const uint32_t constant = mode->operands[2 + d];
            if (module_definition(module, constant)->op == SpvOpSpecConstantOp)
                return FAIL_AT(error, run->line,
                               "spirvet cannot run a kernel whose LocalSizeId is an "
                               "OpSpecConstantOp");
            const struct step *set = set_for_run(test, run, constant);
            if (set)
                required[d] = load_little_endian(set->spec_value.data, set->spec_value.size);
        }
    }
    return true;
}

static bool check_required_size(const struct test_case *test, const struct step *run,
                                struct error *error)
{
    const struct module *module = &test->module;
    const struct instruction *kernel = module_kernel(module, run->kernel);
    size_t required[3];
    if (!module_required_local_size(module, kernel, required))
        return true;
    if (!specialize_required_size(test, run, kernel, required, error))
        return false;
    for (size_t d = 0; d < 3; d++)
        if (required[d] != (d < run->dimensions ? run->local[d] : 1))
            return FAIL_AT(error, run->line, "the kernel's LocalSize demands 'local %zu,%zu,%zu'",
                           required[0], required[1], required[2]);
    return true;
}

static bool check_run(const struct test_case *test, const struct step *run, size_t *total_bytes,
                      struct error *error)
{
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    if (!kernel)
        return FAIL_AT(error, run->line, "the module has no kernel \"%s\"", run->kernel);
    const size_t parameters = step_parameter_count(run);
    if (parameters != function_parameter_count(kernel))
        return FAIL_AT(error, run->line, "kernel \"%s\" takes %zu arguments, not %zu", run->kernel,
                       function_parameter_count(kernel), parameters);
    if (run->arguments.count - parameters > MAX_SVM_BUFFERS)
        return FAIL_AT(error, run->line, "the run is past the limit of %d SVM buffers",
                       MAX_SVM_BUFFERS);
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        if (argument->is_svm && !svm_first_pointer(test, run, a).type)
            return FAIL_AT(error, argument->line, "no struct member points to SVM buffer %zu", a);
        const struct type *type = case_argument_type(test, run, a);
        const enum argument_kind kind = argument->is_svm
                                            ? ARGUMENT_BUFFER
                                            : parameter_kind(test, function_parameter(kernel, a));
        if (!check_argument(argument, kind, type, error))
            return FAIL_AT(error, argument->line, "%s %zu: %s",
                           argument->is_svm ? "SVM buffer" : "argument", a, error->message);
        *total_bytes += argument_size(argument, type);
        if (*total_bytes > MAX_LAUNCH_BYTES)
            return FAIL_AT(error, argument->line,
                           "all arguments together are past the limit of %d bytes",
                           MAX_LAUNCH_BYTES);
    }
    return check_work_size(test, run, error) && check_required_size(test, run, error);
}

static bool same_tree(const struct tree *a, const struct tree *b)
{
    bool is_same =
        a->bits == b->bits && a->target == b->target && a->children.count == b->children.count;
    for (size_t i = 0; is_same && i < a->children.count; i++)
        is_same = same_tree(&a->children.items[i], &b->children.items[i]);
    return is_same;
}

static bool check_kept(const struct launch *launch, size_t step, struct error *error)
{
    const struct step *run = &launch->steps.items[step];
    const struct step *earlier = launch_earlier_use(launch, step);
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        if (argument->is_kept &&
            (!earlier || earlier->arguments.items[a].count != argument->count ||
             !same_tree(&earlier->arguments.items[a].value, &argument->value)))
            return FAIL_AT(error, argument->line,
                           "argument %zu: no earlier run of this kernel object has set it so", a);
    }
    return true;
}

static bool check_steps(const struct test_case *test, const struct word_table *spec_sizes,
                        struct error *error)
{
    bool has_built[MAX_PROGRAMS] = {0};
    bool has_run = false;
    size_t total_bytes = 0;
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *step = &test->launch.steps.items[s];
        has_built[step->program] |= step->kind == STEP_BUILD;
        has_run |= step->kind == STEP_RUN;
        if (step->kind == STEP_SET && !check_set(spec_sizes, step, error))
            return false;
        if (step->kind == STEP_RUN && !has_built[step->program])
            return FAIL_AT(error, step->line, "a 'run:' needs a 'build:' before it%s",
                           step->program ? ", in the same program" : "");
        if (step->kind == STEP_RUN &&
            (!check_run(test, step, &total_bytes, error) || !check_svm(test, s, error) ||
             !check_kept(&test->launch, s, error)))
            return false;
        for (size_t r = 0; r < step->refusals.count; r++)
            if (!check_refusal(test, s, &step->refusals.items[r], error))
                return FAIL_AT(error, step->refusals.items[r].line, "a refused call: %s",
                               error->message);
    }
    // With no steps at all, the case is only a module, for a user's own test to judge.
    return has_run || test->launch.steps.count == 0 || launch_only_builds(&test->launch) ||
           FAIL(error, "the launch has no 'run:' line");
}

bool check_launch(const struct test_case *test, struct error *error)
{
    struct arena arena = {0};
    const struct word_table spec_sizes = find_spec_sizes(&arena, test);
    const bool is_legal = check_steps(test, &spec_sizes, error);
    arena_free(&arena);
    return is_legal;
}
