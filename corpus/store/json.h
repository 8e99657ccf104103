// What run files and the JSON of commands share.
#pragma once

#include "corpus/store/catalog.h"

#include <jansson.h>

json_t *flake_to_json(const struct flake *flake);
bool flake_from_json(struct arena *arena, json_t *row, struct flake *flake);

// A JSON string from any bytes: what is not valid UTF-8 is spelled \xNN.
json_t *json_text(const char *string);
json_t *json_texts(struct strings strings);
// A timestamp, or null for 0.
json_t *json_time(int64_t seconds);
// These give "" or 0 where the row has no such value.
bool json_read_string(struct arena *arena, json_t *row, const char *key, const char **string);
bool json_read_count(json_t *row, const char *key, uint64_t *count);
int64_t json_read_time(json_t *row, const char *key);
// A device, unless the row's `backend` says otherwise.
enum backend json_read_backend(json_t *row);
// Frees `value`.
const char *json_write(struct arena *arena, json_t *value);

// Gives the row a key for each part that says something.
void json_add_cures(json_t *row, const struct cures *cures);
