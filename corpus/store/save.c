// This run's own file, and the tidying that goes with it.
#include "corpus/store/json.h"
#include "corpus/store/observations.h"
#include "support/clock.h"
#include "support/files.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Each finding's file is read to see whether it is lost, which a farm must not do at every save.
static const double mending_interval = 60;

// What one save leaves for the next. It belongs to the thread that has the save.
struct run_writer {
    struct arena arena;
    const char *folder, *run;
    uint64_t revision;        // the next
    LIST(uint64_t) revisions; // those that may be on disk
    size_t deleted, read;     // of the catalog's retired cases, and of its findings
    double next_mending;
    struct map texts;      // of the findings' files, to mend them from
    struct strings mended; // by the last save
};

struct run_save {
    struct run_writer *writer;
    const char *text;
    struct strings to_delete, to_mend;
    size_t retired; // the length of the catalog's list
};

// What a killed writer left behind, or a merge has brought back. A live writer tidies up sooner.
static void sweep(const struct catalog *catalog)
{
    const time_t stale_seconds = 3600;
    struct arena arena = {0};
    struct strings paths = {0};
    struct error error;
    static const char *const parts[] = {"findings",    "queue",  "runs",
                                        "unconfirmed", "inputs", "decisions"};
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

bool catalog_begin_run(struct catalog *catalog, struct error *error)
{
    sweep(catalog);
    number_old_run_files(catalog);
    struct arena *arena = &catalog->arena;
    catalog->writer = NEW(arena, struct run_writer, 1);
    catalog->writer->folder = catalog->folder;
    catalog->writer->run = run_new_id(arena);
    if (!catalog->writer->run)
        return FAIL(error, "the system gives no random numbers");
    return folder_create(catalog->folder, error) &&
           folder_create(catalog_path(arena, catalog, "findings"), error) &&
           folder_create(catalog_path(arena, catalog, "queue"), error) &&
           folder_create(catalog_path(arena, catalog, "runs"), error);
}

void run_writer_free(struct run_writer *writer)
{
    if (writer)
        arena_free(&writer->arena);
}

static const char *state_path(struct arena *arena, const struct run_writer *writer,
                              uint64_t revision)
{
    return corpus_path(arena, writer->folder, run_file_name(arena, writer->run, revision));
}

static void delete_earlier_states(struct run_writer *writer, bool is_last)
{
    struct arena arena = {0};
    const uint64_t newest = writer->revision - 1;
    for (size_t i = writer->revisions.count; i-- > 0;) {
        const uint64_t revision = writer->revisions.items[i];
        if (is_last ? revision == newest : run_keeps_revision(revision, newest))
            continue;
        unlink(state_path(&arena, writer, revision));
        REMOVE_AT(writer->revisions, i);
    }
    arena_free(&arena);
}

void catalog_end_run(struct catalog *catalog)
{
    delete_earlier_states(catalog->writer, true);
}

static json_t *run_to_json(const struct catalog *catalog, const struct tally *tallies, size_t count)
{
    json_t *targets = json_array();
    for (size_t t = 0; t < count; t++)
        json_array_append_new(targets, tally_to_json(&tallies[t]));
    json_t *flakes = json_array();
    for (size_t i = 0; i < catalog->flakes.count; i++) {
        struct flake own = catalog->flakes.items[i];
        own.hits = own.own_hits;
        if (own.hits > 0)
            json_array_append_new(flakes, flake_to_json(&own));
    }
    return json_pack("{s:i, s:s, s:I, s:o, s:o, s:o, s:o}", "format", RUN_FORMAT_VERSION, "run",
                     catalog->writer->run, "revision", (json_int_t)catalog->writer->revision,
                     "targets", targets, "observations", observations_to_json(catalog), "flaky",
                     flakes, "earlier_runs", json_texts(catalog->latest_runs));
}

struct run_save *catalog_prepare_save(struct arena *arena, struct catalog *catalog,
                                      const struct tally *tallies, size_t count)
{
    struct run_writer *writer = catalog->writer;
    struct run_save *save = NEW(arena, struct run_save, 1);
    *save = (struct run_save){.writer = writer,
                              .text = json_write(arena, run_to_json(catalog, tallies, count)),
                              .retired = catalog->retired.count};
    for (size_t i = writer->deleted; i < catalog->retired.count; i++)
        if (catalog->retired.items[i]->is_retired)
            APPEND(arena, save->to_delete, catalog->retired.items[i]->file);
    if (clock_now() >= writer->next_mending || (count > 0 && tallies->has_ended)) {
        writer->next_mending = clock_now() + mending_interval;
        writer->read = 0;
    }
    for (; writer->read < catalog->findings.count; writer->read++)
        if (catalog->findings.items[writer->read]->is_minimised)
            APPEND(arena, save->to_mend, catalog->findings.items[writer->read]->file);
    return save;
}

static void mend(struct run_writer *writer, struct strings files)
{
    writer->mended.count = 0;
    for (size_t i = 0; i < files.count; i++) {
        union map_value *text = map_at_string(&writer->arena, &writer->texts, files.items[i]);
        text->pointer = text->pointer ? text->pointer : NEW(&writer->arena, const char *, 1);
        if (finding_mend(&writer->arena, writer->folder, files.items[i], text->pointer))
            APPEND(&writer->arena, writer->mended, files.items[i]);
    }
}

bool run_save_write(const struct run_save *save, struct error *error)
{
    struct run_writer *writer = save->writer;
    // Even a write that fails may have used the name.
    const uint64_t revision = writer->revision++;
    APPEND(&writer->arena, writer->revisions, revision);
    struct arena arena = {0};
    const bool is_saved =
        file_write(state_path(&arena, writer, revision), save->text, strlen(save->text), error);
    if (is_saved) {
        delete_earlier_states(writer, false);
        for (size_t i = 0; i < save->to_delete.count; i++)
            unlink(corpus_path(&arena, writer->folder, save->to_delete.items[i]));
        writer->deleted = save->retired;
    }
    arena_free(&arena);
    mend(writer, save->to_mend);
    return is_saved;
}

struct strings run_save_mended(const struct run_save *save)
{
    return save->writer->mended;
}
