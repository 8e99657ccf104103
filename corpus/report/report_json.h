// A corpus for scripts, and for the page. It is written row by row, since all rows at once would
// take several times the catalog's memory.
#pragma once

#include "corpus/report/replay_start.h"
#include "corpus/store/bugs.h"

#include <stdio.h>

struct json_output {
    FILE *file;
    // For a page: compact, with no '<' that could end a <script>, and with commands to replay.
    const struct invocation *page;
};

void report_json(struct json_output output, const struct catalog *catalog, const struct bugs *bugs);
// Frees `value`.
void json_output_write(struct json_output output, json_t *value);
