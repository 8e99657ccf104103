#include "corpus/triage/repair.h"

#include "case/edit/variations.h"
#include "corpus/triage/study.h"

// Past this, minimising the case is the cheaper way to learn its cause.
enum { MOST_EDITS = 150 };

struct repair {
    struct arena *arena;
    const struct pattern *pattern;
    struct candidate best;
    struct sites sites; // of `best`
    size_t edits_left;
};

static void mark_type(const struct type *type, bool *is_near)
{
    if (!type || is_near[type->id])
        return;
    is_near[type->id] = true;
    mark_type(type->element, is_near);
    for (size_t m = 0; type->kind == TYPE_STRUCT && m < type->count; m++)
        mark_type(type->members[m], is_near);
}

// By position: the key sites, their operands and types, and the decorations of those.
static bool *find_surroundings(const struct repair *repair)
{
    const struct test_case *test = repair->best.test;
    const struct instruction *code = test->module.code.items;
    bool *is_near_id = NEW(repair->arena, bool, test->module.bound);
    bool *is_near = NEW(repair->arena, bool, test->module.code.count);
    for (size_t s = 0; s < repair->sites.count; s++) {
        const struct site *site = &repair->sites.items[s];
        if (site_is_step(site) || !site_matches(&repair->pattern->items[0], site))
            continue;
        const struct instruction *key = &code[site->position];
        mark_type(test->types[key->id] ? test->types[key->id] : test->types[key->type], is_near_id);
        for (uint32_t o = 0; o < key->count; o++) {
            if (!key->is_id[o])
                continue;
            mark_type(case_type_of(test, key->operands[o]), is_near_id);
            is_near_id[key->operands[o]] = true;
        }
        is_near[site->position] = is_near_id[key->id] = true;
        while (key->op == SpvOpFunctionParameter)
            is_near[--key - code] = true;
    }
    is_near_id[0] = false;
    // A user stands for what it uses, as a call does for the function that is inlined there.
    for (size_t i = 0; i < test->module.code.count; i++) {
        is_near[i] |= is_near_id[code[i].id];
        for (uint32_t o = 0; o < code[i].count; o++)
            is_near[i] |=
                code[i].is_id[o] && is_near_id[code[i].operands[o]] &&
                !test->types[code[i].operands[o]] &&
                module_definition(&test->module, code[i].operands[o])->op != SpvOpConstant;
    }
    return is_near;
}

static bool try_edit(struct repair *repair, const struct variation *variation, size_t site)
{
    const struct site_pattern *key = &repair->pattern->items[0];
    struct arena arena = {0};
    repair->edits_left--;
    const struct test_case *edited = variation_apply(&arena, variation, repair->best.test, site);
    const struct sites sites = edited ? case_sites(&arena, edited) : repair->sites;
    struct candidate candidate;
    const bool helps = site_count_matches(key, &sites) < site_count_matches(key, &repair->sites) &&
                       edit_is_sound(&arena, repair->best.test, edited, &candidate);
    if (helps) {
        repair->best = candidate;
        repair->sites = sites;
        arena_adopt(repair->arena, &arena);
    }
    arena_free(&arena);
    return helps;
}

static bool remove_a_key_site(struct repair *repair)
{
    const struct test_case *test = repair->best.test;
    const bool *is_near = find_surroundings(repair);
    for (const struct variation *variation = variations; variation->pass; variation++) {
        struct arena arena = {0};
        const struct places places = variation_places(&arena, variation, test);
        bool is_removed = false;
        for (size_t p = places.count; p-- > 0 && repair->edits_left > 0 && !is_removed;) {
            const struct instruction *place = places.items[p];
            if (!place || is_near[place - test->module.code.items])
                is_removed = try_edit(repair, variation, p);
        }
        arena_free(&arena);
        if (is_removed)
            return true;
    }
    return false;
}

bool repair_case(struct arena *arena, const struct test_case *test, const struct pattern *pattern,
                 struct candidate *repaired)
{
    struct repair repair = {arena, pattern, {.test = test}, case_sites(arena, test), MOST_EDITS};
    while (pattern_matches(pattern, &repair.sites))
        if (!remove_a_key_site(&repair))
            return false;
    *repaired = repair.best;
    return repair.best.test != test;
}
