// A corpus for people and for scripts.
#pragma once

#include "corpus/catalog.h"

// `replay_command` is put before a finding's path, to show how to run it again.
const char *report_text(struct arena *arena, const struct catalog *catalog,
                        const char *replay_command);
const char *report_tallies(struct arena *arena, const struct tally *tallies, size_t count);
// A line for each that is unhealthy or silent.
const char *report_ailing_nodes(struct arena *arena, const struct tally *nodes, size_t count);
const char *report_json(struct arena *arena, const struct catalog *catalog);
// As one word for a POSIX shell.
const char *shell_quote(struct arena *arena, const char *word);
