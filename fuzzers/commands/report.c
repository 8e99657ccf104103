#include "corpus/report.h"
#include "fuzzers/commands/options.h"
#include "fuzzers/console.h"
#include "support/files.h"

#include <stdio.h>

const char *replay_command_line(struct arena *arena, const struct options *options)
{
    const char *command = arena_format(arena, "%s replay", shell_quote(arena, options->program));
    return options->targets_file ? arena_format(arena, "%s --targets %s", command,
                                                shell_quote(arena, options->targets_file))
                                 : command;
}

void mention_warnings(const struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->warnings.count; i++)
        console_say("spirvet: passing over %s", catalog->warnings.items[i]);
}

bool check_corpus(struct arena *arena, const char *folder, struct error *error)
{
    if (!is_folder(folder))
        return FAIL(error, "there is no corpus folder %s; 'spirvet fuzz' makes one", folder);
    struct strings cases = {0};
    const bool is_empty = folder_list(arena, folder, "", &cases, error) && cases.count == 0;
    return is_empty || is_folder(arena_format(arena, "%s/findings", folder)) ||
           is_folder(arena_format(arena, "%s/queue", folder)) ||
           is_folder(arena_format(arena, "%s/runs", folder)) ||
           FAIL(error, "%s is not a corpus: it has no findings, queue or runs folder", folder);
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct error error;
    if (!check_corpus(arena, options_corpus(options), &error))
        return bad_input(&error);
    struct catalog catalog;
    catalog_load(&catalog, options_corpus(options));
    mention_warnings(&catalog);
    const struct tallies targets = tallies_by_target(arena, &catalog.runs);
    const struct tallies nodes = tallies_by_node(arena, &catalog.runs);
    if (options->json)
        fputs(report_json(arena, &catalog), stdout);
    else
        printf("%s%s%s", report_tallies(arena, targets.items, targets.count),
               report_ailing_nodes(arena, nodes.items, nodes.count),
               report_text(arena, &catalog, replay_command_line(arena, options)));
    catalog_free(&catalog);
    return STATUS_OK;
}

const struct command report_command = {
    .name = "report",
    .usage = "[--corpus DIR] [--json]",
    .summary = "List the findings of a corpus, and what each target has run.\n"
               "--targets only goes into the replay commands that it prints.",
    .options = "targets corpus json ",
    .run = run,
};
