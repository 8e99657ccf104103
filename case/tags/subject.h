// What a pattern is about, in words for a person: "`OpSDiv` of 64-bit integers in a loop". A
// pattern has a site for all that its case holds, so most of them are only scaffolding.
#pragma once

#include "case/tags/pattern.h"

struct bug_subject {
    const char *words;    // NULL if no site stands out; names are between backticks
    uint16_t operation;   // of the site that says most, or 0
    feature_set features; // of that site and its operand
    bool is_only_a_place; // the words name a kernel, and nothing in it
};

// `is_ranked`: triage has put its key site first. `cause` is the name of the operation that a
// wrong value was traced to, or NULL.
struct bug_subject pattern_subject(struct arena *arena, const struct pattern *pattern,
                                   bool is_ranked, const char *cause);

// Stand-ins for the pattern of a case that was never studied. Features outside `needs` are left
// out.
struct pattern pattern_of_case(struct arena *arena, const struct test_case *test,
                               feature_set needs);
struct pattern pattern_of_features(struct arena *arena, feature_set needs);

// site_words.c
// How much a site says, as a bug's subject.
enum { SCAFFOLDING = 0, COMMONPLACE = 2, ORDINARY = 4, NOTABLE = 6, PECULIAR = 9, DECISIVE = 12 };

struct site_words {
    const char *words;
    int weight;
};

struct site_words site_words(struct arena *arena, const struct site_pattern *site);

// type_words.c
// "a packed struct", "64-bit integers"; or NULL for a scalar of no particular type.
const char *site_type_words(struct arena *arena, const struct site_pattern *site);
const char *site_operand_words(struct arena *arena, const struct site_pattern *site);

// `word` is FLAGS_FEATURES or FLAGS_OPERAND_FEATURES.
static inline feature_set site_features(const struct site_pattern *site, size_t word)
{
    return (feature_set)site->flags[word + 1] << 64 | site->flags[word];
}

static inline bool site_has_mark(const struct site_pattern *site, enum mark mark)
{
    return site->flags[FLAGS_MARKS] >> mark & 1;
}
