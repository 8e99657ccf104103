#include "case/spirv_tools.h"
#include "generators/generator.h"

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
        if (!HAS_FEATURE(EMERGENT_FEATURES, f) && choose_percent(choices, 85))
            features |= FEATURE_BIT(f);
    return features & allowed;
}

struct test_case *finish_case(struct generator *generator, struct error *error)
{
    struct arena *arena = generator->arena;
    struct launch launch = generator->sets;
    APPEND(arena, launch.steps, (struct step){.kind = STEP_BUILD, .options = ""});
    for (size_t r = 0; r < generator->runs.steps.count; r++)
        APPEND(arena, launch.steps, generator->runs.steps.items[r]);
    struct module module;
    if (!spirv_parse(arena, builder_finish(generator->builder), &module, error))
        return NULL;
    return case_create_canonical(arena, &module, &launch, error);
}

struct test_case *generate_case(struct arena *arena, struct choices choices,
                                const struct mask *mask, struct error *error)
{
    struct builder builder =
        builder_new(arena, choose_version(&choices, mask->il_versions), mask->address_bits);
    struct generator generator = {.arena = arena,
                                  .choices = &choices,
                                  .features = choose_features(&choices, mask->features),
                                  .parameter_limit = mask->parameter_bytes,
                                  .builder = &builder};
    const uint32_t kernels = 1 + choose_weighted(&choices, (const uint32_t[]){12, 3, 1}, 3);
    for (uint32_t k = 0; k < kernels; k++) {
        generator.kernel = (struct kernel){.widens = choose_percent(&choices, 40)};
        const uint32_t checks = 1 + choose_weighted(&choices, (const uint32_t[]){8, 4, 3, 1}, 4);
        for (uint32_t c = 0; c < checks; c++)
            add_check(&generator);
        finish_kernel(&generator);
    }
    return finish_case(&generator, error);
}

struct test_case *generate_from_seed(struct arena *arena, uint64_t seed, const struct mask *mask,
                                     struct error *error)
{
    const char *origin =
        arena_format(arena, "--seed %" PRIu64 " --mask %s", seed, mask_write(arena, mask));
    struct test_case *test = generate_case(arena, choices_from_seed(seed), mask, error);
    if (test)
        APPEND(arena, test->notes, (struct note){"origin", arena_format(arena, "gen %s", origin)});
    else
        error_set(error, 0, "a bug in spirvet's generators, with %s: %s", origin, error->message);
    return test;
}
