#include "corpus/triage/repair.h"

#include "case/edit/variations.h"
#include "corpus/triage/study.h"

// Past this, minimising the case is the cheaper way to learn its cause.
enum { MOST_EDITS = 100, MOST_TRIES_OF_A_KIND = 4 };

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

enum nearness { FAR, BESIDE_KEY, IN_KEY };

// By position. The key sites and their types are in the key. Their operands and decorations are
// beside it, and so are their users, as a call stands for the function that is inlined there.
static enum nearness *find_surroundings(const struct repair *repair)
{
    const struct test_case *test = repair->best.test;
    const struct instruction *code = test->module.code.items;
    bool *is_key = NEW(repair->arena, bool, test->module.bound);
    enum nearness *nearness = NEW(repair->arena, enum nearness, test->module.code.count);
    for (size_t s = 0; s < repair->sites.count; s++) {
        const struct site *site = &repair->sites.items[s];
        if (site_is_step(site) || !site_matches(&repair->pattern->items[0], site))
            continue;
        const struct instruction *key = &code[site->position];
        mark_type(test->types[key->id] ? test->types[key->id] : test->types[key->type], is_key);
        for (uint32_t o = 0; o < key->count; o++) {
            if (!key->is_id[o])
                continue;
            enum nearness *operand =
                &nearness[module_definition(&test->module, key->operands[o]) - code];
            *operand = MAX(*operand, BESIDE_KEY);
            mark_type(case_type_of(test, key->operands[o]), is_key);
        }
        is_key[key->id] = key->id != 0;
        nearness[site->position] = IN_KEY;
        while (key->op == SpvOpFunctionParameter)
            nearness[--key - code] = IN_KEY;
    }
    for (size_t i = 0; i < test->module.code.count; i++) {
        for (uint32_t o = 0; o < code[i].count && nearness[i] == FAR; o++)
            if (code[i].is_id[o] && is_key[code[i].operands[o]] &&
                (!test->types[code[i].operands[o]] || !code[i].id))
                nearness[i] = BESIDE_KEY;
        nearness[i] = is_key[code[i].id] ? IN_KEY : nearness[i];
    }
    return nearness;
}

// A case with nothing left to compare would pass for cured.
static bool keeps_an_output(const struct reference *before, const struct reference *after)
{
    return writes_any_value(after) || !writes_any_value(before);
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
                       edit_is_sound(&arena, &repair->best, edited, &candidate) &&
                       keeps_an_output(&repair->best.reference, &candidate.reference);
    if (helps) {
        repair->best = candidate;
        repair->sites = sites;
        arena_adopt(repair->arena, &arena);
    }
    arena_free(&arena);
    return helps;
}

static bool try_variation(struct repair *repair, const struct variation *variation,
                          const enum nearness *nearness)
{
    const struct test_case *test = repair->best.test;
    struct arena arena = {0};
    const struct places places = variation_places(&arena, variation, test);
    size_t tries = 0;
    bool helps = false;
    for (enum nearness wanted = IN_KEY; wanted > FAR; wanted--) {
        for (size_t p = places.count;
             p-- > 0 && !helps && tries < MOST_TRIES_OF_A_KIND && repair->edits_left > 0;) {
            const struct instruction *place = places.items[p];
            if ((place ? nearness[place - test->module.code.items] : BESIDE_KEY) != wanted)
                continue;
            tries++;
            helps = try_edit(repair, variation, p);
        }
    }
    arena_free(&arena);
    return helps;
}

static bool remove_a_key_site(struct repair *repair, const struct variation **usual)
{
    const enum nearness *nearness = find_surroundings(repair);
    if (*usual && try_variation(repair, *usual, nearness))
        return true;
    for (const struct variation *variation = variations; variation->pass; variation++) {
        if (variation == *usual || !try_variation(repair, variation, nearness))
            continue;
        *usual = variation->keeps_values ? variation : *usual;
        return true;
    }
    return false;
}

bool repair_case(struct arena *arena, const struct test_case *test, const struct pattern *pattern,
                 const struct variation **usual, struct candidate *repaired)
{
    struct repair repair = {
        arena, pattern, {test, reference_run(arena, test)}, case_sites(arena, test), MOST_EDITS};
    while (pattern_matches(pattern, &repair.sites))
        if (!remove_a_key_site(&repair, usual))
            return false;
    *repaired = repair.best;
    return repair.best.test != test;
}
