#include "fuzzers/campaign/experiments.h"

#include "generators/generate.h"

enum {
    // At generating a sample. Past them, there is taken to be no such case.
    LEAST_ATTEMPTS = 400,
    MOST_ATTEMPTS = 4000,
    LEAST_UNANIMOUS = 3,
    // How many of the other features a sample may use. With few, another bug seldom comes along.
    FEW_OTHERS_PERCENT = 25,
};

struct experiment {
    feature_set with, without;
    uint32_t others_percent;
    uint32_t samples;
    bool takes_any;  // failure as alike
    bool is_hasty;   // each sample runs once
    uint32_t enough; // alike failures: it ends as soon as it is clear whether they come. 0 for all.
};

struct observations {
    struct trigger counts;
    feature_set in_all_alike, in_any_pass;
    const struct test_case *witness;
};

static bool has_other_trigger(const struct laboratory *laboratory, feature_set features,
                              feature_set wanted)
{
    for (size_t k = 0; k < laboratory->known_count; k++)
        if (has_all_features(features, laboratory->known[k]) &&
            !has_all_features(wanted, laboratory->known[k]))
            return true;
    return false;
}

static struct mask draw_mask(const struct laboratory *laboratory,
                             const struct experiment *experiment, uint64_t seed,
                             uint32_t others_percent)
{
    struct choices choices = choices_from_seed(~seed);
    // What all samples have had is likely to be what lets the generators reach the wanted features.
    feature_set allowed = experiment->with | (laboratory->drawn ? laboratory->in_all_drawn : 0);
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        if (choose_percent(&choices, others_percent))
            allowed |= FEATURE_BIT(f);
    struct mask mask = laboratory->mask;
    mask.features &= allowed & ~experiment->without;
    mask.wanted = experiment->with;
    return mask;
}

static const struct test_case *draw_sample(struct arena *arena, struct laboratory *laboratory,
                                           const struct experiment *experiment)
{
    const uint64_t usual =
        laboratory->drawn ? laboratory->attempts / laboratory->drawn : MOST_ATTEMPTS;
    const uint64_t most = MIN(LEAST_ATTEMPTS + 10 * usual, MOST_ATTEMPTS);
    for (uint64_t attempt = 1; attempt <= most; attempt++) {
        const uint64_t seed = laboratory->seed++;
        // A case that is hard to come by may need more of the other features.
        const uint32_t others_percent =
            (uint32_t)MIN(experiment->others_percent + attempt / 4, 100);
        const struct mask mask = draw_mask(laboratory, experiment, seed, others_percent);
        struct arena scratch = {0};
        size_t checks = 0;
        const struct test_case *test = generate_unchecked(&scratch, seed, &mask, &checks);
        const feature_set features = case_features(test);
        const bool fits = checks > 0 && has_all_features(features, experiment->with) &&
                          !(features & experiment->without) &&
                          !has_other_trigger(laboratory, features, experiment->with);
        test = fits ? case_copy(arena, test) : NULL;
        arena_free(&scratch);
        if (test) {
            laboratory->in_all_drawn =
                laboratory->drawn++ ? laboratory->in_all_drawn & features : features;
            laboratory->attempts += attempt;
            return test;
        }
    }
    return NULL;
}

static void add_symptom(struct arena *arena, struct strings *symptoms, const char *signature)
{
    for (size_t s = 0; s < symptoms->count; s++)
        if (signatures_are_akin(symptoms->items[s], signature))
            return;
    APPEND(arena, *symptoms, signature);
}

static bool is_decided(const struct experiment *experiment, const struct trigger *counts)
{
    const uint32_t left = experiment->samples - counts->samples;
    return left == 0 || (experiment->enough > 0 && (counts->alike >= experiment->enough ||
                                                    counts->alike + left < experiment->enough));
}

// Where samples are hard to come by, a few will do if all of them fail.
static bool has_enough(const struct experiment *experiment, const struct trigger *counts)
{
    return counts->alike >= MAX(experiment->enough, 1) ||
           (counts->alike == counts->samples && counts->samples >= LEAST_UNANIMOUS);
}

static bool is_alike(const struct laboratory *laboratory, const struct experiment *experiment,
                     const char *signature)
{
    return *signature &&
           (experiment->takes_any || signatures_are_akin(signature, laboratory->signature));
}

static struct observations observe(struct arena *arena, struct laboratory *laboratory,
                                   struct experiment experiment)
{
    struct observations found = {.counts.needs = experiment.with, .in_all_alike = ALL_FEATURES};
    struct strings symptoms = {0};
    const struct test_case *test = NULL;
    while (!laboratory->has_ended && !is_decided(&experiment, &found.counts) &&
           (test = draw_sample(arena, laboratory, &experiment))) {
        const struct sampling sampling = {laboratory->distrusts_used_workers, !experiment.is_hasty};
        const char *signature = laboratory->run(laboratory->context, arena, test, sampling);
        if (!signature) {
            laboratory->has_ended = true;
            break;
        }
        found.counts.samples++;
        if (!*signature) {
            found.in_any_pass |= case_features(test);
            continue;
        }
        found.counts.failures++;
        add_symptom(arena, &symptoms, signature);
        if (is_alike(laboratory, &experiment, signature)) {
            found.counts.alike++;
            found.in_all_alike &= case_features(test);
            found.witness = test;
        }
    }
    found.counts.symptoms = (uint32_t)symptoms.count;
    return found;
}

// A worker that an earlier case has spoilt fails on anything, which would make every feature seem
// needless. So failures that count are vouched for by a fresh worker.
static struct observations conduct(struct arena *arena, struct laboratory *laboratory,
                                   struct experiment experiment)
{
    const struct observations found = observe(arena, laboratory, experiment);
    if (!has_enough(&experiment, &found.counts) || laboratory->distrusts_used_workers ||
        signature_is_precise(laboratory->signature))
        return found;
    const char *again = laboratory->run(laboratory->context, arena, found.witness,
                                        (struct sampling){.is_fresh = true, .is_patient = true});
    laboratory->has_ended |= !again;
    if (again && *again)
        return found;
    laboratory->distrusts_used_workers = true;
    return observe(arena, laboratory, experiment);
}

// Whether a few samples failed for something that only they have: that would be another bug.
static bool is_confounded(const struct observations *found)
{
    return 3 * found->counts.alike < 2 * found->counts.samples &&
           found->counts.failures < found->counts.samples &&
           (found->in_all_alike & ~found->in_any_pass) != 0;
}

// Drops each feature without which the experiment still gets enough failures.
static feature_set drop_needless(struct arena *arena, struct laboratory *laboratory,
                                 struct experiment experiment)
{
    feature_set features = experiment.with;
    // A feature that others imply cannot be tried until they are gone.
    feature_set untried = features;
    for (feature_set before = 0; before != features;) {
        before = features;
        for (size_t f = 0; f < FEATURE_COUNT; f++) {
            if (!HAS_FEATURE(untried & features, f))
                continue;
            experiment.without = FEATURE_BIT(f);
            experiment.with = features & ~experiment.without;
            struct observations found = conduct(arena, laboratory, experiment);
            // What emerges from a feature may have to go with it.
            if (found.counts.samples == 0 && !HAS_FEATURE(emergent_features, f) &&
                (features & emergent_features)) {
                experiment.with &= ~emergent_features;
                found = conduct(arena, laboratory, experiment);
            }
            if (found.counts.samples > 0)
                untried &= ~experiment.without;
            if (has_enough(&experiment, &found.counts) && !is_confounded(&found))
                features &= found.in_all_alike;
        }
    }
    return features;
}

// A feature goes only if cases without it fail nearly as often. A trigger that is too narrow costs
// a second finding; one that is too wide hides other bugs.
static uint32_t enough_failures(struct arena *arena, struct laboratory *laboratory,
                                struct experiment experiment)
{
    const uint32_t least = MAX(experiment.samples / 3, 2);
    // A failure in the same place in the driver's code is seldom a coincidence.
    if (signature_is_precise(laboratory->signature))
        return least;
    const struct trigger base = conduct(arena, laboratory, experiment).counts;
    const uint32_t usual =
        base.samples ? base.alike * experiment.samples / base.samples : experiment.samples;
    return MAX(2 * usual / 3, least);
}

// With cases as a campaign makes them.
static struct trigger measure(struct arena *arena, struct laboratory *laboratory, feature_set needs)
{
    const struct experiment experiment = {.with = needs,
                                          .is_hasty = true,
                                          .others_percent = 100,
                                          .samples = laboratory->samples * 4 / 3};
    return conduct(arena, laboratory, experiment).counts;
}

struct trigger learn_trigger(struct laboratory *laboratory, feature_set features)
{
    struct arena arena = {0};
    struct experiment experiment = {
        .with = features, .others_percent = FEW_OTHERS_PERCENT, .samples = laboratory->samples};
    experiment.enough = enough_failures(&arena, laboratory, experiment);
    struct trigger trigger =
        measure(&arena, laboratory, drop_needless(&arena, laboratory, experiment));
    // The signature is then only one symptom, and what matters is whether a case fails at all.
    if (trigger_is_scattered(&trigger)) {
        experiment.with = trigger.needs;
        experiment.takes_any = true;
        experiment.samples /= 2;
        experiment.enough = experiment.samples - 1;
        const feature_set needs = drop_needless(&arena, laboratory, experiment);
        const struct trigger wider =
            needs == trigger.needs ? trigger : measure(&arena, laboratory, needs);
        if (trigger_is_scattered(&wider))
            trigger = wider;
    }
    arena_free(&arena);
    return laboratory->has_ended ? (struct trigger){.needs = trigger.needs} : trigger;
}

const struct test_case *find_witness(struct arena *arena, struct laboratory *laboratory,
                                     feature_set needs, feature_set unwanted)
{
    const struct experiment experiment = {.with = needs,
                                          .without = unwanted,
                                          .others_percent = FEW_OTHERS_PERCENT,
                                          .samples = laboratory->samples / 2,
                                          .enough = 1};
    return conduct(arena, laboratory, experiment).witness;
}
