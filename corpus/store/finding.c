#include "corpus/store/finding.h"

#include "oracle/logs/crash_report.h"
#include "support/order.h"

bool findings_include(struct findings findings, const struct finding *finding)
{
    for (size_t f = 0; f < findings.count; f++)
        if (findings.items[f] == finding)
            return true;
    return false;
}

const char *telling_detail(const struct signature *signature, enum backend backend)
{
    // What is said of a transform's output comes from spirvet, and fits any tool.
    if (backend == BACKEND_TRANSFORM && ends_with(signature->reason, " output"))
        return NULL;
    const bool is_telling = signature_names_place(signature) || signature->kind == DETAIL_LOG;
    return is_telling && !starts_with(signature->detail, MEMORY_MARKER) ? signature->detail : NULL;
}

const char *phase_name(enum phase phase)
{
    static const char *const names[] = {
        [PHASE_NONE] = "",       [PHASE_LOAD] = "load",     [PHASE_SPECIALISE] = "specialise",
        [PHASE_BUILD] = "build", [PHASE_LAUNCH] = "launch", [PHASE_READ] = "read"};
    return names[phase];
}

const char *finding_notice(struct arena *arena, enum backend backend)
{
    return backend == BACKEND_NO_RESULTS
               ? arena_format(arena, "%s, and its shim or simulator could be the cause",
                              backend_notice(backend))
               : backend_notice(backend);
}

const struct finding *finding_root(const struct finding *finding)
{
    while (finding->original)
        finding = finding->original;
    return finding;
}

bool finding_is_for(const struct finding *finding, const struct target *target)
{
    return same_string(finding->target, target->name) &&
           same_string(finding->route, route_name(target->route));
}

bool sighting_is_mended(const struct sighting *sighting)
{
    return sighting && sighting->mended > MAX(sighting->failed, sighting->last_seen);
}

bool sighting_failed_replay(const struct sighting *sighting)
{
    return sighting->replayed && sighting->outcome != OUTCOME_PASS;
}

bool sighting_is_at_home(const struct finding *finding, const struct sighting *sighting)
{
    return same_string(finding->target, sighting->target) &&
           same_string(finding->route, sighting->route);
}

bool sighting_fails_elsewhere(const struct finding *finding, const struct sighting *sighting)
{
    return !sighting_is_at_home(finding, sighting) && sighting->outcome != OUTCOME_PASS &&
           !sighting->is_afterwards;
}

struct sighting *finding_sighting(const struct finding *finding, const char *target,
                                  const char *route, const char *driver_id)
{
    for (size_t i = 0; i < finding->sightings.count; i++) {
        struct sighting *sighting = &finding->sightings.items[i];
        if (same_string(sighting->driver_id, driver_id) && same_string(sighting->target, target) &&
            same_string(sighting->route, route))
            return sighting;
    }
    return NULL;
}

enum presence finding_presence(const struct finding *finding, const struct target *target,
                               uint64_t *symptom)
{
    const struct sighting *seen =
        finding_sighting(finding, target->name, route_name(target->route), target->driver_id);
    const bool has_failed = seen && sighting_failed_replay(seen);
    if (symptom)
        *symptom = has_failed ? seen->symptom : finding->symptom;
    if (sighting_is_mended(seen))
        return PRESENCE_PASSES;
    if (has_failed || (seen && seen->hits > 0) ||
        (finding_is_for(finding, target) && same_string(finding->driver_id, target->driver_id)))
        return PRESENCE_FAILS;
    return seen && seen->replayed ? PRESENCE_PASSES : PRESENCE_UNKNOWN;
}

const char *finding_symptom_key(struct arena *arena, const struct finding *finding)
{
    return arena_format(arena, "%s\n%s\n%s", finding->target, finding->route,
                        finding->outcome == OUTCOME_MISMATCH ? "" : finding->signature);
}

int compare_finding_ages(const struct finding *a, const struct finding *b)
{
    const int orders[] = {compare_numbers((uint64_t)a->rank, (uint64_t)b->rank),
                          strcmp(a->file, b->file)};
    return first_order(orders, COUNT_OF(orders));
}

int64_t earlier_time(int64_t a, int64_t b)
{
    return a && b ? MIN(a, b) : MAX(a, b);
}

static const char *copy_detail(struct arena *arena, const char *detail)
{
    return detail && *detail ? arena_strdup(arena, detail) : NULL;
}

// One failure outweighs any number of passes.
static bool outweighs(const struct sighting *a, const struct sighting *b)
{
    const int orders[] = {(a->outcome != OUTCOME_PASS) - (b->outcome != OUTCOME_PASS),
                          b->is_afterwards - a->is_afterwards,
                          compare_numbers((uint64_t)a->replayed, (uint64_t)b->replayed),
                          strcmp(a->signature, b->signature)};
    return first_order(orders, COUNT_OF(orders)) > 0;
}

struct sighting *finding_sight(struct arena *arena, struct finding *finding,
                               const struct sighting *news)
{
    struct sighting *sum = finding_sighting(finding, news->target, news->route, news->driver_id);
    if (!sum) {
        // Most findings have only one, so the list starts smaller than others.
        if (finding->sightings.capacity == 0) {
            finding->sightings.items = NEW(arena, struct sighting, 1);
            finding->sightings.capacity = 1;
        }
        APPEND(arena, finding->sightings,
               (struct sighting){.target = arena_strdup(arena, news->target),
                                 .route = arena_strdup(arena, news->route),
                                 .driver = arena_strdup(arena, news->driver),
                                 .driver_id = arena_strdup(arena, news->driver_id),
                                 .signature = "",
                                 .in_opencl_c = ""});
        sum = &finding->sightings.items[finding->sightings.count - 1];
    }
    sum->hits += news->hits;
    sum->first_seen = earlier_time(sum->first_seen, news->first_seen);
    sum->last_seen = MAX(sum->last_seen, news->last_seen);
    if (sighting_is_at_home(finding, sum)) {
        finding->hits += news->hits;
        finding->first_seen = earlier_time(finding->first_seen, news->first_seen);
        finding->last_seen = MAX(finding->last_seen, news->last_seen);
    }
    sum->has_passed |= news->mended || (news->replayed && news->outcome == OUTCOME_PASS);
    sum->failed = MAX(sum->failed, news->outcome == OUTCOME_PASS ? 0 : news->replayed);
    sum->mended = MAX(sum->mended, news->mended);
    if (news->replayed && (!sum->replayed || outweighs(news, sum))) {
        sum->is_afterwards = news->is_afterwards;
        sum->replayed = news->replayed;
        sum->outcome = news->outcome;
        sum->class = news->class;
        sum->is_suspect = news->is_suspect;
        sum->signature = arena_strdup(arena, news->signature);
        sum->in_opencl_c = arena_strdup(arena, news->in_opencl_c);
        sum->symptom = news->symptom;
        sum->backend = news->backend;
        sum->detail = copy_detail(arena, news->detail);
    }
    return sum;
}

void finding_take_pattern(struct arena *arena, struct finding *finding, const char *pattern,
                          feature_set needs, uint64_t revision)
{
    if (revision == 0 && *pattern) {
        finding->first_pattern = arena_strdup(arena, pattern);
        finding->first_needs = needs;
    }
    if (revision < finding->pattern_revision ||
        (revision > 0 && revision == finding->pattern_revision &&
         strcmp(pattern, finding->pattern) >= 0))
        return;
    finding->pattern = arena_strdup(arena, pattern);
    finding->needs = needs;
    finding->pattern_revision = revision;
}

void finding_take_facts(struct arena *arena, struct finding *finding, const struct finding *facts)
{
    finding->file = arena_strdup(arena, facts->file);
    finding->driver = arena_strdup(arena, facts->driver);
    finding->driver_id = arena_strdup(arena, facts->driver_id);
    finding->signature = arena_strdup(arena, facts->signature);
    finding->in_opencl_c = arena_strdup(arena, facts->in_opencl_c);
    finding->cures = (struct cures){copy_detail(arena, facts->cures.passes),
                                    copy_detail(arena, facts->cures.still_fails),
                                    copy_detail(arena, facts->cures.nearest_pass)};
    finding->symptom = facts->symptom;
    finding->backend = facts->backend;
    finding->detail = copy_detail(arena, facts->detail);
    finding->phase = facts->phase;
    finding->outcome = facts->outcome;
    // The first release stored hangs and shortages as violations.
    finding->class = facts->symptom
                         ? facts->class
                         : MAX(facts->class, strongest_class(facts->outcome, facts->signature));
    finding->is_suspect = facts->is_suspect;
    finding->features = facts->features;
    finding->repeats = facts->repeats;
    finding->samples = facts->samples;
    finding->instructions = facts->instructions;
    finding->builds = facts->builds;
    finding_take_pattern(arena, finding, facts->pattern, facts->needs, facts->pattern_revision);
}

void finding_bequeath_hits(struct arena *arena, struct finding *finding, struct finding *heir)
{
    for (size_t i = 0; i < finding->sightings.count; i++) {
        struct sighting hits = finding->sightings.items[i];
        if (hits.hits == 0 || !sighting_is_at_home(heir, &hits))
            continue;
        hits.replayed = 0;
        finding_sight(arena, heir, &hits);
        finding->sightings.items[i].hits = 0;
    }
    heir->own_hits += finding->own_hits;
    finding->hits = finding->own_hits = 0;
}
