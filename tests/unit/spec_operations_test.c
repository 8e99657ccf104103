// The families of OpSpecConstantOp and of specialised lengths reach all that they should, stay
// defined under any specialization, and have their results compared.
#include "case/floats.h"
#include "case/spirv_tools.h"
#include "generators/generator.h"
#include "oracle/reference.h"
#include "runner/source/lower.h"
#include "tests/unit/fixture.h"

// A type class is a lane and a number of lanes.
enum lane_class { I8, I16, I32, I64, F16, F32, F64, BOOL, LANE_CLASSES };
enum { INTS = 0x0f, FLOATS = 0x70, BOOLS = 0x80, ALL_LANES = 0xff, OPCODES = 256 };
static const size_t lane_counts[] = {1, 2, 3, 4, 8, 16};

// SPIR-V Specification, "OpSpecConstantOp": the operations on values, by their result.
static const struct {
    uint32_t lanes;
    SpvOp ops[24];
} listed[] = {
    {INTS,
     {SpvOpSConvert,
      SpvOpUConvert,
      SpvOpSNegate,
      SpvOpNot,
      SpvOpIAdd,
      SpvOpISub,
      SpvOpIMul,
      SpvOpUDiv,
      SpvOpSDiv,
      SpvOpUMod,
      SpvOpSRem,
      SpvOpSMod,
      SpvOpShiftRightLogical,
      SpvOpShiftRightArithmetic,
      SpvOpShiftLeftLogical,
      SpvOpBitwiseOr,
      SpvOpBitwiseXor,
      SpvOpBitwiseAnd,
      SpvOpConvertFToS,
      SpvOpConvertFToU}},
    {BOOLS,
     {SpvOpLogicalOr, SpvOpLogicalAnd, SpvOpLogicalNot, SpvOpLogicalEqual, SpvOpLogicalNotEqual,
      SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan, SpvOpSLessThan, SpvOpUGreaterThan,
      SpvOpSGreaterThan, SpvOpULessThanEqual, SpvOpSLessThanEqual, SpvOpUGreaterThanEqual,
      SpvOpSGreaterThanEqual}},
    {FLOATS,
     {SpvOpFConvert, SpvOpConvertSToF, SpvOpConvertUToF, SpvOpFNegate, SpvOpFAdd, SpvOpFSub,
      SpvOpFMul, SpvOpFDiv, SpvOpFRem, SpvOpFMod}},
    {INTS | FLOATS, {SpvOpBitcast}},
    {ALL_LANES, {SpvOpSelect, SpvOpVectorShuffle, SpvOpCompositeExtract, SpvOpCompositeInsert}},
};

static const SpvOp on_pointers[] = {
    SpvOpConvertPtrToU, SpvOpConvertUToPtr,  SpvOpGenericCastToPtr,    SpvOpPtrCastToGeneric,
    SpvOpAccessChain,   SpvOpPtrAccessChain, SpvOpInBoundsAccessChain, SpvOpInBoundsPtrAccessChain};

struct tally {
    uint32_t lanes;  // a bit for each lane class
    uint32_t counts; // bit N for N lanes
    uint32_t kinds;  // of the result
    bool is_chained, has_mixed_widths;
    size_t leaves, compared; // in the output of checks that end in this operation
};

// One check of one family. Unlike a whole case, its output has one source.
static struct test_case *one_check(uint64_t seed, void (*family)(struct generator *generator),
                                   struct generator *generator)
{
    struct choices *choices = NEW(&scratch, struct choices, 1);
    struct builder *builder = NEW(&scratch, struct builder, 1);
    struct mask *mask = NEW(&scratch, struct mask, 1);
    *mask = mask_default();
    *choices = choices_from_seed(seed);
    *builder = builder_new(&scratch, SPIRV_VERSION(seed % 3 ? 4 : 0), seed % 4 ? 64 : 32);
    *generator = (struct generator){.arena = &scratch,
                                    .choices = choices,
                                    .features = ALL_FEATURES,
                                    .mask = mask,
                                    .builder = builder};
    begin_kernel(generator);
    family(generator);
    finish_kernel(generator);
    group_decorations(generator);
    struct error error;
    struct test_case *test = finish_case(generator, &error);
    REQUIRE(test, "seed %zu: %s", (size_t)seed, error.message);
    return test;
}

static struct reference finished(const struct test_case *test, uint64_t seed)
{
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "seed %zu: %s", (size_t)seed, reference.reason);
    return reference;
}

static void count_leaves(const struct reference *reference, struct tally *tally)
{
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        const size_t leaves = argument_leaf_count(buffer);
        for (size_t i = 0; buffer->is_buffer && i < leaves; i++) {
            tally->leaves++;
            tally->compared += leaf_is_defined(buffer, type_leaf(buffer->type, i));
        }
    }
}

static void record(const struct test_case *test, const struct instruction *operation,
                   struct tally *tally)
{
    const struct type *type = test->types[operation->type];
    const struct type *lane = type_lane(type);
    tally->kinds |= 1U << type->kind;
    if (lane->kind == TYPE_INT || lane->kind == TYPE_FLOAT || lane->kind == TYPE_BOOL) {
        const int width = __builtin_ctz(lane->bits / 8);
        tally->lanes |= 1U << (lane->kind == TYPE_BOOL  ? BOOL
                               : lane->kind == TYPE_INT ? I8 + width
                                                        : F16 + width - 1);
        tally->counts |= 1U << type_lane_count(type);
    }
    for (uint32_t o = 0; o < operation->count && operation->is_id[o]; o++) {
        const uint32_t id = operation->operands[o];
        tally->is_chained |= module_definition(&test->module, id)->op == SpvOpSpecConstantOp;
        tally->has_mixed_widths |= type_lane(case_type_of(test, id))->bits != lane->bits;
    }
}

static void check_tally(SpvOp op, uint32_t lanes, const struct tally *tally)
{
    const bool needs_composite = op == SpvOpVectorShuffle || op == SpvOpCompositeInsert;
    REQUIRE(tally->lanes == lanes && tally->is_chained, "opcode %u has lanes 0x%x", op,
            tally->lanes);
    for (size_t i = needs_composite; i < COUNT_OF(lane_counts); i++)
        REQUIRE(tally->counts >> lane_counts[i] & 1U, "opcode %u lacks %zu lanes", op,
                lane_counts[i]);
    // Only doubles are divided exactly, and no rule bounds the error of a remainder.
    const size_t least_percent = op == SpvOpFRem || op == SpvOpFMod ? 0 : op == SpvOpFDiv ? 15 : 75;
    REQUIRE(tally->leaves > 0 && 100 * tally->compared >= least_percent * tally->leaves,
            "opcode %u: %zu of %zu leaves are compared", op, tally->compared, tally->leaves);
}

TEST(every_operation_is_reached_on_every_type_and_compared)
{
    static struct tally tallies[OPCODES];
    for (uint64_t seed = 0; seed < 12000; seed++) {
        struct generator generator;
        const struct test_case *test = one_check(seed, add_spec_operation_check, &generator);
        struct tally *last = NULL;
        for (const struct instruction *next = test->module.code.items; next->op != SpvOpFunction;
             next++) {
            if (next->op != SpvOpSpecConstantOp)
                continue;
            const struct instruction operation = instruction_operation(next);
            last = &tallies[operation.op];
            record(test, &operation, last);
        }
        const struct reference reference = finished(test, seed);
        if (last)
            count_leaves(&reference, last);
        arena_free(&scratch);
    }
    for (size_t l = 0; l < COUNT_OF(listed); l++)
        for (const SpvOp *op = listed[l].ops; *op; op++)
            check_tally(*op, listed[l].lanes, &tallies[*op]);
    for (size_t p = 0; p < COUNT_OF(on_pointers); p++) {
        const struct tally *tally = &tallies[on_pointers[p]];
        REQUIRE(tally->is_chained && 10 * tally->compared >= 9 * tally->leaves, "opcode %u",
                on_pointers[p]);
    }
    assert_true(tallies[SpvOpShiftLeftLogical].has_mixed_widths);
    assert_true(tallies[SpvOpBitcast].kinds & 1U << TYPE_POINTER);
    assert_true(tallies[SpvOpSelect].kinds & tallies[SpvOpCompositeInsert].kinds &
                tallies[SpvOpCompositeExtract].kinds & 1U << TYPE_STRUCT);
    assert_true(tallies[SpvOpCompositeExtract].kinds & 1U << TYPE_ARRAY);
}

// Keeps a random share of the set steps, and gives new values to the ids that take any.
static const struct test_case *respecialized(const struct test_case *test,
                                             struct generator *generator, uint32_t keep_percent)
{
    struct launch launch = {0};
    for (size_t i = 0; i < generator->spec_ids.count; i++) {
        const struct spec_id *id = &generator->spec_ids.items[i];
        const struct step *set =
            launch_specialization(&generator->sets, generator->sets.steps.count, id->number);
        if (!choose_percent(generator->choices, keep_percent))
            continue;
        if (id->takes_any_value) {
            uint8_t *bytes = NEW(&scratch, uint8_t, id->size);
            const uint64_t values[] = {0, UINT64_MAX, UINT64_C(1) << (8 * id->size - 1)};
            store_little_endian(bytes, id->size, values[choose(generator->choices, 3)]);
            APPEND(&scratch, launch.steps,
                   (struct step){
                       .kind = STEP_SET, .spec_id = id->number, .spec_value = {bytes, id->size}});
        } else if (set) {
            APPEND(&scratch, launch.steps, *set);
        }
    }
    for (size_t s = generator->sets.steps.count; s < test->launch.steps.count; s++)
        APPEND(&scratch, launch.steps, test->launch.steps.items[s]);
    struct error error;
    const struct test_case *again = case_create(&scratch, &test->module, &launch, &error);
    REQUIRE(again, "%s", error.message);
    return again;
}

TEST(a_check_is_defined_whichever_ids_are_set)
{
    for (uint64_t seed = 0; seed < SEEDS(1200); seed++) {
        struct generator generator;
        const struct test_case *test = one_check(
            seed, seed % 5 ? add_spec_operation_check : add_spec_length_check, &generator);
        for (uint32_t percent = 0; percent <= 100; percent += 50)
            finished(respecialized(test, &generator, percent), seed);
        arena_free(&scratch);
    }
}

TEST(setting_changes_lengths_and_moves_members)
{
    size_t moved = 0;
    size_t computed = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct generator generator;
        const struct test_case *test = one_check(seed, add_spec_length_check, &generator);
        const struct test_case *unset = respecialized(test, &generator, 0);
        assert_true(HAS_FEATURE(case_features(test), FEATURE_SPEC_LENGTH));
        for (uint32_t id = 0; id < test->module.bound; id++) {
            const struct type *type = test->types[id];
            if (!type || type->kind != TYPE_STRUCT ||
                type->offsets[2] == unset->types[id]->offsets[2])
                continue;
            moved++;
            const uint32_t length =
                module_definition(&test->module, type->members[1]->id)->operands[1];
            computed += module_definition(&test->module, length)->op == SpvOpSpecConstantOp;
        }
        arena_free(&scratch);
    }
    REQUIRE(computed >= 5 && moved >= computed + 5, "%zu moved, %zu computed", moved, computed);
}

// OpenCL C 1.2 has no program-scope variable but a constant one, and no NaN in its initialiser.
TEST(the_source_route_lowers_all_but_some_variables)
{
    for (uint64_t seed = 0; seed < SEEDS(1000); seed++) {
        struct generator generator;
        const struct test_case *test = one_check(
            seed, seed % 5 ? add_spec_operation_check : add_spec_length_check, &generator);
        struct error error;
        REQUIRE(lower_to_source(&scratch, test, generator.sets.steps.count, &error) ||
                    HAS_FEATURE(case_features(test), FEATURE_GLOBAL_VARIABLE) ||
                    strstr(error.message, "NaN"),
                "seed %zu: %s", (size_t)seed, error.message);
        arena_free(&scratch);
    }
}

TEST(groups_give_spec_ids_and_packing)
{
    bool has_spec_id = false;
    bool has_packed = false;
    for (uint64_t seed = 0; seed < 1000 && !(has_spec_id && has_packed); seed++) {
        struct generator generator;
        const struct test_case *test = one_check(
            seed, seed % 2 ? add_shared_spec_id_check : add_padded_composite_check, &generator);
        for (const struct instruction *next = test->module.code.items; next->op != SpvOpFunction;
             next++) {
            if (next->op != SpvOpGroupDecorate)
                continue;
            const struct type *type = test->types[next->operands[1]];
            has_packed |= type && type->packed;
            has_spec_id |=
                module_decoration(&test->module, next->operands[1], SpvDecorationSpecId) != NULL;
        }
        arena_free(&scratch);
    }
    assert_true(has_spec_id && has_packed);
}

static bool is_drawn(enum type_kind kind, uint32_t width, uint64_t bits, bool as_set_value)
{
    struct choices choices = choices_from_seed(1);
    for (size_t i = 0; i < 20000; i++) {
        struct generator generator = {
            .arena = &scratch, .choices = &choices, .features = ALL_FEATURES};
        if (as_set_value)
            new_spec_id(&generator, width / 8, true);
        const uint64_t drawn =
            as_set_value
                ? load_little_endian(generator.sets.steps.items[0].spec_value.data, width / 8)
                : random_constant_bits(&generator, &(struct type){.kind = kind, .bits = width});
        arena_free(&scratch);
        if (drawn == bits)
            return true;
    }
    return false;
}

TEST(boundaries_are_defaults_and_set_values)
{
    const uint64_t integers[] = {
        0,         1,          UINT64_MAX,          INT64_MAX, (uint64_t)INT64_MIN,
        INT32_MAX, UINT32_MAX, (uint64_t)INT16_MIN, 0x80,      0x100};
    const uint64_t floats[] = {0x80000000, 0x7f800000, 0xff800000, 0x7f7fffff,
                               0x00800000, 0x7fc00000, 0x007fffff, 0x477fe000};
    for (int is_set = 0; is_set < 2; is_set++) {
        for (size_t i = 0; i < COUNT_OF(integers); i++)
            REQUIRE(is_drawn(TYPE_INT, 64, integers[i], is_set), "integer %zu", i);
        for (size_t i = 0; i < COUNT_OF(floats); i++)
            REQUIRE(is_drawn(TYPE_FLOAT, 32, floats[i], is_set), "float %zu", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(every_operation_is_reached_on_every_type_and_compared),
        RUN(a_check_is_defined_whichever_ids_are_set),
        RUN(setting_changes_lengths_and_moves_members),
        RUN(the_source_route_lowers_all_but_some_variables),
        RUN(groups_give_spec_ids_and_packing),
        RUN(boundaries_are_defaults_and_set_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
