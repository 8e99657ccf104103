#include "corpus/store/finding.h"

#include "support/order.h"

#include <time.h>

enum { SYMPTOMS_OF_SCATTERED = 4, LEAST_SAMPLES = 4 };

struct finding finding_of_failure(const struct target *target, const char *signature,
                                  feature_set features)
{
    return (struct finding){.target = target->name,
                            .driver_id = target->driver_id,
                            .route = route_name(target->route),
                            .signature = signature,
                            .is_primary = true,
                            .features = features,
                            .trigger.needs = features};
}

bool finding_is_about(const struct finding *finding, const struct target *target)
{
    return same_string(finding->target, target->name) &&
           same_string(finding->driver_id, target->driver_id) &&
           same_string(finding->route, route_name(target->route));
}

bool finding_is_for(const struct finding *finding, const struct target *target)
{
    return finding->is_primary && finding_is_about(finding, target);
}

bool findings_share_target(const struct finding *a, const struct finding *b)
{
    return same_string(a->target, b->target) && same_string(a->driver_id, b->driver_id) &&
           same_string(a->route, b->route);
}

void finding_count_hits(struct finding *finding, uint64_t hits)
{
    finding->hits += hits;
    finding->own_hits += hits;
    finding->is_own = true;
    const int64_t now = time(NULL);
    finding_widen_dates(finding, &(struct finding){.first_seen = now, .last_seen = now});
}

void finding_widen_dates(struct finding *finding, const struct finding *other)
{
    if (!finding->first_seen || (other->first_seen && other->first_seen < finding->first_seen))
        finding->first_seen = other->first_seen;
    finding->last_seen = MAX(finding->last_seen, other->last_seen);
}

bool signatures_are_akin(const char *a, const char *b)
{
    return same_string(a, b) || (signature_is_wrong_value(a) && signature_is_wrong_value(b));
}

bool trigger_is_sharp(const struct trigger *trigger)
{
    return trigger->samples >= LEAST_SAMPLES && 4 * trigger->alike >= 3 * trigger->samples;
}

// Most cases with the features do not fail in this way, so there is room for a second bug.
static bool is_loose(const struct trigger *trigger)
{
    return 2 * trigger->alike <= trigger->samples;
}

// A sample that failed in another way may have met another bug first, so it counts for neither
// side.
static bool usually_fails_alike(const struct trigger *trigger)
{
    return !is_loose(trigger) || (trigger->alike >= LEAST_SAMPLES &&
                                  trigger->alike > 2 * (trigger->samples - trigger->failures));
}

// Mostly in the finding's way, but counting the other ways too.
static bool nearly_always_fails(const struct trigger *trigger)
{
    return trigger->samples >= LEAST_SAMPLES && !is_loose(trigger) &&
           4 * trigger->failures >= 3 * trigger->samples;
}

bool trigger_is_scattered(const struct trigger *trigger)
{
    return trigger->symptoms >= SYMPTOMS_OF_SCATTERED && is_loose(trigger) &&
           6 * trigger->failures >= 5 * trigger->samples;
}

static bool fail_in_one_call(const struct finding *a, const struct finding *b)
{
    const size_t place = strcspn(a->signature, ":");
    return strcspn(b->signature, ":") == place && strncmp(a->signature, b->signature, place) == 0;
}

// Memory that one bug has damaged gives way in different places.
static bool may_wander(const struct finding *form, const struct finding *general)
{
    return signature_is_bare_fault(form->signature) &&
           signature_is_bare_fault(general->signature) && fail_in_one_call(form, general) &&
           general->trigger.needs != 0 && 4 * general->trigger.failures > general->trigger.samples;
}

// The call refuses nearly every case with the trigger anyway, and its words depend on what the case
// goes on to do.
static bool may_be_reworded(const struct finding *form, const struct finding *general)
{
    return signature_is_refusal(form->signature) && signature_is_refusal(general->signature) &&
           fail_in_one_call(form, general) && general->trigger.needs != 0 &&
           nearly_always_fails(&general->trigger);
}

// Where few cases with a trigger fail, experiments cannot show which features are needless. Which
// scalars a case has, how it passes and reads them, and the minimiser's stand-ins are then the
// likeliest to be chance.
static bool differs_by_chance(const struct finding *form, const struct finding *general)
{
    const feature_set incidental =
        FEATURE_BIT(FEATURE_INT8) | FEATURE_BIT(FEATURE_INT16) | FEATURE_BIT(FEATURE_INT64) |
        FEATURE_BIT(FEATURE_HALF) | FEATURE_BIT(FEATURE_FLOAT) | FEATURE_BIT(FEATURE_DOUBLE) |
        FEATURE_BIT(FEATURE_DIRECT_STRUCT) | FEATURE_BIT(FEATURE_BYVAL_STRUCT) |
        FEATURE_BIT(FEATURE_UNALIGNED_ACCESS) | FEATURE_BIT(FEATURE_AGGREGATE_ACCESS) |
        FEATURE_BIT(FEATURE_VARIABLE) | FEATURE_BIT(FEATURE_NULL) | FEATURE_BIT(FEATURE_UNDEF);
    const feature_set core = general->trigger.needs & ~incidental;
    return (core & ~emergent_features) != 0 && has_all_features(form->trigger.needs, core) &&
           general->trigger.samples > 0 && is_loose(&general->trigger) &&
           !trigger_is_sharp(&form->trigger);
}

// Where the generators seldom reach a trigger, or it predicts the failure poorly, it keeps features
// that no experiment could rule out.
static bool is_mostly_shared(const struct finding *form, const struct finding *general)
{
    const feature_set needs = general->trigger.needs;
    const bool is_vague = general->trigger.samples < LEAST_SAMPLES ||
                          (form->is_minimised && !trigger_is_sharp(&general->trigger));
    return is_vague && !trigger_is_sharp(&form->trigger) &&
           same_string(form->signature, general->signature) &&
           3 * count_features(form->trigger.needs & needs) >= 2 * count_features(needs);
}

enum kinship finding_kinship(const struct finding *form, const struct finding *general)
{
    const feature_set needs = general->trigger.needs;
    const bool is_within = has_all_features(form->trigger.needs, needs);
    const bool overlaps = (form->trigger.needs & needs & ~emergent_features) != 0;
    if (!general->is_minimised || !(is_within || overlaps))
        return KINSHIP_NONE;
    const bool is_akin = signatures_are_akin(form->signature, general->signature);
    // One place in the driver can be reached in ways that our features do not sum up.
    if (is_akin && signature_is_precise(general->signature))
        return is_within || form->is_minimised ? KINSHIP_SAME : KINSHIP_LIKELY;
    if (!is_within)
        return is_akin && (differs_by_chance(form, general) || is_mostly_shared(form, general))
                   ? KINSHIP_LIKELY
                   : KINSHIP_NONE;
    // A wrong value that needs nothing would stand for every other.
    if (is_akin && usually_fails_alike(&general->trigger) &&
        (needs != 0 || !signature_is_wrong_value(general->signature)))
        return KINSHIP_SAME;
    if (may_be_reworded(form, general))
        return KINSHIP_LIKELY;
    const bool stands_out = trigger_is_sharp(&form->trigger) && form->trigger.needs != needs;
    if (stands_out && general->trigger.samples > 0)
        return KINSHIP_NONE;
    // A wrong value that serves as an index or a length turns into a stray write.
    const bool may_stray = needs != 0 && signature_is_wrong_value(general->signature) &&
                           signature_is_mismatch(form->signature);
    return is_akin || may_stray || trigger_is_scattered(&general->trigger) ||
                   may_wander(form, general)
               ? KINSHIP_LIKELY
               : KINSHIP_NONE;
}

int finding_compare_generality(const struct finding *a, const struct finding *b)
{
    const int orders[] = {b->is_minimised - a->is_minimised,
                          count_features(a->trigger.needs) - count_features(b->trigger.needs),
                          trigger_is_scattered(&b->trigger) - trigger_is_scattered(&a->trigger),
                          compare_numbers(a->class, b->class),
                          compare_numbers(a->instructions, b->instructions),
                          strcmp(a->file, b->file)};
    return first_order(orders, COUNT_OF(orders));
}
