#include "cli/census.h"

#include "case/grammar/grammar.h"
#include "corpus/store/json.h"
#include "generators/generate.h"

#include <inttypes.h>

static void count_instructions(struct arena *arena, struct census *census,
                               const struct module *module)
{
    bool *has_opcode = NEW(arena, bool, grammar_instructions.count);
    bool *has_std = NEW(arena, bool, grammar_opencl_std.count);
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        has_opcode[grammar_find(&grammar_instructions, next->op) - grammar_instructions.entries] =
            true;
        if (next->op == SpvOpExtInst)
            has_std[grammar_find(&grammar_opencl_std, next->operands[1]) -
                    grammar_opencl_std.entries] = true;
    }
    for (size_t i = 0; i < grammar_instructions.count; i++)
        census->opcodes[i] += has_opcode[i];
    for (size_t i = 0; i < grammar_opencl_std.count; i++)
        census->std_instructions[i] += has_std[i];
}

const struct census *census_take(struct arena *arena, const struct mask *mask, uint64_t first_seed,
                                 uint64_t cases)
{
    struct census *census = NEW(arena, struct census, 1);
    census->opcodes = NEW(arena, uint64_t, grammar_instructions.count);
    census->std_instructions = NEW(arena, uint64_t, grammar_opencl_std.count);
    for (; census->cases < cases; census->cases++) {
        struct arena scratch = {0};
        size_t checks = 0;
        const struct test_case *test =
            generate_unchecked(&scratch, first_seed + census->cases, mask, &checks);
        count_instructions(&scratch, census, &test->module);
        const struct reference reference = reference_run(&scratch, test);
        const struct comparison values = comparison_by_reference(&reference);
        census->values.compared += values.compared;
        census->values.not_compared += values.not_compared;
        const feature_set features = case_features(test);
        for (enum feature a = 0; a < FEATURE_COUNT; a++)
            for (enum feature b = 0; HAS_FEATURE(features, a) && b < FEATURE_COUNT; b++)
                census->together[a][b] += HAS_FEATURE(features, b);
        arena_free(&scratch);
    }
    return census;
}

// Of the features that occur at all.
static enum feature rarest_partner(const struct census *census, enum feature feature)
{
    const uint64_t *counts = census->together[feature];
    enum feature rarest = feature;
    for (enum feature f = 0; f < FEATURE_COUNT; f++)
        if (census->together[f][f] > 0 && counts[f] < counts[rarest])
            rarest = f;
    return rarest;
}

// Returns how many there are.
static size_t add_holes(struct text *text, const struct census *census, enum feature feature)
{
    size_t holes = 0;
    for (enum feature f = 0; f < feature; f++) {
        if (census->together[f][f] == 0 || census->together[feature][f] > 0)
            continue;
        if (holes++ == 0)
            text_add(text, "  %s:", feature_name(feature));
        text_add(text, " %s", feature_name(f));
    }
    text_add(text, "%s", holes ? "\n" : "");
    return holes;
}

// Says how many of the grammar's instructions occur, and names the others.
static void add_coverage(struct text *text, const char *what, const struct grammar_table *table,
                         const uint64_t *cases)
{
    enum { WIDTH = 100 };
    struct text missing = text_new(text->arena);
    size_t all = 0;
    size_t occurring = 0;
    size_t column = WIDTH;
    for (size_t i = 0; i < table->count; i++) {
        const struct grammar_entry *entry = &table->entries[i];
        all += entry->is_for_kernels;
        occurring += entry->is_for_kernels && cases[i] > 0;
        if (!entry->is_for_kernels || cases[i] > 0)
            continue;
        const bool wraps = column + 1 + strlen(entry->name) > WIDTH;
        text_add(&missing, "%s %s", wraps ? "\n " : "", entry->name);
        column = (wraps ? 1 : column) + 1 + strlen(entry->name);
    }
    text_add(text, "\nThey have %zu of the %zu %s.%s%s\n", occurring, all, what,
             occurring < all ? " They lack:" : "", missing.data);
}

static json_t *coverage_json(const struct grammar_table *table, const uint64_t *cases)
{
    json_t *counts = json_object();
    for (size_t i = 0; i < table->count; i++)
        if (table->entries[i].is_for_kernels)
            json_object_set_new(counts, table->entries[i].name, json_integer((json_int_t)cases[i]));
    return counts;
}

const char *census_text(struct arena *arena, const struct census *census)
{
    struct text text = text_new(arena);
    struct text holes = text_new(arena);
    size_t pairs = 0;
    size_t missing = 0;
    size_t occurring = 0;
    text_add(&text, "%-22s %8s %7s  %s\n", "FEATURE", "CASES", "SHARE", "RAREST WITH");
    for (enum feature f = 0; f < FEATURE_COUNT; f++) {
        const uint64_t count = census->together[f][f];
        const enum feature partner = rarest_partner(census, f);
        text_add(&text, "%-22s %8" PRIu64 " %6.2f%%", feature_name(f), count,
                 100.0 * (double)count / (double)census->cases);
        if (partner != f)
            text_add(&text, "  %s (%" PRIu64 ")", feature_name(partner),
                     census->together[f][partner]);
        text_add(&text, "\n");
        if (count > 0) {
            pairs += occurring++;
            missing += add_holes(&holes, census, f);
        }
    }
    text_add(&text,
             "\n%" PRIu64
             " cases have %zu of spirvet's own %d features, and %zu of their %zu pairs.\n",
             census->cases, occurring, FEATURE_COUNT, pairs - missing, pairs);
    if (missing > 0)
        text_add(&text, "Never together:\n%s", holes.data);
    add_coverage(&text, "opcodes that the SPIR-V grammar gives to kernels", &grammar_instructions,
                 census->opcodes);
    add_coverage(&text, "instructions of OpenCL.std", &grammar_opencl_std,
                 census->std_instructions);
    const size_t written = census->values.compared + census->values.not_compared;
    text_add(&text, "\nThey write %zu values, of which %.1f%% are compared.\n", written,
             100.0 * (double)census->values.compared / (double)MAX(written, 1));
    return text.data;
}

const char *census_json(struct arena *arena, const struct census *census)
{
    json_t *features = json_object();
    for (enum feature a = 0; a < FEATURE_COUNT; a++) {
        json_t *with = json_object();
        for (enum feature b = 0; b < FEATURE_COUNT; b++)
            if (a != b)
                json_object_set_new(with, feature_name(b),
                                    json_integer((json_int_t)census->together[a][b]));
        json_object_set_new(
            features, feature_name(a),
            json_pack("{s:I, s:o}", "cases", (json_int_t)census->together[a][a], "with", with));
    }
    return json_write(
        arena, json_pack("{s:I, s:I, s:I, s:o, s:o, s:o}", "cases", (json_int_t)census->cases,
                         "compared", (json_int_t)census->values.compared, "not_compared",
                         (json_int_t)census->values.not_compared, "features", features, "opcodes",
                         coverage_json(&grammar_instructions, census->opcodes), "opencl_std",
                         coverage_json(&grammar_opencl_std, census->std_instructions)));
}
