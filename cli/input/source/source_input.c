#include "cli/input/source/source_input.h"

#include "case/legality/device_limits.h"
#include "cli/input/mend.h"
#include "cli/input/source/ask_drivers.h"
#include "cli/input/source/doubts.h"
#include "cli/input/source/includes.h"
#include "cli/input/source/launch_comments.h"
#include "cli/input/source/trim.h"
#include "fuzzers/console.h"
#include "support/files.h"

#include <stdlib.h>

struct source_loader {
    struct compilation compilation;
    struct case_source file;
    struct launch_overrides overrides;
    const struct drivers *drivers;
    struct original_source *source;
};

// Any driver would build it, and that would look like a pass.
static bool check_has_text(const char *text, struct error *error)
{
    return text[strspn(text, " \t\r\n")] || FAIL(error, "the file is empty");
}

static bool read_options(struct source_loader *loader, struct error *error)
{
    struct compilation *compilation = &loader->compilation;
    const char *given = loader->overrides.build_options;
    const char *written = NULL;
    for (size_t s = 0; s < loader->file.launch.steps.count; s++) {
        const struct step *step = &loader->file.launch.steps.items[s];
        if (step->kind == STEP_BUILD && written)
            return FAIL_AT(error, step->line,
                           "source is built once, so it takes one 'build:' line");
        written = step->kind == STEP_BUILD ? step->options : written;
    }
    if (!build_options_sort(compilation->arena,
                            given     ? given
                            : written ? written
                                      : "",
                            given != NULL, &compilation->options, error))
        return false;
    loader->overrides.build_options = compilation->options.for_module;
    for (size_t i = 0; i < compilation->options.unknown.count; i++)
        console_say("spirvet: %s: only the drivers get the build option %s, not clang",
                    compilation->path, compilation->options.unknown.items[i]);
    char *folder = realpath(folder_of(compilation->arena, compilation->path), NULL);
    if (folder)
        APPEND(compilation->arena, compilation->options.folders,
               arena_strdup(compilation->arena, folder));
    free(folder);
    return true;
}

static void prepare_text(struct source_loader *loader, const char *text)
{
    struct compilation *compilation = &loader->compilation;
    struct arena *arena = compilation->arena;
    const struct build_options *options = &compilation->options;
    bool has_includes = false;
    if (!compilation->is_hip)
        text = paste_includes(arena, compilation->path, text, &options->folders, &has_includes);
    if (*options->prelude)
        text = arena_format(arena, "%s#line 1\n%s", options->prelude, text);
    struct text words = text_new(arena);
    if (options->language)
        text_add(&words, " %s", options->language);
    for (size_t m = 0; m < options->macros.count; m++)
        text_add(&words, " %s", options->macros.items[m]);
    struct text folders = text_new(arena);
    for (size_t f = 0; has_includes && f < options->folders.count; f++)
        if (is_plain_word(options->folders.items[f]))
            text_add(&folders, " -I%s", options->folders.items[f]);
    compilation->text = text;
    *loader->source = (struct original_source){.text = text,
                                               .options = words.data + (words.length > 0),
                                               .folders = folders.data + (folders.length > 0),
                                               .is_hip = compilation->is_hip};
}

// Such as a vendor's built-in, which only that vendor's driver can supply.
static const char *missing_function(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        const char *name = next->op == SpvOpFunction ? import_name(module, next) : NULL;
        if (name)
            return name;
    }
    return NULL;
}

// A flaw in it is the translator's, so it must not count as the user's.
static bool make_module(struct source_loader *loader, struct error *error)
{
    const struct compilation *compilation = &loader->compilation;
    struct arena *arena = compilation->arena;
    struct module module;
    if (!compile_to_module(compilation, &module, error))
        return false;
    if (compilation->is_hip)
        module = without_unused_globals(arena, &module);
    else if (missing_function(&module))
        return FAIL(error, "it calls %s, which neither it nor SPIR-V defines",
                    missing_function(&module));
    loader->file.module =
        mend_module(arena, arena_format(arena, "%s's module", compilation->path), &module);
    return case_of_module(arena, &loader->file.module, &(struct launch){0}, error) ||
           FAIL(error, "the module that %s makes of it is of no use: %s",
                compilation->compilers.llvm_spirv, error->message);
}

static enum compile_status compile(struct source_loader *loader, struct error *error)
{
    struct compilation *compilation = &loader->compilation;
    compilation->folder = folder_create_temporary(compilation->arena, error);
    if (!compilation->folder)
        return COMPILE_REFUSED;
    const struct source_lines lines = source_lines_of(compilation->arena, compilation->text);
    compilation->forbids_contraction = forbids_contraction(lines);
    enum compile_status status = compile_to_bitcode(compilation, error);
    if (status == COMPILE_DONE && !compilation->is_hip) {
        loader->source->needs_opencl_c_2 =
            !compilation->options.language && !ends_with(compilation->language, "1.2");
        find_doubts(compilation, lines, loader->source);
    }
    if (status == COMPILE_DONE && !make_module(loader, error))
        status = COMPILE_BROKEN;
    folder_remove(compilation->folder);
    return status;
}

static enum input_status complete(struct source_loader *loader, struct input *input,
                                  struct error *error)
{
    const struct compilation *compilation = &loader->compilation;
    struct arena *arena = compilation->arena;
    const enum input_status status =
        input_complete(arena, compilation->path, &loader->file, &loader->overrides, input, error);
    if (status == INPUT_BAD)
        return status;
    // Otherwise the reference says it.
    if (loader->source->no_module && input->reference.status == REFERENCE_FINISHED)
        console_say("spirvet: %s: only the source is built: %s", compilation->path,
                    loader->source->no_module);
    input->test = without_promises(arena, input->test);
    if (!loader->source->value_doubt)
        loader->source->value_doubt = module_doubt(input->test);
    const char *warning = undefined_by_warning(compilation);
    if (!warning || launch_count(&input->test->launch, STEP_RUN) == 0)
        return status;
    input->reference = (struct reference){.status = REFERENCE_UNDEFINED, .reason = warning};
    error_set(error, 0, "%s: undefined behaviour, so no driver is to blame: %s", compilation->path,
              warning);
    return INPUT_UNDEFINED;
}

// `error` says why there is no module.
static bool do_without_module(struct source_loader *loader, struct error *error)
{
    struct compilation *compilation = &loader->compilation;
    struct original_source *source = loader->source;
    if (!loader->drivers || compilation->is_hip)
        return false;
    source->no_module = arena_strdup(compilation->arena, error->message);
    source->needs_opencl_c_2 |= compilation->wants_opencl_c_2;
    if (!source->probe)
        find_doubts(compilation, source_lines_of(compilation->arena, compilation->text), source);
    source->build_doubt = "without a module, spirvet cannot tell what the source needs of a driver";
    return ask_drivers(compilation->arena, compilation->path, loader->drivers,
                       compilation->options.for_module, source, &loader->file.module, error);
}

static enum input_status load(struct source_loader loader, const char *text, struct input *input,
                              struct error *error)
{
    struct arena *arena = loader.compilation.arena;
    loader.file.original = loader.source = NEW(arena, struct original_source, 1);
    prepare_text(&loader, text);
    const enum compilers_status found = compilers_find(&loader.compilation.compilers, error);
    const enum compile_status status = found == COMPILERS_FOUND     ? compile(&loader, error)
                                       : found == COMPILERS_MISSING ? COMPILE_BROKEN
                                                                    : COMPILE_REFUSED;
    if (status == COMPILE_DONE || (status == COMPILE_BROKEN && do_without_module(&loader, error)))
        return complete(&loader, input, error);
    error_locate(error, loader.compilation.path);
    return INPUT_BAD;
}

enum input_status input_compile_for(struct arena *arena, const char *path, const char *text,
                                    bool is_hip, const struct launch_overrides *overrides,
                                    const struct drivers *drivers, struct input *input,
                                    struct error *error)
{
    struct source_loader loader = {
        .compilation = {.arena = arena, .path = path, .is_hip = is_hip, .warnings = ""},
        .overrides = *overrides,
        .drivers = drivers};
    if (!check_has_text(text, error) ||
        !launch_comments_read(arena, text, &loader.file.launch, error) ||
        !read_options(&loader, error)) {
        error_locate(error, path);
        return INPUT_BAD;
    }
    const enum input_status status = load(loader, text, input, error);
    // The launch can need a newer language too.
    loader.compilation.wants_opencl_c_2 =
        status != INPUT_BAD && !is_hip && !loader.compilation.options.language &&
        !input->test->source->needs_opencl_c_2 && launch_has_partial_groups(&input->test->launch);
    return loader.compilation.wants_opencl_c_2 ? load(loader, text, input, error) : status;
}

enum input_status input_compile(struct arena *arena, const char *path, const char *text,
                                bool is_hip, const struct launch_overrides *overrides,
                                struct input *input, struct error *error)
{
    return input_compile_for(arena, path, text, is_hip, overrides, NULL, input, error);
}
