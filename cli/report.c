#include "corpus/report/report.h"
#include "cli/commands.h"
#include "corpus/report/html/page.h"
#include "corpus/report/report_json.h"
#include "support/files.h"

#include <stdio.h>

// A page is read in another folder, so its commands have absolute paths.
static bool write_page(struct arena *arena, const struct options *options, struct catalog catalog,
                       struct error *error)
{
    const char *program = options->program;
    const char *targets = chosen_targets_file(options->targets_file);
    targets = targets ? absolute_path(arena, targets) : NULL;
    const struct invocation invocation = {
        .program = strchr(program, '/') ? absolute_path(arena, program) : program,
        .targets_file = options->targets_file ? targets : NULL,
        .usual_targets = targets};
    catalog.folder = absolute_path(arena, catalog.folder);
    return page_write(options->html, &catalog, &invocation, error);
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct error error;
    if (options->json && options->html) {
        error_set(&error, 0, "report takes --json or --html, not both");
        return bad_input(&error);
    }
    struct catalog catalog;
    if (!check_corpus(arena, options_corpus(options), &error) ||
        !open_corpus(&catalog, options_corpus(options), &error))
        return bad_input(&error);
    bool is_written = true;
    if (options->html) {
        is_written = write_page(arena, options, catalog, &error);
    } else if (options->json) {
        const struct bugs bugs = catalog_bugs(arena, &catalog);
        report_json((struct json_output){.file = stdout}, &catalog, &bugs);
    } else {
        const struct tallies targets = tallies_by_target(arena, &catalog.runs);
        const struct tallies nodes = tallies_by_node(arena, &catalog.runs);
        const struct report_commands commands = {
            .replay = corpus_command_line(arena, options, &catalog, "replay"),
            .minimize = corpus_command_line(arena, options, &catalog, "minimize"),
            .lack_targets =
                !chosen_targets_file(options->targets_file) && !common_targets_file(&catalog)};
        printf("%s%s%s%s", report_tallies(arena, targets.items, targets.count),
               report_ailing_nodes(arena, nodes.items, nodes.count),
               report_text(arena, &catalog, commands), report_damage(arena, &catalog));
    }
    catalog_free(&catalog);
    return is_written ? STATUS_OK : bad_input(&error);
}

const struct command report_command = {
    .name = "report",
    .usage = "[--corpus DIR] [--json | --html FILE]",
    .summary = "List the findings of a corpus, and what each target has run.\n"
               "--targets only goes into the replay commands that it prints.",
    .options = "targets corpus json html",
    .run = run,
};
