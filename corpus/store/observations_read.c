// Folds the rows of a run file into the catalog.
#include "corpus/store/observations.h"

#include "corpus/store/json.h"

#include <stdlib.h>

// A row as it is read. A value that is missing or of the wrong kind makes it malformed.
struct reader {
    struct arena *scratch;
    struct catalog *catalog;
    struct loose_ends *ends;
    json_t *row;
    const char *file, *target, *route;
    bool is_sound;
};

static const char *text_at(struct reader *reader, const char *key)
{
    const char *text = NULL;
    reader->is_sound &= json_read_string(reader->scratch, reader->row, key, &text);
    return text;
}

static uint64_t count_at(struct reader *reader, const char *key)
{
    uint64_t count = 0;
    reader->is_sound &= json_read_count(reader->row, key, &count);
    return count;
}

// spirvet deletes queued files, so a row must not be able to name one outside the corpus.
static const char *file_at(struct reader *reader, const char *key)
{
    const char *file = text_at(reader, key);
    reader->is_sound &=
        (starts_with(file, "findings/") || starts_with(file, "queue/")) && !strstr(file, "/../");
    return file;
}

static struct reader begin_row(struct arena *scratch, struct catalog *catalog,
                               struct loose_ends *ends, json_t *row)
{
    struct reader reader = {scratch, catalog, ends, row, .is_sound = true};
    reader.file = file_at(&reader, "file");
    reader.target = text_at(&reader, "target");
    reader.route = text_at(&reader, "route");
    return reader;
}

// NULL if the row is malformed so far.
static struct finding *entry_for(const struct reader *reader, const char *file)
{
    return reader->is_sound ? catalog_entry(reader->catalog, file, reader->target, reader->route)
                            : NULL;
}

static struct sighting read_hits(struct reader *reader)
{
    struct sighting seen = {.target = reader->target,
                            .route = reader->route,
                            .first_seen = json_read_time(reader->row, "first_seen"),
                            .last_seen = json_read_time(reader->row, "last_seen")};
    seen.driver = text_at(reader, "driver");
    seen.driver_id = text_at(reader, "driver_id");
    seen.hits = count_at(reader, "hits");
    return seen;
}

static void read_verdict(struct reader *reader, struct sighting *seen)
{
    seen->is_suspect = json_is_true(json_object_get(reader->row, "suspect"));
    seen->signature = text_at(reader, "signature");
    json_read_string(reader->scratch, reader->row, "opencl_c", &seen->in_opencl_c);
    if (!outcome_parse(text_at(reader, "outcome"), &seen->outcome) ||
        !class_parse(text_at(reader, "class"), &seen->class))
        reader->is_sound = false;
}

static void fold_sighting(const struct reader *reader, const struct sighting *seen)
{
    struct finding *finding = entry_for(reader, reader->file);
    if (finding)
        finding_sight(&reader->catalog->arena, finding, seen);
}

static void fold_hits(struct reader *reader)
{
    const struct sighting seen = read_hits(reader);
    fold_sighting(reader, &seen);
}

static void fold_replay(struct reader *reader)
{
    struct sighting seen = {.replayed = MAX(json_read_time(reader->row, "time"), 1)};
    seen.target = text_at(reader, "on_target");
    seen.route = text_at(reader, "on_route");
    seen.driver = text_at(reader, "driver");
    seen.driver_id = text_at(reader, "driver_id");
    seen.symptom = strtoull(text_at(reader, "symptom"), NULL, 16);
    json_read_string(reader->scratch, reader->row, "detail", &seen.detail);
    seen.is_afterwards = json_is_true(json_object_get(reader->row, "afterwards"));
    seen.mended = json_is_true(json_object_get(reader->row, "mends")) ? seen.replayed : 0;
    seen.backend = json_read_backend(reader->row);
    read_verdict(reader, &seen);
    fold_sighting(reader, &seen);
}

static void reach_round(struct finding *finding, uint64_t round)
{
    if (round <= finding->round)
        return;
    finding->round = round;
    finding->is_retired = false;
    finding->heir = NULL;
}

static void fold_storing(struct reader *reader)
{
    const uint64_t rank = count_at(reader, "rank");
    const uint64_t round = count_at(reader, "round");
    const char *signature = text_at(reader, "signature");
    const char *pattern = text_at(reader, "pattern");
    const char *needs = text_at(reader, "needs");
    enum outcome outcome = OUTCOME_PASS;
    if (!outcome_parse(text_at(reader, "outcome"), &outcome) || rank > INT64_MAX / 2)
        reader->is_sound = false;
    struct finding *finding = entry_for(reader, reader->file);
    if (!finding)
        return;
    finding->rank = earlier_time(finding->rank, (int64_t)rank);
    reach_round(finding, round);
    if (*finding->signature)
        return;
    finding->outcome = outcome;
    finding->signature = arena_strdup(&reader->catalog->arena, signature);
    finding_take_pattern(&reader->catalog->arena, finding, pattern, features_parse(needs), 0);
}

static void fold_pattern(struct reader *reader)
{
    const uint64_t revision = count_at(reader, "revision");
    const char *pattern = text_at(reader, "pattern");
    const char *needs = text_at(reader, "needs");
    struct finding *finding = entry_for(reader, reader->file);
    if (finding)
        finding_take_pattern(&reader->catalog->arena, finding, pattern, features_parse(needs),
                             revision);
}

static void fold_duplicate(struct reader *reader)
{
    struct finding *original = entry_for(reader, file_at(reader, "of"));
    if (original)
        APPEND(&reader->ends->arena, reader->ends->duplicates,
               (struct duplicate){entry_for(reader, reader->file), original});
}

static void fold_retirement(struct reader *reader)
{
    const uint64_t round = count_at(reader, "round");
    reader->is_sound &= starts_with(reader->file, "queue/");
    struct finding *heir = json_is_null(json_object_get(reader->row, "heir"))
                               ? NULL
                               : entry_for(reader, file_at(reader, "heir"));
    struct finding *queued = entry_for(reader, reader->file);
    if (!queued || round < queued->round)
        return;
    reach_round(queued, round);
    queued->is_retired = true;
    // Where runs disagree, the order of names puts findings/ before queue/.
    if (heir && (!queued->heir || strcmp(heir->file, queued->heir->file) < 0))
        queued->heir = heir;
}

bool observation_fold(struct arena *scratch, struct catalog *catalog, struct loose_ends *ends,
                      json_t *row)
{
    static const struct {
        const char *kind;
        void (*fold)(struct reader *reader);
    } kinds[] = {{"hits", fold_hits},     {"stored", fold_storing},  {"retired", fold_retirement},
                 {"replay", fold_replay}, {"pattern", fold_pattern}, {"duplicate", fold_duplicate}};
    struct reader reader = begin_row(scratch, catalog, ends, row);
    const char *kind = text_at(&reader, "kind");
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        if (same_string(kind, kinds[k].kind)) {
            kinds[k].fold(&reader);
            return reader.is_sound;
        }
    }
    return false;
}

// 0 where the row has none.
static uint32_t small_count(json_t *row, const char *object, const char *key)
{
    uint64_t count = 0;
    return json_read_count(json_object_get(row, object), key, &count) && count <= UINT16_MAX
               ? (uint32_t)count
               : 0;
}

bool format_1_row_fold(struct arena *scratch, struct catalog *catalog, struct loose_ends *ends,
                       json_t *row)
{
    struct reader reader = begin_row(scratch, catalog, ends, row);
    struct sighting seen = read_hits(&reader);
    read_verdict(&reader, &seen);
    struct finding facts = {
        .file = reader.file,
        .driver = seen.driver,
        .driver_id = seen.driver_id,
        .signature = seen.signature,
        .in_opencl_c = seen.in_opencl_c,
        .outcome = seen.outcome,
        .class = seen.class,
        .is_suspect = seen.is_suspect,
        .pattern = "",
        .repeats = {small_count(row, "reproduces", "failures"),
                    small_count(row, "reproduces", "runs")},
        .samples = {small_count(row, "trigger", "samples"), small_count(row, "trigger", "failures"),
                    small_count(row, "trigger", "alike"), small_count(row, "trigger", "symptoms")}};
    const char *features = text_at(&reader, "features");
    const char *needs = text_at(&reader, "needs");
    facts.instructions = count_at(&reader, "instructions");
    json_read_count(row, "builds", &facts.builds);
    if (!reader.is_sound)
        return false;
    if (!json_is_true(json_object_get(row, "primary"))) {
        union map_value *holder = map_at_string(&ends->arena, &ends->other_targets, reader.file);
        if (!holder->pointer)
            holder->pointer = arena_copy(&ends->arena, &(struct finding){.target = "", .route = ""},
                                         sizeof(struct finding));
        seen.replayed = MAX(seen.last_seen, 1);
        seen.class = MAX(seen.class, strongest_class(seen.outcome, seen.signature));
        finding_sight(&ends->arena, holder->pointer, &seen);
        return true;
    }
    struct finding *finding = entry_for(&reader, reader.file);
    if (!*finding->driver_id || facts.samples.count > finding->samples.count) {
        facts.features = features_parse(features);
        facts.needs = features_parse(needs);
        finding_take_facts(&catalog->arena, finding, &facts);
    }
    finding->rank = earlier_time(finding->rank, 1000 * seen.first_seen);
    finding_sight(&catalog->arena, finding, &seen);
    return true;
}
