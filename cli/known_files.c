#include "cli/known_files.h"

#include "cli/commands.h"
#include "corpus/baseline/test_names.h"
#include "corpus/store/title.h"
#include "support/files.h"

#include <stdlib.h>

// With a slash at its end. The last parts of the path need not exist yet.
static const char *absolute_folder(struct arena *arena, const char *path)
{
    char *real = realpath(*path ? path : ".", NULL);
    if (!real) {
        const char *slash = strrchr(path, '/');
        const char *above = slash ? arena_string(arena, path, MAX((size_t)(slash - path), 1)) : "";
        if (same_string(above, path))
            return path;
        const char *name = slash ? slash + 1 : path;
        return arena_format(arena, "%s%s%s", absolute_folder(arena, above), name, *name ? "/" : "");
    }
    const char *folder = arena_format(arena, "%s%s", real, ends_with(real, "/") ? "" : "/");
    free(real);
    return folder;
}

// Else what one run finds would be known to the next.
static bool check_folder(struct arena *arena, const char *folder, const struct options *options,
                         struct error *error)
{
    if (!is_folder(folder))
        return FAIL(error, "--known %s: %s", folder,
                    file_exists(folder) ? "it takes a corpus or a folder of cases, not a file"
                                        : "there is no such folder");
    const char *known = absolute_folder(arena, folder);
    const char *corpus = absolute_folder(arena, options_corpus(options));
    return (!starts_with(corpus, known) && !starts_with(known, corpus)) ||
           FAIL(error,
                "--known %s is only read, but the campaign would write to %s; give --corpus "
                "another folder",
                folder, options_corpus(options));
}

static const char *note(const struct test_case *test, const char *key)
{
    const char *value = notes_find(&test->notes, key);
    return value ? value : "";
}

static const struct test_case *load_case(struct arena *arena, const char *path, struct error *error)
{
    struct input input;
    const enum input_status status =
        input_load(arena, path, &(struct launch_overrides){0}, &input, error);
    return status == INPUT_BAD         ? NULL
           : status == INPUT_UNDEFINED ? input_without_runs(arena, &input).test
                                       : input.test;
}

struct loader {
    struct known_list *known;
    struct map taken; // resolved paths
    struct error *error;
};

static bool is_first_sight(struct loader *loader, const char *path)
{
    struct arena *arena = &loader->known->arena;
    return map_at_string(arena, &loader->taken, path_resolve(arena, path))->number++ == 0;
}

// Duplicates that a study has joined share the pattern that has widened most. Those that a person
// has joined keep their own.
static const struct finding *pattern_bearer(const struct bug *bug, const struct finding *finding)
{
    const struct finding *bearer = finding_root(finding);
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *other = bug_case(bug, c);
        if (finding_root(other) == finding_root(finding) &&
            (other->pattern_revision > bearer->pattern_revision || !*bearer->pattern))
            bearer = other;
    }
    return bearer;
}

static bool add_case(struct loader *loader, struct known_entry *entry,
                     const struct catalog *catalog, const struct finding *finding)
{
    struct arena *arena = &loader->known->arena;
    const char *path = catalog_path(arena, catalog, finding->file);
    if (!is_first_sight(loader, path))
        return true;
    const struct test_case *test = load_case(arena, path, loader->error);
    const struct finding *bearer = pattern_bearer(entry->bug, finding);
    if (test)
        APPEND(arena, entry->cases,
               (struct known_case){path, test, finding, bearer->pattern, bearer->needs});
    entry->is_unreliable |= finding->repeats.failures < finding->repeats.runs;
    return test != NULL;
}

// Queued cases are grouped only by their symptom, so each is an entry.
static bool add_bug(struct loader *loader, const struct catalog *catalog, const struct bug *bug)
{
    struct known_list *known = loader->known;
    const bool is_minimised = bug->first->is_minimised;
    const struct known_entry blank = {
        .bug = bug, .name = bug->id, .title = bug->title, .is_minimised = is_minimised};
    struct known_entry entry = blank;
    if (is_minimised && !add_case(loader, &entry, catalog, bug->best))
        return false;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        if (!add_case(loader, &entry, catalog, bug_case(bug, c)))
            return false;
        if (entry.cases.count == 0 || (is_minimised && c < bug->duplicates.count))
            continue;
        if (!is_minimised && bug->duplicates.count > 0)
            entry.name = path_stem(&known->arena, entry.cases.items[0].path);
        APPEND(&known->arena, known->entries, entry);
        entry = blank;
    }
    return true;
}

static bool add_corpus(struct loader *loader, const char *folder)
{
    struct known_list *known = loader->known;
    struct arena *arena = &known->arena;
    struct catalog *catalog = NEW(arena, struct catalog, 1);
    if (!open_corpus(catalog, folder, loader->error))
        return false;
    APPEND(arena, known->corpora, catalog);
    for (size_t d = 0; d < catalog->damage.count; d++)
        is_first_sight(loader, catalog_path(arena, catalog, catalog->damage.items[d].file));
    for (size_t f = 0; f < catalog->flakes.count; f++)
        APPEND(arena, known->sequences, catalog->flakes.items[f].signature);
    const struct bugs bugs = catalog_bugs(arena, catalog);
    for (size_t b = 0; b < bugs.count; b++)
        if (!add_bug(loader, catalog, &bugs.items[b]))
            return false;
    return true;
}

static bool add_file(struct loader *loader, const char *path)
{
    struct known_list *known = loader->known;
    struct arena *arena = &known->arena;
    const struct test_case *test = load_case(arena, path, loader->error);
    if (!test)
        return false;
    const char *resolved = path_resolve(arena, path);
    if (sequence_folder(arena, resolved)) {
        APPEND(arena, known->sequences, note(test, "signature"));
        return true;
    }
    struct symptom_words symptom = {.signature = note(test, "signature")};
    struct known_entry entry = {.name = path_stem(arena, resolved),
                                .is_minimised = *note(test, "pattern") ||
                                                *note(test, "reproduces") || *note(test, "needs"),
                                .is_unreliable = !always_reproduced(&test->notes)};
    backend_parse(note(test, "backend"), &symptom.backend);
    entry.title = outcome_parse(note(test, "outcome"), &symptom.outcome)
                      ? title_of(arena, symptom, case_subject(arena, test, NULL, symptom))
                      : printable(arena, entry.name);
    APPEND(arena, entry.cases,
           (struct known_case){path, test, NULL, note(test, "pattern"),
                               features_parse(note(test, "needs"))});
    APPEND(arena, known->entries, entry);
    return true;
}

static bool add_folder(struct loader *loader, const char *folder)
{
    struct arena *arena = &loader->known->arena;
    struct strings paths = {0};
    if (!folder_list(arena, folder, ".spvasm", &paths, loader->error) ||
        !folder_list(arena, folder, ".spv", &paths, loader->error))
        return false;
    const bool is_corpus = is_folder(corpus_path(arena, folder, "runs"));
    if (is_corpus && !add_corpus(loader, folder))
        return false;
    // Those are large and record no failure, so they would excuse any new bug that they meet.
    const char *unconfirmed = corpus_path(arena, folder, "unconfirmed/");
    for (size_t p = 0; p < paths.count; p++)
        if (!(is_corpus && starts_with(paths.items[p], unconfirmed)) &&
            is_first_sight(loader, paths.items[p]) && !add_file(loader, paths.items[p]))
            return false;
    return true;
}

bool known_list_load(struct known_list *known, const struct options *options, struct error *error)
{
    struct loader loader = {.known = known, .error = error};
    known->needs_all_targets = options_name_targets(options);
    for (size_t f = 0; f < options->known.count; f++)
        if (!check_folder(&known->arena, options->known.items[f], options, error) ||
            !add_folder(&loader, options->known.items[f]))
            return false;
    return true;
}
