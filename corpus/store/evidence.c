#include "corpus/store/evidence.h"

#include "case/file/case_file.h"
#include "corpus/store/finding.h"
#include "oracle/byte_map.h"
#include "oracle/explain.h"

#include <inttypes.h>

enum { LOG_LINES = 16, REPEATS = 5, REPEATS_OF_HANG = 1 };

static struct result *only_result(struct arena *arena, const struct targets *targets,
                                  size_t accused, struct verdict verdict)
{
    const struct verdict untried = {.outcome = OUTCOME_SKIP,
                                    .execution =
                                        execution_skipped("not tried until the case is minimised")};
    struct result *results = NEW(arena, struct result, targets->count);
    for (size_t t = 0; t < targets->count; t++)
        results[t] = target_result(targets->items[t], t == accused ? verdict : untried);
    return results;
}

static struct evidence gather(struct arena *arena, const struct targets *targets, size_t accused,
                              const struct test_case *test, const struct verdict *first,
                              const struct signature *signature, struct run_options options)
{
    struct error error;
    struct evidence evidence = {.test = case_parse(arena, case_write(arena, test), &error),
                                .targets = targets,
                                .accused = accused};
    if (!evidence.test) {
        evidence.verdict.outcome = OUTCOME_SKIP;
        evidence.verdict.execution = execution_skipped(
            arena_format(arena, "the case does not survive being written: %s", error.message));
        return evidence;
    }
    // The final header will move every line, so explanations must not cite them.
    for (size_t i = 0; i < evidence.test->module.code.count; i++)
        evidence.test->module.code.items[i].line = 0;
    evidence.reference = reference_run(arena, evidence.test);
    reference_annotate(arena, &evidence.reference, evidence.test);

    options.cases = apparent_batch_size(evidence.test);
    const struct trial trial = {arena, evidence.test, &evidence.reference, options};
    struct target *target = targets->items[accused];
    evidence.verdict =
        first ? trial_confirm(&trial, target, first) : trial_reproduce(&trial, target, signature);
    if (evidence.verdict.fails_control)
        evidence.verdict = (struct verdict){
            .outcome = OUTCOME_SKIP, .execution = execution_unavailable(evidence.verdict.remark)};
    const bool has_repeated = first ? outcome_is_failure(evidence.verdict.outcome) &&
                                          evidence.verdict.outcome != OUTCOME_FLAKY
                                    : verdict_shows(&evidence.verdict, signature);
    if (has_repeated && first) {
        evidence.results = only_result(arena, targets, accused, evidence.verdict);
    } else if (has_repeated) {
        evidence.results = trial_everywhere(&trial, targets, target, &evidence.verdict);
        evidence.verdict = evidence.results[accused].verdict;
        evidence.repeats =
            trial_count_repeats(&trial, target, signature,
                                signature->outcome == OUTCOME_HANG ? REPEATS_OF_HANG : REPEATS);
    }
    return evidence;
}

struct evidence evidence_confirm(struct arena *arena, const struct targets *targets, size_t accused,
                                 const struct test_case *test, const struct verdict *first,
                                 struct run_options options)
{
    return gather(arena, targets, accused, test, first, NULL, options);
}

struct evidence evidence_reproduce(struct arena *arena, const struct targets *targets,
                                   size_t accused, const struct test_case *test,
                                   const struct signature *signature, struct run_options options)
{
    return gather(arena, targets, accused, test, NULL, signature, options);
}

void evidence_find_cures(struct arena *arena, struct evidence *evidence,
                         const struct signature *signature, const struct test_case *nearest_pass,
                         struct run_options options)
{
    // Beside a failure that comes and goes, a pass says nothing.
    if (evidence->repeats.failures < evidence->repeats.runs)
        return;
    options.cases = apparent_batch_size(evidence->test);
    const struct trial trial = {arena, evidence->test, &evidence->reference, options};
    evidence->cures = cures_find(
        (struct cure_search){&trial, evidence->targets->items[evidence->accused],
                             &evidence->verdict, signature, .nearest_pass = nearest_pass});
}

// A target's name can outlive its driver.
static const char *other_driver_ids(struct arena *arena, const struct evidence *evidence)
{
    struct text text = text_new(arena);
    for (size_t t = 0; t < evidence->targets->count; t++) {
        const struct target *target = evidence->targets->items[t];
        if (t != evidence->accused && !target->problem)
            text_add(&text, "%s: %s\n", target->label, target->driver_id);
    }
    return text.data;
}

const char *evidence_write(struct arena *arena, const struct evidence *evidence,
                           const struct signature *signature)
{
    const char *origin = notes_find(&evidence->test->notes, "origin");
    const struct targets *targets = evidence->targets;
    const struct target *target = targets->items[evidence->accused];
    const struct verdict *verdict = &evidence->verdict;
    struct text elsewhere = text_new(arena);
    for (size_t t = 0; t < targets->count; t++)
        if (t != evidence->accused && !targets->items[t]->problem)
            text_add(&elsewhere, "%s: %s\n", targets->items[t]->label,
                     verdict_summary(arena, &evidence->results[t].verdict));

    const char *detail = telling_detail(signature, verdict->execution.backend);
    const char *notice = finding_notice(arena, verdict->execution.backend);
    const struct cures cures = evidence->cures;
    const struct repeats repeats = evidence->repeats;
    const struct note notes[] = {
        {"origin", origin ? origin : ""},
        {"target", target->name},
        {"driver", target_describe(arena, target)},
        {"driver-id", target->driver_id},
        {"host", target->device.host},
        {"route", route_name(target->route)},
        {"backend", notice ? backend_name(verdict->execution.backend) : ""},
        {"notice", notice ? notice : ""},
        {"outcome", outcome_name(verdict->outcome)},
        {"class", class_name(verdict->class)},
        {"suspect", verdict->is_suspect ? "yes" : ""},
        {"signature", signature_text(arena, signature)},
        {"phase", phase_name(signature->phase)},
        {"detail", detail ? detail : ""},
        {"symptom", arena_format(arena, "%016" PRIx64, signature_symptom(signature))},
        {"pattern", evidence->pattern ? printable(arena, evidence->pattern) : ""},
        {"instructions", arena_format(arena, "%zu", evidence->test->module.code.count)},
        {"builds", evidence->builds ? arena_format(arena, "%zu", evidence->builds) : ""},
        {"features", features_write(arena, case_features(evidence->test))},
        {"needs", features_write(arena, evidence->needs)},
        {"reproduces",
         repeats.runs ? arena_format(arena, "%u of %u runs", repeats.failures, repeats.runs) : ""},
        {"seen", explain(arena, evidence->test, &evidence->reference, evidence->results,
                         targets->count, evidence->accused, signature)},
        {"bytes", byte_map(arena, evidence->test, &evidence->reference, &verdict->execution)},
        {"log", explain_logs(arena, &verdict->execution, LOG_LINES)},
        {"opencl-c", verdict->in_opencl_c ? verdict->in_opencl_c : ""},
        {"passes", cures.passes ? cures.passes : ""},
        {"still-fails", cures.still_fails ? cures.still_fails : ""},
        {"nearest-pass", cures.nearest_pass ? cures.nearest_pass : ""},
        {"elsewhere", elsewhere.data},
        {"elsewhere-id", other_driver_ids(arena, evidence)},
    };
    struct test_case test = *evidence->test;
    test.notes = (struct notes){0};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        APPEND(arena, test.notes, notes[i]);
    for (size_t i = 0; i < evidence->test->notes.count; i++)
        if (same_string(evidence->test->notes.items[i].key, "note"))
            APPEND(arena, test.notes, evidence->test->notes.items[i]);
    return case_write(arena, &test);
}
