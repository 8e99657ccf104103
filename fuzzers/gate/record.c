#include "fuzzers/gate/known.h"

#include "corpus/store/bug_rows.h"

#include <stdlib.h>

static const char *note(const struct known_case *known, const char *key)
{
    const char *value = notes_find(&known->test->notes, key);
    return value ? value : "";
}

static struct known_record record_of_replay(const struct sighting *replay)
{
    return (struct known_record){.kind =
                                     replay->outcome == OUTCOME_PASS ? RECORD_PASSES : RECORD_FAILS,
                                 .outcome = replay->outcome,
                                 .symptom = replay->symptom};
}

static struct known_record own_record(const struct known_entry *entry,
                                      const struct known_case *known)
{
    struct known_record record = {.symptom = strtoull(note(known, "symptom"), NULL, 16)};
    if (outcome_parse(note(known, "outcome"), &record.outcome))
        record.kind = RECORD_FAILS;
    const struct sighting *replay =
        known->finding ? last_replay_on(known->finding, known->finding->target) : NULL;
    if (replay && replay->outcome != OUTCOME_PASS)
        record = record_of_replay(replay);
    if (entry->bug && entry->bug->status == BUG_FIXED)
        record.kind = RECORD_PASSES;
    record.is_own = true;
    return record;
}

// One platform can have several back ends. The rest of a device's name can have versions in it.
static bool was_found_on(struct arena *arena, const struct known_case *known,
                         const struct device *device)
{
    const char *driver = note(known, "driver");
    return device->name && starts_with(driver, arena_format(arena, "%s ", device->platform)) &&
           strstr(driver,
                  arena_format(arena, ", %.*s", (int)strcspn(device->name, "("), device->name));
}

struct known_record known_record(struct arena *arena, const struct known_result *result,
                                 const struct known_case *known)
{
    const struct known_entry *entry = result->entry;
    const struct target *target = result->target;
    const struct finding *finding = known->finding;
    const bool has_route =
        same_string(finding ? finding->route : note(known, "route"), route_name(target->route));
    if (has_route && same_string(finding ? finding->target : note(known, "target"), target->name))
        return own_record(entry, known);
    const struct sighting *replay =
        finding && has_route ? last_replay_on(finding, target->name) : NULL;
    if (replay)
        return record_of_replay(replay);
    struct expectation elsewhere = recorded_expectation(arena, &known->test->notes, target->label);
    if (!elsewhere.summary && !same_string(note(known, "target"), result->earlier_label))
        elsewhere = recorded_expectation(arena, &known->test->notes, result->earlier_label);
    if (!elsewhere.is_unrecorded && !elsewhere.is_known_flake)
        return record_of_replay(&(struct sighting){.outcome = elsewhere.outcome});
    if (has_route && was_found_on(arena, known, &target->device))
        return own_record(entry, known);
    return (struct known_record){0};
}

const char *known_earlier_label(struct arena *arena, const struct known_list *known,
                                const struct target *target)
{
    if (target->route != ROUTE_IL)
        return target->label;
    const char *label = NULL;
    for (size_t e = 0; e < known->entries.count; e++) {
        const struct known_case *first = &known->entries.items[e].cases.items[0];
        if (!was_found_on(arena, first, &target->device))
            continue;
        if (label && !same_string(label, note(first, "target")))
            return target->label;
        label = note(first, "target");
    }
    return label ? label : target->label;
}
