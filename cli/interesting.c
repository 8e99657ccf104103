// `minimize --interesting`: a user's command stands in for the drivers and the oracle.
#include "case/file/case_file.h"
#include "case/spirv_tools.h"
#include "cli/commands.h"
#include "cli/input/mend.h"
#include "corpus/minimizer/minimizer.h"
#include "fuzzers/console.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/shell.h"
#include "support/stop.h"

#include <stdlib.h>
#include <unistd.h>

struct judge {
    struct strings command;
    const char *folder, *file; // the candidate is alone there, under the input's name
    bool is_binary;
    double timeout;
};

static bool write_candidate(const struct test_case *test, bool is_binary, const char *path,
                            struct error *error)
{
    struct arena arena = {0};
    bool is_written = false;
    if (is_binary) {
        const struct words words = module_encode(&arena, &test->module);
        is_written = file_write(path, words.items, words.count * sizeof *words.items, error);
    } else {
        struct test_case annotated = *test;
        annotated.launch = launch_copy(&arena, &test->launch);
        if (test->launch.steps.count > 0) {
            const struct reference reference = reference_run(&arena, test);
            reference_annotate(&arena, &reference, &annotated);
        }
        const char *text =
            test->launch.steps.count > 0
                ? case_write(&arena, &annotated)
                : arena_format(&arena, "; Version: 1.%u\n%s", SPIRV_MINOR(test->module.version),
                               spirv_disassemble(&arena, &test->module));
        is_written = file_write(path, text, strlen(text), error);
    }
    arena_free(&arena);
    return is_written;
}

// The command runs in another folder, so the paths among its words become absolute.
static const char *absolute_if_path(struct arena *arena, const char *word, const char *input_name,
                                    bool is_first)
{
    if (*word == '/' || same_string(word, input_name) || !file_exists(word) ||
        (is_folder(word) && is_first))
        return word;
    char *here = getcwd(NULL, 0);
    const char *path = here ? arena_format(arena, "%s/%s", here, word) : word;
    free(here);
    return path;
}

static bool make_command(struct arena *arena, const char *line, struct judge *judge,
                         struct error *error)
{
    APPEND(arena, judge->command, "env");
    APPEND(arena, judge->command, arena_format(arena, "--chdir=%s", judge->folder));
    struct strings words = {0};
    if (strpbrk(line, "|&;<>$`!")) {
        const char *const shell[] = {"sh", "-c", line, "sh"};
        for (size_t i = 0; i < COUNT_OF(shell); i++)
            APPEND(arena, judge->command, shell[i]);
    } else if (!split_words(arena, line, &words, error)) {
        return FAIL(error, "--interesting: %s", error->message);
    }
    for (size_t w = 0; w < words.count; w++)
        APPEND(arena, judge->command,
               absolute_if_path(arena, words.items[w], basename(judge->file), w == 0));
    APPEND(arena, judge->command, judge->file);
    return true;
}

// How the command ended on the case, with the end of what it printed; NULL on an error.
static const char *ask(struct arena *arena, const struct judge *judge, const struct test_case *test,
                       bool *is_interesting, struct error *error)
{
    folder_remove(judge->folder);
    if (!folder_create(judge->folder, error) ||
        !write_candidate(test, judge->is_binary, judge->file, error))
        return NULL;
    return process_run_quietly(arena, &judge->command, clock_now() + judge->timeout, is_interesting,
                               error);
}

static bool shrink(struct minimizer *minimizer, const struct judge *judge, double deadline,
                   struct error *error)
{
    const struct candidate *candidate = NULL;
    bool is_well = true;
    minimizer_set_deadline(minimizer, deadline);
    while (is_well && (candidate = minimizer_propose(minimizer))) {
        struct arena arena = {0};
        bool is_interesting = false;
        is_well = ask(&arena, judge, candidate->test, &is_interesting, error) != NULL;
        if (is_interesting)
            minimizer_accept(minimizer);
        console_status(arena_format(&arena, "%zu instructions after %zu tests",
                                    minimizer_best(minimizer)->module.code.count,
                                    minimizer_proposals(minimizer)));
        arena_free(&arena);
    }
    console_status("");
    return is_well;
}

static bool minimise(struct arena *arena, const struct options *options,
                     const struct test_case *test, struct judge *judge, struct error *error)
{
    bool is_interesting = false;
    const char *ending = NULL;
    if (!make_command(arena, options->interesting, judge, error) ||
        !(ending = ask(arena, judge, test, &is_interesting, error)))
        return false;
    if (!is_interesting)
        return FAIL(error, "%s: the command must exit 0 on the input itself, but gave %s",
                    options->files.items[0], ending);
    struct minimizer *minimizer = minimizer_new_unjudged(test);
    const bool has_shrunk = shrink(minimizer, judge, clock_now() + options->seconds, error);
    const struct test_case *best = minimizer_best(minimizer);
    const bool is_binary = ends_with(options->output, ".spv") ||
                           (judge->is_binary && !ends_with(options->output, ".spvasm"));
    // Even after an error, so that the work so far is not lost.
    const bool is_written = write_candidate(best, is_binary, options->output, error);
    if (is_written)
        console_say("Wrote %s: from %zu instructions to %zu in %zu tests.", options->output,
                    test->module.code.count, best->module.code.count,
                    minimizer_proposals(minimizer));
    minimizer_free(minimizer);
    return has_shrunk && is_written;
}

// A bare module stays bare. A case file keeps its launch, which shrinks with it.
static struct test_case *load(struct arena *arena, const struct options *options, bool *is_binary,
                              struct error *error)
{
    const char *path = options->files.items[0];
    struct case_source source;
    if (!case_source_load(arena, path, &source, error))
        return NULL;
    *is_binary = source.is_binary;
    if (source.launch.steps.count == 0 && !launch_overrides_any(&options->launch)) {
        const struct module module = mend_file(arena, path, &source);
        struct test_case *test = case_create(arena, &module, &source.launch, error);
        if (!test)
            error_locate(error, path);
        return test;
    }
    *is_binary = false;
    struct input input;
    const enum input_status status =
        input_complete(arena, path, &source, &options->launch, &input, error);
    return status == INPUT_READY || status == INPUT_UNDEFINED ? input.test : NULL;
}

enum status minimise_for_command(struct arena *arena, const struct options *options)
{
    struct error error;
    struct judge judge = {.timeout = options->has_timeout ? options->timeout : 300};
    const struct test_case *test = load(arena, options, &judge.is_binary, &error);
    const char *scratch = test ? folder_create_temporary(arena, &error) : NULL;
    if (!scratch)
        return bad_input(&error);
    const char *path = options->files.items[0];
    judge.folder = arena_format(arena, "%s/test", scratch);
    judge.file = arena_format(arena, "%s/%s", judge.folder,
                              !same_string(path, "-") ? basename(path)
                              : judge.is_binary       ? "module.spv"
                                                      : "module.spvasm");
    stop_on_signals();
    const bool is_done = minimise(arena, options, test, &judge, &error);
    folder_remove(scratch);
    return is_done ? STATUS_OK : bad_input(&error);
}
