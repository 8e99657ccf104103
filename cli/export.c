#include "cli/export.h"
#include "case/file/case_file.h"
#include "case/legality/device_limits.h"
#include "cli/commands.h"
#include "fuzzers/console.h"
#include "oracle/comparison.h"
#include "oracle/printf/printout.h"
#include "support/files.h"

#include <stdio.h>

// The suite's tests of SPIR-V do not read standard output.
static const char *printf_refusal(struct arena *arena, const struct input *input)
{
    for (const struct printout *run = input->reference.printout; run; run = run->earlier)
        if (run->problem)
            return arena_format(arena, "a call of printf is undefined: %s", run->problem);
    const char *signature = notes_find(&input->test->notes, "signature");
    return input->reference.printout && ((signature && strstr(signature, "text from printf")) ||
                                         comparison_by_reference(&input->reference).compared == 0)
               ? "it is about the text of printf, which an exported test does not read; --repro "
                 "does"
               : NULL;
}

// NULL if it can be exported.
static const char *refusal(struct arena *arena, const struct options *options,
                           const struct input *input)
{
    if (input->reference.status != REFERENCE_FINISHED)
        return arena_format(
            arena, "at most a divergence, since the reference cannot say what is right: %s",
            input->reference.reason);
    const char *of_printf = options->repro ? NULL : printf_refusal(arena, input);
    if (of_printf)
        return of_printf;
    if (case_only_compiles(input->test))
        return "the module must be linked with another";
    const char *unfit = options->cts ? unaskable_requirement(arena, input->test) : NULL;
    return unfit ? arena_format(
                       arena, "it needs what an exported test cannot ask a device for (%s)", unfit)
                 : NULL;
}

enum backend recorded_backend(const struct test_case *test)
{
    const char *name = notes_find(&test->notes, "backend");
    enum backend backend = BACKEND_DEVICE;
    return name && backend_parse(name, &backend) ? backend : BACKEND_DEVICE;
}

bool check_host_code(const struct exported *exported, struct error *error)
{
    return !host_code_is_too_long(exported) ||
           FAIL(error, "%s: not exported: its buffers make too much host code; minimise it first",
                exported->path);
}

static void warn(const struct options *options, const char *path, const struct test_case *test)
{
    const char *route = notes_find(&test->notes, "route");
    if (notes_find(&test->notes, "suspect"))
        console_say("spirvet: warning: %s is suspect: two vendors fail alike and none passes, so "
                    "check its expected values",
                    path);
    if (!options->repro && module_prints(&test->module))
        console_say("spirvet: warning: the export of %s does not compare the text of printf", path);
    if (options->cts && route && same_string(route, route_name(ROUTE_SOURCE)))
        console_say("spirvet: warning: %s failed as OpenCL C, and the test gives the driver SPIR-V",
                    path);
    const char *in_opencl_c = notes_find(&test->notes, "opencl-c");
    if (options->piglit && in_opencl_c && starts_with(in_opencl_c, "no"))
        console_say("spirvet: warning: %s passed as OpenCL C, so the test does not show its bug",
                    path);
    if (!options->repro && recorded_backend(test) != BACKEND_DEVICE)
        console_say("spirvet: warning: %s was not found on hardware; the test runs it on a device "
                    "and checks its values, so it may well pass",
                    path);
}

static void raise_version(const char *path, struct module *module)
{
    const uint32_t least = module_least_version(module);
    if (module->version >= least)
        return;
    console_say("spirvet: %s is exported as SPIR-V 1.%u, since a kernel has no SpecId before that",
                path, SPIRV_MINOR(least));
    module->version = least;
}

static bool add_case(struct arena *arena, const struct options *options, const char *path,
                     struct export_cases *cases, struct error *error)
{
    struct input input;
    const enum input_status status = input_load(arena, path, &options->launch, &input, error);
    if (status == INPUT_UNDEFINED)
        return FAIL(error, "%s. If its build fails, export it with --build-only", error->message);
    if (status != INPUT_READY)
        return false;
    raise_version(path, &input.test->module);
    const char *reason = refusal(arena, options, &input);
    // The user did not choose this file, and can do nothing about it.
    if (reason && options->regressions && starts_with(path, options->regressions)) {
        console_say("spirvet: leaving out %s: %s", path, reason);
        return true;
    }
    if (reason)
        return FAIL(error, "%s: not exported: %s", path, reason);
    if (options->is_strict && rests_on_convention(input.test)) {
        cases->left_out++;
        return true;
    }
    const struct exported exported = {.path = path,
                                      .name = export_name(arena, path, input.test),
                                      .test = input.test,
                                      .reference = input.reference};
    if (options->cts && !check_host_code(&exported, error))
        return false;
    for (size_t c = 0; c < cases->list.count; c++) {
        const struct exported *other = &cases->list.items[c];
        if (same_string(other->name, exported.name))
            return case_hash(other->test) == case_hash(input.test) ||
                   FAIL(error, "%s and %s would both be named %s; rename one", other->path, path,
                        exported.name);
    }
    warn(options, path, input.test);
    reference_annotate(arena, &input.reference, input.test);
    // An exported module has other lines, so explanations must not cite these.
    for (size_t i = 0; i < input.test->module.code.count; i++)
        input.test->module.code.items[i].line = 0;
    APPEND(arena, cases->list, exported);
    return true;
}

void warn_of_sub_groups(const struct exported *exported)
{
    if (exported->reference.sub_group_runs.count > 0)
        console_say("spirvet: warning: the export of %s compares no value that depends on how the "
                    "driver forms sub-groups",
                    exported->path);
}

static bool write_tests(struct arena *arena, const struct options *options,
                        const struct export_cases *cases, struct error *error)
{
    size_t changed = 0;
    struct strings remarks = {0};
    if (!export_cts(arena, options->cts, cases->list.items, cases->list.count, &changed, &remarks,
                    error))
        return false;
    for (size_t r = 0; r < remarks.count; r++)
        console_say("spirvet: %s", remarks.items[r]);
    for (size_t c = 0; c < cases->list.count; c++) {
        warn_of_sub_groups(&cases->list.items[c]);
        puts(cases->list.items[c].name);
    }
    console_say(
        "%zu test%s; %zu files changed. The 32-bit values are checked by the interpreter alone.",
        cases->list.count, cases->list.count == 1 ? "" : "s", changed);
    return true;
}

static bool write_piglit_tests(const struct options *options, struct export_cases *cases,
                               struct error *error)
{
    if (!folder_create(options->piglit, error))
        return false;
    for (size_t c = 0; c < cases->list.count; c++) {
        const struct exported *exported = &cases->list.items[c];
        struct arena scratch = {0};
        struct strings paths = {0};
        struct strings remarks = {0};
        if (export_piglit(&scratch, options->piglit, exported, &paths, &remarks, error)) {
            warn_of_sub_groups(exported);
            for (size_t r = 0; r < remarks.count; r++)
                console_say("spirvet: warning: %s", remarks.items[r]);
            for (size_t p = 0; p < paths.count; p++)
                puts(printable(&scratch, paths.items[p]));
        } else {
            error_set(error, 0, "%s: not exported: %s", exported->path, error->message);
            bad_input(error);
            cases->refused++;
        }
        arena_free(&scratch);
    }
    return true;
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct error error;
    struct strings paths = {0};
    if (!!options->cts + !!options->repro + !!options->piglit != 1 || options->files.count == 0) {
        console_say("spirvet: export needs a FILE or DIR, and one of --cts CHECKOUT, --repro DIR "
                    "and --piglit DIR");
        return STATUS_BAD_INPUT;
    }
    if (!options_list_files(arena, options, &paths, &error))
        return bad_input(&error);
    struct export_cases cases = {0};
    for (size_t p = 0; p < paths.count; p++) {
        if (!add_case(arena, options, paths.items[p], &cases, &error)) {
            bad_input(&error);
            cases.refused++;
        }
    }
    if (cases.left_out > 0)
        console_say("--strict leaves out %zu that rest on a convention.", cases.left_out);
    if (options->cts      ? !write_tests(arena, options, &cases, &error)
        : options->piglit ? !write_piglit_tests(options, &cases, &error)
                          : !write_reproducers(arena, options, &cases, &error))
        return bad_input(&error);
    return cases.refused > 0 ? STATUS_BAD_INPUT : STATUS_OK;
}

const struct command export_command = {
    .name = "export",
    .usage =
        "(FILE|DIR... | --regressions) (--cts CHECKOUT | --repro DIR | --piglit DIR) [--strict]",
    .summary =
        "Write cases as conformance tests or Piglit tests, or as bug reports with a reproducer.\n"
        "Only --repro needs a driver: it runs each case on the targets for its report.",
    .options = "regressions cts repro piglit build-only strict targets target route timeout clang "
               "llvm-spirv",
    .takes_files = true,
    .run = run,
};
