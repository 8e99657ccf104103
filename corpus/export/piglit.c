// A test is one file: the launch in a comment, and then the program. A file has one build.
#include "corpus/export/piglit.h"

#include "case/legality/language.h"
#include "case/legality/limits.h"
#include "case/original_source.h"
#include "runner/source/lower.h"
#include "support/files.h"

// program-tester takes some milliseconds to read each.
enum { MOST_NUMBERS = 20000 };

static const char marker[] = "// Exported by spirvet.";

struct exporter {
    struct arena *arena;
    const struct exported *exported;
    struct strings *remarks;
    struct error *error;
};

struct program {
    size_t build;
    LIST(struct piglit_run) runs;
    const struct test_case *test; // with the user's own source, if that is used
};

static void remark(const struct exporter *exporter, const char *text)
{
    const char *line = arena_format(exporter->arena, "%s: %s", exporter->exported->path, text);
    for (size_t r = 0; r < exporter->remarks->count; r++)
        if (same_string(exporter->remarks->items[r], line))
            return;
    APPEND(exporter->arena, *exporter->remarks, line);
}

// A test without the step would pass where the case fails.
static const char *step_refusal(const struct launch *launch, size_t index)
{
    const struct step *step = &launch->steps.items[index];
    for (size_t a = 0; a < step->arguments.count; a++)
        if (step->arguments.items[a].is_svm)
            return "program-tester has no shared virtual memory";
    if (step->links)
        return "program-tester cannot compile and link apart";
    if (step->kind == STEP_RUN && step->refusals.count > 0)
        return "program-tester cannot expect an error from clSetKernelArg";
    if (step->kind == STEP_RUN && launch_earlier_use(launch, index))
        return "program-tester cannot keep a kernel object's arguments for another run";
    return NULL;
}

static const char *case_refusal(const struct exported *exported)
{
    const struct test_case *test = exported->test;
    const char *reason = NULL;
    for (size_t s = 0; s < test->launch.steps.count && !reason; s++)
        reason = step_refusal(&test->launch, s);
    if (test->source && test->source->no_module && !launch_only_builds(&test->launch))
        return "without a module, spirvet does not know the right values";
    return reason;
}

// A module does not say what a struct is called, or whether a vector is signed.
static bool can_call_from_wrapper(const struct test_case *test, const struct step *run)
{
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct type *type = case_argument_type(test, run, a);
        if (run->arguments.items[a].kind == ARGUMENT_VALUE && type_is_composite(type) &&
            !(type->kind == TYPE_VECTOR && type->element->kind == TYPE_FLOAT))
            return false;
    }
    return !strcasestr(test->source->options, "-cl-std=CLC++");
}

static void choose_source(const struct exporter *exporter, struct program *program)
{
    const struct test_case *test = program->test = exporter->exported->test;
    bool keeps_source = test->source && !test->source->is_hip;
    for (size_t r = 0; r < program->runs.count && keeps_source; r++) {
        const struct piglit_run *run = &program->runs.items[r];
        keeps_source = !piglit_needs_wrapper(test, run) ||
                       can_call_from_wrapper(test, &test->launch.steps.items[run->step]);
    }
    if (keeps_source || !test->source)
        return;
    struct test_case *lowered = arena_copy(exporter->arena, test, sizeof *test);
    lowered->source = NULL;
    program->test = lowered;
    remark(exporter, "the test has OpenCL C that is made from the module, not your own source");
}

static bool has_local_variable(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++)
        if (module->code.items[i].op == SpvOpVariable &&
            module->code.items[i].operands[0] == SpvStorageClassWorkgroup)
            return true;
    return false;
}

static void add_wrapper(const struct exporter *exporter, struct text *code,
                        const struct test_case *test, const struct piglit_run *run,
                        const char *kernel)
{
    piglit_write_wrapper(code, test, run, kernel);
    if (piglit_adapts_arguments(test, &test->launch.steps.items[run->step]))
        remark(exporter, "program-tester cannot pass an argument of that size, so it goes through "
                         "a wrapper, which can hide a bug in passing it");
    if (run->leeways.count > 0 && step_work_items(&test->launch.steps.items[run->step]) > 1)
        remark(exporter, "a wrapper checks the values that are not exact, which can keep a driver "
                         "from vectorising the kernel and so hide a bug");
    if (has_local_variable(&test->module))
        remark(exporter, "a wrapper calls a kernel with local variables, which OpenCL C leaves to "
                         "the implementation");
}

// Without -cl-std, program-tester would ask for the device's newest language.
static bool write_options(const struct exporter *exporter, struct text *config,
                          const struct program *program)
{
    const struct test_case *test = program->test;
    const char *options = source_build_options(exporter->arena, test->source,
                                               test->launch.steps.items[program->build].options);
    if (!same_string(options, printable(exporter->arena, options)) || strpbrk(options, "#\\") ||
        strstr(options, "*/") || strstr(options, "/*") || strstr(options, "??"))
        return FAIL(exporter->error, "its build options cannot stand in a comment of a test");
    const char *language = strstr(options, "-cl-std=")   ? ""
                           : case_needs_opencl_c_2(test) ? "-cl-std=CL3.0"
                                                         : "-cl-std=CL1.2";
    text_add(config, "build_options: %s%s%s\n", options, *options && *language ? " " : "",
             language);
    if (!launch_has_partial_groups(&test->launch) &&
        (case_needs_opencl_c_2(test) || strstr(options, "-cl-std=CL2") ||
         strstr(options, "-cl-std=CL3")))
        remark(exporter, "the test needs more than OpenCL C 1.2. program-tester cannot ask for "
                         "optional features, so it fails on a device that spirvet skips");
    return true;
}

static void write_description(struct text *file, const struct exported *exported)
{
    static const char *const keys[] = {"driver", "signature", "opencl-c", "note"};
    text_add(file, "%s\n", marker);
    const struct notes *notes = &exported->test->notes;
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        for (size_t n = 0; n < notes->count; n++)
            if (same_string(notes->items[n].key, keys[k]))
                add_c_comment(file, "",
                              arena_format(file->arena, "%s: %s", keys[k], notes->items[n].value));
}

// The launch reaches to the last "!*/" of the file.
static void add_outside_launch(struct text *file, const char *code)
{
    for (const char *end = NULL; (end = strstr(code, "!*/")); code = end + 1)
        text_add(file, "%.*s! ", (int)(end - code), code);
    text_add(file, "%s", code);
}

static const char *write_program(const struct exporter *exporter, const struct program *program,
                                 const char *name)
{
    struct arena *arena = exporter->arena;
    const struct test_case *test = program->test;
    const char *source = lower_to_source(arena, test, program->build, exporter->error);
    if (!source)
        return NULL;
    struct text file = text_new(arena);
    // A device that reports OpenCL C 2.0 or later has partial work-groups.
    text_add(&file, "/*!\n[config]\nname: %s\nclc_version_min: %d\n", name,
             launch_has_partial_groups(&test->launch) ? 20 : 12);
    if (!write_options(exporter, &file, program))
        return NULL;
    const char *extensions = required_extensions(arena, test);
    if (*extensions)
        text_add(&file, "require_device_extensions: %s\n", extensions);

    struct text wrappers = text_new(arena);
    size_t numbers = 0;
    bool has_leeway = false;
    for (size_t r = 0; r < program->runs.count; r++) {
        const struct piglit_run *run = &program->runs.items[r];
        const char *kernel =
            source_kernel_name(arena, test, test->launch.steps.items[run->step].kernel);
        has_leeway |= run->leeways.count > 0;
        if (piglit_needs_wrapper(test, run)) {
            add_wrapper(exporter, &wrappers, test, run, kernel);
            kernel = piglit_wrapper_name(arena, run);
        }
        numbers += piglit_write_section(&file, test, run, kernel);
    }
    if (numbers > MOST_NUMBERS) {
        error_set(exporter->error, 0,
                  "its buffers make %zu numbers, and program-tester is slow past %d; minimise it "
                  "first",
                  numbers, MOST_NUMBERS);
        return NULL;
    }
    struct text code = text_new(arena);
    write_description(&code, exporter->exported);
    text_add(&code, "\n%s%s%s%s", source, ends_with(source, "\n") ? "" : "\n",
             has_leeway ? piglit_leeway_function : "", wrappers.data);
    text_add(&file, "!*/\n\n");
    add_outside_launch(&file, code.data);
    return file.data;
}

static bool plan_program(const struct exporter *exporter, struct program *program)
{
    const struct launch *launch = &exporter->exported->test->launch;
    for (size_t s = program->build; s < launch->steps.count; s++) {
        if (launch->steps.items[s].kind != STEP_RUN ||
            launch_build(launch, s) != &launch->steps.items[program->build])
            continue;
        struct piglit_run run;
        if (!piglit_plan_run(exporter->arena, exporter->exported, s, &run, exporter->error))
            return false;
        APPEND(exporter->arena, program->runs, run);
    }
    choose_source(exporter, program);
    return true;
}

static bool may_replace(const struct exporter *exporter, const char *path)
{
    struct text old;
    return !file_exists(path) ||
           (file_read(exporter->arena, path, MAX_FILE_BYTES, &old, exporter->error) &&
            ((strstr(old.data, marker) && !same_file(path, exporter->exported->path)) ||
             FAIL(exporter->error, "it would replace %s; rename the case or remove that file",
                  path)));
}

bool export_piglit(struct arena *arena, const char *folder, const struct exported *exported,
                   struct strings *paths, struct strings *remarks, struct error *error)
{
    const struct exporter exporter = {arena, exported, remarks, error};
    const char *reason = case_refusal(exported);
    if (reason)
        return FAIL(error, "%s", reason);
    const struct launch *launch = &exported->test->launch;
    struct strings texts = {0};
    for (size_t s = 0; s < launch->steps.count; s++) {
        if (launch->steps.items[s].kind != STEP_BUILD)
            continue;
        // No case has a name with a dash.
        const char *name = texts.count
                               ? arena_format(arena, "%s-%zu", exported->name, texts.count + 1)
                               : exported->name;
        const char *path = arena_format(arena, "%s/%s.cl", folder, name);
        struct program program = {.build = s};
        const char *text =
            plan_program(&exporter, &program) ? write_program(&exporter, &program, name) : NULL;
        if (!text || !may_replace(&exporter, path))
            return false;
        APPEND(arena, texts, text);
        APPEND(arena, *paths, path);
    }
    for (size_t t = 0; t < texts.count; t++)
        if (!file_write(paths->items[t], texts.items[t], strlen(texts.items[t]), error))
            return false;
    return true;
}
