// What a replay is to run, and what it expects.
#include "cli/replay.h"
#include "corpus/baseline/test_names.h"
#include "support/files.h"

static bool check_output(const char *option, const char *path, struct strings lists,
                         struct error *error)
{
    for (size_t i = 0; path && i < lists.count; i++)
        if (same_file(path, lists.items[i]))
            return FAIL(error, "--%s would overwrite %s", option, lists.items[i]);
    return true;
}

static bool check_outputs(const struct options *options, struct error *error)
{
    const struct strings *baselines = &options->baselines;
    const bool updates_last =
        options->new_baseline && baselines->count > 0 &&
        same_file(options->new_baseline, baselines->items[baselines->count - 1]);
    if (!updates_last && !check_output("new-baseline", options->new_baseline, *baselines, error))
        return FAIL(error, "%s with the last baseline; to update it, give it last", error->message);
    return check_output("junit", options->junit, *baselines, error) &&
           check_output("junit", options->junit, options->flakes, error) &&
           check_output("junit", options->junit, options->skips, error) &&
           check_output("new-baseline", options->new_baseline, options->flakes, error) &&
           check_output("new-baseline", options->new_baseline, options->skips, error);
}

static bool check_options(const struct options *options, size_t files, struct error *error)
{
    if (options->output && files > 1)
        return FAIL(error, "-o saves one case, so it takes one file");
    if (options->choices.count > 0 &&
        (launch_overrides_any(&options->launch) || options->shows_source))
        return FAIL(error,
                    "--spec and its like need a case file; save one with --choices FILE -o CASE");
    if (options->keeps_temps && (options->debugger || options->is_table || options->shows_source))
        return FAIL(error, "--keep-temps does not go with --debug, --table or --show-source");
    if (options->shows_source + options->json + options->is_table > 1)
        return FAIL(error, "--show-source, --table and --json do not go together");
    if (options->shows_source && (has_expectations(options) || options->junit))
        return FAIL(error, "--show-source runs nothing, so it takes no expectations or --junit");
    return files > 0 || FAIL(error, "replay needs a FILE, a DIR, --regressions or --choices FILE");
}

static struct entry new_entry(struct arena *arena, const char *path, bool is_choices)
{
    const char *resolved = path_resolve(arena, path);
    return (struct entry){.path = path,
                          .name = name_escape(arena, path_stem(arena, resolved)),
                          .sequence = sequence_folder(arena, resolved),
                          .is_choices = is_choices};
}

// A corpus can hold a case in two of its folders, and two corpora can hold the same sequence.
static bool are_one_test(struct arena *arena, const struct entry *a, const struct entry *b)
{
    return name_is_hash(a->name) || a->sequence ||
           same_string(path_resolve(arena, a->path), path_resolve(arena, b->path));
}

static bool make_names_unique(struct arena *arena, struct replay *replay, struct error *error)
{
    struct entry *entries = replay->entries.items;
    struct map seen = {0}; // positions, from 1
    size_t kept = 0;
    bool are_unique = true;
    for (size_t e = 0; e < replay->entries.count && are_unique; e++) {
        size_t *position = &map_at_string(arena, &seen, entries[e].name)->number;
        if (*position) {
            const struct entry *first = &entries[*position - 1];
            are_unique = are_one_test(arena, first, &entries[e]) ||
                         FAIL(error, "%s and %s would both be the test '%s'; rename one",
                              first->path, entries[e].path, first->name);
        } else {
            entries[kept++] = entries[e];
            *position = kept;
        }
    }

    replay->entries.count = kept;
    return are_unique;
}

size_t replay_run_length(const struct replay *replay, size_t first)
{
    const struct entry *entries = replay->entries.items;
    size_t end = first + 1;
    while (end < replay->entries.count && entries[first].sequence && entries[end].sequence &&
           same_string(entries[first].sequence, entries[end].sequence))
        end++;
    return end - first;
}

static bool mark_sequences(struct arena *arena, struct replay *replay, struct error *error)
{
    for (size_t first = 0, length = 0; first < replay->entries.count; first += length) {
        struct entry *entries = &replay->entries.items[first];
        length = replay_run_length(replay, first);
        struct strings members = {0};
        if (!entries->sequence || !is_folder(entries->sequence))
            continue;
        if (!folder_list(arena, entries->sequence, ".spvasm", &members, error))
            return false;
        const bool is_whole = length > 1 && length == members.count;
        for (size_t e = 0; e < length; e++)
            entries[e].is_chancy = !is_whole;
        entries[length - 1].ends_sequence = is_whole;
    }
    return true;
}

static bool read_lists(struct arena *arena, struct replay *replay, struct error *error)
{
    const struct options *options = replay->options;
    bool is_read = true;
    for (size_t i = 0; is_read && i < options->baselines.count; i++)
        is_read = baseline_read(arena, options->baselines.items[i], &replay->baseline, error);
    for (size_t i = 0; is_read && i < options->flakes.count; i++)
        is_read = name_patterns_read(arena, options->flakes.items[i], &replay->flakes, error);
    for (size_t i = 0; is_read && i < options->skips.count; i++)
        is_read = name_patterns_read(arena, options->skips.items[i], &replay->skips, error);
    return is_read;
}

bool replay_list(struct arena *arena, struct replay *replay, struct error *error)
{
    const struct options *options = replay->options;
    struct strings paths = {0};
    if (!options_list_files(arena, options, &paths, error) ||
        !check_options(options, paths.count + options->choices.count, error) ||
        !check_compare_options(options, error) || !check_outputs(options, error))
        return false;
    for (size_t p = 0; p < paths.count; p++)
        APPEND(arena, replay->entries, new_entry(arena, paths.items[p], false));
    for (size_t c = 0; c < options->choices.count; c++)
        APPEND(arena, replay->entries, new_entry(arena, options->choices.items[c], true));
    const bool uses_names = has_expectations(options) || options->junit || options->old_target;
    return (!uses_names || make_names_unique(arena, replay, error)) &&
           mark_sequences(arena, replay, error) && read_lists(arena, replay, error);
}
