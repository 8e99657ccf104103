#include "corpus/triage/sample.h"

// Far from the seeds of any campaign.
static const uint64_t first_seed = UINT64_C(1) << 62;

void sample_add(struct sample *sample, const struct sites *sites, uint64_t symptom)
{
    if (sample->cases.count == MOST_SAMPLED)
        return;
    const struct sampled_case sampled = {sites_distinct(&sample->arena, sites), symptom, 0};
    APPEND(&sample->arena, sample->cases, sampled);
}

void sample_fill(struct sample *sample)
{
    while (sample->generate && sample->cases.count < SAMPLE_SIZE) {
        struct arena arena = {0};
        const uint64_t seed = first_seed + sample->cases.count;
        const struct sites sites =
            case_sites(&arena, sample->generate(&arena, sample->context, seed));
        sample_add(sample, &sites, 0);
        sample->cases.items[sample->cases.count - 1].seed = seed;
        arena_free(&arena);
    }
}

bool sample_run(struct sample *sample, struct sampled_case *sampled, const struct probe *probe)
{
    struct arena arena = {0};
    const struct test_case *test = sample->generate(&arena, sample->context, sampled->seed);
    const struct reference reference = reference_run(&arena, test);
    const struct verdict verdict =
        trial_once(&(struct trial){&arena, test, &reference, probe->options}, probe->target);
    const bool is_answered = !verdict.execution.was_cut_short && !verdict.execution.was_unavailable;
    if (is_answered) {
        sampled->seed = 0;
        sampled->symptom = outcome_is_failure(verdict.outcome)
                               ? signature_symptom(&verdict.signatures.items[0])
                               : 0;
    }
    arena_free(&arena);
    return is_answered;
}
