// The keys of one section of the targets file.
#pragma once

#include "runner/target_config.h"

// `given` remembers the section's keys so far, and starts at 0.
bool target_key_set(struct arena *arena, struct target_config *config, const char *key,
                    const char *value, uint32_t *given, struct error *error);
// After the last. False if they do not go together.
bool target_keys_finish(struct arena *arena, struct target_config *config, struct error *error);
// Without the quotes that a path with spaces may have.
const char *unquote(struct arena *arena, const char *value);
