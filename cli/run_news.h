// What a campaign has to tell at its end, about the targets that it ran.
#pragma once

#include "cli/options.h"

struct campaign;

struct news_item {
    const char *id; // of its bug, or ""
    const char *target;
    const struct strings *sharers; // all targets that it speaks for; or NULL
    const char *title;
    const char *replay; // the command that shows it fail, or NULL
};

struct run_news {
    const char *heading;
    LIST(struct news_item) items; // in the order of reading
    const char *first_bug;        // its id in the campaign's corpus, or NULL
    const char *footing;          // whole lines, or ""
    // With --known, the items at length: for when a line each is too much, or says too little.
    const char *details;
    bool needs_details;
    bool has_queue;
};

struct run_news run_news(struct arena *arena, const struct options *options,
                         const struct campaign *campaign);
// Adds "3 bugs" or "3 failed" to a list with commas, unless the count is 0.
void add_count(struct text *list, uint64_t count, const char *noun, const char *rest);
