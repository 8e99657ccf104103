// The command line. option_table.c describes every option, and each command lists its own.
#pragma once

#include "cli/input/input.h"
#include "corpus/store/catalog.h"
#include "fuzzers/setup.h"
#include "generators/mask.h"

struct triage_options {
    bool has_status, splits;
    enum bug_status status;
    const char *link, *note, *same_as; // or NULL
    const char *undo;                  // likewise; "" for the latest decision
};

struct options {
    const char *program; // as it was typed
    struct strings files;
    const char *regressions; // the one of them that --regressions has added, or NULL
    const char *validator;
    const char *clang, *llvm_spirv;

    const char *targets_file;
    struct strings target_names;
    enum routes routes;
    uint64_t gpus; // 0 for devices of every type
    uint64_t jobs; // 0 for the default
    double timeout;
    bool has_timeout;

    bool has_seed;
    uint64_t seed;
    uint64_t count;
    struct aim aim;
    const char *profile_name;
    struct mask mask;

    double seconds;
    uint64_t cases, batch;
    uint64_t shard, shards; // no shards unless --shard is given
    bool is_guided, shrinks_inputs;
    const char *corpus; // NULL for the default
    struct strings known;

    struct launch_overrides launch;
    bool shows_source, is_verbose, keeps_temps;
    const char *interesting, *fails_with;
    struct strings choices;
    const struct strings *debugger;
    const char *output;
    const char *cts, *repro, *piglit;
    struct strings baselines, flakes, skips;
    const char *new_baseline, *junit;
    const char *old_target, *new_target; // of --compare, or NULL
    const char *html;
    struct triage_options triage;
    bool is_suite, is_stats, is_strict, is_table;
    bool json;
    bool help;
};

struct command {
    const char *name;
    const char *usage;
    const char *summary;
    const char *options; // their long names, with spaces between
    bool takes_files;
    enum status (*run)(struct arena *arena, const struct options *options);
};

// argv[0] is the command's name.
bool options_parse(struct arena *arena, const struct command *command, int argc, char **argv,
                   struct options *options, struct error *error);
void command_print_help(const struct command *command);

// option_uses.c
bool options_open_targets(struct arena *arena, const struct options *options,
                          struct targets *targets, struct error *error);
// Those of one case: unless --route says otherwise, OpenCL C takes both routes.
struct targets options_targets_for(struct arena *arena, const struct options *options,
                                   const struct targets *opened, const struct test_case *test);
// The files, with each folder replaced by the modules below it, or else by the source files.
bool options_list_files(struct arena *arena, const struct options *options, struct strings *paths,
                        struct error *error);
// As opposed to taking whatever is installed.
bool options_name_targets(const struct options *options);
const char *options_corpus(const struct options *options);
// A job for each processor, but no more than the targets are likely to use well.
size_t options_jobs(const struct options *options, const struct targets *targets);
struct run_options options_for_runs(const struct options *options);
