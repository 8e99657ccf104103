// What every front end needs: exit statuses, and its targets.
#pragma once

#include "runner/target.h"

enum status {
    STATUS_OK = 0,
    STATUS_FINDINGS = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_UNTESTED = 125, // `git bisect run` skips on it
};

#define DEFAULT_TIMEOUT 10.0

// `file`, or else the one in $SPIRVET_TARGETS, or else NULL.
const char *chosen_targets_file(const char *file);
// `program`, or else $SPIRVET_SPIRV_VAL, or else the one that the targets file names, or else the
// built-in one.
bool choose_validator(struct arena *arena, const char *program, const char *targets_file,
                      struct error *error);
// From `file`, or else the file in $SPIRVET_TARGETS, or else what is installed. With
// `most_gpus` above 0, only GPUs.
bool load_targets(struct arena *arena, const char *file, const struct strings *names,
                  enum routes routes, size_t most_gpus, struct targets *targets,
                  struct error *error);
// Says which targets cannot be used, and why.
void mention_unusable(const struct targets *targets);
// If a target takes it, says what that route does not test.
void mention_source_route(const struct targets *targets);
// Says how to get a driver.
enum status advise_no_device(void);
// Prints the message.
enum status bad_input(const struct error *error);
