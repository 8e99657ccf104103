// The commands, and what they share.
#pragma once

#include "cli/options.h"

extern const struct command targets_command, gen_command, fuzz_command, replay_command,
    minimize_command, export_command, report_command, triage_command, bench_command;

// fuzz.c; `minimize --corpus` and `bench` are campaigns too.
enum purpose { CAMPAIGN_FUZZES, CAMPAIGN_MINIMISES, CAMPAIGN_MEASURES };
enum status run_campaign(struct arena *arena, const struct options *options, enum purpose purpose);
// fuzz_gate.c
struct campaign;
// Before the campaign, so that a slip does not cost its time. `path` may be NULL.
bool check_junit(struct arena *arena, const char *path, struct error *error);
// `status` is the one without --known.
enum status conclude_gate(struct arena *arena, const struct options *options,
                          const struct campaign *campaign, enum status status);
// last_screen.c
const char *last_screen(struct arena *arena, const struct options *options,
                        const struct campaign *campaign);
// interesting.c
enum status minimise_for_command(struct arena *arena, const struct options *options);
// corpus_use.c
// What a user types to run the command `name` on the same targets.
const char *command_line(struct arena *arena, const struct options *options, const char *name);
// The same, but where the user has named no targets file, with that of the corpus's runs.
const char *corpus_command_line(struct arena *arena, const struct options *options,
                                const struct catalog *catalog, const char *name);
// Names the files that it passes over. On failure there is nothing to free.
bool open_corpus(struct catalog *catalog, const char *folder, struct error *error);
bool check_corpus(struct arena *arena, const char *folder, struct error *error);
