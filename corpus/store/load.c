// Reads the run files and the cases that none mentions, and folds them into one catalog.
#include "case/file/case_file.h"
#include "corpus/store/catalog.h"
#include "corpus/store/json.h"
#include "corpus/store/run_rows.h"
#include "support/files.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

// A run that goes on deletes its earlier states, maybe after they were listed.
enum { MOST_LISTINGS = 5 };

struct rows {
    struct catalog *catalog;
    json_t *positions; // of the findings in the catalog, by what makes two the same
};

struct loader {
    struct catalog *catalog;
    struct arena arena;
    struct arena scratch; // for one file
    struct rows present;
    struct rows orphans; // whose file is gone or damaged
    json_t *flakes;      // their positions in the catalog
    json_t *mentioned;   // files: true if sound, false if gone, or the position of their damage
    json_t *retired;     // queued files that a run has replaced
    json_t *earlier;     // runs that a later one names
    json_t *loaded;      // runs
    bool reads_all;      // the queued and flaky cases too
    LIST(struct finding *) decoded;
    json_t *hashes; // the position in `decoded`, by the hash of a row's text
};

static const char *relative(const struct loader *loader, const char *path)
{
    const char *folder = loader->catalog->folder;
    return path + strlen(folder) + !ends_with(folder, "/");
}

// Returns its position.
static size_t add_damage(struct loader *loader, const char *file, const char *problem)
{
    struct catalog *catalog = loader->catalog;
    APPEND(&catalog->arena, catalog->damage,
           (struct damage){.file = printable(&catalog->arena, file),
                           .problem = printable(&catalog->arena, problem)});
    return catalog->damage.count - 1;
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

static json_t *examine_file(struct loader *loader, const char *file)
{
    struct arena arena = {0};
    struct error error;
    const bool is_sound = (!loader->reads_all && starts_with(file, "queue/")) ||
                          catalog_read_case(&arena, loader->catalog, file, &error);
    json_t *state = is_sound ? json_true()
                    : is_gone(catalog_path(&arena, loader->catalog, file))
                        ? json_false()
                        : json_integer((json_int_t)add_damage(loader, file, error.message));
    arena_free(&arena);
    return state;
}

static const char *join(struct arena *arena, const char *const *parts, size_t count)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(parts[i]) + 1;
    char *key = NEW(arena, char, size);
    char *end = key;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, parts[i]), "\n");
    return key;
}

static const char *row_key(struct arena *arena, const struct finding *row)
{
    const char *const parts[] = {row->file, row->target, row->driver_id, row->route};
    return join(arena, parts, COUNT_OF(parts));
}

static const char *finding_key(struct arena *arena, const struct finding *finding)
{
    const char *const parts[] = {row_key(arena, finding), finding->is_primary ? "primary" : "tried",
                                 finding->signature};
    return join(arena, parts, COUNT_OF(parts));
}

static struct finding *find_row(const struct rows *rows, const char *key)
{
    const json_t *position = json_object_get(rows->positions, key);
    return position ? rows->catalog->findings.items[json_integer_value(position)] : NULL;
}

static struct finding *fold_finding(struct loader *loader, const struct finding *finding)
{
    const char *key = finding_key(&loader->scratch, finding);
    if (!json_object_get(loader->mentioned, finding->file))
        json_object_set_new_nocheck(loader->mentioned, finding->file,
                                    examine_file(loader, finding->file));
    const bool is_sound = json_is_true(json_object_get(loader->mentioned, finding->file));
    const struct rows *rows = is_sound ? &loader->present : &loader->orphans;
    struct finding *known = find_row(rows, key);
    if (!known) {
        json_object_set_new_nocheck(rows->positions, key,
                                    json_integer((json_int_t)rows->catalog->findings.count));
        known = catalog_add(rows->catalog, finding);
        // The first release stored hangs and shortages as violations.
        known->class = MAX(known->class, strongest_class(known->outcome, known->signature));
        return known;
    }
    known->hits += finding->hits;
    finding_widen_dates(known, finding);

    return known;
}

static const char *hash_key(struct loader *loader, const struct run_row *row)
{
    return arena_format(&loader->scratch, "%" PRIx64, row->hash);
}

static struct finding *decoded_before(struct loader *loader, const struct run_row *row)
{
    const json_t *position = json_object_get(loader->hashes, hash_key(loader, row));
    return position ? loader->decoded.items[json_integer_value(position)] : NULL;
}

// The text with an empty object for each row that need not be decoded again.
static struct text without_repeats(struct loader *loader, const struct text *text,
                                   struct run_rows rows)
{
    struct text rest = text_new(&loader->scratch);
    const char *from = text->data;
    for (size_t i = 0; i < rows.count; i++) {
        if (!decoded_before(loader, &rows.items[i]))
            continue;
        text_append(&rest, from, (size_t)(rows.items[i].start - from));
        text_append(&rest, "{}", strlen("{}"));
        from = rows.items[i].end;
    }
    text_append(&rest, from, (size_t)(text->data + text->length - from));
    return rest;
}

static bool fold_row(struct loader *loader, json_t *json, const struct run_row *row)
{
    struct finding *known = decoded_before(loader, row);
    if (known) {
        known->hits += row->hits;
        finding_widen_dates(
            known, &(struct finding){.first_seen = row->first_seen, .last_seen = row->last_seen});
        return true;
    }
    struct finding finding;
    if (!finding_from_json(&loader->scratch, json, &finding))
        return false;
    known = fold_finding(loader, &finding);
    if (row->hash && row->hits == finding.hits) {
        json_object_set_new_nocheck(loader->hashes, hash_key(loader, row),
                                    json_integer((json_int_t)loader->decoded.count));
        APPEND(&loader->arena, loader->decoded, known);
    }
    return true;
}

void catalog_adopt(struct catalog *catalog, const struct catalog *later)
{
    struct arena arena = {0};
    json_t *known = json_object();
    for (size_t i = 0; i < catalog->findings.count; i++)
        json_object_set_new_nocheck(known, finding_key(&arena, catalog->findings.items[i]),
                                    json_integer((json_int_t)i));
    for (size_t i = 0; i < later->findings.count; i++) {
        const struct finding *finding = later->findings.items[i];
        if (!finding->is_minimised || !finding->is_primary)
            continue;
        const json_t *position = json_object_get(known, finding_key(&arena, finding));
        if (!position)
            catalog_add(catalog, finding);
    }
    json_decref(known);
    arena_free(&arena);
}

// Without its history, a flake gets a new search for one.
static bool is_history_sound(struct loader *loader, const char *history)
{
    if (!loader->reads_all || !starts_with(history, "flaky/") || strstr(history, "/.."))
        return true;
    if (json_object_get(loader->mentioned, history))
        return json_is_true(json_object_get(loader->mentioned, history));
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    const char *folder = catalog_path(&arena, loader->catalog, history);
    bool is_sound = folder_list(&arena, folder, ".spvasm", &paths, &error);
    // They are numbered from 1, and there are at least two.
    for (size_t i = 0; is_sound && i < MAX(paths.count, 2); i++)
        is_sound = case_load(&arena, arena_format(&arena, "%s/%03zu.spvasm", folder, i + 1),
                             &error) != NULL;
    if (!is_sound && !catalog_has_dropped(loader->catalog, history))
        add_damage(loader, history, error.message);
    json_object_set_new_nocheck(loader->mentioned, history, json_boolean(is_sound));
    arena_free(&arena);
    return is_sound;
}

static void fold_flake(struct loader *loader, const struct flake *flake)
{
    struct catalog *catalog = loader->catalog;
    const char *const parts[] = {flake->target, flake->driver_id, flake->route, flake->signature};
    const char *key = join(&loader->scratch, parts, COUNT_OF(parts));
    if (!json_object_get(loader->flakes, key)) {
        json_object_set_new_nocheck(loader->flakes, key,
                                    json_integer((json_int_t)catalog->flakes.count));
        catalog_add_flake(catalog, flake);
    }
    struct flake *sum =
        &catalog->flakes.items[json_integer_value(json_object_get(loader->flakes, key))];
    sum->hits += flake->hits;
    if (!*sum->history && is_history_sound(loader, flake->history))
        sum->history = arena_strdup(&catalog->arena, flake->history);
}

static void add_to_set(json_t *set, const json_t *strings)
{
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const char *string = json_string_value(json_array_get(strings, i));
        if (string)
            json_object_set_new_nocheck(set, string, json_true());
    }
}

static bool fold_run(struct loader *loader, const json_t *run, struct run_rows rows,
                     int64_t written)
{
    struct catalog *catalog = loader->catalog;
    bool is_whole = json_is_array(json_object_get(run, "targets")) &&
                    json_is_array(json_object_get(run, "findings"));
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
    add_to_set(loader->retired, json_object_get(run, "retired"));
    add_to_set(loader->earlier, json_object_get(run, "earlier_runs"));
    json_array_foreach (json_object_get(run, "flaky"), index, row) {
        struct flake flake;
        if (flake_from_json(&loader->scratch, row, &flake))
            fold_flake(loader, &flake);
        else
            is_whole = false;
    }
    size_t objects = 0;
    json_array_foreach (json_object_get(run, "findings"), index, row) {
        const bool is_found = json_is_object(row) && objects < rows.count;
        if (!fold_row(loader, row, is_found ? &rows.items[objects++] : &(struct run_row){0}))
            is_whole = false;
    }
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
    const struct run_rows rows = run_rows_find(&loader->scratch, text.data);
    text = without_repeats(loader, &text, rows);
    json_error_t error;
    json_t *run = json_loadb(text.data, text.length, 0, &error);
    enum reading reading = READ_PARTLY;
    if (json_integer_value(json_object_get(run, "format")) > RUN_FORMAT_VERSION) {
        loader->catalog->newer_file = arena_strdup(&loader->catalog->arena, path);
    } else if (!json_object_get(run, "targets") && !json_object_get(run, "findings")) {
        add_damaged_path(loader, path, run ? "it is not a run file" : error.text);
        reading = READ_NOTHING;
    } else if (fold_run(loader, run, rows, status.st_mtime)) {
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
    json_object_set_new_nocheck(loader->loaded, states->run, json_true());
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

// A case that no run mentions, because it was copied in or its run was killed, speaks for itself.
static void load_case(struct loader *loader, const char *path, const char *file)
{
    struct arena arena = {0};
    struct error error;
    const struct test_case *test = catalog_read_case(&arena, loader->catalog, file, &error);
    struct finding finding = {
        .file = file, .is_minimised = !starts_with(file, "queue/"), .is_primary = true, .hits = 1};
    const char *outcome = NULL;
    const char *class = NULL;
    const struct {
        const char *key;
        const char **value;
    } fields[] = {{"target", &finding.target},
                  {"driver", &finding.driver},
                  {"driver-id", &finding.driver_id},
                  {"route", &finding.route},
                  {"signature", &finding.signature},
                  {"outcome", &outcome},
                  {"class", &class}};
    bool is_finding = test != NULL;
    for (size_t i = 0; i < COUNT_OF(fields) && is_finding; i++) {
        const char *value = notes_find(&test->notes, fields[i].key);
        is_finding = value != NULL;
        *fields[i].value = printable(&arena, value ? value : "");
    }
    if (is_finding && outcome_parse(outcome, &finding.outcome) &&
        class_parse(class, &finding.class)) {
        const char *in_opencl_c = notes_find(&test->notes, "opencl-c");
        finding.in_opencl_c = printable(&arena, in_opencl_c ? in_opencl_c : "");
        finding.is_suspect = notes_find(&test->notes, "suspect") != NULL;
        finding.features = case_features(test);
        const char *needs = notes_find(&test->notes, "needs");
        finding.needs = needs ? features_parse(needs) : finding.features;
        finding.instructions = test->module.code.count;
        json_object_set_new_nocheck(loader->mentioned, file, json_true());
        fold_finding(loader, &finding);
    } else if (test) {
        add_damaged_path(loader, path, "its header describes no finding");
    } else if (!is_gone(path)) {
        add_damage(loader, file, error.message);
    }
    arena_free(&arena);
}

// One run tried a file on a target, and another minimised the same file for it.
static void drop_repeated_rows(struct loader *loader)
{
    struct catalog *catalog = loader->catalog;
    json_t *primaries = json_object();
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (catalog->findings.items[i]->is_primary)
            json_object_set_new_nocheck(
                primaries, row_key(&loader->arena, catalog->findings.items[i]), json_true());
    size_t kept = 0;
    for (size_t i = 0; i < catalog->findings.count; i++) {
        struct finding *row = catalog->findings.items[i];
        if (row->is_primary || !json_object_get(primaries, row_key(&loader->arena, row)))
            catalog->findings.items[kept++] = row;
    }
    catalog->findings.count = kept;
    json_decref(primaries);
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
    const char *run = NULL;
    json_t *value = NULL;
    json_object_foreach(loader->loaded, run, value)
    {
        const char *id = run_id_within(&loader->arena, run);
        if (id && same_string(id, run) && !json_object_get(loader->earlier, run))
            APPEND(&catalog->arena, catalog->latest_runs, arena_strdup(&catalog->arena, run));
        json_object_del(loader->earlier, run);
    }
    for (size_t p = 0; p < paths.count; p++) {
        const char *id = run_id_within(&loader->arena, basename(paths.items[p]));
        if (id && !ends_with(paths.items[p], ".tmp"))
            json_object_del(loader->earlier, id);
    }
    json_object_foreach(loader->earlier, run, value) add_damaged_path(
        loader, catalog_path(&loader->arena, catalog, arena_format(&loader->arena, "runs/%s", run)),
        "a later run knew this one, but its file is missing");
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
            if (!json_object_get(loader->loaded, run) &&
                !load_run(loader, states.items + first, end - first, listings < MOST_LISTINGS))
                is_done = false;
        }
    }
    account_for_runs(loader, paths);
}

static void load_unmentioned_cases(struct loader *loader, const char *part)
{
    struct catalog *catalog = loader->catalog;
    const struct strings paths = list_part(loader, part, ".spvasm");
    for (size_t i = 0; i < paths.count; i++) {
        const char *file = relative(loader, paths.items[i]);
        if (json_object_get(loader->mentioned, file))
            continue;
        if (json_object_get(loader->retired, file))
            APPEND(&catalog->arena, catalog->leftovers,
                   arena_strdup(&catalog->arena, paths.items[i]));
        else
            load_case(loader, paths.items[i], file);
    }
}

// Says what the damaged files held, and adds those that are gone with nothing in their place.
static void account_for_orphans(struct loader *loader)
{
    struct catalog *catalog = loader->catalog;
    const struct catalog *orphans = loader->orphans.catalog;
    const struct finding **heirs = catalog_adopt_orphans(&loader->arena, catalog, orphans);
    for (size_t i = 0; i < orphans->findings.count; i++) {
        const struct finding *orphan = orphans->findings.items[i];
        const char *file = orphan->file;
        if (!orphan->is_primary)
            continue;
        if (json_is_false(json_object_get(loader->mentioned, file))) {
            if (heirs[i] || json_object_get(loader->retired, file) ||
                catalog_has_dropped(catalog, file))
                continue;
            json_object_set_new_nocheck(loader->mentioned, file,
                                        json_integer((json_int_t)catalog->damage.count));
            add_damaged_path(loader, catalog_path(&loader->scratch, catalog, file),
                             "it is missing");
        }
        struct damage *damage =
            &catalog->damage.items[json_integer_value(json_object_get(loader->mentioned, file))];
        // Of a file that several targets have arrived at, a row that nothing stands for is the
        // news.
        if (!damage->lost || (damage->heir && !heirs[i])) {
            damage->lost = finding_copy(&catalog->arena, orphan);
            damage->heir = heirs[i] ? heirs[i]->file : NULL;
        }
    }
}

static void load(struct catalog *catalog, const char *folder, bool reads_all)
{
    *catalog = (struct catalog){.folder = folder};
    struct catalog orphans = {0};
    struct loader loader = {.catalog = catalog,
                            .present = {catalog, json_object()},
                            .orphans = {&orphans, json_object()},
                            .flakes = json_object(),
                            .hashes = json_object(),
                            .mentioned = json_object(),
                            .retired = json_object(),
                            .earlier = json_object(),
                            .loaded = json_object(),
                            .reads_all = reads_all};
    load_runs(&loader);
    load_unmentioned_cases(&loader, "findings");
    if (reads_all)
        load_unmentioned_cases(&loader, "queue");
    account_for_orphans(&loader);
    drop_repeated_rows(&loader);
    json_decref(loader.present.positions);
    json_decref(loader.orphans.positions);
    json_decref(loader.flakes);
    json_decref(loader.hashes);
    json_decref(loader.mentioned);
    json_decref(loader.retired);
    json_decref(loader.earlier);
    json_decref(loader.loaded);
    catalog_free(&orphans);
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
