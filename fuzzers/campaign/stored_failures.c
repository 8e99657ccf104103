// What a campaign takes over from the corpus: known bugs, which it replays once on each new build
// of their driver, and the failures that earlier runs left open.
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/gate/known.h"
#include "support/files.h"

#include <xxhash.h>

static struct failure *add_unread(struct campaign *campaign, struct target_state *state,
                                  struct finding *finding)
{
    struct failure *failure = failure_new(&(struct arena){0}, NULL, (struct verdict){0});
    failure->finding = finding;
    failure->is_counted = finding != NULL;
    failure->is_inherited = true;
    APPEND(&campaign->arena, state->unread, failure);
    state->unreplayed += finding && finding->is_minimised;
    return failure;
}

// Most known cases have nothing to do with what a gate aims at, and studying them all could take
// its whole time.
static void add_or_defer(struct campaign *campaign, struct target_state *state, size_t index)
{
    struct finding *finding = campaign->catalog->findings.items[index];
    const struct known_list *known = campaign->settings.known;
    if (known && index < known->deferrable_findings && !*finding->pattern)
        APPEND(&campaign->arena, state->deferred, finding);
    else
        add_unread(campaign, state, finding);
}

// Those of its symptom are the likeliest. If it is minimised all the same, it must be compared with
// every one that fails in its call.
void recall_deferred(struct campaign *campaign, struct target_state *state,
                     const struct open_failure *open)
{
    if (open->failure->deferred && open->failure->deferred == open->failure->finding)
        return;
    for (size_t d = state->deferred.count; d-- > 0;) {
        struct finding *finding = state->deferred.items[d];
        if (open->is_being_minimised ? !symptoms_share_call(finding->symptom, open->symptom)
                                     : finding->symptom != open->symptom)
            continue;
        add_unread(campaign, state, finding)->deferred = finding;
        REMOVE_AT(state->deferred, d);
    }
}

// After a requeue all shards load the same queue, so each starts on a share of its own.
bool is_for_this_shard(const struct campaign *campaign, const struct finding *finding)
{
    const struct shard shard = campaign->settings.shard;
    return shard.count == 0 ||
           XXH64(finding->file, strlen(finding->file), 0) % shard.count == shard.index;
}

void list_open_failures(struct campaign *campaign, struct target_state *state)
{
    for (int is_ours = 0; is_ours <= 1; is_ours++) {
        for (size_t i = 0; i < campaign->catalog->findings.count; i++) {
            struct finding *finding = campaign->catalog->findings.items[i];
            if (!finding->is_minimised && !finding->is_retired &&
                finding_is_for(finding, state->subject.target) &&
                is_for_this_shard(campaign, finding) == is_ours &&
                finding_presence(finding, state->subject.target, &(uint64_t){0}) != PRESENCE_PASSES)
                add_or_defer(campaign, state, i);
        }
    }
    struct strings paths = {0};
    struct error error;
    folder_list(&campaign->arena, unproven_folder(&campaign->arena, &state->subject, "unconfirmed"),
                ".spvasm", &paths, &error);
    for (size_t p = 0; p < paths.count; p++)
        add_unread(campaign, state, NULL)->unconfirmed = paths.items[p];
}

bool add_known_bug(struct campaign *campaign, struct target_state *state, struct finding *finding,
                   uint64_t symptom)
{
    struct known_bugs *known = &state->known;
    for (size_t b = 0; b < state->avoided.count; b++) {
        struct known_bug *bug = known->bugs.items[b];
        if (finding_root(state->avoided.items[b].finding) != finding_root(finding))
            continue;
        while (bug->original)
            bug = bug->original;
        bug->class = MIN(bug->class, finding->class);
        // Only the cases of an erratic bug are grouped although they fail in different calls.
        bug->study.is_erratic |=
            bug->is_baseline && !symptoms_share_call(symptom, bug->symptoms.items[0]);
        known_bug_add_symptom(known, bug, symptom);
        state->known_version = known->version;
        return true;
    }
    struct arena arena = {0};
    struct known_bug bug = {
        .file = finding->file,
        .study = {.pattern = pattern_parse(&arena, finding_root(finding)->pattern),
                  .needs = finding_root(finding)->needs,
                  .fails_check = names_check(finding->signature)},
        .class = finding->class};
    APPEND(&arena, bug.symptoms, symptom);
    if (finding->symptom)
        APPEND(&arena, bug.symptoms, finding->symptom);
    if (bug.study.pattern.count > 0) {
        const struct known_list *gate = campaign->settings.known;
        bug.is_baseline = gate != NULL;
        // Whether two known bugs are one is not worth a gate's time.
        known_bugs_add(known, &bug)->may_have_duplicates = !gate || gate->deferrable_findings == 0;
        avoid_bug(campaign, state, finding);
    }
    arena_free(&arena);
    return bug.study.pattern.count > 0;
}

void adopt_findings(struct campaign *campaign, struct target_state *state)
{
    const struct catalog *catalog = campaign->catalog;
    for (; !state->is_known_lent && state->adopted < catalog->findings.count; state->adopted++) {
        struct finding *finding = catalog->findings.items[state->adopted];
        uint64_t symptom = 0;
        if (!finding->is_minimised || !finding_is_for(finding, state->subject.target))
            continue;
        const enum presence presence = finding_presence(finding, state->subject.target, &symptom);
        // A driver can change and keep its id. So what has passed here or is reported runs again,
        // and a gate believes only what it has seen itself.
        const struct known_list *known = campaign->settings.known;
        if (presence != PRESENCE_FAILS || (known && state->adopted < known->earlier_findings) ||
            (finding->own_hits == 0 &&
             (finding->awaits_fix || finding_root(finding)->awaits_fix)) ||
            !(symptom && add_known_bug(campaign, state, finding, symptom)))
            add_or_defer(campaign, state, state->adopted);
    }
    if (!state->is_known_lent &&
        (state->regroupings != catalog->regroupings ||
         (catalog->apart.count > 0 && state->bugs_when_split != state->avoided.count)))
        heed_splits(campaign, state);
}

void carry_over(struct campaign *campaign, struct target_state *state)
{
    for (size_t f = state->failures.count; !state->is_known_lent && f-- > 0;) {
        struct open_failure *open = &state->failures.items[f];
        if (open->is_busy || open->failure->stage != STAGE_REPLAYED)
            continue;
        if (add_known_bug(campaign, state, open->failure->finding, open->symptom)) {
            failure_free(open->failure);
            REMOVE_AT(state->failures, f);
        } else {
            start_probe(campaign, state, open->failure);
        }
    }
}
