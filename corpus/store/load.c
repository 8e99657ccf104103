// Reads the run files, the findings' headers and the decisions, and folds them into one catalog.
#include "case/file/case_file.h"
#include "corpus/store/json.h"
#include "corpus/store/observations.h"
#include "support/files.h"

#include <errno.h>
#include <sys/stat.h>

// A run that goes on deletes its earlier states, maybe after they were listed.
enum { MOST_LISTINGS = 5 };

enum file_state { FILE_UNSEEN, FILE_SOUND, FILE_DAMAGED };

struct loader {
    struct catalog *catalog;
    struct arena arena;
    struct arena scratch; // for one file
    bool reads_all;       // the queued and flaky cases too
    struct loose_ends ends;
    struct map files;            // their states, by printable name
    struct map damaged;          // the position of a file's damage, from 1
    struct map loaded, followed; // runs, and those that a later one names
    struct strings loaded_runs, followed_runs;
};

static const char *relative(const struct loader *loader, const char *path)
{
    const char *folder = loader->catalog->folder;
    return path + strlen(folder) + !ends_with(folder, "/");
}

static void add_damage(struct loader *loader, const char *file, const char *problem)
{
    struct catalog *catalog = loader->catalog;
    file = printable(&catalog->arena, file);
    APPEND(&catalog->arena, catalog->damage,
           (struct damage){.file = file, .problem = printable(&catalog->arena, problem)});
    map_at_string(&loader->arena, &loader->damaged, file)->number = catalog->damage.count;
}

static void add_damaged_path(struct loader *loader, const char *path, const char *what)
{
    add_damage(loader, relative(loader, path),
               arena_format(&loader->scratch, "%s: %s", path, what));
}

static bool is_gone(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

// Without its history, a flake gets a new search for one.
static bool is_history_sound(struct loader *loader, const char *history)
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
        add_damage(loader, history, error.message);
    *state = is_sound ? FILE_SOUND : FILE_DAMAGED;
    arena_free(&arena);
    return is_sound;
}

static void fold_flake(struct loader *loader, const struct flake *flake)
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

static bool fold_run(struct loader *loader, const json_t *run, int64_t written)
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

static enum reading load_state(struct loader *loader, const char *path, bool may_list_again)
{
    struct text text;
    struct error unread;
    struct stat status = {0};
    stat(path, &status);
    if (!run_file_read(&loader->scratch, path, &text, &unread)) {
        if (may_list_again && is_gone(path))
            return READ_TOO_LATE;
        add_damage(loader, relative(loader, path), unread.message);
        return READ_NOTHING;
    }
    json_error_t error;
    json_t *run = json_loadb(text.data, text.length, 0, &error);
    enum reading reading = READ_PARTLY;
    if (json_integer_value(json_object_get(run, "format")) > RUN_FORMAT_VERSION) {
        loader->catalog->newer_file = arena_strdup(&loader->catalog->arena, path);
    } else if (!json_object_get(run, "targets") && !json_object_get(run, "findings")) {
        add_damaged_path(loader, path, run ? "it is not a run file" : error.text);
        reading = READ_NOTHING;
    } else if (fold_run(loader, run, status.st_mtime)) {
        reading = READ_WHOLE;
    } else {
        add_damaged_path(loader, path, "parts of it are not in a run file's format");
    }
    json_decref(run);
    return reading;
}

// Takes the newest state that can be read. False if the run has moved on since they were listed.
static bool load_run(struct loader *loader, const struct run_state *states, size_t count,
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
        catalog->damage.items[d].heir = printable(&catalog->arena, relative(loader, taken->path));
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

static struct strings list_part(struct loader *loader, const char *part, const char *suffix)
{
    struct strings paths = {0};
    struct error error;
    const char *folder = catalog_path(&loader->arena, loader->catalog, part);
    if (!folder_list(&loader->arena, folder, suffix, &paths, &error) && !is_gone(folder))
        add_damage(loader, part, error.message);
    return paths;
}

// Each run names the latest that it found, so a run is missed once another has followed it.
static void account_for_runs(struct loader *loader, struct strings paths)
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
            add_damaged_path(
                loader,
                catalog_path(&loader->arena, catalog, arena_format(&loader->arena, "runs/%s", run)),
                "a later run knew this one, but its file is missing");
    }
}

static void load_runs(struct loader *loader)
{
    struct strings paths = {0};
    bool is_done = false;
    for (size_t listings = 1; !is_done; listings++) {
        paths = list_part(loader, "runs", "");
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

static void take_header(struct loader *loader, const struct finding *header, const char *path)
{
    struct catalog *catalog = loader->catalog;
    struct finding *entry = catalog_entry(catalog, header->file, header->target, header->route);
    if (entry->is_retired) {
        APPEND(&catalog->arena, catalog->leftovers, arena_strdup(&catalog->arena, path));
        return;
    }
    // A case that was copied in, or whose run was killed, is a hit of its own.
    if (!entry->rank && entry->hits == 0)
        finding_sight(&catalog->arena, entry,
                      &(struct sighting){header->target, header->route, header->driver,
                                         header->driver_id, .hits = 1});
    // A run file of format 1 knows more than the header.
    if (!*entry->driver_id)
        finding_take_facts(&catalog->arena, entry, header);
}

static void load_cases(struct loader *loader, const char *part)
{
    const struct catalog *catalog = loader->catalog;
    struct map described = {0};
    for (size_t i = 0; i < catalog->entries.count; i++)
        if (*catalog->entries.items[i]->driver_id)
            map_at_string(&loader->arena, &described, catalog->entries.items[i]->file)->number++;
    const struct strings paths = list_part(loader, part, ".spvasm");
    for (size_t i = 0; i < paths.count; i++) {
        const char *file = relative(loader, paths.items[i]);
        const char *name = printable(&loader->scratch, file);
        struct finding header;
        struct error error;
        const bool is_sound =
            finding_read(&loader->scratch, catalog->folder, file, &header, &error);
        if (is_sound)
            map_at_string(&loader->arena, &loader->files, name)->number = FILE_SOUND;
        if (is_sound && header.target)
            take_header(loader, &header, paths.items[i]);
        else if (is_sound && !map_get_string(&described, name).number)
            add_damaged_path(loader, paths.items[i], "its header describes no finding");
        else if (!is_sound && !is_gone(paths.items[i]))
            add_damage(loader, file, error.message);
        arena_free(&loader->scratch);
    }
}

static bool has_sound_file(struct loader *loader, const struct finding *entry)
{
    return map_get_string(&loader->files, printable(&loader->scratch, entry->file)).number ==
           FILE_SOUND;
}

// In format 1 a file that was only tried on a target may have been minimised for it later.
static void add_other_targets(struct loader *loader, struct finding *finding)
{
    const struct finding *others =
        map_get_string(&loader->ends.other_targets, finding->file).pointer;
    for (size_t s = 0; others && s < others->sightings.count; s++) {
        const struct sighting *seen = &others->sightings.items[s];
        const struct finding *there =
            catalog_entry(loader->catalog, finding->file, seen->target, seen->route);
        if (there == finding ? !same_string(seen->driver_id, finding->driver_id)
                             : !*there->driver_id)
            finding_sight(&loader->catalog->arena, finding, seen);
    }
}

static void list_findings(struct loader *loader)
{
    struct catalog *catalog = loader->catalog;
    for (size_t i = 0; i < catalog->entries.count; i++) {
        struct finding *entry = catalog->entries.items[i];
        struct finding *heir = catalog_last_heir(catalog, entry);
        if (heir && heir != entry) {
            finding_bequeath_hits(&catalog->arena, entry, heir);
        } else if (heir && *entry->driver_id && has_sound_file(loader, entry)) {
            add_other_targets(loader, entry);
            catalog_list(catalog, entry);
        }
        arena_free(&loader->scratch);
    }
}

// A minimised finding must be the very same, or its heir would hide that it is lost. A queued case
// may have been minimised by a run that does not say into what: one of format 1, or one that goes
// on.
static int fitness(const struct finding *heir, const struct finding *lost)
{
    if (lost->first_pattern && heir->first_pattern &&
        same_string(heir->first_pattern, lost->first_pattern))
        return 1;
    if (lost->is_minimised)
        return heir->is_minimised && heir->needs == lost->needs &&
               (!*lost->pattern || same_string(heir->pattern, lost->pattern));
    return 1 + heir->is_minimised +
           (heir->is_minimised && has_all_features(lost->features, heir->needs));
}

static struct finding *find_heir(struct loader *loader, const struct map *symptoms,
                                 const struct finding *lost)
{
    const struct findings *alike =
        map_get_string(symptoms, finding_symptom_key(&loader->scratch, lost)).pointer;
    struct finding *best = NULL;
    for (size_t i = 0; alike && i < alike->count; i++)
        if (fitness(alike->items[i], lost) > (best ? fitness(best, lost) : 0))
            best = alike->items[i];
    return best;
}

// Says what a damaged file held, or adds one that is gone with nothing in its place.
static void account_for(struct loader *loader, const struct finding *lost)
{
    struct catalog *catalog = loader->catalog;
    if (!map_get_string(&loader->damaged, lost->file).number) {
        if (lost->heir || corpus_has_dropped(catalog->folder, lost->file))
            return;
        const char *path = catalog_path(&loader->scratch, catalog, lost->file);
        add_damaged_path(loader, path, is_gone(path) ? "it is missing" : "it cannot be read");
    }
    struct damage *damage =
        &catalog->damage.items[map_get_string(&loader->damaged, lost->file).number - 1];
    // Of a file that several targets share, the one that nothing stands for is the news.
    if (*lost->signature && (!damage->lost || (damage->heir && !lost->heir))) {
        damage->lost = arena_copy(&catalog->arena, lost, sizeof *lost);
        damage->heir = lost->heir ? lost->heir->file : NULL;
    }
}

static void account_for_lost_files(struct loader *loader)
{
    struct catalog *catalog = loader->catalog;
    struct map symptoms = {0};
    for (size_t i = 0; i < catalog->findings.count; i++) {
        struct finding *finding = catalog->findings.items[i];
        union map_value *alike = map_at_string(&loader->arena, &symptoms,
                                               finding_symptom_key(&loader->scratch, finding));
        alike->pointer = alike->pointer ? alike->pointer : NEW(&loader->arena, struct findings, 1);
        APPEND(&loader->arena, *(struct findings *)alike->pointer, finding);
    }
    for (size_t i = 0; i < catalog->entries.count; i++) {
        struct finding *lost = catalog->entries.items[i];
        if (lost->is_retired || has_sound_file(loader, lost) ||
            (!lost->is_minimised && !loader->reads_all))
            continue;
        lost->heir = *lost->signature ? find_heir(loader, &symptoms, lost) : NULL;
        account_for(loader, lost);
        if (lost->heir)
            finding_bequeath_hits(&catalog->arena, lost, lost->heir);
        arena_free(&loader->scratch);
    }
}

static void link_duplicates(struct loader *loader)
{
    for (size_t i = 0; i < loader->ends.duplicates.count; i++) {
        const struct duplicate pair = loader->ends.duplicates.items[i];
        struct finding *finding = pair.finding->is_listed ? pair.finding : pair.finding->heir;
        struct finding *original = pair.original->is_listed ? pair.original : pair.original->heir;
        if (finding && original && finding->is_minimised && original->is_minimised)
            catalog_link(loader->catalog, finding, original);
    }
}

static void load_decisions(struct loader *loader)
{
    struct catalog *catalog = loader->catalog;
    const struct strings paths = list_part(loader, "decisions", ".json");
    struct decisions decisions = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct decision decision;
        struct error error;
        const enum decision_reading reading =
            decision_read(&loader->arena, paths.items[i], &decision, &error);
        if (reading == DECISION_READ)
            APPEND(&loader->arena, decisions, decision);
        else if (reading == DECISION_TOO_NEW)
            catalog->newer_file = arena_strdup(&catalog->arena, paths.items[i]);
        else
            add_damage(loader, relative(loader, paths.items[i]), error.message);
    }
    catalog_take_decisions(catalog, &decisions);
}

static void load(struct catalog *catalog, const char *folder, bool reads_all)
{
    *catalog = (struct catalog){.folder = folder};
    struct loader loader = {.catalog = catalog, .reads_all = reads_all};
    load_runs(&loader);
    // The queue first: a case that leaves it meanwhile is then among the findings.
    if (reads_all)
        load_cases(&loader, "queue");
    load_cases(&loader, "findings");
    list_findings(&loader);
    account_for_lost_files(&loader);
    link_duplicates(&loader);
    load_decisions(&loader);
    arena_free(&loader.ends.arena);
    arena_free(&loader.scratch);
    arena_free(&loader.arena);
}

void catalog_load(struct catalog *catalog, const char *folder)
{
    load(catalog, folder, true);
}

void catalog_load_findings(struct catalog *catalog, const char *folder)
{
    load(catalog, folder, false);
}
