// Calls that the driver must refuse. One is tried at random, and stays if its error is certain.
#include "case/refusals.h"
#include "case/svm.h"
#include "generators/generator.h"

enum { MISTAKE_PERCENT = 3, TRIES = 4 };

// Next to the right one, or that of another type.
static size_t wrong_size(struct generator *generator, size_t right)
{
    const size_t sizes[] = {right + 1, right - 1, 2 * right, right / 2,
                            (size_t)1 << choose(generator->choices, 5)};
    return MIN(sizes[choose(generator->choices, COUNT_OF(sizes))], MAX_REFUSED_BYTES);
}

static struct refusal mistaken_set(struct generator *generator)
{
    const uint32_t count = (uint32_t)generator->spec_ids.count;
    const struct spec_id id = count ? generator->spec_ids.items[choose(generator->choices, count)]
                                    : (struct spec_id){.size = 4};
    const size_t size = MAX(id.size, 1);
    const uint32_t any_id = (uint32_t)choose_bits(generator->choices, 32);
    const struct refusal refusals[] = {
        {MISTAKE_SPEC_ID, id.number + 1, size, 0},
        {MISTAKE_SPEC_ID, any_id, size, 0},
        {MISTAKE_SPEC_SIZE, id.number, wrong_size(generator, size), 0},
        {MISTAKE_SPEC_NULL, id.number, size, 0}};
    return refusals[choose_weighted(generator->choices, (const uint32_t[]){1, 1, 4, 1}, 4)];
}

// Before all else.
static bool try_refused_set(struct generator *generator, struct test_case *test)
{
    struct step step = {.kind = STEP_REFUSED_SET};
    APPEND(generator->arena, step.refusals, mistaken_set(generator));
    struct test_case tried = *test;
    tried.launch = (struct launch){0};
    APPEND(generator->arena, tried.launch.steps, step);
    for (size_t s = 0; s < test->launch.steps.count; s++)
        APPEND(generator->arena, tried.launch.steps, test->launch.steps.items[s]);
    struct error error;
    const bool is_certain = check_refusal(&tried, 0, step.refusals.items, &error);
    if (is_certain)
        *test = tried;
    return is_certain;
}

// In the last run.
static bool try_refused_argument(struct generator *generator, struct test_case *test)
{
    const size_t last = test->launch.steps.count - 1;
    struct step *run = &test->launch.steps.items[last];
    const uint32_t count = (uint32_t)step_parameter_count(run);
    struct refusal refusal = {MISTAKE_ARGUMENT_INDEX, count + choose(generator->choices, 2), 4, 0};
    if (choose_percent(generator->choices, 85) && count > 0) {
        refusal.mistake = MISTAKE_ARGUMENT_SIZE;
        refusal.target = choose(generator->choices, count);
        const bool is_value = run->arguments.items[refusal.target].kind == ARGUMENT_VALUE;
        refusal.size = wrong_size(
            generator, is_value ? case_argument_type(test, run, refusal.target)->size : 8);
    }
    struct error error;
    const bool is_certain = check_refusal(test, last, &refusal, &error);
    if (is_certain)
        APPEND(generator->arena, run->refusals, refusal);
    return is_certain;
}

void add_host_mistakes(struct generator *generator, struct test_case *test)
{
    if (choose_feature(generator, FEATURE_REFUSED_SET, MISTAKE_PERCENT))
        for (size_t t = 0; t < TRIES && !try_refused_set(generator, test);)
            t++;
    // A wrong size is refused by the argument's type, so try several.
    if (choose_feature(generator, FEATURE_REFUSED_ARGUMENT, MISTAKE_PERCENT))
        for (size_t t = 0; t < TRIES; t++)
            try_refused_argument(generator, test);
}
