// Decides whether a failure is new, and moves it through the queue into the findings.
#include "corpus/store/catalog.h"

#include "case/file/case_file.h"

#include <inttypes.h>

#include <xxhash.h>

struct match catalog_explain(const struct catalog *catalog, const struct finding *form)
{
    struct match best = {NULL, KINSHIP_NONE};
    for (size_t i = 0; i < catalog->findings.count && best.kinship != KINSHIP_SAME; i++) {
        struct finding *general = catalog->findings.items[i];
        const enum kinship kinship =
            general->is_primary && general != form ? finding_kinship(form, general) : KINSHIP_NONE;
        if (kinship == KINSHIP_NONE || !findings_share_target(form, general))
            continue;
        if (kinship > best.kinship || signatures_are_akin(form->signature, general->signature))
            best = (struct match){general, kinship};
    }
    return best;
}

struct finding *catalog_waiting(const struct catalog *catalog, const struct finding *failure)
{
    for (size_t i = 0; i < catalog->findings.count; i++) {
        struct finding *queued = catalog->findings.items[i];
        if (queued->is_minimised || queued->is_set_aside ||
            !same_string(queued->signature, failure->signature) ||
            !findings_share_target(queued, failure))
            continue;
        // One that a known bug is likely to explain can wait long, and must not hide a new one.
        const struct finding *general = catalog_explain(catalog, queued).finding;
        if (!general || has_all_features(failure->features, general->trigger.needs) ||
            catalog_explain(catalog, failure).finding == general)
            return queued;
    }
    return NULL;
}

static struct finding describe(struct arena *arena, const struct evidence *evidence, size_t index,
                               const char *signature, const char *file)
{
    const struct target *target = evidence->targets->items[index];
    const struct verdict *verdict = &evidence->results[index].verdict;
    const feature_set features = case_features(evidence->test);
    return (struct finding){.file = file,
                            .target = target->name,
                            .driver = target_describe(arena, target),
                            .driver_id = target->driver_id,
                            .route = route_name(target->route),
                            .in_opencl_c = verdict->in_opencl_c ? verdict->in_opencl_c : "",
                            .signature = signature,
                            .outcome = verdict->outcome,
                            .class = verdict->class,
                            .is_suspect = verdict->is_suspect,
                            .is_minimised = !starts_with(file, "queue/"),
                            .is_primary = index == evidence->accused,
                            .features = features,
                            .trigger = evidence->trigger ? *evidence->trigger
                                                         : (struct trigger){.needs = features},
                            .repeats = evidence->repeats,
                            .builds = evidence->builds,
                            .instructions = evidence->test->module.code.count,
                            .is_own = true};
}

// The name of the file, or NULL on an error.
static const char *write_case(struct catalog *catalog, const struct evidence *evidence,
                              const char *signature, bool is_minimised, struct error *error)
{
    struct arena arena = {0};
    uint64_t hash = case_hash(evidence->test);
    if (!is_minimised) {
        // One case can wait for several targets, and be minimised for each at its own time.
        const struct target *target = evidence->targets->items[evidence->accused];
        const char *owner =
            arena_format(&arena, "%s\n%s\n%s", target->label, target->driver_id, signature);
        hash = XXH64(owner, strlen(owner), hash);
    }
    const char *file = arena_format(&catalog->arena, "%s/%016" PRIx64 ".spvasm",
                                    is_minimised ? "findings" : "queue", hash);
    const char *text = evidence_write(&arena, evidence, signature);
    const bool is_stored = catalog_write_case(catalog, file, text, error);
    arena_free(&arena);
    return is_stored ? file : NULL;
}

struct finding *catalog_enqueue(struct catalog *catalog, const struct evidence *evidence,
                                const char *signature, struct error *error)
{
    const char *file = write_case(catalog, evidence, signature, false, error);
    if (!file)
        return NULL;
    const struct finding finding =
        describe(&catalog->arena, evidence, evidence->accused, signature, file);
    struct finding *added = catalog_add(catalog, &finding);
    finding_count_hits(added, 1);
    return added;
}

static void retire_queued_file(struct catalog *catalog, const struct finding *queued)
{
    APPEND(&catalog->arena, catalog->retired, queued->file);
}

static bool replace(struct catalog *catalog, struct finding *queued,
                    const struct evidence *evidence, bool is_minimised, struct error *error)
{
    const char *file = write_case(catalog, evidence, queued->signature, is_minimised, error);
    if (!file)
        return false;
    if (!same_string(file, queued->file))
        retire_queued_file(catalog, queued);
    struct finding next =
        describe(&catalog->arena, evidence, evidence->accused, queued->signature, file);
    next.target = queued->target;
    next.driver_id = queued->driver_id;
    next.in_opencl_c = arena_strdup(&catalog->arena, next.in_opencl_c);

    finding_widen_dates(&next, queued);
    next.hits = queued->hits;
    next.own_hits = queued->own_hits;
    *queued = next;
    return true;
}

bool catalog_checkpoint(struct catalog *catalog, struct finding *queued,
                        const struct evidence *evidence, struct error *error)
{
    return replace(catalog, queued, evidence, false, error);
}

static bool has_row(const struct catalog *catalog, const char *file, const struct target *target)
{
    for (size_t i = 0; i < catalog->findings.count; i++) {
        const struct finding *finding = catalog->findings.items[i];
        if (same_string(finding->file, file) && finding_is_about(finding, target))
            return true;
    }
    return false;
}

static void add_other_targets(struct catalog *catalog, const struct evidence *evidence,
                              const char *file)
{
    for (size_t t = 0; t < evidence->targets->count; t++) {
        const struct verdict *verdict = &evidence->results[t].verdict;
        if (!outcome_is_failure(verdict->outcome) || verdict->outcome == OUTCOME_FLAKY ||
            verdict->fails_control || has_row(catalog, file, evidence->targets->items[t]))
            continue;
        const struct finding other =
            describe(&catalog->arena, evidence, t, verdict->signatures.items[0], file);
        finding_count_hits(catalog_add(catalog, &other), 1);
    }
}

// The file was tried on this target before it was minimised for it too.
static void drop_repeats(struct catalog *catalog, const struct finding *primary)
{
    for (size_t i = catalog->findings.count; i-- > 0;) {
        const struct finding *row = catalog->findings.items[i];
        if (!row->is_primary && same_string(row->file, primary->file) &&
            findings_share_target(row, primary))
            REMOVE_AT(catalog->findings, i);
    }
}

// Another symptom, another way in or a stronger claim is worth a file.
static bool adds_nothing(const struct finding *form, const struct finding *known)
{
    const feature_set needs = known->trigger.needs;
    return known->is_primary && known->is_minimised && findings_share_target(form, known) &&
           signatures_are_akin(form->signature, known->signature) && form->class >= known->class &&
           (form->trigger.needs == needs || (has_all_features(form->trigger.needs, needs) &&
                                             finding_kinship(form, known) == KINSHIP_SAME));
}

struct finding *catalog_promote(struct catalog *catalog, struct finding *queued,
                                const struct evidence *evidence, struct error *error)
{
    struct arena arena = {0};
    const struct finding minimal =
        describe(&arena, evidence, evidence->accused, queued->signature, "findings/");
    struct finding *known = NULL;
    for (size_t i = 0; i < catalog->findings.count && !known; i++)
        if (adds_nothing(&minimal, catalog->findings.items[i]))
            known = catalog->findings.items[i];
    arena_free(&arena);
    if (known) {
        if (known->trigger.samples == 0 && known->trigger.needs == minimal.trigger.needs)
            known->trigger = minimal.trigger;
        catalog_absorb(catalog, queued, known);
        return known;
    }
    if (!replace(catalog, queued, evidence, true, error))
        return NULL;
    drop_repeats(catalog, queued);
    add_other_targets(catalog, evidence, queued->file);
    return queued;
}

void catalog_absorb(struct catalog *catalog, struct finding *queued, struct finding *general)
{
    finding_count_hits(general, queued->own_hits);
    general->hits += queued->hits - queued->own_hits;
    finding_widen_dates(general, queued);
    retire_queued_file(catalog, queued);
    for (size_t i = catalog->findings.count; i-- > 0;)
        if (catalog->findings.items[i] == queued)
            REMOVE_AT(catalog->findings, i);
}
