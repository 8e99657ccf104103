// What the commands that read a corpus share: opening it, and the commands that they suggest.
#include "cli/commands.h"
#include "corpus/report/report_json.h"
#include "fuzzers/console.h"
#include "support/files.h"
#include "support/shell.h"

const char *command_line(struct arena *arena, const struct options *options, const char *name)
{
    const char *command = arena_format(arena, "%s %s", shell_quote(arena, options->program), name);
    return options->targets_file ? arena_format(arena, "%s --targets %s", command,
                                                shell_quote(arena, options->targets_file))
                                 : command;
}

const char *corpus_command_line(struct arena *arena, const struct options *options,
                                const struct catalog *catalog, const char *name)
{
    struct options recalled = *options;
    if (!chosen_targets_file(options->targets_file))
        recalled.targets_file = common_targets_file(catalog);
    return command_line(arena, &recalled, name);
}

bool open_corpus(struct catalog *catalog, const char *folder, struct error *error)
{
    catalog_load(catalog, folder);
    // Without that file, counts would be wrong and a shard would use its seeds again.
    if (catalog->newer_file) {
        error_set(error, 0, "%s: its format needs a newer spirvet", catalog->newer_file);
        catalog_free(catalog);
        return false;
    }
    for (size_t i = 0; i < catalog->damage.count; i++)
        console_say("spirvet: passing over %s", catalog->damage.items[i].problem);
    return true;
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
           is_folder(arena_format(arena, "%s/decisions", folder)) ||
           FAIL(error, "%s is not a corpus: it has no findings, queue or runs folder", folder);
}
