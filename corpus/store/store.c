// Decides whether a failure is new, and moves it through the queue into the findings.
#include "corpus/store/catalog.h"

#include "case/file/case_file.h"

#include <inttypes.h>

#include <xxhash.h>

static struct finding describe(struct arena *arena, const struct evidence *evidence, size_t index,
                               const struct signature *signature, const char *file)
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
                            .signature = signature_text(arena, signature),
                            .symptom = signature_symptom(signature),
                            .outcome = verdict->outcome,
                            .class = verdict->class,
                            .is_suspect = verdict->is_suspect,
                            .is_minimised = !starts_with(file, "queue/"),
                            .is_primary = index == evidence->accused,
                            .features = features,
                            .needs = evidence->needs,
                            .repeats = evidence->repeats,
                            .builds = evidence->builds,
                            .instructions = evidence->test->module.code.count,
                            .is_own = true};
}

// The name of the file, or NULL on an error.
static const char *write_case(struct catalog *catalog, const struct evidence *evidence,
                              const struct signature *signature, bool is_minimised,
                              struct error *error)
{
    struct arena arena = {0};
    uint64_t hash = case_hash(evidence->test);
    if (!is_minimised) {
        // One case can wait for several targets, and be minimised for each at its own time.
        const struct target *target = evidence->targets->items[evidence->accused];
        const char *owner = arena_format(&arena, "%s\n%s\n%s", target->label, target->driver_id,
                                         signature_text(&arena, signature));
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
                                const struct signature *signature, struct error *error)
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
                    const struct evidence *evidence, const struct signature *signature,
                    bool is_minimised, struct error *error)
{
    const char *file = write_case(catalog, evidence, signature, is_minimised, error);
    if (!file)
        return false;
    if (!same_string(file, queued->file))
        retire_queued_file(catalog, queued);
    struct finding next = describe(&catalog->arena, evidence, evidence->accused, signature, file);
    next.target = queued->target;
    next.driver_id = queued->driver_id;
    next.in_opencl_c = arena_strdup(&catalog->arena, next.in_opencl_c);

    finding_widen_dates(&next, queued);
    next.hits = queued->hits;
    next.own_hits = queued->own_hits;
    *queued = next;
    return true;
}

bool catalog_promote(struct catalog *catalog, struct finding *queued,
                     const struct evidence *evidence, const struct signature *signature,
                     struct error *error)
{
    return replace(catalog, queued, evidence, signature, true, error);
}
