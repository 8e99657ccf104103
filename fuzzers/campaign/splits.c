// Brings a target's known bugs in line with what people have split, also while the campaign runs.
#include "fuzzers/campaign/coordinator.h"

static struct known_bug *known_bug_of(const struct target_state *state,
                                      const struct finding *finding)
{
    for (size_t b = 0; b < state->avoided.count; b++)
        if (!state->known.bugs.items[b]->original &&
            finding_root(state->avoided.items[b].finding) == finding_root(finding))
            return state->known.bugs.items[b];
    return NULL;
}

static void take_back_duplicates(struct target_state *state)
{
    for (size_t b = 0; b < state->avoided.count; b++) {
        struct known_bug *bug = state->known.bugs.items[b];
        struct avoided_bug *avoided = &state->avoided.items[b];
        bug->apart.count = 0;
        if (bug->original && finding_root(avoided->finding) !=
                                 finding_root(state->avoided.items[bug->original->index].finding)) {
            bug->original = NULL;
            bug->changed_at = ++state->known.version;
            avoided->pattern = bug->study.pattern;
        }
    }
}

// What `bug` has learnt from the other's cases would go on taking their hits.
static void set_apart(struct target_state *state, struct known_bug *bug, struct known_bug *other)
{
    struct known_bugs *known = &state->known;
    struct avoided_bug *avoided = &state->avoided.items[bug->index];
    const struct finding *own = finding_root(avoided->finding);
    APPEND(&known->arena, bug->apart, other);
    const uint64_t foreign = state->avoided.items[other->index].finding->symptom;
    for (size_t s = bug->symptoms.count; foreign != own->symptom && s-- > 1;)
        if (bug->symptoms.items[s] == foreign)
            REMOVE_AT(bug->symptoms, s);
    if (!pattern_covers(&bug->study.pattern, &other->study.pattern))
        return;
    const struct pattern narrow = pattern_parse(&known->arena, own->pattern);
    if (narrow.count > 0) {
        avoided->pattern = bug->study.pattern = narrow;
        bug->study.needs = own->needs;
    }
}

void heed_splits(struct campaign *campaign, struct target_state *state)
{
    const struct catalog *catalog = campaign->catalog;
    take_back_duplicates(state);
    for (size_t p = 0; p < catalog->apart.count; p++) {
        struct finding *const pair[] = {catalog->apart.items[p].finding,
                                        catalog->apart.items[p].original};
        for (size_t i = 0; i < COUNT_OF(pair); i++) {
            uint64_t symptom = 0;
            if (finding_is_for(pair[i], state->subject.target) &&
                finding_presence(pair[i], state->subject.target, &symptom) == PRESENCE_FAILS &&
                symptom)
                add_known_bug(campaign, state, pair[i], symptom);
        }
        struct known_bug *one = known_bug_of(state, pair[0]);
        struct known_bug *other = known_bug_of(state, pair[1]);
        if (one && other && one != other) {
            set_apart(state, one, other);
            set_apart(state, other, one);
        }
    }
    state->known_version = state->known.version;
    state->regroupings = catalog->regroupings;
    state->bugs_when_split = state->avoided.count;
}
