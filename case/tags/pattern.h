// A pattern is what a bug needs: some sites, each with bounds on its tags. A case matches if it has
// such a site for each. Patterns are never changed; widening makes a new one.
#pragma once

#include "case/tags/sites.h"

struct site_pattern {
    uint64_t flags[FLAG_WORDS];
    uint16_t least[MEASURE_COUNT], most[MEASURE_COUNT];
};

// The first is the key site, which a repair edits.
struct pattern {
    struct site_pattern *items;
    size_t count, capacity;
};

// How a measure widens to take in a second value.
enum bound { EQUAL, BETWEEN, AT_LEAST, EQUAL_OR_AT_LEAST };
extern const enum bound measure_bounds[MEASURE_COUNT];

bool site_matches(const struct site_pattern *pattern, const struct site *site);
size_t site_count_matches(const struct site_pattern *pattern, const struct sites *sites);
// An empty pattern matches nothing.
bool pattern_matches(const struct pattern *pattern, const struct sites *sites);
// Whether `wide` matches whatever `narrow` does.
bool pattern_covers(const struct pattern *wide, const struct pattern *narrow);

// The narrowest that matches these sites.
struct pattern pattern_of(struct arena *arena, const struct sites *sites);
// ANY_OPERATION is for a case that differs by one edit, where a new operation stands for the old.
enum pairing { SAME_OPERATION, ANY_OPERATION };
// What `pattern` shares with `other`: each of its sites with the nearest there.
struct pattern pattern_widen(struct arena *arena, const struct pattern *pattern,
                             const struct pattern *other, enum pairing pairing);
struct pattern pattern_copy(struct arena *arena, const struct pattern *pattern);

// pattern_text.c
// One line, such as "op=OpSDiv bits=64..64 spec-op; op=build".
const char *pattern_write(struct arena *arena, const struct pattern *pattern);
// Empty if it has a word that this release does not know.
struct pattern pattern_parse(struct arena *arena, const char *text);
