// Reads the run files and the cases that none mentions, and folds them into one catalog.
#include "case/case_file.h"
#include "corpus/catalog.h"
#include "corpus/json.h"
#include "support/files.h"

struct loader {
    struct catalog *catalog;
    struct arena arena;
    json_t *positions; // of findings in the catalog, by what makes two the same
    json_t *mentioned; // files
    json_t *orphans;   // rows whose file is gone
};

static void warn(struct catalog *catalog, const char *path, const char *what)
{
    APPEND(&catalog->arena, catalog->warnings,
           path ? arena_format(&catalog->arena, "%s: %s", path, what)
                : arena_strdup(&catalog->arena, what));
}

static const char *row_key(struct arena *arena, const struct finding *row)
{
    return arena_format(arena, "%s\n%s\n%s\n%s", row->file, row->target, row->driver_id,
                        row->route);
}

static const char *finding_key(struct arena *arena, const struct finding *finding)
{
    return arena_format(arena, "%s\n%d %s", row_key(arena, finding), finding->is_primary,
                        finding->signature);
}

static void fold_finding(struct loader *loader, const struct finding *finding)
{
    struct catalog *catalog = loader->catalog;
    const char *key = finding_key(&loader->arena, finding);
    const json_t *position = json_object_get(loader->positions, key);
    if (!position) {
        json_object_set_new_nocheck(loader->positions, key,
                                    json_integer((json_int_t)catalog->findings.count));
        catalog_add(catalog, finding);
        return;
    }
    struct finding *known = catalog->findings.items[json_integer_value(position)];
    known->hits += finding->hits;
    finding_widen_dates(known, finding);
    if (finding->trigger.samples > known->trigger.samples)
        known->trigger = finding->trigger;
}

void catalog_adopt(struct catalog *catalog, const struct catalog *later)
{
    struct arena arena = {0};
    json_t *known = json_object();
    for (size_t i = 0; i < catalog->findings.count; i++)
        json_object_set_new_nocheck(known, finding_key(&arena, catalog->findings.items[i]),
                                    json_true());
    for (size_t i = 0; i < later->findings.count; i++) {
        const struct finding *finding = later->findings.items[i];
        if (finding->is_minimised && finding->is_primary &&
            !json_object_get(known, finding_key(&arena, finding)))
            catalog_add(catalog, finding);
    }
    json_decref(known);
    arena_free(&arena);
}

static void fold_flake(struct catalog *catalog, const struct flake *flake)
{
    struct flake *sum = catalog_flake(catalog, flake);
    sum->hits += flake->hits;
    if (!*sum->history)
        sum->history = arena_strdup(&catalog->arena, flake->history);
}

static bool fold_run(struct loader *loader, const json_t *run)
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
        if (flake_from_json(&loader->arena, row, &flake))
            fold_flake(catalog, &flake);
        else
            is_whole = false;
    }
    json_array_foreach (json_object_get(run, "findings"), index, row) {
        struct finding finding;
        if (!finding_from_json(&loader->arena, row, &finding)) {
            is_whole = false;
        } else if (file_exists(catalog_path(&loader->arena, catalog, finding.file))) {
            json_object_set_new(loader->mentioned, finding.file, json_true());
            fold_finding(loader, &finding);
        } else {
            json_array_append(loader->orphans, row);
        }
    }
    return is_whole;
}

static void load_run(struct loader *loader, const char *path)
{
    json_error_t error;
    json_t *run = json_load_file(path, 0, &error);
    if (!run)
        warn(loader->catalog, path, error.text);
    else if (json_integer_value(json_object_get(run, "format")) > RUN_FORMAT_VERSION)
        warn(loader->catalog, path, "it needs a newer spirvet");
    else if (!fold_run(loader, run))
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

// The hits of a queued case that another run has minimised since.
static void adopt_orphan(struct loader *loader, json_t *row)
{
    struct finding orphan;
    finding_from_json(&loader->arena, row, &orphan);
    if (orphan.is_minimised)
        return;
    struct finding *heir = catalog_explain(loader->catalog, &orphan).finding;
    for (size_t i = loader->catalog->findings.count; !heir && i-- > 0;) {
        struct finding *other = loader->catalog->findings.items[i];
        if (other->is_primary && findings_share_target(other, &orphan) &&
            signatures_are_akin(other->signature, orphan.signature))
            heir = other;
    }
    if (heir) {
        heir->hits += orphan.hits;
        finding_widen_dates(heir, &orphan);
    }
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
    struct loader loader = {catalog, {0}, json_object(), json_object(), json_array()};
    const struct strings runs = list_part(&loader, "runs", ".json");
    for (size_t i = 0; i < runs.count; i++)
        load_run(&loader, runs.items[i]);

    static const char *const parts[] = {"findings", "queue"};
    const size_t prefix_length = strlen(catalog_path(&loader.arena, catalog, ""));
    for (size_t p = 0; p < COUNT_OF(parts); p++) {
        const struct strings cases = list_part(&loader, parts[p], ".spvasm");
        for (size_t i = 0; i < cases.count; i++)
            if (!json_object_get(loader.mentioned, cases.items[i] + prefix_length))
                load_case(&loader, cases.items[i], cases.items[i] + prefix_length);
    }
    for (size_t i = 0; i < json_array_size(loader.orphans); i++)
        adopt_orphan(&loader, json_array_get(loader.orphans, i));
    drop_repeated_rows(&loader);
    json_decref(loader.positions);
    json_decref(loader.mentioned);
    json_decref(loader.orphans);
    arena_free(&loader.arena);
}
