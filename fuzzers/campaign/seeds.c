// The case that a seed stands for, and the labels by which a worker remembers what it has run.
#include "case/batch/batch.h"
#include "corpus/triage/control.h"
#include "fuzzers/campaign/coordinator.h"
#include "generators/generate.h"

const struct test_case *subject_case(struct arena *arena, const struct subject *subject,
                                     uint64_t seed, size_t *checks)
{
    const struct case_supply *supply = subject->settings->supply;
    return supply ? supply->generate(arena, subject, seed, checks)
                  : generate_unchecked(arena, seed, &subject->mask, checks);
}

// A label is the target's index and the seeds.
struct bytes label_of_seeds(struct arena *arena, const struct subject *subject,
                            const uint64_t *seeds, size_t count)
{
    uint64_t *words = NEW(arena, uint64_t, count + 1);
    words[0] = subject->index;
    memcpy(words + 1, seeds, count * sizeof *words);
    return (struct bytes){(const uint8_t *)words, (count + 1) * sizeof *words};
}

const struct test_case *labelled_case(struct arena *arena, const struct subject *subject,
                                      struct bytes label)
{
    if (label.size == control_label.size)
        return control_case(arena, &subject->target->device.limits);
    const uint64_t *words = arena_copy(arena, label.data, label.size);
    if (words[0] != subject->index)
        return NULL;
    const size_t count = label.size / sizeof *words - 1;
    const struct test_case **parts = NEW(arena, const struct test_case *, count);
    for (size_t c = 0; c < count; c++) {
        parts[c] = subject_case(arena, subject, words[c + 1], &(size_t){0});
        // A supply that has forgotten a seed gives another case for it.
        if (c > 0 && (batch_kind(parts[c]) == 0 || batch_kind(parts[c]) != batch_kind(parts[0])))
            return NULL;
    }
    return batch_merge(arena, parts, count, subject->mask.parameter_bytes).merged;
}
