#include "corpus/triage/source_excuses.h"

#include "case/original_source.h"
#include "support/scan.h"

#include <ctype.h>

static const char *probe_objection(const struct trial *trial, struct target *target)
{
    const struct original_source *source = trial->test->source;
    struct original_source probe = *source;
    probe.text = source->probe;
    struct test_case test = *trial->test;
    test.source = &probe;
    const struct execution execution =
        target_run(trial->arena, target, &test,
                   (struct run_options){.limits = trial->options.limits, .builds_only = true});
    if (execution.outcome == OUTCOME_SKIP)
        return execution.reason;
    if (execution.outcome != OUTCOME_BUILD_FAILURE)
        return NULL;
    const char *marker = strstr(execution.build_log, BRANCH_MARKER);
    marker = marker ? marker + strlen(BRANCH_MARKER) : "";
    uint64_t branch = 0;
    if (scan_number(&marker, UINT32_MAX, &branch) && branch < source->branches.count)
        return arena_format(trial->arena,
                            "its macros decide '%s' in another way than clang's, so the reference "
                            "has judged another program",
                            source->branches.items[branch]);
    return "it builds not even an empty kernel with this language version and these options";
}

// What the module needs, the source needs too, but a driver finds that out only in the build.
static const char *lack_of(struct arena *arena, const struct test_case *test,
                           const struct device_limits *limits)
{
    for (size_t e = 0; e < test->source->extensions.count; e++)
        if (!device_names(limits, test->source->extensions.items[e]))
            return arena_format(arena, "the device lacks %s", test->source->extensions.items[e]);
    struct device_limits for_module = *limits;
    for_module.is_lowered = false;
    for_module.il_versions = UINT32_MAX;
    return test->source->no_module ? NULL : case_unfit_reason(arena, test, &for_module);
}

// Unlike an error of the optimiser or the code generator, which no doubt about the text excuses.
static bool objects_to_a_line(struct arena *arena, const struct execution *execution)
{
    const struct strings lines = split_lines(arena, execution->build_log);
    for (size_t i = 0; i < lines.count; i++)
        for (const char *at = lines.items[i]; (at = strpbrk(at, ":(")); at++)
            if (isdigit((unsigned char)at[1]) && strstr(lines.items[i], "error"))
                return true;
    return false;
}

void excuse_source(const struct trial *trial, struct target *target, struct verdict *verdict)
{
    const struct original_source *source = trial->test->source;
    const bool is_refused = verdict->outcome == OUTCOME_BUILD_FAILURE;
    // No source may crash a compiler.
    if (!source || target->route != ROUTE_SOURCE || !outcome_is_failure(verdict->outcome) ||
        trial->options.debugger ||
        (phase_builds(verdict->execution.phase) && !is_refused &&
         verdict->outcome != OUTCOME_MISMATCH))
        return;
    const char *reason =
        is_refused ? lack_of(trial->arena, trial->test, &target->device.limits) : NULL;
    if (!reason && source->probe && (is_refused || source->branches.count > 0))
        reason = probe_objection(trial, target);
    if (reason) {
        struct execution skipped = execution_skipped(
            arena_format(trial->arena, "a %s proves nothing here: %s",
                         outcome_name(verdict->outcome), printable(trial->arena, reason)));
        skipped.route = ROUTE_SOURCE;
        *verdict = (struct verdict){.outcome = OUTCOME_SKIP, .execution = skipped};
        return;
    }
    const char *doubt = source->value_doubt;
    if (is_refused && (source->no_module || objects_to_a_line(trial->arena, &verdict->execution)))
        doubt = source->build_doubt;
    else if (is_refused)
        doubt = NULL;
    if (doubt) {
        APPEND(trial->arena, verdict->caveats, (struct caveat){CLASS_DIVERGENCE, doubt});
        verdict->class = CLASS_DIVERGENCE;
    }
}
