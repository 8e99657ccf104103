// The catalog in memory, and this run's own file.
#include "corpus/store/catalog.h"

#include "corpus/store/json.h"
#include "support/files.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

const char *catalog_path(struct arena *arena, const struct catalog *catalog, const char *file)
{
    return arena_format(arena, "%s%s%s", catalog->folder,
                        ends_with(catalog->folder, "/") ? "" : "/", file);
}

struct finding *finding_copy(struct arena *arena, const struct finding *finding)
{
    struct finding *copy = arena_copy(arena, finding, sizeof *finding);
    const char **const strings[] = {&copy->file,       &copy->target, &copy->driver,
                                    &copy->driver_id,  &copy->route,  &copy->signature,
                                    &copy->in_opencl_c};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        *strings[i] = arena_strdup(arena, *strings[i]);
    return copy;
}

struct finding *catalog_add(struct catalog *catalog, const struct finding *finding)
{
    struct finding *copy = finding_copy(&catalog->arena, finding);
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
    json_decref(catalog->texts);
    arena_free(&catalog->arena);
}

// What a killed writer left behind, or a merge has brought back. A live writer tidies up sooner.
static void sweep(const struct catalog *catalog)
{
    const time_t stale_seconds = 3600;
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    static const char *const parts[] = {"findings", "queue", "runs", "unconfirmed", "inputs"};
    for (size_t p = 0; p < COUNT_OF(parts); p++)
        folder_list(&arena, catalog_path(&arena, catalog, parts[p]), ".tmp", &paths, &error);
    for (size_t i = 0; i < catalog->leftovers.count; i++)
        APPEND(&arena, paths, catalog->leftovers.items[i]);
    struct stat status;
    for (size_t p = 0; p < paths.count; p++)
        if (stat(paths.items[p], &status) == 0 && time(NULL) - status.st_mtime > stale_seconds)
            unlink(paths.items[p]);
    arena_free(&arena);
}

static void number_old_run_files(const struct catalog *catalog)
{
    struct arena arena = {0};
    for (size_t i = 0; i < catalog->unnumbered.count; i++) {
        const struct run_state *state = &catalog->unnumbered.items[i];
        rename(state->path,
               catalog_path(&arena, catalog, run_file_name(&arena, state->run, state->revision)));
    }
    arena_free(&arena);
}

static void delete_earlier_states(struct catalog *catalog, bool is_last)
{
    struct arena arena = {0};
    const uint64_t newest = catalog->revision - 1;
    for (size_t i = catalog->revisions.count; i-- > 0;) {
        const uint64_t revision = catalog->revisions.items[i];
        if (is_last ? revision == newest : run_keeps_revision(revision, newest))
            continue;
        unlink(catalog_path(&arena, catalog, run_file_name(&arena, catalog->run, revision)));
        REMOVE_AT(catalog->revisions, i);
    }
    arena_free(&arena);
}

void catalog_end_run(struct catalog *catalog)
{
    delete_earlier_states(catalog, true);
}

bool catalog_begin_run(struct catalog *catalog, struct error *error)
{
    sweep(catalog);
    number_old_run_files(catalog);
    struct arena *arena = &catalog->arena;
    catalog->run = run_new_id(arena);
    if (!catalog->run)
        return FAIL(error, "the system gives no random numbers");
    return folder_create(catalog->folder, error) &&
           folder_create(catalog_path(arena, catalog, "findings"), error) &&
           folder_create(catalog_path(arena, catalog, "queue"), error) &&
           folder_create(catalog_path(arena, catalog, "runs"), error);
}

static json_t *json_texts(struct strings strings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < strings.count; i++)
        json_array_append_new(array, json_text(strings.items[i]));
    return array;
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

    // Even a write that fails may have used the name.
    const uint64_t revision = catalog->revision++;
    APPEND(&catalog->arena, catalog->revisions, revision);
    struct arena arena = {0};
    const char *text =
        json_write(&arena, json_pack("{s:i, s:s, s:I, s:o, s:o, s:o, s:o, s:o}", "format",
                                     RUN_FORMAT_VERSION, "run", catalog->run, "revision",
                                     (json_int_t)revision, "targets", targets, "findings", findings,
                                     "flaky", flakes, "retired", json_texts(catalog->retired),
                                     "earlier_runs", json_texts(catalog->latest_runs)));
    const char *path = catalog_path(&arena, catalog, run_file_name(&arena, catalog->run, revision));
    const bool is_saved = file_write(path, text, strlen(text), error);
    if (is_saved)
        delete_earlier_states(catalog, false);
    while (is_saved && catalog->deleted < catalog->retired.count)
        unlink(catalog_path(&arena, catalog, catalog->retired.items[catalog->deleted++]));
    arena_free(&arena);
    return is_saved;
}
