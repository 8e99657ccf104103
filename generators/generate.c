#include "case/legality/latitude.h"
#include "case/spirv_tools.h"
#include "generators/generator.h"

#include <assert.h>
#include <inttypes.h>

// A profile that leaves out struct parameters or specialization constants is about the other.
static feature_set profile_theme(const struct mask *mask)
{
    const feature_set structs = NEEDS(DIRECT_STRUCT) | NEEDS(BYVAL_STRUCT);
    const feature_set constants = NEEDS(SPEC_CONSTANT) | NEEDS(SHARED_SPEC_ID);
    if (!HAS_FEATURE(mask->features, FEATURE_SPEC_CONSTANT))
        return structs;
    return mask->features & structs ? 0 : constants;
}

static uint32_t choose_version(struct choices *choices, uint32_t il_versions)
{
    uint32_t weights[NEWEST_SPIRV_MINOR + 1];
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        weights[minor] = il_versions >> minor & 1U;
    return SPIRV_VERSION(choose_weighted(choices, weights, COUNT_OF(weights)));
}

// Swarm testing: a driver that fails on a common feature would hide all else, and features get in
// each other's way. So a case has a random share of them, and 60% of cases concentrate on one or
// two.
static void choose_features(struct generator *generator)
{
    static const uint32_t shares[] = {35, 65, 90};
    struct choices *choices = generator->choices;
    const struct mask *mask = generator->mask;
    const uint32_t share =
        shares[choose_weighted(choices, (const uint32_t[]){1, 2, 2}, COUNT_OF(shares))];
    generator->wanted = mask->with.features;
    const uint32_t favoured = choose_weighted(choices, (const uint32_t[]){4, 3, 3}, 3);
    for (uint32_t i = 0; i < favoured && !mask->with.features; i++)
        generator->wanted |= FEATURE_BIT(choose(choices, FEATURE_COUNT));
    // One feature needs others, and only the families know which.
    feature_set features =
        mask->with.features ? ALL_FEATURES : generator->wanted | profile_theme(mask);
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        if (choose_percent(choices, share))
            features |= FEATURE_BIT(f);
    generator->features = features & mask->features & ~mask->without.features;
}

// SPIR-V 1.0 gives SpecId to shaders alone. The version yields if it can, or else the feature.
static void allow_for_spec_ids(struct generator *generator)
{
    if (generator->builder->version != SPIRV_VERSION(0) ||
        !allows(generator, FEATURE_SPEC_CONSTANT))
        return;
    const uint32_t later = generator->mask->il_versions & ~1U;
    if (later)
        generator->builder->version = SPIRV_VERSION(__builtin_ctz(later));
    else
        generator->features &= ~NEEDS(SPEC_CONSTANT);
}

static struct test_case *finish_unchecked(struct generator *generator, struct error *error)
{
    struct arena *arena = generator->arena;
    struct test_case *test = NEW(arena, struct test_case, 1);
    test->launch = generator->sets;
    APPEND(arena, test->launch.steps,
           (struct step){.kind = STEP_BUILD,
                         .options = generator->is_unoptimised ? "-cl-opt-disable" : ""});
    for (size_t r = 0; r < generator->runs.steps.count; r++)
        APPEND(arena, test->launch.steps, generator->runs.steps.items[r]);
    if (!spirv_decode(arena, builder_finish(generator->builder), &test->module, error))
        return NULL;
    case_complete(arena, test);
    return test;
}

static struct test_case *check_case(struct arena *arena, const struct test_case *test,
                                    struct error *error)
{
    return test ? case_create(arena, &test->module, &test->launch, error) : NULL;
}

struct test_case *finish_case(struct generator *generator, struct error *error)
{
    return check_case(generator->arena, finish_unchecked(generator, error), error);
}

static void add_checks(struct generator *generator, bool is_first_kernel)
{
    struct choices *choices = generator->choices;
    const feature_set theme = is_first_kernel ? profile_theme(generator->mask) : 0;
    generator->kernel.widens = choose_percent(choices, 40);
    choose_work_size(generator);
    if (has_unusual_work_size(&generator->kernel))
        add_built_in_check(generator);
    if (theme)
        add_check(generator, theme);
    const bool has_enough = is_first_kernel && generator->checks > 0 && choose_percent(choices, 70);
    const uint32_t count =
        !has_enough + choose_weighted(choices, (const uint32_t[]){54, 7, 2, 1}, 4);
    for (uint32_t c = 0; c < count; c++)
        add_check(generator, 0);
}

// Offsets and partial work-groups come with built-ins of OpenCL C 2.0, and a compiler's module says
// so. OpSource has no meaning, so a driver must also do without.
static void choose_language(struct generator *generator)
{
    bool is_unusual = false;
    for (size_t r = 0; r < generator->runs.steps.count; r++)
        is_unusual |= step_has_offset(&generator->runs.steps.items[r]) ||
                      step_has_partial_groups(&generator->runs.steps.items[r]);
    if (is_unusual && !generator->mask->is_opencl_1_2 && choose_percent(generator->choices, 75))
        generator->builder->language_version = OPENCL_C_2_0;
}

static struct test_case *generate_once(struct arena *arena, struct choices choices,
                                       const struct mask *mask, size_t *checks, struct error *error)
{
    struct builder builder =
        builder_new(arena, choose_version(&choices, mask->il_versions), mask->address_bits);
    struct generator generator = {
        .arena = arena, .choices = &choices, .mask = mask, .builder = &builder};
    choose_features(&generator);
    allow_for_spec_ids(&generator);
    generator.is_unoptimised = choose_feature(&generator, FEATURE_UNOPTIMISED, 30);
    // Mostly one of each: a batch gives a check its neighbours, and a small case shrinks sooner.
    const uint32_t kernels = 1 + choose_weighted(&choices, (const uint32_t[]){60, 3, 1}, 3);
    bool has_computation = false;
    for (uint32_t k = 0; k < kernels; k++) {
        begin_kernel(&generator);
        const bool computes = chooses_computation(&generator);
        has_computation |= computes;
        if (computes)
            add_computation(&generator);
        else
            add_checks(&generator, k == 0);
        finish_kernel(&generator);
    }
    group_decorations(&generator);
    choose_language(&generator);
    *checks = generator.checks;
    struct test_case *test = finish_unchecked(&generator, error);
    if (test) {
        test->is_generated_computation = has_computation;
        test->launch = host_sequence(&generator, test);
        add_host_mistakes(&generator, test);
    }
    return test;
}

enum { TRIES_FOR_ALL_TAGS = 300, TRIES_TO_PROBE = 1000, MOST_TRIES = 10 * TRIES_TO_PROBE };

// A small case cannot hold each of a long list of instructions.
static int worth(const struct tags *tags)
{
    enum { ENOUGH_OPERATIONS = 3 };
    return count_features(tags->features) + (int)MIN(tags->count, ENOUGH_OPERATIONS);
}

// The worth of the tags of `with` that the case has; or -1 if it has one of `without`.
static int score(struct choices choices, const struct mask *mask, struct tags *found)
{
    struct arena scratch = {0};
    const struct test_case *test =
        generate_once(&scratch, choices, mask, &(size_t){0}, &(struct error){0});
    const struct tags unwanted = test ? tags_found(&mask->without, test, true) : (struct tags){0};
    *found = test ? tags_found(&mask->with, test, mask->compute_percent == 0) : (struct tags){0};
    arena_free(&scratch);
    return tags_count(&unwanted) > 0 ? -1 : worth(found);
}

// The generators only make a tag likely or unlikely, so they try again until a case suits.
static struct choices aimed_choices(struct choices choices, const struct mask *mask)
{
    const int all = worth(&mask->with);
    if (all == 0 && tags_count(&mask->without) == 0)
        return choices;
    struct choices retries = choices_from_seed(choose_bits(&choices, 64));
    struct choices best = choices;
    choices.record = NULL;
    int best_score = score(choices, mask, &(struct tags){0});
    for (int tries = 1; tries < MOST_TRIES; tries++) {
        if (best_score >= (tries < TRIES_FOR_ALL_TAGS ? all : MIN(all, 1)))
            break;
        choices = choices_from_seed(choose_bits(&retries, 64));
        const int next = score(choices, mask, &(struct tags){0});
        if (next > best_score) {
            best = choices;
            best_score = next;
        }
    }
    return best;
}

static struct test_case *generate(struct arena *arena, struct choices choices,
                                  const struct mask *mask, size_t *checks, struct error *error)
{
    return generate_once(arena, aimed_choices(choices, mask), mask, checks, error);
}

bool can_generate(struct arena *arena, const struct mask *mask, struct error *error)
{
    struct tags missing = mask->with;
    bool has_case = tags_count(&mask->without) == 0;
    for (uint64_t seed = 0; seed < TRIES_TO_PROBE && (!has_case || tags_count(&missing) > 0);
         seed++) {
        struct tags found;
        if (score(choices_from_seed(seed), mask, &found) >= 0) {
            has_case = true;
            tags_remove(&missing, &found);
        }
    }
    if (!has_case)
        return FAIL(error, "no generated case is without %s", tags_write(arena, &mask->without));
    return tags_count(&missing) == 0 ||
           FAIL(error, "no generated case has %s, with this profile, device and --without",
                tags_write(arena, &missing));
}

struct test_case *generate_case(struct arena *arena, struct choices choices,
                                const struct mask *mask, struct error *error)
{
    size_t checks = 0;
    return check_case(arena, generate(arena, choices, mask, &checks, error), error);
}

static struct note origin_note(struct arena *arena, uint64_t seed, const struct mask *mask)
{
    return (struct note){"origin", arena_format(arena, "gen --seed %" PRIu64 " --mask %s", seed,
                                                mask_write(arena, mask))};
}

struct test_case *generate_from_seed(struct arena *arena, uint64_t seed, const struct mask *mask,
                                     struct error *error)
{
    const struct note origin = origin_note(arena, seed, mask);
    struct test_case *test = generate_case(arena, choices_from_seed(seed), mask, error);
    if (test)
        APPEND(arena, test->notes, origin);
    else
        error_set(error, 0, "a bug in spirvet's generators, with %s: %s", origin.value,
                  error->message);
    return test;
}

struct test_case *generate_unchecked_from(struct arena *arena, struct choices choices,
                                          const struct mask *mask, size_t *checks)
{
    struct error error;
    struct test_case *test = generate(arena, choices, mask, checks, &error);
    assert(test && "what the builder encodes also parses");
    return test;
}

struct test_case *generate_unchecked(struct arena *arena, uint64_t seed, const struct mask *mask,
                                     size_t *checks)
{
    struct test_case *test = generate_unchecked_from(arena, choices_from_seed(seed), mask, checks);
    APPEND(arena, test->notes, origin_note(arena, seed, mask));
    return test;
}
