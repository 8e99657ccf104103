// Makes one catalog of the runs, the findings' headers and the decisions.
#include "corpus/store/loader.h"
#include "support/files.h"

const char *loader_relative(const struct catalog_loader *loader, const char *path)
{
    const char *folder = loader->catalog->folder;
    return path + strlen(folder) + !ends_with(folder, "/");
}

void loader_add_damage(struct catalog_loader *loader, const char *file, const char *problem)
{
    struct catalog *catalog = loader->catalog;
    file = printable(&catalog->arena, file);
    APPEND(&catalog->arena, catalog->damage,
           (struct damage){.file = file, .problem = printable(&catalog->arena, problem)});
    map_at_string(&loader->arena, &loader->damaged, file)->number = catalog->damage.count;
}

void loader_add_damaged_path(struct catalog_loader *loader, const char *path, const char *what)
{
    loader_add_damage(loader, loader_relative(loader, path),
                      arena_format(&loader->scratch, "%s: %s", path, what));
}

struct strings loader_list(struct catalog_loader *loader, const char *part, const char *suffix)
{
    struct strings paths = {0};
    struct error error;
    const char *folder = catalog_path(&loader->arena, loader->catalog, part);
    if (!folder_list(&loader->arena, folder, suffix, &paths, &error) && !file_is_gone(folder))
        loader_add_damage(loader, part, error.message);
    return paths;
}

static void take_header(struct catalog_loader *loader, const struct finding *header,
                        const char *path)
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

static void load_cases(struct catalog_loader *loader, const char *part)
{
    const struct catalog *catalog = loader->catalog;
    struct map described = {0};
    for (size_t i = 0; i < catalog->entries.count; i++)
        if (*catalog->entries.items[i]->driver_id)
            map_at_string(&loader->arena, &described, catalog->entries.items[i]->file)->number++;
    const struct strings paths = loader_list(loader, part, ".spvasm");
    for (size_t i = 0; i < paths.count; i++) {
        const char *file = loader_relative(loader, paths.items[i]);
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
            loader_add_damaged_path(loader, paths.items[i], "its header describes no finding");
        else if (!is_sound && !file_is_gone(paths.items[i]))
            loader_add_damage(loader, file, error.message);
        arena_free(&loader->scratch);
    }
}

static bool has_sound_file(struct catalog_loader *loader, const struct finding *entry)
{
    return map_get_string(&loader->files, printable(&loader->scratch, entry->file)).number ==
           FILE_SOUND;
}

// In format 1 a file that was only tried on a target may have been minimised for it later.
static void add_other_targets(struct catalog_loader *loader, struct finding *finding)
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

static void list_findings(struct catalog_loader *loader)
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

static struct finding *find_heir(struct catalog_loader *loader, const struct map *symptoms,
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
static void account_for(struct catalog_loader *loader, const struct finding *lost)
{
    struct catalog *catalog = loader->catalog;
    if (!map_get_string(&loader->damaged, lost->file).number) {
        if (lost->heir || corpus_has_dropped(catalog->folder, lost->file))
            return;
        const char *path = catalog_path(&loader->scratch, catalog, lost->file);
        loader_add_damaged_path(loader, path,
                                file_is_gone(path) ? "it is missing" : "it cannot be read");
    }
    struct damage *damage =
        &catalog->damage.items[map_get_string(&loader->damaged, lost->file).number - 1];
    // Of a file that several targets share, the one that nothing stands for is the news.
    if (*lost->signature && (!damage->lost || (damage->heir && !lost->heir))) {
        damage->lost = arena_copy(&catalog->arena, lost, sizeof *lost);
        damage->heir = lost->heir ? lost->heir->file : NULL;
    }
}

static void account_for_lost_files(struct catalog_loader *loader)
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

static void link_duplicates(struct catalog_loader *loader)
{
    for (size_t i = 0; i < loader->ends.duplicates.count; i++) {
        const struct duplicate pair = loader->ends.duplicates.items[i];
        struct finding *finding = pair.finding->is_listed ? pair.finding : pair.finding->heir;
        struct finding *original = pair.original->is_listed ? pair.original : pair.original->heir;
        if (finding && original && finding->is_minimised && original->is_minimised)
            catalog_link(loader->catalog, finding, original);
    }
}

static void load_decisions(struct catalog_loader *loader)
{
    struct catalog *catalog = loader->catalog;
    const struct strings paths = loader_list(loader, "decisions", ".json");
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
            loader_add_damage(loader, loader_relative(loader, paths.items[i]), error.message);
    }
    catalog_take_decisions(catalog, &decisions);
}

static void load(struct catalog *catalog, const char *folder, bool reads_all)
{
    *catalog = (struct catalog){.folder = folder};
    struct catalog_loader loader = {.catalog = catalog, .reads_all = reads_all};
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
