// Reads the run files and the cases that none mentions, and folds them into one catalog.
#include "case/case_file.h"
#include "corpus/catalog.h"
#include "corpus/json.h"
#include "corpus/run_rows.h"
#include "support/files.h"

#include <inttypes.h>

enum { MOST_RUN_BYTES = 1 << 30 };

struct rows {
    struct catalog *catalog;
    json_t *positions; // of the findings in the catalog, by what makes two the same
};

struct loader {
    struct catalog *catalog;
    struct arena arena;
    struct arena scratch; // for one file
    struct rows present;
    struct rows orphans; // whose file is gone
    json_t *flakes;      // their positions in the catalog
    json_t *mentioned;   // files
    LIST(struct finding *) decoded;
    json_t *hashes; // the position in `decoded`, by the hash of a row's text
};

static void warn(struct catalog *catalog, const char *path, const char *what)
{
    APPEND(&catalog->arena, catalog->warnings,
           path ? arena_format(&catalog->arena, "%s: %s", path, what)
                : arena_strdup(&catalog->arena, what));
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
    const bool is_present =
        json_object_get(loader->mentioned, finding->file) ||
        file_exists(catalog_path(&loader->scratch, loader->catalog, finding->file));
    const struct rows *rows = is_present ? &loader->present : &loader->orphans;
    struct finding *known = find_row(rows, key);
    if (!known) {
        if (is_present)
            json_object_set_new_nocheck(loader->mentioned, finding->file, json_true());
        json_object_set_new_nocheck(rows->positions, key,
                                    json_integer((json_int_t)rows->catalog->findings.count));
        return catalog_add(rows->catalog, finding);
    }
    known->hits += finding->hits;
    finding_widen_dates(known, finding);
    if (finding->trigger.samples > known->trigger.samples)
        known->trigger = finding->trigger;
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
        struct finding *row = position ? catalog->findings.items[json_integer_value(position)]
                                       : catalog_add(catalog, finding);
        // A file can be seen before the run file that has its experiments.
        if (finding->trigger.samples > row->trigger.samples)
            row->trigger = finding->trigger;
    }
    json_decref(known);
    arena_free(&arena);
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
    if (!*sum->history)
        sum->history = arena_strdup(&catalog->arena, flake->history);
}

static bool fold_run(struct loader *loader, const json_t *run, struct run_rows rows)
{
    struct catalog *catalog = loader->catalog;
    bool is_whole = json_is_array(json_object_get(run, "targets")) &&
                    json_is_array(json_object_get(run, "findings"));
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (json_object_get(run, "targets"), index, row) {
        struct tally tally;
        if (tally_from_json(&catalog->arena, row, &tally))
            APPEND(&catalog->arena, catalog->runs, tally);
        else
            is_whole = false;
    }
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

static void load_run(struct loader *loader, const char *path)
{
    struct text text;
    struct error unread;
    if (!file_read(&loader->scratch, path, MOST_RUN_BYTES, &text, &unread)) {
        warn(loader->catalog, NULL, unread.message);
        return;
    }
    const struct run_rows rows = run_rows_find(&loader->scratch, text.data);
    text = without_repeats(loader, &text, rows);
    json_error_t error;
    json_t *run = json_loadb(text.data, text.length, 0, &error);
    if (!run)
        warn(loader->catalog, path, error.text);
    else if (json_integer_value(json_object_get(run, "format")) > RUN_FORMAT_VERSION)
        loader->catalog->newer_file = arena_strdup(&loader->catalog->arena, path);
    else if (!fold_run(loader, run, rows))
        warn(loader->catalog, path, "parts of it are not in a run file's format");
    json_decref(run);
}

// A case that no run mentions, because it was copied in or its run was killed, speaks for itself.
static void load_case(struct loader *loader, const char *path, const char *file)
{
    struct arena arena = {0};
    struct error error;
    const struct test_case *test = case_load(&arena, path, &error);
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
        finding.trigger.needs = needs ? features_parse(needs) : finding.features;
        finding.instructions = test->module.code.count;
        fold_finding(loader, &finding);
    } else {
        warn(loader->catalog, test ? path : NULL,
             test ? "its header describes no finding" : error.message);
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
    if (file_exists(folder) && !folder_list(&loader->arena, folder, suffix, &paths, &error))
        warn(loader->catalog, NULL, error.message);
    return paths;
}

void catalog_load(struct catalog *catalog, const char *folder)
{
    *catalog = (struct catalog){.folder = folder};
    struct catalog orphans = {0};
    struct loader loader = {.catalog = catalog,
                            .present = {catalog, json_object()},
                            .orphans = {&orphans, json_object()},
                            .flakes = json_object(),
                            .hashes = json_object(),
                            .mentioned = json_object()};
    const struct strings runs = list_part(&loader, "runs", ".json");
    for (size_t i = 0; i < runs.count; i++) {
        load_run(&loader, runs.items[i]);
        arena_free(&loader.scratch);
    }

    static const char *const parts[] = {"findings", "queue"};
    const size_t prefix_length = strlen(catalog_path(&loader.arena, catalog, ""));
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        const struct strings cases = list_part(&loader, parts[p], ".spvasm");
        for (size_t i = 0; i < cases.count; i++)
            if (!json_object_get(loader.mentioned, cases.items[i] + prefix_length))
                load_case(&loader, cases.items[i], cases.items[i] + prefix_length);
    }
    catalog_adopt_orphans(catalog, &orphans);
    drop_repeated_rows(&loader);
    json_decref(loader.present.positions);
    json_decref(loader.orphans.positions);
    json_decref(loader.flakes);
    json_decref(loader.hashes);
    json_decref(loader.mentioned);
    catalog_free(&orphans);
    arena_free(&loader.scratch);
    arena_free(&loader.arena);
}
