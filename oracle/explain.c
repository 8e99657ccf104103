#include "oracle/explain.h"

#include "case/legality/device_limits.h"
#include "oracle/explain_sequence.h"
#include "oracle/explain_value.h"
#include "oracle/logs/log_excerpt.h"
#include "oracle/printf/text_check.h"

static void add_failed_call(struct text *text, const struct test_case *test,
                            const struct execution *execution)
{
    if (execution->outcome == OUTCOME_HANG)
        text_add(text, "%s %s", execution->call, execution->reason);
    else
        text_add(text, "%s in %s", execution->reason, execution->call);
    const struct step *step = &test->launch.steps.items[execution->step];
    if (step->kind == STEP_RUN && !same_string(execution->call, "clReleaseProgram")) {
        text_add(text, ", for kernel ");
        text_add_quoted(text, step->kernel);
        explain_which_run(text, &test->launch, execution->step);
    } else if (step->kind == STEP_SET && execution->phase == PHASE_SPECIALISE) {
        text_add(text, ", for SpecId %u", step->spec_id);
    }
    text_add(text, "\n");
    explain_refusal(text, test, execution);
}

static void add_class_reasons(struct text *text, const struct test_case *test,
                              const struct verdict *verdict)
{
    const feature_set weak = conventional_features(test, &verdict->execution, verdict->outcome);
    if (weak && verdict->class == CLASS_CONVENTION)
        text_add(text, "a matter of convention, because of: %s\n",
                 features_write(text->arena, weak));
    for (size_t i = 0; i < verdict->caveats.count; i++)
        if (verdict->caveats.items[i].class == verdict->class)
            text_add(text, "%s: %s\n",
                     verdict->class == CLASS_CONVENTION ? "a matter of convention"
                                                        : "this accuses nobody",
                     verdict->caveats.items[i].reason);
}

const char *explain(struct arena *arena, const struct test_case *test,
                    const struct reference *reference, const struct result *results, size_t count,
                    size_t index, const struct signature *signature)
{
    const struct verdict *verdict = &results[index].verdict;
    struct text text = text_new(arena);
    if (outcome_is_failure(verdict->execution.outcome))
        add_failed_call(&text, test, &verdict->execution);
    if (verdict->outcome == OUTCOME_MISMATCH && verdict->execution.backend == BACKEND_TRANSFORM)
        text_add(&text, "the output is valid, but its results are different\n");
    explain_wrong_values(&text, test, reference, results, count, index, signature);
    explain_text(&text, test, verdict->text);
    if (verdict->remark)
        text_add(&text, "%s\n", verdict->remark);
    if (outcome_is_failure(verdict->outcome))
        add_class_reasons(&text, test, verdict);
    if (results[index].route == ROUTE_SOURCE &&
        HAS_FEATURE(case_features(test), FEATURE_SPEC_CONSTANT))
        text_add(&text, "spirvet applied the specialization, so the driver's own is not tested\n");
    const struct device_limits *limits = verdict->execution.limits;
    if (limits && device_refuses_debug_info(&test->module, limits))
        text_add(&text,
                 "spirvet stripped the debug information, which this target does not take\n");
    if (backend_notice(verdict->execution.backend))
        text_add(&text, "%s\n", backend_notice(verdict->execution.backend));
    if (verdict->is_suspect)
        text_add(&text, "suspect: another vendor's driver fails alike and none passes, so spirvet "
                        "may be the one that is wrong\n");
    return text.data;
}

const char *explain_logs(struct arena *arena, const struct execution *execution, size_t most_lines)
{
    return arena_format(arena, "%s%s", log_excerpt(arena, execution->build_log, most_lines),
                        log_excerpt(arena, execution->output, most_lines));
}

const char *whole_log(struct arena *arena, const struct execution *execution)
{
    const bool lacks_line_end = *execution->build_log && !ends_with(execution->build_log, "\n");
    return arena_format(arena, "%s%s%s", execution->build_log, lacks_line_end ? "\n" : "",
                        execution->output);
}

const char *verdict_summary(struct arena *arena, const struct verdict *verdict)
{
    struct text text = text_new(arena);
    text_add(&text, "%s", outcome_name(verdict->outcome));
    if (verdict->outcome == OUTCOME_SKIP)
        text_add(&text, ": %s", printable(arena, verdict->execution.reason));
    if (outcome_is_failure(verdict->outcome))
        text_add(&text, " (%s%s)", class_name(verdict->class),
                 verdict->is_suspect ? ", suspect" : "");
    for (size_t i = 0; i < verdict->signatures.count; i++) {
        const struct signature *signature = &verdict->signatures.items[i];
        // The outcome has been said.
        if (signature->outcome == verdict->outcome && signature->outcome != OUTCOME_MISMATCH)
            text_add(&text, "%s",
                     signature_text(arena, signature) + strlen(outcome_name(signature->outcome)));
        else
            text_add(&text, "%s %s", i ? ";" : ":", signature_text(arena, signature));
    }
    return text.data;
}
