// Replayed results as a table of files by targets.
#pragma once

#include "corpus/store/json.h"

// `rows` are those of `replay --json`: each file's together, with its targets in the same order.
const char *report_table(struct arena *arena, const json_t *rows);
