// Findings and tallies as JSON: the same rows serve run files and `report --json`.
#pragma once

#include "corpus/catalog.h"

#include <jansson.h>

json_t *finding_to_json(const struct finding *finding);
bool finding_from_json(struct arena *arena, json_t *row, struct finding *finding);
json_t *flake_to_json(const struct flake *flake);
bool flake_from_json(struct arena *arena, json_t *row, struct flake *flake);
json_t *tally_to_json(const struct tally *tally);
bool tally_from_json(struct arena *arena, json_t *row, struct tally *tally);

// A JSON string from any bytes: what is not valid UTF-8 is spelled \xNN.
json_t *json_text(const char *string);
// Frees `value`.
const char *json_write(struct arena *arena, json_t *value);
