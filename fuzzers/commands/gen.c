#include "case/case_file.h"
#include "fuzzers/commands/options.h"
#include "generators/generate.h"
#include "oracle/reference.h"
#include "support/files.h"

#include <inttypes.h>

static bool write_case(struct arena *arena, const struct options *options, uint64_t seed,
                       struct error *error)
{
    struct mask mask = options->mask;
    mask.features &= options->profile;
    struct reference reference;
    struct test_case *test = generate_from_seed(arena, seed, &mask, error);
    if (!test || !reference_of_generated(arena, test, &reference, error))
        return false;
    reference_annotate(arena, &reference, test);
    const char *text = case_write(arena, test);
    return file_write(arena_format(arena, "%s/seed-%" PRIu64 ".spvasm", options->output, seed),
                      text, strlen(text), error);
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct error error;
    bool is_well = (options->has_seed || FAIL(&error, "gen needs --seed N")) &&
                   (options->output || FAIL(&error, "gen needs -o DIR")) &&
                   folder_create(options->output, &error);
    for (uint64_t i = 0; i < options->count && is_well; i++) {
        struct arena scratch = {0};
        is_well = write_case(&scratch, options, options->seed + i, &error);
        arena_free(&scratch);
    }
    (void)arena;
    return is_well ? STATUS_OK : bad_input(&error);
}

const struct command gen_command = {
    .name = "gen",
    .usage = "--seed N [--count N] [--profile P] -o DIR",
    .summary = "Write generated cases, with their expected values.\n"
               "It needs no driver. The files are DIR/seed-N.spvasm.",
    .options = "seed count profile mask output ",
    .run = run,
};
