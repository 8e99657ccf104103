// The catalog in memory.
#include "corpus/store/observations.h"

#include <time.h>

const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file)
{
    return corpus_path(arena, catalog->folder, file);
}

void catalog_free(struct catalog *catalog)
{
    json_decref(catalog->observations);
    run_writer_free(catalog->writer);
    arena_free(&catalog->arena);
}

static const char *entry_key(struct arena *arena, const char *file, const char *target,
                             const char *route)
{
    return arena_format(arena, "%s\n%s\n%s", printable(arena, file), target, route);
}

struct finding *catalog_find(const struct catalog *catalog, const char *file, const char *target,
                             const char *route)
{
    struct arena scratch = {0};
    struct finding *entry =
        map_get_string(&catalog->entry_index, entry_key(&scratch, file, target, route)).pointer;
    arena_free(&scratch);
    return entry;
}

struct finding *catalog_entry(struct catalog *catalog, const char *file, const char *target,
                              const char *route)
{
    struct arena *arena = &catalog->arena;
    struct arena scratch = {0};
    union map_value *entry =
        map_at_string(arena, &catalog->entry_index, entry_key(&scratch, file, target, route));
    arena_free(&scratch);
    if (!entry->pointer) {
        const struct finding blank = {.file = arena_strdup(arena, file),
                                      .target = arena_strdup(arena, target),
                                      .route = arena_strdup(arena, route),
                                      .driver = "",
                                      .driver_id = "",
                                      .signature = "",
                                      .in_opencl_c = "",
                                      .pattern = "",
                                      .is_minimised = !starts_with(file, "queue/")};
        entry->pointer = arena_copy(arena, &blank, sizeof blank);
        APPEND(arena, catalog->entries, entry->pointer);
    }
    return entry->pointer;
}

void catalog_list(struct catalog *catalog, struct finding *entry)
{
    if (!entry->is_listed)
        APPEND(&catalog->arena, catalog->findings, entry);
    entry->is_listed = true;
    catalog->last_rank = MAX(catalog->last_rank, entry->rank);
}

static struct finding *take(struct catalog *catalog, const struct finding *finding)
{
    struct finding *entry = catalog_entry(catalog, finding->file, finding->target, finding->route);
    if (!entry->is_listed)
        finding_take_facts(&catalog->arena, entry, finding);
    for (size_t i = 0; i < finding->sightings.count; i++) {
        struct sighting replay = finding->sightings.items[i];
        replay.hits = 0;
        if (replay.replayed)
            finding_sight(&catalog->arena, entry, &replay);
    }
    return entry;
}

struct finding *catalog_add(struct catalog *catalog, const struct finding *finding)
{
    struct finding *entry = take(catalog, finding);
    if (entry->is_retired) {
        entry->is_retired = false;
        entry->heir = NULL;
        entry->round++;
    }
    // Milliseconds leave room for many findings within a second.
    if (!entry->rank)
        entry->rank = MAX(1000 * (int64_t)time(NULL), catalog->last_rank + 1);
    catalog_list(catalog, entry);
    observe_storing(catalog, entry);
    for (size_t i = 0; i < finding->sightings.count; i++)
        observe_replay(catalog, entry, &finding->sightings.items[i]);
    return entry;
}

struct finding *catalog_last_heir(const struct catalog *catalog, struct finding *entry)
{
    // Two runs may each have given a case's hits to the other case.
    for (size_t steps = 0; entry && entry->is_retired; steps++)
        entry = steps < catalog->entries.count ? entry->heir : NULL;
    return entry;
}

void catalog_count_hits(struct catalog *catalog, struct finding *finding,
                        const struct target *target, uint64_t hits)
{
    finding = catalog_last_heir(catalog, finding);
    if (!finding || hits == 0)
        return;
    bool is_counted = false;
    for (size_t i = 0; i < finding->sightings.count; i++)
        is_counted |= finding->sightings.items[i].own_hits > 0;
    if (!is_counted)
        APPEND(&catalog->arena, catalog->counted, finding);
    struct arena scratch = {0};
    struct sighting news = sighting_on(&scratch, target);
    news.hits = hits;
    news.first_seen = news.last_seen = time(NULL);
    finding_sight(&catalog->arena, finding, &news)->own_hits += hits;
    finding->own_hits += hits;
    arena_free(&scratch);
}

void catalog_note_pattern(struct catalog *catalog, struct finding *finding, const char *pattern,
                          feature_set needs)
{
    finding_take_pattern(&catalog->arena, finding, printable(&catalog->arena, pattern), needs,
                         finding->pattern_revision + 1);
    observe_pattern(catalog, finding);
}

static void join_roots(struct catalog *catalog, struct duplicate pair)
{
    const struct finding *root = finding_root(pair.finding);
    const struct finding *original = finding_root(pair.original);
    for (size_t i = 0; i < catalog->apart.count; i++) {
        const struct finding *a = finding_root(catalog->apart.items[i].finding);
        const struct finding *b = finding_root(catalog->apart.items[i].original);
        if ((a == root && b == original) || (a == original && b == root))
            return;
    }
    if (root != original)
        catalog_entry(catalog, root->file, root->target, root->route)->original = original;
}

void catalog_link_again(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->entries.count; i++)
        catalog->entries.items[i]->original = NULL;
    for (size_t i = 0; i < catalog->duplicates.count; i++)
        join_roots(catalog, catalog->duplicates.items[i]);
}

bool catalog_link(struct catalog *catalog, struct finding *finding, struct finding *original)
{
    const struct duplicate pair = {finding, original};
    if (finding == original ||
        map_at(&catalog->arena, &catalog->duplicate_index, &pair, sizeof pair)->number++ > 0)
        return false;
    APPEND(&catalog->arena, catalog->duplicates, pair);
    join_roots(catalog, pair);
    return true;
}

void catalog_note_duplicate(struct catalog *catalog, struct finding *finding,
                            struct finding *original)
{
    if (catalog_link(catalog, finding, original))
        observe_duplicate(catalog, finding, original);
}

void catalog_note_replay(struct catalog *catalog, struct finding *finding,
                         const struct target *target, const struct verdict *verdict)
{
    if (!replay_tells(verdict))
        return;
    struct arena scratch = {0};
    struct sighting replay = sighting_of_replay(&scratch, target, verdict);
    replay.is_afterwards = !sighting_is_at_home(finding, &replay);
    // It comes after what is known of this build, whatever the clocks say.
    const struct sighting *seen =
        finding_sighting(finding, replay.target, replay.route, replay.driver_id);
    if (verdict->outcome != OUTCOME_PASS && seen)
        replay.replayed = MAX(replay.replayed, seen->mended);
    else if (verdict->outcome == OUTCOME_PASS && !replay.is_afterwards &&
             finding->repeats.failures == finding->repeats.runs &&
             finding_presence(finding, target, NULL) == PRESENCE_FAILS)
        replay.replayed = replay.mended =
            MAX(replay.replayed, seen ? MAX(seen->failed, seen->last_seen) + 1 : 0);
    finding_sight(&catalog->arena, finding, &replay);
    observe_replay(catalog, finding, &replay);
    arena_free(&scratch);
}

void catalog_retire(struct catalog *catalog, struct finding *queued, struct finding *heir)
{
    heir = catalog_last_heir(catalog, heir);
    if (queued->is_retired || queued == heir)
        return;
    // Only its file tells of the hit of a case that no run stored, and that file is to go.
    for (size_t i = 0; !queued->rank && queued->own_hits == 0 && i < queued->sightings.count; i++) {
        queued->own_hits = queued->sightings.items[i].own_hits = queued->sightings.items[i].hits;
        if (queued->own_hits > 0)
            APPEND(&catalog->arena, catalog->counted, queued);
    }
    queued->is_retired = true;
    queued->heir = heir;
    if (heir)
        finding_bequeath_hits(&catalog->arena, queued, heir);
    APPEND(&catalog->arena, catalog->retired, queued);
    observe_retirement(catalog, queued);
}

struct flake *catalog_flake(struct catalog *catalog, const struct flake *like)
{
    struct arena *arena = &catalog->arena;
    struct arena scratch = {0};
    const char *key = arena_format(&scratch, "%s\n%s\n%s\n%s", like->target, like->driver_id,
                                   like->route, like->signature);
    size_t *position = &map_at_string(arena, &catalog->flake_index, key)->number;
    arena_free(&scratch);
    if (*position == 0) {
        APPEND(arena, catalog->flakes,
               (struct flake){.target = arena_strdup(arena, like->target),
                              .driver_id = arena_strdup(arena, like->driver_id),
                              .route = arena_strdup(arena, like->route),
                              .signature = arena_strdup(arena, like->signature),
                              .history = ""});
        *position = catalog->flakes.count;
    }
    return &catalog->flakes.items[*position - 1];
}

void catalog_adopt(struct catalog *catalog, const struct catalog *later)
{
    for (size_t i = 0; i < later->findings.count; i++) {
        const struct finding *finding = later->findings.items[i];
        if (!finding->is_minimised)
            continue;
        struct finding *entry = take(catalog, finding);
        if (finding->pattern_revision > 0)
            finding_take_pattern(&catalog->arena, entry, finding->pattern, finding->needs,
                                 finding->pattern_revision);
        entry->rank = earlier_time(entry->rank, finding->rank);
        catalog_list(catalog, entry);
    }
    for (size_t i = 0; i < later->duplicates.count; i++)
        catalog_link(catalog, take(catalog, later->duplicates.items[i].finding),
                     take(catalog, later->duplicates.items[i].original));
    catalog_take_decisions(catalog, &later->decisions);
}
