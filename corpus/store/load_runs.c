// Folds the newest sound state of each run into the catalog, and notices runs that are missing.
#include "case/file/case_file.h"
#include "corpus/store/json.h"
#include "corpus/store/loader.h"
#include "support/files.h"

#include <sys/stat.h>

// A run that goes on deletes its earlier states, maybe after they were listed.
enum { MOST_LISTINGS = 5 };

// Without its history, a flake gets a new search for one.
static bool is_history_sound(struct catalog_loader *loader, const char *history)
{
    if (!loader->reads_all || !starts_with(history, "flaky/") || strstr(history, "/.."))
        return true;
    size_t *state = &map_at_string(&loader->arena, &loader->files, history)->number;
    if (*state != FILE_UNSEEN)
        return *state == FILE_SOUND;
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    const char *folder = catalog_path(&arena, loader->catalog, history);
    bool is_sound = folder_list(&arena, folder, ".spvasm", &paths, &error);
    // They are numbered from 1, and there are at least two.
    for (size_t i = 0; is_sound && i < MAX(paths.count, 2); i++)
        is_sound = case_load(&arena, arena_format(&arena, "%s/%03zu.spvasm", folder, i + 1),
                             &error) != NULL;
    if (!is_sound && !corpus_has_dropped(loader->catalog->folder, history))
        loader_add_damage(loader, history, error.message);
    *state = is_sound ? FILE_SOUND : FILE_DAMAGED;
    arena_free(&arena);
    return is_sound;
}

static void fold_flake(struct catalog_loader *loader, const struct flake *flake)
{
    struct catalog *catalog = loader->catalog;
    struct flake *sum = catalog_flake(catalog, flake);
    sum->hits += flake->hits;
    if (!*sum->history && is_history_sound(loader, flake->history))
        sum->history = arena_strdup(&catalog->arena, flake->history);
}

static void add_to_set(struct arena *arena, struct map *set, struct strings *members,
                       const char *string)
{
    if (string && map_at_string(arena, set, string)->number++ == 0)
        APPEND(arena, *members, arena_strdup(arena, string));
}

static bool fold_run(struct catalog_loader *loader, const json_t *run, int64_t written)
{
    struct catalog *catalog = loader->catalog;
    const json_t *observations = json_object_get(run, "observations");
    const json_t *findings = json_object_get(run, "findings");
    bool is_whole = json_is_array(json_object_get(run, "targets")) &&
                    json_is_array(observations ? observations : findings);
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (json_object_get(run, "targets"), index, row) {
        struct tally tally;
        const bool is_read = tally_from_json(&catalog->arena, row, &tally);
        tally.written = written;
        if (is_read)
            APPEND(&catalog->arena, catalog->runs, tally);
        is_whole = is_whole && is_read;
    }
    json_array_foreach (json_object_get(run, "earlier_runs"), index, row)
        add_to_set(&loader->arena, &loader->followed, &loader->followed_runs,
                   json_string_value(row));
    json_array_foreach (json_object_get(run, "flaky"), index, row) {
        struct flake flake;
        if (flake_from_json(&loader->scratch, row, &flake))
            fold_flake(loader, &flake);
        else
            is_whole = false;
    }
    json_array_foreach (observations, index, row)
        is_whole &= observation_fold(&loader->scratch, catalog, &loader->ends, row);
    json_array_foreach (findings, index, row)
        is_whole &= format_1_row_fold(&loader->scratch, catalog, &loader->ends, row);
    return is_whole;
}

enum reading { READ_WHOLE, READ_PARTLY, READ_NOTHING, READ_TOO_LATE };

static enum reading load_state(struct catalog_loader *loader, const char *path, bool may_list_again)
{
    struct text text;
    struct error unread;
    struct stat status = {0};
    stat(path, &status);
    if (!run_file_read(&loader->scratch, path, &text, &unread)) {
        if (may_list_again && file_is_gone(path))
            return READ_TOO_LATE;
        loader_add_damage(loader, loader_relative(loader, path), unread.message);
        return READ_NOTHING;
    }
    json_error_t error;
    json_t *run = json_loadb(text.data, text.length, 0, &error);
    enum reading reading = READ_PARTLY;
    if (json_integer_value(json_object_get(run, "format")) > RUN_FORMAT_VERSION) {
        loader->catalog->newer_file = arena_strdup(&loader->catalog->arena, path);
    } else if (!json_object_get(run, "targets") && !json_object_get(run, "findings")) {
        loader_add_damaged_path(loader, path, run ? "it is not a run file" : error.text);
        reading = READ_NOTHING;
    } else if (fold_run(loader, run, status.st_mtime)) {
        reading = READ_WHOLE;
    } else {
        loader_add_damaged_path(loader, path, "parts of it are not in a run file's format");
    }
    json_decref(run);
    return reading;
}

// Takes the newest state that can be read. False if the run has moved on since they were listed.
static bool load_run(struct catalog_loader *loader, const struct run_state *states, size_t count,
                     bool may_list_again)
{
    struct catalog *catalog = loader->catalog;
    const size_t earlier_damage = catalog->damage.count;
    enum reading reading = READ_NOTHING;
    size_t next = 0;
    while (reading == READ_NOTHING && next < count) {
        reading = load_state(loader, states[next++].path, may_list_again);
        arena_free(&loader->scratch);
    }
    if (reading == READ_TOO_LATE) {
        catalog->damage.count = earlier_damage;
        return false;
    }
    add_to_set(&loader->arena, &loader->loaded, &loader->loaded_runs, states->run);
    if (reading != READ_WHOLE)
        return true;
    const struct run_state *taken = &states[next - 1];
    for (size_t d = earlier_damage; d < earlier_damage + next - 1; d++)
        catalog->damage.items[d].heir =
            printable(&catalog->arena, loader_relative(loader, taken->path));
    if (run_state_is_unnumbered(taken))
        APPEND(&catalog->arena, catalog->unnumbered,
               (struct run_state){arena_strdup(&catalog->arena, taken->path),
                                  arena_strdup(&catalog->arena, taken->run), taken->revision});
    for (; next < count && taken->revision != UINT64_MAX; next++)
        if (states[next].revision < taken->revision && run_state_is_numbered(&states[next]))
            APPEND(&catalog->arena, catalog->leftovers,
                   arena_strdup(&catalog->arena, states[next].path));
    return true;
}

// Each run names the latest that it found, so a run is missed once another has followed it.
static void account_for_runs(struct catalog_loader *loader, struct strings paths)
{
    struct catalog *catalog = loader->catalog;
    for (size_t r = 0; r < loader->loaded_runs.count; r++) {
        const char *run = loader->loaded_runs.items[r];
        const char *id = run_id_within(&loader->arena, run);
        if (id && same_string(id, run) && !map_get_string(&loader->followed, run).number)
            APPEND(&catalog->arena, catalog->latest_runs, arena_strdup(&catalog->arena, run));
    }
    // One that is damaged or dropped is not missing.
    for (size_t p = 0; p < paths.count; p++) {
        const char *id = run_id_within(&loader->arena, basename(paths.items[p]));
        if (id && !ends_with(paths.items[p], ".tmp"))
            map_at_string(&loader->arena, &loader->loaded, id)->number++;
    }
    for (size_t r = 0; r < loader->followed_runs.count; r++) {
        const char *run = loader->followed_runs.items[r];
        if (!map_get_string(&loader->loaded, run).number)
            loader_add_damaged_path(
                loader,
                catalog_path(&loader->arena, catalog, arena_format(&loader->arena, "runs/%s", run)),
                "a later run knew this one, but its file is missing");
    }
}

void load_runs(struct catalog_loader *loader)
{
    struct strings paths = {0};
    bool is_done = false;
    for (size_t listings = 1; !is_done; listings++) {
        paths = loader_list(loader, "runs", "");
        const struct run_states states = run_states_find(&loader->arena, paths);
        is_done = true;
        for (size_t first = 0, end = 0; first < states.count; first = end) {
            const char *run = states.items[first].run;
            while (end < states.count && same_string(states.items[end].run, run))
                end++;
            if (!map_get_string(&loader->loaded, run).number &&
                !load_run(loader, states.items + first, end - first, listings < MOST_LISTINGS))
                is_done = false;
        }
    }
    account_for_runs(loader, paths);
}
