// The catalog in memory, and this run's own file.
#include "corpus/catalog.h"

#include "corpus/json.h"
#include "support/files.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file)
{
    return arena_format(arena, "%s%s%s", catalog->folder,
                        ends_with(catalog->folder, "/") ? "" : "/", file);
}

struct finding *catalog_add(struct catalog *catalog, const struct finding *finding)
{
    struct finding *copy = arena_copy(&catalog->arena, finding, sizeof *finding);
    const char **const strings[] = {&copy->file,       &copy->target, &copy->driver,
                                    &copy->driver_id,  &copy->route,  &copy->signature,
                                    &copy->in_opencl_c};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = arena_strdup(&catalog->arena, *strings[i]);
    APPEND(&catalog->arena, catalog->findings, copy);
    return copy;
}

struct flake *catalog_flake(struct catalog *catalog, const struct flake *like)
{
    for (size_t i = 0; i < catalog->flakes.count; i++) {
        struct flake *flake = &catalog->flakes.items[i];
        if (same_string(flake->signature, like->signature) &&
            same_string(flake->target, like->target) &&
            same_string(flake->driver_id, like->driver_id) &&
            same_string(flake->route, like->route))
            return flake;
    }
    return catalog_add_flake(catalog, like);
}

struct flake *catalog_add_flake(struct catalog *catalog, const struct flake *like)
{
    struct arena *arena = &catalog->arena;
    APPEND(arena, catalog->flakes,
           (struct flake){.target = arena_strdup(arena, like->target),
                          .driver_id = arena_strdup(arena, like->driver_id),
                          .route = arena_strdup(arena, like->route),
                          .signature = arena_strdup(arena, like->signature),
                          .history = ""});
    return &catalog->flakes.items[catalog->flakes.count - 1];
}

void catalog_free(struct catalog *catalog)
{
    arena_free(&catalog->arena);
}

// What a killed writer left half done. A live one needs only moments.
static void sweep_temporary_files(const struct catalog *catalog)
{
    const time_t stale_seconds = 3600;
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    static const char *const parts[] = {"findings", "queue", "runs", "unconfirmed", "inputs"};
    for (size_t p = 0; p < COUNT_OF(parts); p++)
        folder_list(&arena, catalog_path(&arena, catalog, parts[p]), ".tmp", &paths, &error);
    struct stat status;
    for (size_t p = 0; p < paths.count; p++)
        if (stat(paths.items[p], &status) == 0 && time(NULL) - status.st_mtime > stale_seconds)
            unlink(paths.items[p]);
    arena_free(&arena);
}

bool catalog_begin_run(struct catalog *catalog, struct error *error)
{
    sweep_temporary_files(catalog);
    struct arena *arena = &catalog->arena;
    char started[32] = "";
    const time_t now = time(NULL);
    strftime(started, sizeof started, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){0}));
    uint64_t unique = 0;
    if (getentropy(&unique, sizeof unique) != 0)
        return FAIL(error, "the system gives no random numbers");
    catalog->run_file = catalog_path(
        arena, catalog, arena_format(arena, "runs/%s-%016" PRIx64 ".json", started, unique));
    return folder_create(catalog->folder, error) &&
           folder_create(catalog_path(arena, catalog, "findings"), error) &&
           folder_create(catalog_path(arena, catalog, "queue"), error) &&
           folder_create(catalog_path(arena, catalog, "runs"), error) &&
           catalog_save_run(catalog, NULL, 0, error);
}

bool catalog_save_run(struct catalog *catalog, const struct tally *tallies, size_t count,
                      struct error *error)
{
    json_t *targets = json_array();
    for (size_t t = 0; t < count; t++)
        json_array_append_new(targets, tally_to_json(&tallies[t]));
    json_t *findings = json_array();
    for (size_t i = 0; i < catalog->findings.count; i++) {
        struct finding own = *catalog->findings.items[i];
        own.hits = own.own_hits;
        if (own.is_own)
            json_array_append_new(findings, finding_to_json(&own));
    }
    json_t *flakes = json_array();
    for (size_t i = 0; i < catalog->flakes.count; i++) {
        struct flake own = catalog->flakes.items[i];
        own.hits = own.own_hits;
        if (own.hits > 0)
            json_array_append_new(flakes, flake_to_json(&own));
    }
    struct arena arena = {0};
    const char *text =
        json_write(&arena, json_pack("{s:i, s:o, s:o, s:o}", "format", RUN_FORMAT_VERSION,
                                     "targets", targets, "findings", findings, "flaky", flakes));
    const bool is_saved = file_write(catalog->run_file, text, strlen(text), error);
    arena_free(&arena);
    while (is_saved && catalog->obsolete.count > 0)
        unlink(catalog->obsolete.items[--catalog->obsolete.count]);
    return is_saved;
}
