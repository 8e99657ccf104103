// What the generators must be able to make. The facts are read from the emitted modules, so they
// owe nothing to the generators' own tables.
#include "tests/unit/fixture.h"

enum { COMMON = 1000, RARE = 50000 }; // seeds within which a fact must show

struct fact {
    const char *text;
    size_t seeds; // how many it took
};

// Shared by the tests, so that each seed is generated once.
static struct {
    struct arena arena;
    LIST(struct fact) facts;
    size_t seeds;
} survey;

static size_t seeds_needed(const char *fact)
{
    for (size_t i = 0; i < survey.facts.count; i++)
        if (same_string(survey.facts.items[i].text, fact))
            return survey.facts.items[i].seeds;
    return 0;
}

static void note(bool holds, const char *fact)
{
    if (holds && !seeds_needed(fact))
        APPEND(&survey.arena, survey.facts,
               (struct fact){arena_strdup(&survey.arena, fact), survey.seeds});
}

// The constants with one SpecId.
struct group {
    const struct instruction *first;
    size_t count, bools, trues, zeros;
    bool types_differ, sizes_differ, defaults_differ, is_set;
};

static bool has_spec_id(const struct test_case *test, uint32_t id, uint32_t spec_id)
{
    const struct decoration *decoration = module_decoration(&test->module, id, SpvDecorationSpecId);
    return decoration && decoration->value == spec_id && case_type_of(test, id);
}

static struct group read_group(const struct test_case *test, uint32_t spec_id)
{
    struct group group = {
        .is_set = launch_specialization(&test->launch, test->launch.steps.count, spec_id) != NULL};
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *constant = &test->module.code.items[i];
        if (!has_spec_id(test, constant->id, spec_id))
            continue;
        if (group.count++ == 0)
            group.first = constant;
        group.bools += constant->op != SpvOpSpecConstant;
        group.trues += constant->op == SpvOpSpecConstantTrue;
        group.zeros += instruction_literal(constant) == 0;
        group.types_differ |= constant->type != group.first->type;
        group.sizes_differ |=
            test->types[constant->type]->size != test->types[group.first->type]->size;
        group.defaults_differ |= instruction_literal(constant) != instruction_literal(group.first);
    }
    return group;
}

// Whether a kernel uses an OpConstantNull of the type; one that is only padding does not count.
static bool uses_null(const struct test_case *test, uint32_t type)
{
    bool is_in_kernel = false;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *user = &test->module.code.items[i];
        is_in_kernel |= user->op == SpvOpFunction;
        for (uint32_t o = 0; is_in_kernel && o < user->count; o++) {
            const struct instruction *used =
                user->is_id[o] ? module_definition(&test->module, user->operands[o]) : NULL;
            if (used && used->op == SpvOpConstantNull && used->type == type)
                return true;
        }
    }
    return false;
}

// The row in the test plan of OpenCL-CTS issue 2546, or 0.
static int table_row(const struct test_case *test, const struct group *group)
{
    const bool all_bools = group->bools == group->count;
    if (group->sizes_differ)
        return 16;
    if (!group->types_differ && group->zeros == group->count && uses_null(test, group->first->type))
        return (all_bools ? 14 : 10) + group->is_set;
    if (all_bools && group->trues == group->count)
        return group->is_set ? 0 : 7;
    if (all_bools)
        return group->trues ? 8 + group->is_set : 0;
    if (group->bools)
        return 12 + group->is_set;
    if (group->types_differ)
        return group->defaults_differ ? 5 + group->is_set : 0;
    return (group->defaults_differ ? 3 : 1) + group->is_set;
}

// Returns whether a bool shares an id. Composites share ids too, but hold no bools.
static bool survey_spec_ids(const struct test_case *test)
{
    size_t set = 0;
    size_t unset = 0;
    bool has_shared_bools = false;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *constant = &test->module.code.items[i];
        const struct decoration *spec_id =
            module_decoration(&test->module, constant->id, SpvDecorationSpecId);
        if (!spec_id || constant->op == SpvOpDecorationGroup)
            continue;
        const struct group group = read_group(test, spec_id->value);
        if (group.count < 2 || group.first != constant)
            continue;
        REQUIRE(!(group.sizes_differ && group.is_set), "%s sets an id of several sizes",
                notes_find(&test->notes, "origin"));
        note(true, arena_format(&scratch, "row %d", table_row(test, &group)));
        note(group.count == 2, "two constants on one id");
        note(group.count >= 16, "16 or more constants on one id");
        set += group.is_set;
        unset += !group.is_set;
        has_shared_bools |= group.bools > 0;
    }
    note(set > 0 && unset > 0, "shared ids, some set and some not");
    return has_shared_bools;
}

static bool is_byte_array(const struct type *type)
{
    return type->kind == TYPE_ARRAY && type->element->kind == TYPE_INT && type->element->bits == 8;
}

static void survey_composite(const struct test_case *test, const struct instruction *composite)
{
    const struct type *type = test->types[composite->type];
    note(type->packed && type->count <= 5, type_name(type));
    size_t end = 0;
    bool has_gap = false;
    for (size_t i = 0; i < type->count; i++) {
        const struct type *member = type->members[i];
        const SpvOp op = module_definition(&test->module, composite->operands[i])->op;
        has_gap |= type->offsets[i] > end;
        end = type->offsets[i] + member->size;
        note(member->kind == TYPE_STRUCT && op == SpvOpSpecConstantComposite, "nested composite");
        if (!is_byte_array(member) || i == 0)
            continue;
        const char *filler = op == SpvOpUndef               ? "OpUndef"
                             : op == SpvOpConstantNull      ? "OpConstantNull"
                             : op == SpvOpConstantComposite ? "constants"
                                                            : NULL;
        if (filler)
            note(true, arena_format(&scratch, "%s padding of %s",
                                    i + 1 == type->count ? "trailing" : "middle", filler));
    }
    note(has_gap && end == type->size, "implicit middle padding");
    note(!has_gap && end < type->size, "implicit trailing padding");
    note(has_gap && end < type->size, "implicit middle and trailing padding");
}

static void survey_members(const char *passing, const struct type *type)
{
    if (type->kind == TYPE_ARRAY) {
        note(true, arena_format(&scratch, "%s array", passing));
        survey_members(passing, type->element);
    } else if (type->kind == TYPE_STRUCT) {
        note(true, arena_format(&scratch, "%s %s", passing, type->packed ? "packed" : "natural"));
        for (size_t i = 0; i < type->count; i++) {
            if (type->members[i]->kind == TYPE_STRUCT)
                note(true, arena_format(&scratch, "%s nested", passing));
            survey_members(passing, type->members[i]);
        }
    } else {
        note(true, arena_format(&scratch, "%s %s", passing, type_name(type)));
    }
}

static void survey_next_seed(void)
{
    // In turn anything, and the features that these facts are about.
    static const feature_set wanted[] = {
        0, FEATURE_BIT(FEATURE_SPEC_AGGREGATE), FEATURE_BIT(FEATURE_SHARED_SPEC_ID),
        FEATURE_BIT(FEATURE_STRUCT_PARAMETER) | FEATURE_BIT(FEATURE_SPEC_AGGREGATE) |
            FEATURE_BIT(FEATURE_SHARED_SPEC_ID)};
    struct mask mask = mask_default();
    mask.with.features = wanted[survey.seeds % COUNT_OF(wanted)];
    const struct test_case *test = generated(survey.seeds++, mask);
    bool has_struct_parameter = false;
    bool has_composite = false;
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *instruction = &test->module.code.items[i];
        const struct type *type = test->types[instruction->type];
        if (instruction->op == SpvOpSpecConstantComposite && type->kind == TYPE_STRUCT) {
            survey_composite(test, instruction);
            has_composite = true;
        } else if (instruction->op == SpvOpFunctionParameter) {
            const bool is_by_value = module_is_by_value(&test->module, instruction->id);
            if (is_by_value || type->kind == TYPE_STRUCT) {
                survey_members(is_by_value ? "ByVal" : "direct",
                               is_by_value ? type->element : type);
                has_struct_parameter = true;
            }
        }
    }
    const bool has_shared_bools = survey_spec_ids(test);
    note(has_struct_parameter && has_composite && has_shared_bools, "all three families");
    arena_free(&scratch);
}

// Returns how many seeds it took. It empties the scratch arena.
static size_t reach(const char *fact, size_t most_seeds)
{
    fact = arena_strdup(&survey.arena, fact);
    while (!seeds_needed(fact) && survey.seeds < most_seeds)
        survey_next_seed();
    const size_t seeds = seeds_needed(fact);
    REQUIRE(seeds > 0 && seeds <= most_seeds, "%zu seeds do not reach: %s", most_seeds, fact);
    return seeds;
}

static void assert_reached(const char *fact, size_t most_seeds)
{
    fact = arena_strdup(&survey.arena, fact);
    print_message("%6zu seeds: %s\n", reach(fact, most_seeds), fact);
}

TEST(all_rows_of_duplicated_spec_ids)
{
    for (int row = 1; row <= 16; row++)
        assert_reached(arena_format(&scratch, "row %d", row), COMMON);
}

TEST(few_and_many_constants_and_ids)
{
    assert_reached("two constants on one id", COMMON);
    assert_reached("16 or more constants on one id", COMMON);
    assert_reached("shared ids, some set and some not", COMMON);
}

TEST(every_kind_of_padding)
{
    assert_reached("implicit middle padding", COMMON);
    assert_reached("implicit trailing padding", COMMON);
    assert_reached("implicit middle and trailing padding", COMMON);
    assert_reached("nested composite", COMMON);
    const char *const fillers[] = {"OpUndef", "OpConstantNull", "constants"};
    for (size_t f = 0; f < COUNT_OF(fillers); f++) {
        assert_reached(arena_format(&scratch, "middle padding of %s", fillers[f]), COMMON);
        assert_reached(arena_format(&scratch, "trailing padding of %s", fillers[f]), COMMON);
    }
}

TEST(every_member_in_both_kinds_of_parameter)
{
    const char *const passings[] = {"direct", "ByVal"};
    const char *const shapes[] = {"natural", "packed", "nested", "array"};
    const char *const scalars[] = {"i8", "i16", "i32", "i64", "half", "float", "double"};
    const int widths[] = {2, 3, 4, 8, 16};
    for (size_t p = 0; p < COUNT_OF(passings); p++) {
        size_t most = 0;
        for (size_t s = 0; s < COUNT_OF(shapes); s++)
            assert_reached(arena_format(&scratch, "%s %s", passings[p], shapes[s]), COMMON);
        for (size_t s = 0; s < COUNT_OF(scalars); s++) {
            assert_reached(arena_format(&scratch, "%s %s", passings[p], scalars[s]), COMMON);
            for (size_t w = 0; w < COUNT_OF(widths); w++) {
                const size_t seeds = reach(
                    arena_format(&scratch, "%s <%d x %s>", passings[p], widths[w], scalars[s]),
                    RARE);
                most = MAX(most, seeds);
            }
        }
        print_message("%6zu seeds: %s vectors of every lane and width\n", most, passings[p]);
    }
}

TEST(all_families_in_one_module)
{
    assert_reached("all three families", COMMON);
}

TEST(two_composites_as_llvm_pads_them)
{
    assert_reached("<{float, i32, i8, [3 x i8]}>", RARE);
    assert_reached("<{i32, i8, [3 x i8], i8, [3 x i8]}>", RARE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(all_rows_of_duplicated_spec_ids), RUN(few_and_many_constants_and_ids),
        RUN(every_kind_of_padding),           RUN(every_member_in_both_kinds_of_parameter),
        RUN(all_families_in_one_module),      RUN(two_composites_as_llvm_pads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
