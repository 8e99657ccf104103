// What --known and --junit make of a campaign.
#include "cli/commands.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"
#include "fuzzers/gate/gate.h"
#include "support/files.h"

#include <libgen.h>

static enum status gate_status(const struct gate_rows *rows)
{
    if (gate_count(rows, CHANGE_NEW) + gate_count(rows, CHANGE_REGRESSED) > 0)
        return STATUS_FINDINGS;
    if (gate_count(rows, CHANGE_UNTESTED) == 0)
        return STATUS_OK;
    console_say("spirvet: no bug is known to be new, but the run has not shown that there is none");
    return STATUS_UNTESTED;
}

bool check_junit(struct arena *arena, const char *path, struct error *error)
{
    return !path || (!is_folder(path) && is_folder(dirname(arena_strdup(arena, path)))) ||
           FAIL(error, "--junit %s: expected a file in a folder that exists", path);
}

enum status conclude_gate(struct arena *arena, const struct options *options,
                          const struct campaign *campaign, enum status status)
{
    if (!campaign->settings.known && !options->junit)
        return status;
    const struct gate_rows rows = gate_rows(arena, campaign);
    if (campaign->settings.known && campaign->states.count > 0)
        status = gate_status(&rows);
    if (!options->junit)
        return status;
    struct error error;
    const char *xml = gate_junit(arena, &rows, status == STATUS_FINDINGS);
    return file_write(options->junit, xml, strlen(xml), &error) ? status : bad_input(&error);
}
