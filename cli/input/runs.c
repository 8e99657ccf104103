#include "cli/input/runs.h"

#include "case/file/launch_text.h"
#include "case/legality/device_limits.h"
#include "case/legality/limits.h"
#include "case/svm.h"
#include "cli/input/arguments.h"
#include "cli/input/launch_search.h"
#include "fuzzers/console.h"
#include "generators/derive.h"

static void leave_out(struct input_loader *loader, const char *kernel, const char *why)
{
    const char *text = arena_format(loader->arena, "kernel \"%s\": %s", kernel, why);
    APPEND(loader->arena, loader->left_out, text);
    console_say("spirvet: %s: leaving out %s; it is only built", loader->path, text);
}

static const char *describe_unpassable(const struct input_loader *loader,
                                       const struct instruction *kernel, size_t position)
{
    const struct module *module = &loader->test->module;
    const struct instruction *type =
        module_definition(module, function_parameter(kernel, position)->type);
    if (type->op == SpvOpTypePointer)
        type = module_definition(module, type->operands[1]);
    const char *name = type->op == SpvOpTypeImage     ? "an image"
                       : type->op == SpvOpTypeSampler ? "a sampler"
                       : type->op == SpvOpTypePipe    ? "a pipe"
                       : type->op == SpvOpTypeQueue   ? "a queue"
                                                      : "of a type with no known layout";
    return arena_format(loader->arena, "spirvet cannot pass argument %zu, which is %s", position,
                        name);
}

bool choose_kernels(struct input_loader *loader)
{
    const struct module *module = &loader->test->module;
    struct launch *launch = &loader->test->launch;
    const char *wanted = loader->overrides->kernel;
    if (loader->overrides->only_builds)
        return true;
    for (size_t s = launch->steps.count; wanted && s-- > 0;)
        if (launch->steps.items[s].kind == STEP_RUN &&
            !same_string(launch->steps.items[s].kernel, wanted))
            REMOVE_AT(launch->steps, s);
    if (launch_count(launch, STEP_RUN) > 0 || (launch_only_builds(launch) && !wanted))
        return true;

    loader->chose_kernels = true;
    const char *import = module_first_import(module);
    struct text names = text_new(loader->arena);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *entry = &module->code.items[i];
        if (entry->op != SpvOpEntryPoint)
            continue;
        const char *name = instruction_string(entry, 2);
        text_add(&names, "%s\"%s\"", names.length ? ", " : "", name);
        if (wanted && !same_string(wanted, name))
            continue;
        const size_t unpassable = unpassable_parameter(loader->test, module_kernel(module, name));
        if (import)
            leave_out(loader, name,
                      arena_format(loader->arena,
                                   "the module imports %s, so it must be linked with another",
                                   import));
        else if (unpassable == SIZE_MAX)
            APPEND(loader->arena, launch->steps, (struct step){.kind = STEP_RUN, .kernel = name});
        else
            leave_out(loader, name,
                      describe_unpassable(loader, module_kernel(module, name), unpassable));
    }
    return !wanted || module_kernel(module, wanted) ||
           FAIL(loader->error, "the module has no kernel \"%s\"; it has %s", wanted,
                names.length ? names.data : "none");
}

static bool override_work_size(struct input_loader *loader, const struct instruction *kernel,
                               struct step *run)
{
    const struct launch_overrides *overrides = loader->overrides;
    if (overrides->global_dimensions) {
        run->dimensions = overrides->global_dimensions;
        memcpy(run->global, overrides->global, sizeof run->global);
        memset(run->offset, 0, sizeof run->offset);
        if (!module_required_local_size(&loader->test->module, kernel, run->local))
            memset(run->local, 0, sizeof run->local);
    }
    if (!overrides->local_dimensions)
        return true;
    memcpy(run->local, overrides->local, sizeof run->local);
    if (run->dimensions == 0) {
        run->dimensions = overrides->local_dimensions;
        memcpy(run->global, run->local, sizeof run->global);
    }
    return run->dimensions == overrides->local_dimensions ||
           FAIL(loader->error, "--local needs as many sizes as the global size has, which is %zu",
                run->dimensions);
}

static bool override_offset(struct input_loader *loader, struct step *run)
{
    const struct launch_overrides *overrides = loader->overrides;
    if (!overrides->offset_dimensions)
        return true;
    memcpy(run->offset, overrides->offset, sizeof run->offset);
    return run->dimensions == 0 || run->dimensions == overrides->offset_dimensions ||
           FAIL(loader->error,
                "--offset needs as many numbers as the global size has, which is %zu",
                run->dimensions);
}

static bool override_run(struct input_loader *loader, struct step *run, bool is_case_file)
{
    const struct instruction *kernel = module_kernel(&loader->test->module, run->kernel);
    if (!kernel)
        return FAIL_AT(loader->error, run->line, "the module has no kernel \"%s\"", run->kernel);
    const size_t count = function_parameter_count(kernel);
    const size_t unpassable = unpassable_parameter(loader->test, kernel);
    if (unpassable != SIZE_MAX)
        return FAIL_AT(loader->error, run->line,
                       "spirvet cannot pass argument %zu of kernel \"%s\"", unpassable,
                       run->kernel);
    // In a case file, a short list is more likely a line that got lost.
    const bool may_be_short = !is_case_file || run->arguments.count == 0;
    while (may_be_short && !step_has_svm(run) && run->arguments.count < count)
        APPEND(loader->arena, run->arguments, (struct argument){.kind = ARGUMENT_DERIVED});
    if (step_parameter_count(run) != count)
        return FAIL_AT(loader->error, run->line, "kernel \"%s\" takes %zu arguments, not %zu",
                       run->kernel, count, step_parameter_count(run));
    return override_arguments(loader->arena, loader->test, loader->overrides, run, loader->error) &&
           override_work_size(loader, kernel, run) && override_offset(loader, run) &&
           resolve_arguments(loader->arena, loader->test, run, loader->error);
}

// A derived argument has at least one whole element written out.
static bool check_derivable(struct input_loader *loader, const struct step *run)
{
    size_t values = loader->derived_values;
    for (size_t a = 0; a < run->arguments.count; a++) {
        if (run->arguments.items[a].kind != ARGUMENT_DERIVED)
            continue;
        if (run->arguments.items[a].is_svm && !svm_first_pointer(loader->test, run, a).type)
            return FAIL_AT(loader->error, run->line,
                           "&%zu needs a member that is a global or generic pointer", a);
        values += 1 + case_argument_type(loader->test, run, a)->inner_values;
        if (values >= MAX_LAUNCH_VALUES)
            return FAIL_AT(loader->error, run->line,
                           "deriving argument %zu of kernel \"%s\" would pass the limit of %d "
                           "values; give it, as in --arg '%zu=buffer 1'",
                           a, run->kernel, MAX_LAUNCH_VALUES, a);
    }
    loader->derived_values = values;
    return true;
}

static bool check_room(struct input_loader *loader, const struct step *run,
                       const struct reference *stop)
{
    size_t bytes = loader->launch_bytes;
    for (size_t a = 0; a < run->arguments.count && stop->status == REFERENCE_FINISHED; a++)
        bytes += argument_size(&run->arguments.items[a], case_argument_type(loader->test, run, a));
    if (bytes > MAX_LAUNCH_BYTES)
        return FAIL(loader->error,
                    "all arguments together are past the limit of %d bytes; --kernel runs it alone",
                    MAX_LAUNCH_BYTES);
    loader->launch_bytes = bytes;
    return true;
}

// The reference gives one verdict on a whole launch, so a kernel at which it stops would take the
// others with it. Keeps those that get furthest. `stops` is by step.
static void keep_best_runs(struct input_loader *loader, const struct reference *stops)
{
    struct launch *launch = &loader->test->launch;
    enum reference_status best = REFERENCE_UNDEFINED;
    for (size_t s = 0; s < launch->steps.count; s++)
        if (launch->steps.items[s].kind == STEP_RUN)
            best = MIN(best, stops[s].status);
    size_t kept = 0;
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *run = &launch->steps.items[s];
        if (run->kind != STEP_RUN || stops[s].status == best) {
            launch->steps.items[kept++] = *run;
            continue;
        }
        const char *why = stops[s].may_be_launch ? "no derived launch suits it"
                          : stops[s].status == REFERENCE_UNDEFINED
                              ? "undefined behaviour under the derived launch"
                              : "the reference cannot judge it, but --kernel compares the targets";
        leave_out(loader, run->kernel, arena_format(loader->arena, "%s: %s", why, stops[s].reason));
    }
    launch->steps.count = kept;
}

bool complete_runs(struct input_loader *loader, bool is_case_file, bool *is_derived)
{
    struct launch *launch = &loader->test->launch;
    if (loader->overrides->arguments.count > 0 && !loader->overrides->kernel &&
        launch_count(launch, STEP_RUN) > 1)
        return FAIL(loader->error, "there are several kernels, so --arg needs --kernel");
    struct reference *stops = NEW(loader->arena, struct reference, launch->steps.count);
    for (size_t s = 0; s < launch->steps.count; s++) {
        struct step *run = &launch->steps.items[s];
        if (run->kind != STEP_RUN)
            continue;
        if (!override_run(loader, run, is_case_file))
            return false;
        if (!run_needs_deriving(run) && !loader->chose_kernels)
            continue;
        *is_derived |= run_needs_deriving(run);
        if (check_derivable(loader, run) &&
            search_launch(loader->arena, loader->test, s, &stops[s], loader->error) &&
            check_room(loader, run, &stops[s])) {
            if (stops[s].status == REFERENCE_FINISHED && stops[s].is_between_work_items)
                console_say("spirvet: %s: kernel \"%s\" is defined with the launch shown, but "
                            "not with a plainer one: %s",
                            loader->path, run->kernel, stops[s].reason);
            continue;
        }
        if (!loader->chose_kernels || launch_count(launch, STEP_RUN) == 1)
            return false;
        leave_out(loader, run->kernel, loader->error->message);
        REMOVE_AT(launch->steps, s);
        s--;
    }
    if (loader->chose_kernels)
        keep_best_runs(loader, stops);
    return true;
}
