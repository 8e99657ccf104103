#include "case/spirv_tools.h"
#include "generators/generator.h"

#include <assert.h>
#include <inttypes.h>

static const struct family {
    void (*add_check)(struct generator *generator);
    feature_set needs_any;
    feature_set needs_all;
    uint32_t weight;
} families[] = {
    {add_struct_parameter_check,
     FEATURE_BIT(FEATURE_DIRECT_STRUCT) | FEATURE_BIT(FEATURE_BYVAL_STRUCT), 0, 2},
    {add_padded_composite_check, FEATURE_BIT(FEATURE_SPEC_AGGREGATE),
     FEATURE_BIT(FEATURE_SPEC_CONSTANT) | FEATURE_BIT(FEATURE_INT8), 1},
    {add_shared_spec_id_check, FEATURE_BIT(FEATURE_SHARED_SPEC_ID),
     FEATURE_BIT(FEATURE_SPEC_CONSTANT), 1},
    {add_spec_operation_check, NEEDS(SPEC_OP), NEEDS(SPEC_CONSTANT), 3},
    {add_spec_length_check, NEEDS(SPEC_LENGTH),
     NEEDS(SPEC_CONSTANT) | NEEDS(ARRAY) | NEEDS(VARIABLE), 1},
};

static void add_check(struct generator *generator)
{
    uint32_t weights[COUNT_OF(families)];
    uint32_t total = 0;
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        const struct family *family = &families[f];
        const bool is_allowed = (generator->features & family->needs_any) != 0 &&
                                (generator->features & family->needs_all) == family->needs_all;
        weights[f] = is_allowed ? family->weight : 0;
        total += weights[f];
    }
    if (total > 0)
        families[choose_weighted(generator->choices, weights, COUNT_OF(weights))].add_check(
            generator);
}

static uint32_t choose_version(struct choices *choices, uint32_t il_versions)
{
    uint32_t weights[NEWEST_SPIRV_MINOR + 1];
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++)
        weights[minor] = il_versions >> minor & 1U;
    return SPIRV_VERSION(choose_weighted(choices, weights, COUNT_OF(weights)));
}

// A driver that fails on a common feature would hide all else. So each case goes without some.
static feature_set choose_features(struct choices *choices, feature_set allowed)
{
    const feature_set whole_families =
        FEATURE_BIT(FEATURE_DIRECT_STRUCT) | FEATURE_BIT(FEATURE_BYVAL_STRUCT) |
        FEATURE_BIT(FEATURE_SPEC_CONSTANT) | FEATURE_BIT(FEATURE_SHARED_SPEC_ID);
    feature_set features = whole_families;
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        if (!HAS_FEATURE(emergent_features, f) && choose_percent(choices, 85))
            features |= FEATURE_BIT(f);
    return features & allowed;
}

static struct test_case *finish_unchecked(struct generator *generator, struct error *error)
{
    struct arena *arena = generator->arena;
    struct test_case *test = NEW(arena, struct test_case, 1);
    test->launch = generator->sets;
    APPEND(arena, test->launch.steps, (struct step){.kind = STEP_BUILD, .options = ""});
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

static struct test_case *generate(struct arena *arena, struct choices choices,
                                  const struct mask *mask, size_t *checks, struct error *error)
{
    struct builder builder =
        builder_new(arena, choose_version(&choices, mask->il_versions), mask->address_bits);
    struct generator generator = {.arena = arena,
                                  .choices = &choices,
                                  .features = choose_features(&choices, mask->features) |
                                              (mask->wanted & mask->features),
                                  .wanted = mask->wanted,
                                  .parameter_limit = mask->parameter_bytes,
                                  .builder = &builder};
    // Mostly one of each: a batch gives a check its neighbours, and a small case shrinks sooner.
    const uint32_t kernels = 1 + choose_weighted(&choices, (const uint32_t[]){60, 3, 1}, 3);
    for (uint32_t k = 0; k < kernels; k++) {
        generator.kernel = (struct kernel){.widens = choose_percent(&choices, 40)};
        const uint32_t count = 1 + choose_weighted(&choices, (const uint32_t[]){54, 7, 2, 1}, 4);
        for (uint32_t c = 0; c < count; c++)
            add_check(&generator);
        finish_kernel(&generator);
    }
    group_decorations(&generator);
    *checks = generator.checks;
    return finish_unchecked(&generator, error);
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

struct test_case *generate_unchecked(struct arena *arena, uint64_t seed, const struct mask *mask,
                                     size_t *checks)
{
    struct error error;
    struct test_case *test = generate(arena, choices_from_seed(seed), mask, checks, &error);
    assert(test && "what the builder encodes also parses");
    APPEND(arena, test->notes, origin_note(arena, seed, mask));
    return test;
}
