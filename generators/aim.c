#include "generators/aim.h"

#include "case/grammar/grammar.h"
#include "case/tags/sites.h"

#include <ctype.h>

enum { LONGEST_NAME = 63, SUGGESTIONS = 4 };

bool aim_set_profile(struct aim *aim, const char *name, struct error *error)
{
    static const struct {
        const char *name;
        enum subjects subjects;
        feature_set left_out;
    } profiles[] = {
        {"all", ALL_SUBJECTS, 0},
        {"structs", NO_COMPUTATION, FEATURE_BIT(FEATURE_SPEC_CONSTANT)},
        {"spec-constants", NO_COMPUTATION,
         FEATURE_BIT(FEATURE_DIRECT_STRUCT) | FEATURE_BIT(FEATURE_BYVAL_STRUCT)},
        {"data", NO_COMPUTATION, 0},
        {"compute", ONLY_COMPUTATION, 0},
    };
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        if (same_string(name, profiles[i].name)) {
            aim->left_out = profiles[i].left_out;
            aim->subjects = profiles[i].subjects;
            return true;
        }
    }
    return FAIL(error, "expected all, data, structs, spec-constants or compute");
}

// The features come first, then the opcodes, then OpenCL.std. NULL past the end.
static const char *tag_name(size_t index)
{
    if (index < FEATURE_COUNT)
        return feature_name((enum feature)index);
    index -= FEATURE_COUNT;
    if (index < grammar_instructions.count)
        return grammar_instructions.entries[index].name;
    index -= grammar_instructions.count;
    return index < grammar_opencl_std.count ? grammar_opencl_std.entries[index].name : NULL;
}

// Levenshtein's, whatever the case of the letters.
static size_t edit_distance(const char *typed, const char *name)
{
    size_t row[LONGEST_NAME + 1];
    const size_t length = strlen(typed);
    for (size_t t = 0; t <= length; t++)
        row[t] = t;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t t = 1; t <= length; t++) {
            const size_t replaced =
                diagonal + (tolower((unsigned char)typed[t - 1]) != tolower((unsigned char)*name));
            diagonal = row[t];
            row[t] = MIN(replaced, MIN(row[t], row[t - 1]) + 1);
        }
    }
    return row[length];
}

static bool refuse_unknown(const char *typed, struct error *error)
{
    const char *nearest[SUGGESTIONS] = {"", "", "", ""};
    size_t distances[SUGGESTIONS] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};
    for (size_t i = 0; tag_name(i); i++) {
        const char *name = tag_name(i);
        // A name that holds all that was typed comes before one that is as far and does not.
        const size_t distance = edit_distance(typed, name) * (strcasestr(name, typed) ? 1 : 3);
        size_t place = SUGGESTIONS;
        for (; place > 0 && distance < distances[place - 1]; place--) {
            if (place < SUGGESTIONS) {
                nearest[place] = nearest[place - 1];
                distances[place] = distances[place - 1];
            }
        }
        if (place < SUGGESTIONS) {
            nearest[place] = name;
            distances[place] = distance;
        }
    }
    return FAIL(error,
                "'%s' is no opcode, OpenCL.std instruction or feature; the nearest are %s, %s, %s "
                "and %s",
                typed, nearest[0], nearest[1], nearest[2], nearest[3]);
}

static bool add_operation(struct tags *tags, uint32_t operation, struct error *error)
{
    if (tags_hold(tags, operation))
        return true;
    if (tags->count == MOST_AIMED_OPERATIONS)
        return FAIL(error, "expected at most %d instructions", MOST_AIMED_OPERATIONS);
    tags->operations[tags->count++] = (uint16_t)operation;
    return true;
}

// `select` and `shuffle` name a feature and an instruction. The prefix `std.` picks the latter.
static bool add_tag(struct tags *tags, const char *name, struct error *error)
{
    const feature_set feature = features_parse(name);
    tags->features |= feature;
    if (feature)
        return true;
    const struct grammar_entry *core = grammar_named(&grammar_instructions, name);
    const struct grammar_entry *std = grammar_named(
        &grammar_opencl_std, starts_with(name, "std.") ? name + strlen("std.") : name);
    if (!core && !std)
        return refuse_unknown(name, error);
    return add_operation(tags, core ? core->value : OPERATION_STD + std->value, error);
}

bool tags_add(struct tags *tags, const char *names, size_t length, struct error *error)
{
    bool has_any = false;
    for (const char *end = names + length; names < end; names++) {
        const size_t size = MIN(strcspn(names, ", "), (size_t)(end - names));
        char name[LONGEST_NAME + 1] = {0};
        memcpy(name, names, MIN(size, LONGEST_NAME));
        if (size > 0 && !add_tag(tags, name, error))
            return false;
        has_any |= size > 0;
        names += size;
    }
    return has_any || FAIL(error, "expected tags, such as OpSDiv,s_mad_sat,int64");
}

const char *tags_write(struct arena *arena, const struct tags *tags)
{
    struct text text = text_new(arena);
    for (size_t i = 0; i < tags->count; i++) {
        const char *name = operation_name(tags->operations[i]);
        text_add(&text, "%s%s%s", i ? "," : "", features_parse(name) ? "std." : "", name);
    }
    for (enum feature f = 0; f < FEATURE_COUNT; f++)
        if (HAS_FEATURE(tags->features, f))
            text_add(&text, "%s%s", text.length ? "," : "", feature_name(f));
    return text.data;
}

bool tags_hold(const struct tags *tags, uint32_t operation)
{
    for (size_t i = 0; i < tags->count; i++)
        if (tags->operations[i] == operation)
            return true;
    return false;
}

size_t tags_count(const struct tags *tags)
{
    return tags->count + (size_t)count_features(tags->features);
}

void tags_remove(struct tags *tags, const struct tags *others)
{
    tags->features &= ~others->features;
    size_t kept = 0;
    for (size_t i = 0; i < tags->count; i++)
        if (!tags_hold(others, tags->operations[i]))
            tags->operations[kept++] = tags->operations[i];
    tags->count = kept;
}

struct tags tags_found(const struct tags *tags, const struct test_case *test,
                       bool through_constants)
{
    struct tags found = {.features = tags->features ? tags->features & case_features(test) : 0};
    for (size_t i = 0; i < test->module.code.count && found.count < tags->count; i++) {
        const struct instruction *next = &test->module.code.items[i];
        const bool is_folded = next->op == SpvOpSpecConstantOp && !through_constants;
        const uint32_t operations[] = {next->op, is_folded ? next->op : site_operation(next)};
        for (size_t o = 0; o < COUNT_OF(operations); o++)
            if (tags_hold(tags, operations[o]) && !tags_hold(&found, operations[o]))
                found.operations[found.count++] = (uint16_t)operations[o];
    }
    return found;
}
