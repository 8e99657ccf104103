// A corpus for people.
#pragma once

#include "corpus/store/catalog.h"

struct report_commands {
    const char *replay;   // is put before a finding's path, to show how to run it again
    const char *minimize; // before the corpus's
    bool lack_targets;    // they name no targets file, so each finding's own is added
};

const char *report_text(struct arena *arena, const struct catalog *catalog,
                        struct report_commands commands);
const char *report_tallies(struct arena *arena, const struct tally *tallies, size_t count);
// Each file that is missing or damaged, and what it held.
const char *report_damage(struct arena *arena, const struct catalog *catalog);
// A line for each that is neither running nor has ended in order.
const char *report_ailing_nodes(struct arena *arena, const struct tally *nodes, size_t count);
// Commands for a POSIX shell. The flake must have a history.
const char *finding_replay(struct arena *arena, const struct catalog *catalog,
                           const char *replay_command, const struct finding *finding);
const char *flake_replay(struct arena *arena, const struct catalog *catalog,
                         const char *replay_command, const struct flake *flake);
