// report.md. What a driver or a file said goes only into code spans and code blocks.
#include "case/file/case_file.h"
#include "case/validator.h"
#include "corpus/export/export.h"
#include "corpus/store/title.h"
#include "oracle/explain.h"

enum { LOG_LINES = 40, LONGEST_INLINE_PROGRAM = 8000 };

// From the drivers at hand if one of them fails, or else from what the file recorded.
struct account {
    const char *driver, *outcome, *class, *signature, *seen, *log, *in_opencl_c, *frequency;
    bool is_suspect;
    struct strings elsewhere;
    struct cures cures;
};

static struct account recorded_account(struct arena *arena, const struct test_case *test,
                                       const struct observation *observation)
{
    return (struct account){
        .driver = notes_join(arena, &test->notes, "driver"),
        .outcome = notes_join(arena, &test->notes, "outcome"),
        .class = notes_join(arena, &test->notes, "class"),
        .signature = notes_join(arena, &test->notes, "signature"),
        .seen = notes_join(arena, &test->notes, "seen"),
        .log = notes_join(arena, &test->notes, "log"),
        .in_opencl_c = notes_join(arena, &test->notes, "opencl-c"),
        .frequency = arena_format(arena,
                                  "It was confirmed in a fresh process when it was found. %s, so "
                                  "this report is from that record.",
                                  why_from_record(observation)),
        .cures = cures_from_notes(arena, &test->notes),
        .is_suspect = notes_find(&test->notes, "suspect") != NULL,
        .elsewhere = split_lines(arena, notes_join(arena, &test->notes, "elsewhere"))};
}

static struct account observed_account(struct arena *arena, const struct exported *exported,
                                       const struct observation *observation)
{
    const struct verdict *verdict = &observation->results[observation->accused].verdict;
    return (struct account){
        .driver = target_describe(arena, observation->targets->items[observation->accused]),
        .outcome = outcome_name(verdict->outcome),
        .class = class_name(verdict->class),
        .signature = signature_text(arena, &observation->signature),
        .seen = explain(arena, exported->test, &exported->reference, observation->results,
                        observation->targets->count, observation->accused, NULL),
        .log = explain_logs(arena, &verdict->execution, LOG_LINES),
        .in_opencl_c = verdict->in_opencl_c ? verdict->in_opencl_c : "",
        .frequency = arena_format(arena, "%zu of %zu runs, each in a fresh process.",
                                  observation->failures, observation->runs),
        .cures = observation->cures,
        .is_suspect = verdict->is_suspect,
        .elsewhere = split_lines(arena, notes_join(arena, &exported->test->notes, "elsewhere"))};
}

static void add_expectation(struct text *page, const struct exported *exported)
{
    static const char *const expectations[BACKEND_COUNT] = {
        [BACKEND_DEVICE] = "the program builds and runs, and leaves each `expect` below in the "
                           "buffer above it. A `?` may be anything.",
        [BACKEND_NO_RESULTS] = "the program builds and launches as below. No value is checked.",
        [BACKEND_COMPILE] = "the tool takes the module, and exits 0.",
        [BACKEND_TRANSFORM] = "the tool writes a valid module which, launched as below, "
                              "leaves each `expect` in the buffer above it. A `?` may be anything.",
    };
    struct text launch = text_new(page->arena);
    case_write_launch(&launch, "", exported->test, NOTATION_FLOATS,
                      exported->backend != BACKEND_NO_RESULTS);
    const bool is_short = launch.length <= LONGEST_INLINE_PROGRAM;
    const char *expectation = expectations[exported->backend];
    if (launch_only_builds(&exported->test->launch) && !backend_is_command(exported->backend))
        expectation = "the program builds, and its kernels compile. No kernel is launched, so it "
                      "does not matter what they would do.";
    else if (exported->backend == BACKEND_DEVICE && !strstr(launch.data, "expect: "))
        expectation = "the program builds and runs as below.";
    text_add(page, "**Expected:** %s\n\n", expectation);
    if (exported->backend != BACKEND_COMPILE)
        add_markdown_block(page, is_short ? launch.data
                                          : arena_format(page->arena, "%.*s ...",
                                                         LONGEST_INLINE_PROGRAM, launch.data));
}

static void add_failure(struct text *page, const struct exported *exported,
                        const struct observation *observation, const struct account *account)
{
    text_add(page, "## Expected and seen\n\n");
    add_expectation(page, exported);
    const bool is_tool = backend_is_command(exported->backend);
    text_add(page, "**Seen:**%s%s\n\n", is_tool ? " " : "",
             is_tool ? tool_failure_sentence(tool_failure(exported, observation)) : "");
    add_markdown_block(page, *account->seen ? account->seen : account->signature);
    if (*account->log)
        add_markdown_block(page, account->log);
}

static void add_cures(struct text *page, const struct cures *cures)
{
    const struct strings sentences = split_lines(page->arena, cures_sentences(page->arena, cures));
    const bool has_diff = cures->nearest_pass && *cures->nearest_pass;
    if (sentences.count == 0 && !has_diff)
        return;
    text_add(page, "## What makes it go away\n\n");
    // A record is a stranger's text, so it is no prose unless it is plain.
    for (size_t s = 0; s < sentences.count; s++) {
        const char *sentence = sentences.items[s];
        const bool is_plain = strpbrk(sentence, "<>[]`@#*_\\&:/") == NULL;
        text_add(page, "- %s\n", is_plain ? sentence : markdown_code(page->arena, sentence));
    }
    text_add(page, "%s", sentences.count ? "\n" : "");
    if (has_diff) {
        text_add(page, "It passes after this edit of the module or its launch:\n\n");
        add_markdown_block(page, cures->nearest_pass);
    }
}

static bool shows_in_opencl_c(struct arena *arena, const struct account *account, enum route route)
{
    const struct strings changes =
        split_lines(arena, account->cures.still_fails ? account->cures.still_fails : "");
    bool shows = route == ROUTE_SOURCE || starts_with(account->in_opencl_c, "yes");
    for (size_t c = 0; c < changes.count; c++)
        shows |= same_string(changes.items[c], AS_OPENCL_C);
    return shows;
}

// People read OpenCL C more easily than SPIR-V.
static void add_program(struct text *page, const struct account *account,
                        struct program_forms forms)
{
    const bool is_source = forms.source && strlen(forms.source) <= LONGEST_INLINE_PROGRAM &&
                           shows_in_opencl_c(page->arena, account, forms.route);
    if (!is_source && (forms.route != ROUTE_IL || strlen(forms.assembly) > LONGEST_INLINE_PROGRAM))
        return;
    text_add(page, "## The program\n\n%s",
             is_source && forms.route == ROUTE_IL
                 ? "It fails as SPIR-V, and also as this OpenCL C:\n\n"
                 : "");
    add_markdown_block(page, is_source ? forms.source : forms.assembly);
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
             exported->test->source && forms.source ? ", which clang made of `module.cl`"
             : forms.source ? ", and `module.cl` is the same in OpenCL C, already specialised"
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
}

static void add_others(struct text *page, const struct account *account,
                       const struct observation *observation, enum route route)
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
                     target->route == ROUTE_SOURCE ? " as OpenCL C"
                     : route == ROUTE_SOURCE       ? " as SPIR-V"
                                                   : "",
                     markdown_code(arena, verdict_summary(arena, &observation->results[t].verdict)),
                     backend_notice(target->config->backend) ? ", not on hardware" : "");
    }
    text_add(page, "%s", page->length == before ? "No other driver was tried.\n" : "");
}

static void add_facts(struct text *page, const struct exported *exported,
                      const struct account *account)
{
    struct arena *arena = page->arena;
    text_add(page, "- %s: %s\n- Failure: %s\n- Class: %s%s\n- Reproduces: %s\n\n",
             backend_is_command(exported->backend) ? "Tool" : "Driver",
             markdown_code(arena, account->driver), markdown_code(arena, account->signature),
             markdown_code(arena, account->class),
             same_string(account->class, class_name(CLASS_CONVENTION))
                 ? ", so established practice is broken where the specifications are silent"
                 : "",
             account->frequency);
    if (account->is_suspect)
        text_add(page, "**Check this before you file it:** two vendors' drivers fail alike "
                       "and none passes, so the expectation may be wrong.\n\n");
}

const char *bug_report(struct arena *arena, const struct exported *exported,
                       const struct observation *observation, struct program_forms forms)
{
    const bool is_observed = observation->accused != SIZE_MAX;
    const struct account account = is_observed
                                       ? observed_account(arena, exported, observation)
                                       : recorded_account(arena, exported->test, observation);
    struct breach breach = {
        .signature = account.signature,
        .verdict = is_observed ? &observation->results[observation->accused].verdict : NULL};
    outcome_parse(account.outcome, &breach.outcome);
    class_parse(account.class, &breach.class);
    const struct symptom_words symptom = {breach.outcome, account.signature, exported->backend};
    breach.subject = case_subject(
        arena, exported->test, observation->pattern.count ? &observation->pattern : NULL, symptom);
    struct text page = text_new(arena);
    text_add(&page, "# %s\n\n", title_of(arena, symptom, breach.subject));
    const char *notice = finding_notice(arena, exported->backend);
    if (notice)
        text_add(&page, "Note that %s.\n\n", notice);
    if (*account.signature)
        add_facts(&page, exported, &account);
    add_program(&page, &account, forms);
    if (*account.signature) {
        add_failure(&page, exported, observation, &account);
        text_add(&page, "## The rule\n\n%s\n\n", broken_rule(arena, exported, forms.route, breach));
        add_cures(&page, &account.cures);
    } else {
        text_add(&page, "## What should happen\n\n");
        add_expectation(&page, exported);
        text_add_lines(&page, "- ", grounds(arena, exported, forms.route));
        text_add(&page, "\n");
    }
    add_reproduction(&page, exported, observation, forms);
    add_others(&page, &account, observation, forms.route);
    return page.data;
}
