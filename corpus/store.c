// Decides whether a failure is new, and moves it through the queue into the findings.
#include "corpus/catalog.h"

#include "case/case_file.h"
#include "support/files.h"

#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

static bool is_about(const struct finding *finding, const struct target *target)
{
    return same_string(finding->target, target->name) &&
           same_string(finding->driver_id, target->driver_id) &&
           same_string(finding->route, route_name(target->route));
}

bool finding_is_for(const struct finding *finding, const struct target *target)
{
    return finding->is_primary && is_about(finding, target);
}

bool findings_share_target(const struct finding *a, const struct finding *b)
{
    return same_string(a->target, b->target) && same_string(a->driver_id, b->driver_id) &&
           same_string(a->route, b->route);
}

struct finding *catalog_match(const struct catalog *catalog, const struct target *target,
                              const char *signature, feature_set features)
{
    struct finding *best = NULL;
    for (size_t i = 0; i < catalog->findings.count; i++) {
        struct finding *finding = catalog->findings.items[i];
        if (!finding_is_for(finding, target) || finding->is_set_aside ||
            !same_string(finding->signature, signature))
            continue;
        if (finding->is_minimised && (finding->needs & ~features) == 0)
            return finding;
        // Until it is minimised, nobody knows what a failure needs.
        if (!finding->is_minimised)
            best = finding;
    }
    return best;
}

void finding_count_hits(struct finding *finding, uint64_t hits)
{
    finding->hits += hits;
    finding->own_hits += hits;
    finding->is_own = true;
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
                            .needs = features,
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
    const char *path = catalog_path(&arena, catalog, file);
    const char *text = evidence_write(&arena, evidence, signature);
    const bool is_stored = file_exists(path) || file_write(path, text, strlen(text), error);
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

static void delete_queued_file(struct catalog *catalog, const struct finding *queued)
{
    unlink(catalog_path(&catalog->arena, catalog, queued->file));
}

static bool replace(struct catalog *catalog, struct finding *queued,
                    const struct evidence *evidence, bool is_minimised, struct error *error)
{
    const char *file = write_case(catalog, evidence, queued->signature, is_minimised, error);
    if (!file)
        return false;
    if (!same_string(file, queued->file))
        delete_queued_file(catalog, queued);
    struct finding next =
        describe(&catalog->arena, evidence, evidence->accused, queued->signature, file);
    next.target = queued->target;
    next.driver_id = queued->driver_id;
    next.in_opencl_c = arena_strdup(&catalog->arena, next.in_opencl_c);
    next.needs &= queued->needs;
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
        if (same_string(finding->file, file) && is_about(finding, target))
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

struct finding *catalog_promote(struct catalog *catalog, struct finding *queued,
                                const struct evidence *evidence, struct error *error)
{
    struct finding *known = catalog_match(catalog, evidence->targets->items[evidence->accused],
                                          queued->signature, case_features(evidence->test));
    if (!known || !known->is_minimised) {
        if (!replace(catalog, queued, evidence, true, error))
            return NULL;
        drop_repeats(catalog, queued);
        add_other_targets(catalog, evidence, queued->file);
        return queued;
    }
    // It was queued for lack of a feature that the finding, as now appears, can do without.
    known->needs &= queued->needs;
    finding_count_hits(known, queued->own_hits);
    known->hits += queued->hits - queued->own_hits;
    delete_queued_file(catalog, queued);
    catalog_forget(catalog, queued);
    return known;
}

void catalog_forget(struct catalog *catalog, const struct finding *finding)
{
    for (size_t i = catalog->findings.count; i-- > 0;)
        if (catalog->findings.items[i] == finding)
            REMOVE_AT(catalog->findings, i);
}
