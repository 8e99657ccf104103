// A bug is known if the campaign has grouped it with the copy of a known case that still fails.
// Likeness never makes a bug known, except where the known case fails too seldom to be copied.
#include "fuzzers/gate/gate.h"

#include "fuzzers/campaign/coordinator.h"
#include "support/clock.h"

#include <inttypes.h>

// For one target.
struct judge {
    struct arena *arena;
    const struct campaign *campaign;
    const struct target_state *state;
    const struct known_list *known;
    LIST(const struct known_result *) results;
    struct gate_rows *rows;
};

static void add_row(const struct judge *judge, struct gate_row row)
{
    row.target = judge->state->subject.target;
    row.path = row.path ? row.path : "";
    APPEND(judge->arena, *judge->rows, row);
}

// The unfinished failures that have this file. With NULL, those that have no file yet.
static size_t count_open(const struct target_state *state, const struct finding *finding)
{
    size_t count = 0;
    for (size_t f = 0; f < state->failures.count; f++)
        count += state->failures.items[f].failure->finding == finding;
    for (size_t f = 0; f < state->unread.count; f++)
        count += state->unread.items[f]->finding == finding;
    for (size_t f = 0; f < state->deferred.count; f++)
        count += state->deferred.items[f] == finding;
    return count;
}

static bool is_avoided(const struct target_state *state, const struct finding *finding)
{
    for (size_t b = 0; b < state->avoided.count; b++)
        if (state->avoided.items[b].finding == finding)
            return true;
    return false;
}

// A queued copy is followed to what it has become.
static const struct finding *copy_of(const struct judge *judge, const struct known_result *result,
                                     size_t index)
{
    return catalog_last_heir(judge->campaign->catalog, result->copies.items[index]);
}

static const struct known_result *source_of(const struct judge *judge,
                                            const struct finding *finding, enum change change)
{
    for (size_t r = 0; r < judge->results.count; r++) {
        const struct known_result *result = judge->results.items[r];
        for (size_t c = 0; c < result->copies.count && result->change == change; c++)
            if (copy_of(judge, result, c) == finding)
                return result;
    }
    return NULL;
}

enum likeness { UNLIKE_ALL, LIKE_A_LEARNT_ONE, LIKE_AN_UNLEARNT_ONE };

// Failures in different calls are never grouped.
static enum likeness likeness_to_known(const struct judge *judge, uint64_t symptom)
{
    enum likeness likeness = UNLIKE_ALL;
    for (size_t r = 0; r < judge->results.count; r++) {
        const struct known_result *result = judge->results.items[r];
        if (result->change == CHANGE_UNTESTED)
            return LIKE_AN_UNLEARNT_ONE;
        for (size_t c = 0; c < result->copies.count && result->change == CHANGE_STILL_FAILING;
             c++) {
            if (!symptoms_share_call(result->copies.items[c]->symptom, symptom))
                continue;
            const struct finding *copy = copy_of(judge, result, c);
            if (copy && count_open(judge->state, copy) > 0)
                return LIKE_AN_UNLEARNT_ONE;
            likeness = LIKE_A_LEARNT_ONE;
        }
    }
    return likeness;
}

// A known case that would not fail again has no copy, so its pattern and its symptom must do.
static const struct known_result *find_flaky_original(const struct judge *judge,
                                                      const struct finding *finding)
{
    for (size_t r = 0; r < judge->results.count; r++) {
        const struct known_result *result = judge->results.items[r];
        if (result->change != CHANGE_KNOWN_FLAKE && result->change != CHANGE_NOT_SEEN)
            continue;
        const struct known_entry *entry = result->entry;
        const struct pattern pattern = pattern_parse(judge->arena, entry->cases.items[0].pattern);
        const struct known_record record =
            known_record(judge->arena, result, &entry->cases.items[0]);
        struct error error;
        const struct test_case *test =
            pattern.count > 0 && record.symptom == finding->symptom
                ? finding_read_case(judge->arena, judge->campaign->catalog->folder, finding->file,
                                    &error)
                : NULL;
        const struct sites sites = test ? case_sites(judge->arena, test) : (struct sites){0};
        if (test && pattern_matches(&pattern, &sites))
            return result;
    }
    return NULL;
}

static void add_bug(const struct judge *judge, const struct bug *bug, const struct finding *finding,
                    enum change change, const char *remark)
{
    add_row(judge, (struct gate_row){
                       .change = change,
                       .name = bug->id,
                       .title = bug->title,
                       .path = catalog_path(judge->arena, judge->campaign->catalog, finding->file),
                       .message = arena_format(judge->arena, "%s%s%s", finding->signature,
                                               *remark ? "; " : "", remark),
                       .bug = bug});
}

static void add_unknown_bug(const struct judge *judge, const struct bug *bug,
                            const struct finding *finding, const struct known_result *regressed)
{
    // Somebody has seen it in the campaign's own corpus.
    if (judge->known && !regressed && !bug->is_regression && bug->status != BUG_OPEN &&
        bug->status != BUG_FIXED)
        add_bug(judge, bug, finding, CHANGE_STILL_FAILING, "");
    else
        add_bug(judge, bug, finding, regressed ? CHANGE_REGRESSED : CHANGE_NEW,
                regressed ? arena_format(judge->arena, "%s passed before", regressed->path) : "");
}

static void judge_minimised(const struct judge *judge, const struct bug *bug)
{
    const struct known_result *regressed = NULL;
    bool is_known = false;
    bool fails = false;
    bool is_open = false;
    enum likeness likeness = UNLIKE_ALL;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *finding = bug_case(bug, c);
        is_known |= source_of(judge, finding, CHANGE_STILL_FAILING) != NULL;
        regressed = regressed ? regressed : source_of(judge, finding, CHANGE_REGRESSED);
        fails |= is_avoided(judge->state, finding);
        is_open |= count_open(judge->state, finding) > 0;
        likeness = MAX(likeness, likeness_to_known(judge, finding->symptom));
    }
    // A case that passed before shows that the driver has changed, whatever it is grouped with.
    if (is_known && regressed)
        add_unknown_bug(judge, bug, &bug->row, regressed);
    if (is_known || (!fails && !is_open && !regressed))
        return;
    const struct known_result *flaky = find_flaky_original(judge, &bug->row);
    if (flaky)
        add_bug(judge, bug, &bug->row, CHANGE_KNOWN_FLAKE,
                arena_format(judge->arena, "it has the pattern of %s", flaky->path));
    else if (!fails && !regressed)
        add_bug(judge, bug, &bug->row, CHANGE_UNTESTED, "there was no time to replay it");
    else if (likeness == LIKE_AN_UNLEARNT_ONE)
        add_bug(judge, bug, &bug->row, CHANGE_UNTESTED,
                "it has yet to be compared with some of the known cases");
    else
        add_unknown_bug(judge, bug, &bug->row, regressed);
}

// Queued cases are grouped only by their symptom, so one that is known says nothing of the others.
static void judge_queued(const struct judge *judge, const struct bug *bug)
{
    const struct finding *set_aside = NULL;
    for (size_t c = 0; c <= bug->duplicates.count; c++) {
        const struct finding *finding = bug_case(bug, c);
        if (source_of(judge, finding, CHANGE_STILL_FAILING))
            continue;
        if (count_open(judge->state, finding) == 0) {
            set_aside = finding->own_hits > 0 ? finding : set_aside;
            continue;
        }
        // Another build's case has to fail on this one first.
        const bool fails =
            finding_presence(finding, judge->state->subject.target, NULL) == PRESENCE_FAILS;
        if (fails && likeness_to_known(judge, finding->symptom) == UNLIKE_ALL)
            add_unknown_bug(judge, bug, finding, source_of(judge, finding, CHANGE_REGRESSED));
        else
            add_bug(judge, bug, finding, CHANGE_UNTESTED,
                    "there was no time to minimise it, and it may be a known bug");
        return;
    }
    if (set_aside)
        add_bug(judge, bug, set_aside, judge->known ? CHANGE_FLAKE : CHANGE_NEW,
                "it stopped failing while it was minimised");
}

// Offsets in a library change with every build.
static const char *up_to_offset(struct arena *arena, const char *signature)
{
    const char *offset = strstr(signature, "+0x");
    return offset ? arena_string(arena, signature, (size_t)(offset - signature)) : signature;
}

static bool is_known_sequence(const struct judge *judge, const char *signature)
{
    for (size_t s = 0; judge->known && s < judge->known->sequences.count; s++)
        if (same_string(up_to_offset(judge->arena, judge->known->sequences.items[s]),
                        up_to_offset(judge->arena, signature)))
            return true;
    return false;
}

static void judge_flakes(const struct judge *judge)
{
    const struct catalog *catalog = judge->campaign->catalog;
    const struct target *target = judge->state->subject.target;
    for (size_t f = 0; f < catalog->flakes.count; f++) {
        const struct flake *flake = &catalog->flakes.items[f];
        if (flake->own_hits == 0 || !same_string(flake->target, target->name) ||
            !same_string(flake->route, route_name(target->route)))
            continue;
        const bool has_history = *flake->history != 0;
        const enum change if_unknown = has_history ? CHANGE_NEW : CHANGE_FLAKE;
        add_row(
            judge,
            (struct gate_row){
                .change =
                    is_known_sequence(judge, flake->signature) ? CHANGE_KNOWN_FLAKE : if_unknown,
                .name = flake->signature,
                .title = has_history ? "Failure after other cases" : "Failure that did not repeat",
                .path = has_history ? catalog_path(judge->arena, catalog, flake->history) : "",
                .message = flake->signature});
    }
}

static void add_known(const struct judge *judge, const struct known_result *result)
{
    // The bug that it has led to speaks for it.
    if (result->change == CHANGE_REGRESSED)
        return;
    add_row(judge, (struct gate_row){.change = result->change,
                                     .name = result->entry->name,
                                     .title = result->entry->title,
                                     .path = result->path,
                                     .message = result->message,
                                     .bug = result->entry->bug});
}

// A driver that cannot be fuzzed has no new bugs, and must not pass for that.
static void add_campaign(const struct judge *judge)
{
    const struct target_state *state = judge->state;
    const char *ailment = target_ailment(judge->campaign, state, clock_now());
    const size_t unconfirmed = count_open(state, NULL);
    struct text message = text_new(judge->arena);
    text_add(&message, "%" PRIu64 " cases ran", state->tally->cases);
    if (*ailment)
        text_add(&message, "; %s", ailment);
    if (unconfirmed > 0)
        text_add(&message, "; there was no time to explain %zu of the failures", unconfirmed);
    if (judge->campaign->is_stopped)
        text_add(&message, "; it was stopped");
    // What the run was aimed at is then hidden behind known bugs.
    const bool none_passed =
        state->tally->cases > 0 && state->tally->failures >= state->tally->cases &&
        gate_count(judge->rows, CHANGE_NEW) + gate_count(judge->rows, CHANGE_REGRESSED) == 0;
    if (none_passed)
        text_add(&message, "; none of them passed");
    const bool is_whole = !judge->known || (!*ailment && !none_passed && !unconfirmed &&
                                            !judge->campaign->is_stopped);
    add_row(judge,
            (struct gate_row){.change = is_whole && state->tally->cases > 0 ? CHANGE_NONE
                                                                            : CHANGE_UNTESTED,
                              .name = "campaign",
                              .title = "New cases",
                              .message = message.data});
}

static struct judge judge_for(struct arena *arena, const struct campaign *campaign, size_t index,
                              struct gate_rows *rows)
{
    struct judge judge = {.arena = arena,
                          .campaign = campaign,
                          .state = &campaign->states.items[index],
                          .known = campaign->settings.known,
                          .rows = rows};
    for (size_t r = 0; judge.known && r < judge.known->results.count; r++)
        if (judge.known->results.items[r].target == judge.state->subject.target)
            APPEND(arena, judge.results, &judge.known->results.items[r]);
    return judge;
}

static void judge_bugs(const struct judge *judge, const struct bugs *bugs)
{
    for (const struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++)
        if (finding_is_for(bug->first, judge->state->subject.target))
            (bug->first->is_minimised ? judge_minimised : judge_queued)(judge, bug);
}

struct gate_rows gate_rows(struct arena *arena, const struct campaign *campaign)
{
    struct gate_rows rows = {0};
    const struct bugs bugs = catalog_bugs(arena, campaign->catalog);
    for (size_t s = 0; s < campaign->states.count; s++) {
        const struct judge judge = judge_for(arena, campaign, s, &rows);
        judge_bugs(&judge, &bugs);
        judge_flakes(&judge);
        for (size_t r = 0; r < judge.results.count; r++)
            add_known(&judge, judge.results.items[r]);
        add_campaign(&judge);
    }
    const struct known_list *known = campaign->settings.known;
    for (size_t t = 0; known && known->needs_all_targets && t < known->absent.count; t++)
        APPEND(arena, rows,
               (struct gate_row){CHANGE_UNTESTED, known->absent.items[t], "campaign", "New cases",
                                 "", known->absent.items[t]->problem, NULL});
    return rows;
}

size_t gate_count(const struct gate_rows *rows, enum change change)
{
    size_t count = 0;
    for (size_t r = 0; r < rows->count; r++)
        count += rows->items[r].change == change;
    return count;
}

static bool is_known_work(const struct judge *judge, const struct failure *failure)
{
    return failure->finding && source_of(judge, failure->finding, CHANGE_STILL_FAILING);
}

bool gate_is_settled(const struct campaign *campaign)
{
    struct arena arena = {0};
    struct gate_rows rows = {0};
    const struct bugs bugs = catalog_bugs(&arena, campaign->catalog);
    bool is_settled = true;
    for (size_t s = 0; s < campaign->states.count && is_settled; s++) {
        const struct judge judge = judge_for(&arena, campaign, s, &rows);
        const struct target_state *state = judge.state;
        is_settled = state->running_jobs == state->running_triage;
        for (size_t f = 0; f < state->failures.count; f++)
            is_settled &= is_known_work(&judge, state->failures.items[f].failure);
        for (size_t f = 0; f < state->unread.count; f++)
            is_settled &= is_known_work(&judge, state->unread.items[f]);
        if (is_settled)
            judge_bugs(&judge, &bugs);
    }
    is_settled &= gate_count(&rows, CHANGE_UNTESTED) == 0;
    arena_free(&arena);
    return is_settled;
}
