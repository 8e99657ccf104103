// What a run file says about findings. Rows are only added, and fold to the same in any order.
#pragma once

#include "corpus/store/catalog.h"

// One with no hits and no replay.
struct sighting sighting_on(struct arena *arena, const struct target *target);
// A skip, a flake, or a target that fails its control case, tells nothing about a file.
bool replay_tells(const struct verdict *verdict);
struct sighting sighting_of_replay(struct arena *arena, const struct target *target,
                                   const struct verdict *verdict);

// Each adds a row for this run's file.
void observe_storing(struct catalog *catalog, const struct finding *finding);
void observe_pattern(struct catalog *catalog, const struct finding *finding);
void observe_duplicate(struct catalog *catalog, const struct finding *finding,
                       const struct finding *original);
void observe_replay(struct catalog *catalog, const struct finding *finding,
                    const struct sighting *replay);
void observe_retirement(struct catalog *catalog, const struct finding *queued);
// Those rows, and this run's hits.
json_t *observations_to_json(const struct catalog *catalog);

// observations_read.c
// What has to wait until it is known which files are there.
struct loose_ends {
    struct arena arena;
    LIST(struct duplicate) duplicates;
    struct map other_targets; // of format 1: by file, a finding that holds only sightings
};

// These give false for a row that is malformed.
bool observation_fold(struct arena *scratch, struct catalog *catalog, struct loose_ends *ends,
                      json_t *row);
// A row of format 1 has a finding's facts too.
bool format_1_row_fold(struct arena *scratch, struct catalog *catalog, struct loose_ends *ends,
                       json_t *row);
