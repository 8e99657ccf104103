#include "case/file/case_file.h"
#include "cli/census.h"
#include "cli/commands.h"
#include "generators/generate.h"
#include "generators/suite.h"
#include "oracle/reference.h"
#include "support/files.h"

#include <inttypes.h>
#include <stdio.h>

static bool write_case(struct arena *arena, const struct options *options, const struct mask *mask,
                       uint64_t index, struct error *error)
{
    const char *name = arena_format(arena, "seed-%" PRIu64, options->seed + index);
    struct test_case *test = options->is_suite
                                 ? suite_case(arena, index, &name, error)
                                 : generate_from_seed(arena, options->seed + index, mask, error);
    struct reference reference;
    if (!test || !reference_of_generated(arena, test, &reference, error))
        return false;
    reference_annotate(arena, &reference, test);
    const char *text = case_write(arena, test);
    return file_write(arena_format(arena, "%s/%s.spvasm", options->output, name), text,
                      strlen(text), error);
}

static enum status show_census(struct arena *arena, const struct options *options,
                               const struct mask *mask)
{
    enum { DEFAULT_CASES = 10000 };
    const struct census *census =
        census_take(arena, mask, options->seed, options->count ? options->count : DEFAULT_CASES);
    fputs(options->json ? census_json(arena, census) : census_text(arena, census), stdout);
    return STATUS_OK;
}

static enum status run(struct arena *arena, const struct options *options)
{
    struct error error;
    const struct mask mask = mask_aimed(options->mask, &options->aim);
    if (!can_generate(arena, &mask, &error))
        return bad_input(&error);
    if (options->is_stats && !options->is_suite && !options->output)
        return show_census(arena, options, &mask);
    bool is_well =
        (!options->is_stats || FAIL(&error, "--stats writes no case, so takes no -o or --suite")) &&
        (options->has_seed != options->is_suite ||
         FAIL(&error, "gen needs --seed N, or else --suite")) &&
        (options->output || FAIL(&error, "gen needs -o DIR")) &&
        folder_create(options->output, &error);
    const uint64_t count = options->is_suite ? suite_size() : MAX(options->count, 1);
    for (uint64_t i = 0; i < count && is_well; i++) {
        struct arena scratch = {0};
        is_well = write_case(&scratch, options, &mask, i, &error);
        arena_free(&scratch);
    }

    return is_well ? STATUS_OK : bad_input(&error);
}

const struct command gen_command = {
    .name = "gen",
    .usage = "(--seed N [--count N] [--profile P] [--with TAG,...] | --suite) -o DIR\n"
             "       spirvet gen --stats [--count N] [--profile P] [--json]",
    .summary = "Write generated cases, with their expected values.\n"
               "It needs no driver. The files are DIR/seed-N.spvasm.",
    .options = "seed count profile with without mask suite stats json output",
    .run = run,
};
