#include "corpus/export/export.h"
#include "case/file/case_file.h"
#include "case/legality/device_limits.h"
#include "cli/commands.h"
#include "corpus/triage/study.h"
#include "fuzzers/console.h"
#include "oracle/comparison.h"
#include "oracle/printf/printout.h"
#include "oracle/printf/text_check.h"
#include "runner/command/command.h"
#include "support/files.h"
#include "support/stop.h"

#include <stdio.h>

enum { FRESH_RUNS = 5 };

struct cases {
    LIST(struct exported) list;
    size_t refused, left_out;
};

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

static enum backend recorded_backend(const struct test_case *test)
{
    const char *name = notes_find(&test->notes, "backend");
    enum backend backend = BACKEND_DEVICE;
    return name && backend_parse(name, &backend) ? backend : BACKEND_DEVICE;
}

static bool check_host_code(const struct exported *exported, struct error *error)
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
                     struct cases *cases, struct error *error)
{
    struct input input;
    const enum input_status status = input_load(arena, path, &options->launch, &input, error);
    if (status == INPUT_UNDEFINED)
        return FAIL(error, "%s. If its build fails, export it with --build-only", error->message);
    if (status != INPUT_READY)
        return false;
    raise_version(path, &input.test->module);
    const char *reason = refusal(arena, options, &input);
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

static void warn_of_sub_groups(const struct exported *exported)
{
    if (exported->reference.sub_group_runs.count > 0)
        console_say("spirvet: warning: the export of %s compares no value that depends on how the "
                    "driver forms sub-groups",
                    exported->path);
}

static bool write_tests(struct arena *arena, const struct options *options,
                        const struct cases *cases, struct error *error)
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
        "%zu tests; %zu files changed. The 32-bit values are checked by the interpreter alone.",
        cases->list.count, changed);
    return true;
}

static bool write_piglit_tests(const struct options *options, struct cases *cases,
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

// With the ids of the module that is exported.
static const char *named_listing(struct arena *arena, const struct test_case *test)
{
    struct text text = text_new(arena);
    case_write_launch(&text, "; ", test, NOTATION_FLOATS, false);
    text_add(&text, "%s", named_assembly(arena, test));
    return text.data;
}

static void investigate(const struct trial *trial, struct observation *observation)
{
    struct target *target = observation->targets->items[observation->accused];
    const struct verdict *verdict = &observation->results[observation->accused].verdict;
    const char *recorded = notes_find(&trial->test->notes, "signature");
    if (!recorded || !verdict_find_signature(verdict, recorded, &observation->signature))
        observation->signature = verdict->signatures.items[0];
    for (; observation->runs < FRESH_RUNS; observation->runs++)
        observation->failures += outcome_is_failure(trial_afresh(trial, target).outcome);
    // Beside a failure that comes and goes, a pass says nothing.
    if (observation->failures < observation->runs)
        return;
    const struct study study = study_if_cheap(trial, target, &observation->signature);
    observation->pattern = study.pattern;
    observation->cures = cures_find(
        (struct cure_search){trial, target, verdict, &observation->signature,
                             .nearest_pass = study.nearest_pass, .listing = named_listing});
}

static struct observation observe(struct arena *arena, const struct options *options,
                                  const struct targets *targets, const struct exported *exported)
{
    const struct trial trial = {arena, exported->test, &exported->reference,
                                options_for_runs(options)};
    struct observation observation = {.targets = targets,
                                      .results = trial_everywhere(&trial, targets, NULL, NULL)};
    observation.accused = choose_accused(arena, exported->test, targets, observation.results);
    if (observation.accused == SIZE_MAX)
        return observation;
    const char *noted = notes_find(&exported->test->notes, "target");
    const char *name = targets->items[observation.accused]->name;
    if (noted && !same_string(noted, name))
        console_say(
            "spirvet: %s was found on '%s'; its report is about '%s', which fails on it now",
            exported->path, noted, name);
    investigate(&trial, &observation);
    return observation;
}

// The accused target; or else the one that the file names; or else, for a case that records no
// failure, the first tool if there is no device.
static bool choose_target(struct exported *exported, struct observation *observation,
                          struct error *error)
{
    const struct targets *targets = observation->targets;
    const char *name = notes_find(&exported->test->notes, "target");
    exported->backend = recorded_backend(exported->test);
    bool has_only_tools = true;
    for (size_t t = 0; t < targets->count; t++) {
        const struct target *target = targets->items[t];
        has_only_tools &= backend_is_command(target->config->backend);
        if (name && same_string(name, target->name) && target->config->backend == exported->backend)
            observation->config = target->config;
    }
    if (observation->accused != SIZE_MAX)
        observation->config = targets->items[observation->accused]->config;
    else if (!name && has_only_tools && targets->count > 0)
        observation->config = targets->items[0]->config;
    if (observation->config)
        exported->backend = observation->config->backend;
    return observation->config || !backend_is_command(exported->backend) ||
           FAIL(error,
                "%s: not exported: its command is that of the %s target '%s'; give --targets a "
                "file that has it",
                exported->path, backend_name(exported->backend), name ? name : "");
}

// With the values that the accused driver was held to.
static struct exported as_judged(struct arena *arena, struct exported exported,
                                 const struct observation *observation)
{
    const struct verdict *verdict = observation->accused == SIZE_MAX
                                        ? NULL
                                        : &observation->results[observation->accused].verdict;
    exported.checks_text =
        exported.backend == BACKEND_DEVICE && module_prints(&exported.test->module);
    if (verdict && text_is_wrong(verdict->text) && exported.checks_text &&
        !(verdict->text->missing && pieces_are_literal(&verdict->text->missing->pieces)))
        console_say("spirvet: warning: the reproducer of %s shows the text of printf, but may not "
                    "notice what is wrong with it",
                    exported.path);
    if (verdict && verdict->execution.limits)
        exported.test = case_for_device(arena, exported.test, verdict->execution.limits);
    if (verdict && verdict->followed) {
        exported.reference = *verdict->followed;
        exported.assumes_sub_groups = verdict_accepts_sub_groups(verdict);
        struct test_case *test = case_copy(arena, exported.test);
        reference_annotate(arena, verdict->followed, test);
        exported.test = test;
    } else if (exported.backend == BACKEND_DEVICE &&
               (!verdict || verdict->outcome == OUTCOME_MISMATCH)) {
        warn_of_sub_groups(&exported);
    }
    return exported;
}

static bool check_fit(struct arena *arena, const struct exported *exported,
                      const struct target_config *config, struct error *error)
{
    struct module input;
    if (!backend_is_command(exported->backend))
        return check_host_code(exported, error);
    return command_input(arena, config, exported->test, &input, error) ||
           FAIL(error, "%s: not exported: %s", exported->path, error->message);
}

// False on an error that ends the export. A case that cannot be exported is only counted.
static bool write_reproducer(struct arena *arena, const struct options *options,
                             const struct targets *targets, struct exported exported,
                             size_t *refused, struct error *error)
{
    struct targets routed = options_targets_for(arena, options, targets, exported.test);
    if (options->routes == ROUTES_AUTOMATIC)
        routed = on_noted_route(arena, exported.test, &routed);
    struct observation observation = observe(arena, options, &routed, &exported);
    if (stop_requested())
        return FAIL(error, "stopped before the end");
    if (!choose_target(&exported, &observation, error) ||
        !check_fit(arena, &exported, observation.config, error)) {
        bad_input(error);
        ++*refused;
        return true;
    }
    const char *folder = arena_format(arena, "%s/%s", options->repro, exported.name);
    const struct exported judged = as_judged(arena, exported, &observation);
    if (!export_repro(arena, folder, &judged, &observation, error))
        return false;
    puts(printable(arena, folder));
    if (observation.accused != SIZE_MAX &&
        observation.results[observation.accused].verdict.is_suspect &&
        !notes_find(&exported.test->notes, "suspect"))
        console_say("spirvet: warning: %s is suspect on these drivers", exported.path);
    return true;
}

static bool write_reproducers(struct arena *arena, const struct options *options,
                              struct cases *cases, struct error *error)
{
    struct targets targets;
    if (!options_open_targets(arena, options, &targets, error))
        return false;
    stop_on_signals();
    bool is_well = true;
    for (size_t c = 0; c < cases->list.count && is_well; c++) {
        struct arena scratch = {0};
        is_well = write_reproducer(&scratch, options, &targets, cases->list.items[c],
                                   &cases->refused, error);
        arena_free(&scratch);
    }
    targets_close(&targets);
    return is_well;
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
    struct cases cases = {0};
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
