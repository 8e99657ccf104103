#include "case/tags/subject.h"

// With a second site, a subject must still fit a line of an issue list.
enum { LONGEST_PAIR = 85, KEY_BONUS = 2, CAUSE_BONUS = PECULIAR };

struct choice {
    const struct site_pattern *site;
    struct site_words said;
    int rank;
    bool is_cause;
};

// `cause` has only an operation and its class, or is NULL.
static bool may_be(const struct site_pattern *site, const struct site_pattern *cause)
{
    const enum measure measure = site->least[MEASURE_OPERATION] ? MEASURE_OPERATION : MEASURE_CLASS;
    return cause && site->least[measure] == cause->least[measure];
}

// Two sites of one operation would say the same thing twice, and so may two bare features.
static bool repeats(const struct choice *choice, const struct choice *first)
{
    return first &&
           (choice->site == first->site ||
            (!choice->site->least[MEASURE_CLASS] && !first->site->least[MEASURE_CLASS]) ||
            strstr(first->said.words, choice->said.words) ||
            (choice->site->least[MEASURE_OPERATION] &&
             choice->site->least[MEASURE_OPERATION] == first->site->least[MEASURE_OPERATION]));
}

// NULL if none says enough.
static const struct choice *best_of(const struct choice *choices, size_t count, int least_weight,
                                    const struct choice *first)
{
    const struct choice *best = NULL;
    for (const struct choice *choice = choices; choice < choices + count; choice++)
        if (choice->said.weight >= least_weight && !repeats(choice, first) &&
            (!best || choice->rank > best->rank))
            best = choice;
    return best;
}

static const char *place_words(const struct choice *choice)
{
    static const struct {
        enum mark mark;
        const char *words;
    } places[] = {{MARK_IN_LOOP, " in a loop"},
                  {MARK_AFTER_DIVERGENCE, " after a divergent branch"},
                  {MARK_AFTER_BARRIER, " after a barrier"},
                  {MARK_IN_HELPER, " in a helper function"},
                  {MARK_AFTER_BRANCH, " after a branch"}};
    // A phi always comes after a branch.
    const size_t count = COUNT_OF(places) - (choice->site->least[MEASURE_OPERATION] == SpvOpPhi);
    const bool is_loop = HAS_FEATURE(site_features(choice->site, FLAGS_FEATURES), FEATURE_LOOP);
    for (size_t p = 0; p < count && !is_loop; p++)
        if (site_has_mark(choice->site, places[p].mark))
            return places[p].words;
    return "";
}

// The more the first site says, the more a second must say to be named beside it.
static int least_weight_beside(const struct choice *first)
{
    if (first->said.weight == DECISIVE)
        return DECISIVE;
    if (first->said.weight > NOTABLE + 1)
        return PECULIAR - 1;
    return first->is_cause || first->said.weight > NOTABLE ? NOTABLE
           : first->said.weight == NOTABLE                 ? ORDINARY + 1
                                                           : ORDINARY;
}

struct bug_subject pattern_subject(struct arena *arena, const struct pattern *pattern,
                                   bool is_ranked, const char *cause)
{
    struct choice *choices = NEW(arena, struct choice, pattern->count);
    const struct site_pattern *traced =
        cause ? pattern_parse(arena, arena_format(arena, "op=%s", cause)).items : NULL;
    bool is_unoptimised = false;
    for (size_t p = 0; p < pattern->count; p++) {
        const struct site_pattern *site = &pattern->items[p];
        const struct site_words said = site_words(arena, site);
        // Where triage has chosen another key, that operation only passes the wrong value on.
        const bool is_cause = may_be(site, traced) && (!is_ranked || p == 0);
        const bool is_key = is_ranked && p == 0 && said.weight > COMMONPLACE;
        choices[p] = (struct choice){
            site, said, said.weight + (is_key ? KEY_BONUS : 0) + (is_cause ? CAUSE_BONUS : 0),
            is_cause};
        is_unoptimised |= HAS_FEATURE(site_features(site, FLAGS_FEATURES), FEATURE_UNOPTIMISED);
    }
    const struct choice *first = best_of(choices, pattern->count, SCAFFOLDING + 1, NULL);
    if (!first)
        return (struct bug_subject){0};
    struct text words = text_new(arena);
    // Triage has tried the cause on operands that are known only at run time.
    const bool is_folded =
        is_ranked && first->is_cause && site_has_mark(first->site, MARK_ONLY_CONSTANTS);
    text_add(&words, "%s%s%s", first->said.words, is_folded ? ", with constant operands" : "",
             place_words(first));
    if (first->is_cause && !first->site->least[MEASURE_OPERATION] && !strchr(words.data, '`'))
        text_add(&words, ", such as `%s`", operation_name(traced->least[MEASURE_OPERATION]));
    const struct choice *second =
        best_of(choices, pattern->count, least_weight_beside(first), first);
    if (second && words.length + strlen(second->said.words) <= LONGEST_PAIR)
        text_add(&words, " and %s", second->said.words);
    text_add(&words, "%s", is_unoptimised ? ", with `-cl-opt-disable`" : "");
    return (struct bug_subject){.words = words.data,
                                .operation = first->site->least[MEASURE_OPERATION],
                                .features = site_features(first->site, FLAGS_FEATURES) |
                                            site_features(first->site, FLAGS_OPERAND_FEATURES)};
}

static void set_features(struct site_pattern *site, size_t word, feature_set features)
{
    site->flags[word] = (uint64_t)features;
    site->flags[word + 1] = (uint64_t)(features >> 64);
}

struct pattern pattern_of_case(struct arena *arena, const struct test_case *test, feature_set needs)
{
    const struct sites all = case_sites(arena, test);
    const struct sites sites = sites_distinct(arena, &all);
    struct pattern pattern = pattern_of(arena, &sites);
    feature_set siteless = case_features(test) & needs;
    for (struct site_pattern *site = pattern.items; site < pattern.items + pattern.count; site++) {
        siteless &= ~site_features(site, FLAGS_FEATURES);
        set_features(site, FLAGS_FEATURES, site_features(site, FLAGS_FEATURES) & needs);
        set_features(site, FLAGS_OPERAND_FEATURES,
                     site_features(site, FLAGS_OPERAND_FEATURES) & needs);
    }
    const struct pattern rest = pattern_of_features(arena, siteless);
    for (size_t p = 0; p < rest.count; p++)
        APPEND(arena, pattern, rest.items[p]);
    return pattern;
}

struct pattern pattern_of_features(struct arena *arena, feature_set needs)
{
    struct pattern pattern = {0};
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        struct site_pattern site = {0};
        set_features(&site, FLAGS_FEATURES, FEATURE_BIT(feature));
        if (HAS_FEATURE(needs, feature))
            APPEND(arena, pattern, site);
    }
    return pattern;
}
