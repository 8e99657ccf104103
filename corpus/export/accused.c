// Which of the targets at hand a report is about.
#include "corpus/export/export.h"

// The weakest first. A target's name is only a label, and another targets file gives other names.
enum likeness { UNRELATED, SAME_PLATFORM, SAME_FAILURE, SAME_TARGET };

static bool is_noted(const struct notes *notes, const char *key, const char *value)
{
    return notes_find(notes, key) && same_string(notes_find(notes, key), value);
}

static bool is_on_noted_route(const struct notes *notes, const struct target *target)
{
    return !notes_find(notes, "route") || is_noted(notes, "route", route_name(target->route));
}

static enum likeness likeness(struct arena *arena, const struct notes *notes,
                              const struct target *target, const struct verdict *verdict)
{
    const char *signature = notes_find(notes, "signature");
    const char *driver = notes_find(notes, "driver");
    const char *platform = target->device.platform;
    struct signature found;
    if (!notes_find(notes, "target") || is_noted(notes, "target", target->name) ||
        is_noted(notes, "driver", target_describe(arena, target)))
        return SAME_TARGET;
    if (signature && verdict_find_signature(verdict, signature, &found))
        return SAME_FAILURE;
    // Another build of a driver can fail at other addresses.
    return driver && platform && *platform && !backend_is_command(target->config->backend) &&
                   starts_with(driver, arena_format(arena, "%s ", platform))
               ? SAME_PLATFORM
               : UNRELATED;
}

size_t choose_accused(struct arena *arena, const struct test_case *test,
                      const struct targets *targets, const struct result *results)
{
    size_t accused = SIZE_MAX;
    int best = 0;
    for (size_t t = 0; t < targets->count; t++) {
        const struct verdict *verdict = &results[t].verdict;
        if (!verdict_accuses(verdict) || verdict->fails_control)
            continue;
        const enum likeness like = likeness(arena, &test->notes, targets->items[t], verdict);
        const int score = 2 * (int)like + is_on_noted_route(&test->notes, targets->items[t]);
        if (like != UNRELATED && score > best) {
            accused = t;
            best = score;
        }
    }
    return accused;
}

struct targets on_noted_route(struct arena *arena, const struct test_case *test,
                              const struct targets *targets)
{
    if (test->source || !is_noted(&test->notes, "route", route_name(ROUTE_SOURCE)))
        return *targets;
    struct targets routed = {0};
    for (size_t t = 0; t < targets->count; t++) {
        struct target *target = targets->items[t];
        APPEND(arena, routed, target->source_twin ? target->source_twin : target);
    }
    return routed;
}

const char *why_from_record(const struct observation *observation)
{
    bool has_run = false;
    for (size_t t = 0; t < observation->targets->count; t++) {
        const struct verdict *verdict = &observation->results[t].verdict;
        if (outcome_is_failure(verdict->outcome))
            return "What fails on it at hand (see below) is not known to be this bug";
        has_run |= verdict->outcome != OUTCOME_SKIP;
    }
    return has_run ? "No driver at hand fails on it now" : "No driver at hand could run it";
}
