// A pattern as words, for the corpus and for its readers.
#include "case/grammar/grammar.h"
#include "case/tags/pattern.h"
#include "support/scan.h"

static const char *const measure_names[] = {
#define MEASURE(name, text, bound) text,
    MEASURES
#undef MEASURE
};

static const char *const mark_names[] = {
#define MARK(name, text) text,
    MARKS
#undef MARK
};

static const char *name_in(const struct grammar_table *table, uint32_t value)
{
    const struct grammar_entry *entry = grammar_find(table, value);
    return entry ? entry->name : NULL;
}

const char *rounding_name(uint32_t mode)
{
    static const char *const names[] = {[SpvFPRoundingModeRTE] = "RTE",
                                        [SpvFPRoundingModeRTZ] = "RTZ",
                                        [SpvFPRoundingModeRTP] = "RTP",
                                        [SpvFPRoundingModeRTN] = "RTN"};
    return mode < COUNT_OF(names) ? names[mode] : NULL;
}

// NULL if it has none.
static const char *value_name(enum measure measure, uint32_t value)
{
    static const char *const steps[] = {[STEP_SET] = "set",
                                        [STEP_REFUSED_SET] = "refused-set",
                                        [STEP_BUILD] = "build",
                                        [STEP_RUN] = "run"};
    static const char *const kinds[] = {
        [TYPE_OPAQUE] = "opaque", [TYPE_BOOL] = "bool",       [TYPE_INT] = "int",
        [TYPE_FLOAT] = "float",   [TYPE_POINTER] = "pointer", [TYPE_VECTOR] = "vector",
        [TYPE_ARRAY] = "array",   [TYPE_STRUCT] = "struct"};
    static const char *const scopes[] = {[SpvScopeCrossDevice] = "CrossDevice",
                                         [SpvScopeDevice] = "Device",
                                         [SpvScopeWorkgroup] = "Workgroup",
                                         [SpvScopeSubgroup] = "Subgroup",
                                         [SpvScopeInvocation] = "Invocation"};
    static const char *const group_operations[] = {
        [SpvGroupOperationReduce] = "Reduce",
        [SpvGroupOperationInclusiveScan] = "InclusiveScan",
        [SpvGroupOperationExclusiveScan] = "ExclusiveScan",
        [SpvGroupOperationClusteredReduce] = "ClusteredReduce"};
    switch (measure) {
    case MEASURE_ROUNDING:
        return rounding_name(value - 1);
    case MEASURE_BUILT_IN:
        return name_in(&grammar_built_ins, value - 1);
    case MEASURE_SCOPE:
        return value - 1 < COUNT_OF(scopes) ? scopes[value - 1] : NULL;
    case MEASURE_GROUP_OPERATION:
        return value - 1 < COUNT_OF(group_operations) ? group_operations[value - 1] : NULL;
    case MEASURE_OPERATION:
        if (value >= OPERATION_STEP)
            return value - OPERATION_STEP < COUNT_OF(steps) ? steps[value - OPERATION_STEP] : NULL;
        return value >= OPERATION_STD ? name_in(&grammar_opencl_std, value - OPERATION_STD)
                                      : name_in(&grammar_instructions, value);
    case MEASURE_CLASS:
        return value == CLASS_OF_STEPS ? "Launch" : name_in(&grammar_classes, value);
    case MEASURE_STORAGE:
    case MEASURE_SECOND_STORAGE:
        return name_in(&grammar_storage_classes, value - 1);
    case MEASURE_KIND:
    case MEASURE_ELEMENT:
    case MEASURE_OPERAND_KIND:
    case MEASURE_SECOND_KIND:
        return value - 1 < COUNT_OF(kinds) ? kinds[value - 1] : NULL;
    default:
        return NULL;
    }
}

const char *operation_name(uint16_t operation)
{
    return value_name(MEASURE_OPERATION, operation);
}

// NULL if no site can have it.
static const char *flag_name(struct arena *arena, uint32_t flag)
{
    const uint32_t word = flag / 64;
    const uint32_t bit = flag % (word < FLAGS_MARKS ? 128 : 64);
    if (word == FLAGS_DECORATIONS)
        return bit < FIRST_ATTRIBUTE_BIT
                   ? name_in(&grammar_decorations, bit)
                   : name_in(&grammar_parameter_attributes, bit - FIRST_ATTRIBUTE_BIT);
    if (word == FLAGS_MARKS)
        return bit < MARK_COUNT ? mark_names[bit] : NULL;
    if (bit >= FEATURE_COUNT)
        return NULL;
    const char *name = feature_name((enum feature)bit);
    return word == FLAGS_OPERAND_FEATURES || word == FLAGS_OPERAND_FEATURES + 1
               ? arena_format(arena, "operand:%s", name)
               : name;
}

static void write_site(struct text *text, const struct site_pattern *site)
{
    for (enum measure m = 0; m < MEASURE_COUNT; m++) {
        const uint32_t least = site->least[m];
        const char *name = measure_bounds[m] == EQUAL ? value_name(m, least) : NULL;
        if (least == 0 || (m == MEASURE_CLASS && site->least[MEASURE_OPERATION]))
            continue;
        text_add(text, "%s%s=", text->length ? " " : "", measure_names[m]);
        if (name)
            text_add(text, "%s", name);
        else if (site->most[m] == least)
            text_add(text, "%u", least);
        else if (site->most[m] == UINT16_MAX)
            text_add(text, "%u..", least);
        else
            text_add(text, "%u..%u", least, site->most[m]);
    }
    for (uint32_t flag = 0; flag < 64 * FLAG_WORDS; flag++) {
        const char *name =
            site->flags[flag / 64] >> flag % 64 & 1 ? flag_name(text->arena, flag) : NULL;
        if (name)
            text_add(text, " %s", name);
    }
}

const char *pattern_write(struct arena *arena, const struct pattern *pattern)
{
    struct text text = text_new(arena);
    for (size_t p = 0; p < pattern->count; p++) {
        text_add(&text, "%s", p ? ";" : "");
        write_site(&text, &pattern->items[p]);
    }
    return text.data;
}

// 0 if there is none.
static uint32_t value_named(enum measure measure, const char *name)
{
    const struct grammar_entry *core =
        measure == MEASURE_OPERATION ? grammar_named(&grammar_instructions, name) : NULL;
    if (core)
        return core->value;
    // The other names have small values, each above one of these.
    static const uint32_t bases[] = {0, OPERATION_STD, OPERATION_STEP};
    for (size_t b = 0; b < COUNT_OF(bases); b++) {
        for (uint32_t value = bases[b]; value < bases[b] + 256; value++) {
            const char *known = value_name(measure, value);
            if (known && same_string(known, name))
                return value;
        }
    }
    return 0;
}

static bool parse_bounds(enum measure measure, const char *text, struct site_pattern *site)
{
    uint64_t least = 0;
    if (!scan_number(&text, UINT16_MAX, &least)) {
        site->least[measure] = site->most[measure] = (uint16_t)value_named(measure, text);
        return site->least[measure] != 0;
    }
    uint64_t most = least;
    if (scan_literal(&text, "..") && !scan_number(&text, UINT16_MAX, &most))
        most = UINT16_MAX;
    site->least[measure] = (uint16_t)least;
    site->most[measure] = (uint16_t)most;
    // Only the bounds that a pattern can have, and that can be written again.
    return !*text && least > 0 && least <= most &&
           (measure_bounds[measure] != EQUAL || least == most);
}

static bool parse_tag(const char *const *flag_names, char *word, struct site_pattern *site)
{
    const char *name = strsep(&word, "=");
    for (enum measure m = 0; word && m < MEASURE_COUNT; m++)
        if (same_string(name, measure_names[m]))
            return parse_bounds(m, word, site);
    for (uint32_t flag = 0; !word && flag < 64 * FLAG_WORDS; flag++) {
        if (flag_names[flag] && same_string(name, flag_names[flag])) {
            site->flags[flag / 64] |= UINT64_C(1) << flag % 64;
            return true;
        }
    }
    return false;
}

struct pattern pattern_parse(struct arena *arena, const char *text)
{
    struct arena scratch = {0};
    const char *flag_names[64 * FLAG_WORDS];
    for (uint32_t flag = 0; flag < COUNT_OF(flag_names); flag++)
        flag_names[flag] = flag_name(&scratch, flag);
    struct pattern pattern = {0};
    bool is_known = true;
    for (char *rest = arena_strdup(&scratch, text); rest && is_known;) {
        struct site_pattern site = {0};
        memset(site.most, 0xff, sizeof site.most);
        for (char *words = strsep(&rest, ";"); words && is_known;) {
            char *word = strsep(&words, " ");
            is_known = !*word || parse_tag(flag_names, word, &site);
        }
        if (site.least[MEASURE_OPERATION])
            site.least[MEASURE_CLASS] = site.most[MEASURE_CLASS] =
                operation_class(site.least[MEASURE_OPERATION]);
        is_known &= site.least[MEASURE_CLASS] != 0;
        APPEND(arena, pattern, site);
    }
    arena_free(&scratch);
    return is_known ? pattern : (struct pattern){0};
}
