// SpecId and CPacked given through OpGroupDecorate. It rewrites the finished decorations, so every
// family gets it.
#include "case/builder_sections.h"
#include "generators/generator.h"

// The words of an OpDecorate.
enum { HEADER, TARGET, KIND };

static uint32_t word_count(const uint32_t *instruction)
{
    return instruction[HEADER] >> SpvWordCountShift;
}

static bool can_group(const uint32_t *instruction)
{
    return (instruction[HEADER] & SpvOpCodeMask) == SpvOpDecorate &&
           (instruction[KIND] == SpvDecorationSpecId || instruction[KIND] == SpvDecorationCPacked);
}

static bool say_the_same(const uint32_t *a, const uint32_t *b)
{
    return a[HEADER] == b[HEADER] &&
           memcmp(a + KIND, b + KIND, (word_count(a) - KIND) * sizeof(uint32_t)) == 0;
}

// Takes the target of `first`, and those of most later decorations that say the same, and sets
// them to 0. SPIRV-Tools lets a group with a SpecId have only one.
static void add_group(struct generator *generator, uint32_t *first, const uint32_t *end)
{
    struct builder *builder = generator->builder;
    struct words targets = {0};
    const uint32_t group = builder_id(builder);
    APPEND(generator->arena, targets, group);
    for (uint32_t *next = first; next < end; next += word_count(next)) {
        if (!say_the_same(first, next) || !next[TARGET] ||
            (next != first &&
             (first[KIND] == SpvDecorationSpecId || choose_percent(generator->choices, 20))))
            continue;
        APPEND(generator->arena, targets, next[TARGET]);
        next[TARGET] = 0;
    }
    first[TARGET] = group;
    builder_decorate(builder, (struct operands){first + TARGET, word_count(first) - TARGET});
    builder_emit(builder, &builder->decorations, SpvOpDecorationGroup, 0, group, NO_OPERANDS);
    builder_emit(builder, &builder->decorations, SpvOpGroupDecorate, 0, 0,
                 (struct operands){targets.items, targets.count});
}

void group_decorations(struct generator *generator)
{
    struct builder *builder = generator->builder;
    const struct words old = builder->decorations;
    if (!choose_feature(generator, FEATURE_DECORATION_GROUP, 10))
        return;
    builder->decorations = (struct words){0};
    for (size_t at = 0; at < old.count; at += word_count(old.items + at)) {
        uint32_t *next = old.items + at;
        if (!next[TARGET])
            continue;
        if (can_group(next) && !choose_percent(generator->choices, 25))
            add_group(generator, next, old.items + old.count);
        else
            builder_add_section(builder, &builder->decorations,
                                &(struct words){.items = next, .count = word_count(next)});
    }
}
