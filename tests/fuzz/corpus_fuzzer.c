// Run files and decisions, beside the cases of the stored corpora, and the reports on them.
#include "tests/fuzz/harness.h"

#include "corpus/report/report.h"
#include "corpus/report/report_json.h"
#include "support/files.h"

#include <stdlib.h>

static struct arena lasting;
static const char *folder;

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    return mutate_json(data, size, most_size, seed);
}

static void remove_corpus(void)
{
    folder_remove(folder);
}

static void create_corpus(void)
{
    struct error error;
    folder = folder_create_temporary(&lasting, &error);
    if (!folder || atexit(remove_corpus) != 0)
        harness_fail("a folder can be made", "");
    folder_copy(SYSTEM_TESTS "/stored/format-1", folder);
    folder_copy(SYSTEM_TESTS "/stored/decisions-1", folder);
    const char *runs = arena_format(&lasting, "%s/runs", folder);
    folder_remove(runs);
    if (!folder_create(runs, &error))
        harness_fail("a folder can be made", error.message);
}

// Not file_write(), which waits for the disk.
static void put(struct arena *arena, const char *name, struct bytes contents)
{
    FILE *file = fopen(arena_format(arena, "%s/%s", folder, name), "wbe");
    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size || fclose(file))
        harness_fail("the input can be put in a file", name);
}

static void require_json_report(struct arena *arena, const struct catalog *catalog)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    const struct bugs bugs = catalog_bugs(arena, catalog);
    report_json((struct json_output){.file = file}, catalog, &bugs);
    json_error_t error = {0};
    json_t *report = fclose(file) == 0 ? json_loadb(text, size, 0, &error) : NULL;
    if (!report)
        harness_fail("the report is JSON", error.text);
    json_decref(report);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!folder)
        create_corpus();
    struct arena arena = {0};
    put(&arena, "runs/20261230T104403Z-7a820583b59defbe.15.json", (struct bytes){data, size});
    put(&arena, "decisions/20261230T104446Z-f5b21068a22f0fc7.json", (struct bytes){data, size});
    struct catalog catalog;
    catalog_load(&catalog, folder);
    require_json_report(&arena, &catalog);
    const struct tallies nodes = tallies_by_node(&arena, &catalog.runs);
    const struct tallies targets = tallies_by_target(&arena, &catalog.runs);
    const struct report_commands commands = {"replay", "minimize", .lack_targets = true};
    const struct strings lines = split_lines(
        &arena,
        arena_format(&arena, "%s%s%s%s", report_tallies(&arena, targets.items, targets.count),
                     report_ailing_nodes(&arena, nodes.items, nodes.count),
                     report_text(&arena, &catalog, commands), report_damage(&arena, &catalog)));
    for (size_t i = 0; i < lines.count; i++)
        harness_require_printable(&arena, lines.items[i]);
    catalog_free(&catalog);
    arena_free(&arena);
    return 0;
}
