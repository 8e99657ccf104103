#include "cli/input/input.h"

#include "case/file/forms.h"
#include "case/legality/legality.h"
#include "case/legality/limits.h"
#include "cli/input/mend.h"
#include "cli/input/runs.h"
#include "cli/input/source/source_input.h"
#include "support/files.h"

bool launch_overrides_any(const struct launch_overrides *overrides)
{
    return overrides->sets.steps.count || overrides->kernel || overrides->arguments.count ||
           overrides->global_dimensions || overrides->local_dimensions ||
           overrides->offset_dimensions || overrides->build_options || overrides->only_builds;
}

// The sets and builds, which the module's types can depend on.
static struct launch with_builds(struct arena *arena, const struct case_source *source,
                                 const struct launch_overrides *overrides)
{
    struct launch given = source->launch;
    for (size_t s = 0; s < overrides->sets.steps.count; s++)
        launch_override(arena, &given, overrides->sets.steps.items[s]);
    const struct step build = {.kind = STEP_BUILD, .options = ""};
    bool lacks_build = launch_count(&given, STEP_BUILD) == 0 &&
                       !(source->is_case_file && launch_count(&given, STEP_RUN) > 0);
    struct launch launch = {0};
    for (size_t s = 0; s <= given.steps.count; s++) {
        if (lacks_build && (s == given.steps.count || given.steps.items[s].kind == STEP_RUN)) {
            APPEND(arena, launch.steps, build);
            lacks_build = false;
        }
        if (s < given.steps.count)
            APPEND(arena, launch.steps, given.steps.items[s]);
    }
    for (size_t s = 0; overrides->build_options && s < launch.steps.count; s++)
        if (launch.steps.items[s].kind == STEP_BUILD)
            launch.steps.items[s].options = overrides->build_options;
    return launch;
}

static enum input_status judge_input(struct input_loader *loader, struct input *input)
{
    struct launch *launch = &loader->test->launch;
    input->left_out = loader->left_out;
    // Whoever names a kernel does not want to hear of the others.
    if (launch_count(launch, STEP_RUN) == 0 ||
        (loader->left_out.count > 0 && !loader->overrides->kernel))
        launch_compile_kernels(launch, true);
    if (!check_launch(loader->test, loader->error)) {
        error_locate(loader->error, loader->path);
        return INPUT_BAD;
    }
    input->reference = reference_run(loader->arena, loader->test);
    if (input->reference.status != REFERENCE_UNDEFINED)
        return INPUT_READY;
    if (input->is_derived && input->reference.may_be_launch)
        error_set(loader->error, 0,
                  "%s: the derived launch does not suit the kernel, which is no fault of the "
                  "module or of a driver: %s; give what it needs with --arg, --global and --local",
                  loader->path, input->reference.reason);
    else
        error_set(loader->error, 0, "%s: undefined behaviour%s, so no driver is to blame: %s%s",
                  loader->path, input->is_derived ? " under the derived launch" : "",
                  input->reference.reason,
                  input->is_derived ? "; --kernel, --arg, --global and --local change the launch"
                                    : "");
    return INPUT_UNDEFINED;
}

enum input_status input_complete(struct arena *arena, const char *path,
                                 const struct case_source *source,
                                 const struct launch_overrides *overrides, struct input *input,
                                 struct error *error)
{
    *input = (struct input){0};
    if (!overrides->build_options && !check_file_options(&source->launch, error)) {
        error_locate(error, path);
        return INPUT_BAD;
    }
    struct launch launch = with_builds(arena, source, overrides);
    if (overrides->only_builds)
        launch_compile_kernels(&launch, false);
    const struct module module = mend_file(arena, path, source);
    struct input_loader loader = {.arena = arena,
                                  .path = path,
                                  .overrides = overrides,
                                  .test = case_of_module(arena, &module, &launch, error),
                                  .error = error};
    if (loader.test)
        loader.test->source = source->original;
    if (!loader.test || !choose_kernels(&loader) ||
        !complete_runs(&loader, source->is_case_file, &input->is_derived)) {
        error_locate(error, path);
        return INPUT_BAD;
    }
    input->test = loader.test;
    input->test->notes = source->notes;
    return judge_input(&loader, input);
}

enum input_status input_load_for(struct arena *arena, const char *path,
                                 const struct launch_overrides *overrides,
                                 const struct drivers *drivers, struct input *input,
                                 struct error *error)
{
    struct text contents;
    if (!file_read(arena, path, MAX_FILE_BYTES, &contents, error))
        return INPUT_BAD;
    enum file_form form = FORM_MODULE;
    if (file_form_of(path, &contents, &form, error) && form != FORM_MODULE &&
        text_make_plain(&contents, error))
        return input_compile_for(arena, path, contents.data, form == FORM_HIP, overrides, drivers,
                                 input, error);
    struct case_source source;
    return case_source_parse(arena, path, &contents, &source, error)
               ? input_complete(arena, path, &source, overrides, input, error)
               : INPUT_BAD;
}

enum input_status input_load(struct arena *arena, const char *path,
                             const struct launch_overrides *overrides, struct input *input,
                             struct error *error)
{
    return input_load_for(arena, path, overrides, NULL, input, error);
}

struct input input_without_runs(struct arena *arena, const struct input *input)
{
    struct test_case *test = case_copy(arena, input->test);
    launch_compile_kernels(&test->launch, false);
    return (struct input){.test = test, .reference = reference_run(arena, test)};
}
