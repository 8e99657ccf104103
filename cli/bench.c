#include "cli/commands.h"
#include "support/files.h"

#include <math.h>

static const double default_seconds = 600;

static enum status run(struct arena *arena, const struct options *options)
{
    struct options own = *options;
    struct error error;
    if (isinf(own.seconds))
        own.seconds = default_seconds;
    if (!options->corpus && !(own.corpus = folder_create_temporary(arena, &error)))
        return bad_input(&error);
    const enum status status = run_campaign(arena, &own, CAMPAIGN_MEASURES);
    if (!options->corpus)
        folder_remove(own.corpus);
    return status;
}

const struct command bench_command = {
    .name = "bench",
    .usage = "[--time 10m] [--corpus DIR]",
    .summary = "Run a campaign, and measure its speed, waste and memory.\n"
               "Its findings are thrown away unless --corpus is given.",
    .options = "targets target route jobs timeout seed profile with without time batch corpus",
    .run = run,
};
