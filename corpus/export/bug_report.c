// report.md. What a driver or a file said goes only into code spans and code blocks.
#include "case/file/case_file.h"
#include "case/validator.h"
#include "corpus/export/export.h"
#include "corpus/store/finding.h"
#include "oracle/explain.h"

enum { LOG_LINES = 40, LONGEST_INLINE_PROGRAM = 8000 };

// From the drivers at hand if one of them fails, or else from what the file recorded.
struct account {
    const char *driver, *outcome, *class, *signature, *seen, *log, *in_opencl_c, *frequency;
    bool is_suspect;
    struct strings elsewhere;
};

static const char *all_notes(struct arena *arena, const struct test_case *test, const char *key)
{
    struct text text = text_new(arena);
    for (size_t i = 0; i < test->notes.count; i++)
        if (same_string(test->notes.items[i].key, key))
            text_add(&text, "%s%s", text.length ? "\n" : "", test->notes.items[i].value);
    return text.data;
}

static struct account recorded_account(struct arena *arena, const struct test_case *test)
{
    return (struct account){.driver = all_notes(arena, test, "driver"),
                            .outcome = all_notes(arena, test, "outcome"),
                            .class = all_notes(arena, test, "class"),
                            .signature = all_notes(arena, test, "signature"),
                            .seen = all_notes(arena, test, "seen"),
                            .log = all_notes(arena, test, "log"),
                            .in_opencl_c = all_notes(arena, test, "opencl-c"),
                            .frequency =
                                "It was confirmed in a fresh process when it was found. No driver "
                                "at hand fails on it now, so this report is from that record.",
                            .is_suspect = notes_find(&test->notes, "suspect") != NULL,
                            .elsewhere = split_lines(arena, all_notes(arena, test, "elsewhere"))};
}

static struct account observed_account(struct arena *arena, const struct exported *exported,
                                       const struct observation *observation)
{
    const struct verdict *verdict = &observation->results[observation->accused].verdict;
    return (struct account){
        .driver = target_describe(arena, observation->targets->items[observation->accused]),
        .outcome = outcome_name(verdict->outcome),
        .class = class_name(verdict->class),
        .signature = signature_text(arena, &verdict->signatures.items[0]),
        .seen = explain(arena, exported->test, &exported->reference, observation->results,
                        observation->targets->count, observation->accused, NULL),
        .log = explain_logs(arena, &verdict->execution, LOG_LINES),
        .in_opencl_c = verdict->in_opencl_c ? verdict->in_opencl_c : "",
        .frequency = arena_format(arena, "%zu of %zu runs, each in a fresh process.",
                                  observation->failures, observation->runs),
        .is_suspect = verdict->is_suspect,
        .elsewhere = split_lines(arena, all_notes(arena, exported->test, "elsewhere"))};
}

static void add_expectation(struct text *page, const struct exported *exported, enum route route)
{
    static const char *const expectations[BACKEND_COUNT] = {
        [BACKEND_DEVICE] = "The program should build and run, and leave each `expect` below in the "
                           "buffer above it. A `?` may be anything.",
        [BACKEND_NO_RESULTS] = "The program should build and launch as below. No value is checked.",
        [BACKEND_COMPILE] = "The tool should take the module, and exit 0.",
        [BACKEND_TRANSFORM] = "The tool should write a valid module which, launched as below, "
                              "leaves each `expect` in the buffer above it. A `?` may be anything.",
    };
    struct arena *arena = page->arena;
    text_add(page, "## What should happen\n\n%s\n\n",
             launch_only_builds(&exported->test->launch) && !backend_is_command(exported->backend)
                 ? "The program should build, and its kernels compile. No kernel is launched, so "
                   "it does not matter what they would do."
                 : expectations[exported->backend]);
    struct text launch = text_new(arena);
    case_write_launch(&launch, "", exported->test, exported->backend != BACKEND_NO_RESULTS);
    if (exported->backend != BACKEND_COMPILE)
        add_markdown_block(page, launch.data);
    text_add(page, "## The rule\n\n");
    text_add_lines(page, "- ", grounds(arena, exported, route));
    text_add(page, "\n");
}

static void add_host_reproduction(struct text *page, const struct exported *exported,
                                  const struct observation *observation, struct program_forms forms)
{
    const bool has_values = exported->backend == BACKEND_DEVICE;
    // A shim is all in the set-up.
    const char *run = !has_values && observation->config
                          ? host_command(page->arena, observation->config)
                          : "./a.out PLATFORM   # the driver above, by number or part of its name";
    add_markdown_block(page, arena_format(page->arena, "cc repro.c -lOpenCL\n%s", run));
    text_add(page,
             "`repro.c` holds the %s, and exits 0 only if %s. `module.spv` and "
             "`module.spvasm` are the module%s.\n\n",
             forms.route == ROUTE_IL ? "module" : "OpenCL C of `module.cl`",
             has_values ? "the driver is right" : "every call succeeds",
             forms.source ? ", and `module.cl` is the same in OpenCL C, already specialised"
                          : ", which has no form in OpenCL C 1.2");
}

static void add_reproduction(struct text *page, const struct exported *exported,
                             const struct observation *observation, struct program_forms forms)
{
    text_add(page, "## To reproduce\n\n");
    if (backend_is_command(exported->backend))
        add_tool_reproduction(page, exported, observation);
    else
        add_host_reproduction(page, exported, observation, forms);
    text_add(page, "The module passes `spirv-val --target-env spv1.%u` of SPIRV-Tools %s.\n\n",
             SPIRV_MINOR(exported->test->module.version),
             markdown_code(page->arena, validator_version()));
    const char *program = forms.route == ROUTE_IL ? forms.assembly : forms.source;
    if (program && strlen(program) <= LONGEST_INLINE_PROGRAM)
        add_markdown_block(page, program);
}

static void add_others(struct text *page, const struct account *account,
                       const struct observation *observation)
{
    struct arena *arena = page->arena;
    text_add(page, "## Elsewhere\n\n");
    const size_t before = page->length;
    if (*account->in_opencl_c)
        text_add(page, "- Does OpenCL C show it too, on the same driver? %s\n",
                 markdown_code(arena, account->in_opencl_c));
    for (size_t i = 0; i < account->elsewhere.count; i++)
        text_add(page, "- When it was found: %s\n",
                 markdown_code(arena, account->elsewhere.items[i]));
    for (size_t t = 0; t < observation->targets->count; t++) {
        const struct target *target = observation->targets->items[t];
        if (t != observation->accused && !target->problem)
            text_add(page, "- %s%s: %s%s\n", markdown_code(arena, target_describe(arena, target)),
                     target->route == ROUTE_SOURCE ? " as OpenCL C" : "",
                     markdown_code(arena, verdict_summary(arena, &observation->results[t].verdict)),
                     backend_notice(target->config->backend) ? ", not on hardware" : "");
    }
    text_add(page, "%s", page->length == before ? "No other driver was tried.\n" : "");
}

const char *bug_report(struct arena *arena, const struct exported *exported,
                       const struct observation *observation, struct program_forms forms)
{
    const enum route route = forms.route;
    const bool is_tool = backend_is_command(exported->backend);
    const struct account account = observation->accused == SIZE_MAX
                                       ? recorded_account(arena, exported->test)
                                       : observed_account(arena, exported, observation);
    const char *features = features_write(arena, case_features(exported->test));
    const char *subject = arena_format(arena, "%s%s%s", route == ROUTE_IL ? "SPIR-V" : "OpenCL C",
                                       *features ? " with " : "", features);
    struct text page = text_new(arena);
    text_add(&page, "# %s: %s\n\n", subject,
             *account.signature ? markdown_code(arena, account.signature)
                                : "no driver is known to fail");
    const char *notice = finding_notice(arena, exported->backend);
    if (notice)
        text_add(&page, "Note that %s.\n\n", notice);
    if (*account.signature) {
        text_add(&page, "- %s: %s\n- Outcome: %s\n- Class: %s%s\n- Reproduces: %s\n\n",
                 is_tool ? "Tool" : "Driver", markdown_code(arena, account.driver),
                 markdown_code(arena, account.outcome), markdown_code(arena, account.class),
                 same_string(account.class, class_name(CLASS_CONVENTION))
                     ? ", so established practice is broken where the specifications are silent"
                     : "",
                 account.frequency);
        if (account.is_suspect)
            text_add(&page, "**Check this before you file it:** two vendors' drivers fail alike "
                            "and none passes, so the expectation may be wrong.\n\n");
        text_add(&page, "## What happens\n\n");
        if (is_tool)
            text_add(&page, "%s\n\n", tool_failure_sentence(tool_failure(exported, observation)));
        add_markdown_block(&page, account.seen);
        if (*account.log)
            add_markdown_block(&page, account.log);
    }
    add_expectation(&page, exported, route);
    add_reproduction(&page, exported, observation, forms);
    add_others(&page, &account, observation);
    return page.data;
}
