#include "corpus/store/observations.h"

#include "corpus/store/json.h"

#include <inttypes.h>
#include <time.h>

struct sighting sighting_on(struct arena *arena, const struct target *target)
{
    return (struct sighting){.target = target->name,
                             .route = route_name(target->route),
                             .driver = target_describe(arena, target),
                             .driver_id = target->driver_id};
}

bool replay_tells(const struct verdict *verdict)
{
    return verdict->outcome != OUTCOME_SKIP && verdict->outcome != OUTCOME_FLAKY &&
           !verdict->fails_control;
}

struct sighting sighting_of_replay(struct arena *arena, const struct target *target,
                                   const struct verdict *verdict)
{
    const struct signature *signature =
        verdict->signatures.count ? verdict->signatures.items : NULL;
    struct sighting sighting = sighting_on(arena, target);
    sighting.replayed = time(NULL);
    sighting.outcome = verdict->outcome;
    sighting.class = verdict->class;
    sighting.is_suspect = verdict->is_suspect;
    sighting.signature = signature ? signature_text(arena, signature) : "";
    sighting.backend = verdict->execution.backend;
    sighting.detail = signature ? telling_detail(signature, sighting.backend) : NULL;
    sighting.symptom = signature ? signature_symptom(signature) : 0;
    sighting.in_opencl_c = verdict->in_opencl_c ? verdict->in_opencl_c : "";
    return sighting;
}

// Takes over `details`.
static json_t *row_about(const char *kind, const struct finding *finding, json_t *details)
{
    json_t *row =
        json_pack("{s:s, s:o, s:o, s:o}", "kind", kind, "file", json_text(finding->file), "target",
                  json_text(finding->target), "route", json_text(finding->route));
    json_object_update_new(row, details);
    return row;
}

static void observe(struct catalog *catalog, const char *kind, const struct finding *finding,
                    json_t *details)
{
    if (!catalog->observations)
        catalog->observations = json_array();
    json_array_append_new(catalog->observations, row_about(kind, finding, details));
}

static json_t *json_features(feature_set features)
{
    struct arena arena = {0};
    json_t *text = json_string(features_write(&arena, features));
    arena_free(&arena);
    return text;
}

// With enough to say what a lost file held, and to know it again.
void observe_storing(struct catalog *catalog, const struct finding *finding)
{
    observe(catalog, "stored", finding,
            json_pack("{s:I, s:I, s:s, s:o, s:o, s:o}", "rank", (json_int_t)finding->rank, "round",
                      (json_int_t)finding->round, "outcome", outcome_name(finding->outcome),
                      "signature", json_text(finding->signature), "pattern",
                      json_text(finding->pattern), "needs",
                      json_features(finding->is_minimised ? finding->needs : 0)));
}

void observe_pattern(struct catalog *catalog, const struct finding *finding)
{
    observe(catalog, "pattern", finding,
            json_pack("{s:I, s:o, s:o}", "revision", (json_int_t)finding->pattern_revision,
                      "pattern", json_text(finding->pattern), "needs",
                      json_features(finding->needs)));
}

void observe_duplicate(struct catalog *catalog, const struct finding *finding,
                       const struct finding *original)
{
    observe(catalog, "duplicate", finding, json_pack("{s:o}", "of", json_text(original->file)));
}

void observe_replay(struct catalog *catalog, const struct finding *finding,
                    const struct sighting *replay)
{
    observe(
        catalog, "replay", finding,
        json_pack("{s:o, s:s, s:o, s:s, s:o, s:s, s:s, s:b, s:o, s:o, s:o, s:s, s:o*, s:b, s:o*}",
                  "on_target", json_text(replay->target), "on_route", replay->route, "driver",
                  json_text(replay->driver), "driver_id", replay->driver_id, "time",
                  json_time(replay->replayed), "outcome", outcome_name(replay->outcome), "class",
                  class_name(replay->class), "suspect", replay->is_suspect, "signature",
                  json_text(replay->signature), "symptom",
                  json_sprintf("%016" PRIx64, replay->symptom), "opencl_c",
                  json_text(replay->in_opencl_c), "backend", backend_name(replay->backend),
                  "detail", replay->detail ? json_text(replay->detail) : NULL, "afterwards",
                  replay->is_afterwards, "mends", replay->mended ? json_true() : NULL));
}

void observe_retirement(struct catalog *catalog, const struct finding *queued)
{
    observe(catalog, "retired", queued,
            json_pack("{s:I, s:o?}", "round", (json_int_t)queued->round, "heir",
                      queued->heir ? json_text(queued->heir->file) : NULL));
}

json_t *observations_to_json(const struct catalog *catalog)
{
    json_t *rows = json_array();
    json_array_extend(rows, catalog->observations);
    for (size_t i = 0; i < catalog->counted.count; i++) {
        const struct finding *finding = catalog->counted.items[i];
        for (size_t s = 0; s < finding->sightings.count; s++) {
            const struct sighting *seen = &finding->sightings.items[s];
            if (seen->own_hits > 0)
                json_array_append_new(
                    rows, row_about("hits", finding,
                                    json_pack("{s:o, s:s, s:I, s:o, s:o}", "driver",
                                              json_text(seen->driver), "driver_id", seen->driver_id,
                                              "hits", (json_int_t)seen->own_hits, "first_seen",
                                              json_time(seen->first_seen), "last_seen",
                                              json_time(seen->last_seen))));
        }
    }
    return rows;
}
