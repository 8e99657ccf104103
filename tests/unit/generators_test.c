// What holds for every generated case: it is legal, defined, within its mask, and reproducible.
#include "case/file/case_file.h"
#include "case/legality/latitude.h"
#include "oracle/reference.h"
#include "tests/unit/fixture.h"

#include <inttypes.h>

// Changes whenever a seed gives another case. gcc and clang builds must agree on it.
static const uint64_t golden_hash = 0x1eea1729437428e3;

enum { CHOSEN, EMERGENT };
// These describe a case, but a mask cannot turn them off.
static const feature_set emergent_features = 0
// NOLINTNEXTLINE(bugprone-macro-parentheses): each is a term of one expression
#define FEATURE(name, text, kind) | (feature_set)(kind) << FEATURE_##name
#include "case/features/list.h"
#undef FEATURE
    ;

static const struct device_limits usual_device = {
    .il_versions = 0x1f,
    .address_bits = 64,
    .has_int64 = true,
    .has_half = true,
    .has_double = true,
    .can_specialize = true,
    .parameter_bytes = 1024,
    .has_generic_pointers = true,
    .has_svm = true,
    .work_group_items = 256,
    .local_bytes = 32 << 10,
    .constant_bytes = 64 << 10,
    .constant_arguments = 8,
    .global_variable_bytes = 64 << 10,
    .has_subgroups = true,
    .has_partial_groups = true,
    .has_work_group_functions = true,
    .extensions = "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
                  "cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote "
                  "cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_ballot "
                  "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative "
                  "cl_khr_subgroup_clustered_reduce",
    .atomic_capabilities =
        ORDER_RELAXED | ORDER_ACQUIRE_RELEASE | ORDER_SEQUENTIAL | SCOPE_WORK_GROUP | SCOPE_DEVICE,
    .fence_capabilities = ORDER_RELAXED | ORDER_ACQUIRE_RELEASE | SCOPE_WORK_GROUP};

static void assert_sound(const struct test_case *test, const struct device_limits *device,
                         feature_set allowed)
{
    const char *origin = notes_find(&test->notes, "origin");
    origin = origin ? origin : "from choice bytes";
    const char *unfit = case_unfit_reason(&scratch, test, device);
    REQUIRE(!unfit, "%s: %s", origin, unfit);
    REQUIRE(test->module.version > SPIRV_VERSION(0) ||
                !strstr(case_write(&scratch, test), " SpecId "),
            "%s: a SpecId in SPIR-V 1.0", origin);
    const feature_set outside = case_features(test) & ~allowed & ~emergent_features;
    REQUIRE(!outside, "%s: outside its mask: %s", origin, features_write(&scratch, outside));
    const struct reference reference = reference_run(&scratch, test);
    REQUIRE(reference.status == REFERENCE_FINISHED, "%s: %s", origin, reference.reason);
    REQUIRE(!reference.has_overflow, "%s: it overflows", origin);
    REQUIRE(!(case_latitudes(test) & ~(1U << LATITUDE_SPEC_ID_IN_GROUP)),
            "%s: a driver need not take it", origin);
    const char *excess = case_excess(&scratch, test, device, reference.buffer_alignment);
    REQUIRE(!excess, "%s: %s", origin, excess);
}

static void check_seeds(struct device_limits device, feature_set profile, uint64_t count)
{
    // No two masks share their seeds.
    static uint64_t next_seed;
    const struct mask mask = mask_for_device(&device, profile);
    for (uint64_t i = 0; i < count; i++) {
        assert_sound(generated(next_seed++, mask), &device, mask.features & profile);
        arena_free(&scratch);
    }
}

TEST(the_default_mask)
{
    const struct mask of_device = mask_for_device(&usual_device, ALL_FEATURES);
    const struct mask by_default = mask_default();
    assert_string_equal(mask_write(&scratch, &of_device), mask_write(&scratch, &by_default));
    check_seeds(usual_device, ALL_FEATURES, SEEDS(700));
}

TEST(a_32_bit_device)
{
    struct device_limits device = usual_device;
    device.address_bits = 32;
    check_seeds(device, ALL_FEATURES, SEEDS(250));
}

TEST(the_least_and_the_most_parameter_bytes)
{
    struct device_limits device = usual_device;
    device.parameter_bytes = 256;
    check_seeds(device, ALL_FEATURES, SEEDS(400));
    device.parameter_bytes = 4096;
    check_seeds(device, ALL_FEATURES, SEEDS(150));
}

TEST(a_device_with_nothing_optional)
{
    struct device_limits device = usual_device;
    device.has_int64 = device.has_half = device.has_double = device.can_specialize = false;
    device.has_generic_pointers = device.has_subgroups = device.has_work_group_functions = false;
    device.has_partial_groups = false;
    device.has_svm = false;
    device.extensions = NULL;
    device.atomic_capabilities = ORDER_RELAXED | SCOPE_WORK_GROUP;
    device.global_variable_bytes = 0;
    device.local_bytes = device.constant_bytes = 1 << 10;
    device.constant_arguments = 4;
    device.work_group_items = 1;
    check_seeds(device, ALL_FEATURES, SEEDS(150));
    device.address_bits = 32;
    check_seeds(device, ALL_FEATURES, SEEDS(150));
}

TEST(each_profile)
{
    const struct {
        const char *name, *without;
    } profiles[] = {{"all", ""},
                    {"structs", "spec-constant spec-bool spec-set spec-vector spec-aggregate"},
                    {"spec-constants", "direct-struct byval-struct"},
                    {"compute", "spec-op spec-length"}};
    for (size_t p = 0; p < COUNT_OF(profiles); p++) {
        struct aim aim = {0};
        struct error error;
        assert_true(aim_set_profile(&aim, profiles[p].name, &error));
        const struct mask mask = mask_aimed(mask_for_device(&usual_device, ALL_FEATURES), &aim);
        for (uint64_t seed = 0; seed < SEEDS(120); seed++) {
            assert_sound(generated(seed, mask), &usual_device,
                         ALL_FEATURES & ~features_parse(profiles[p].without));
            arena_free(&scratch);
        }
    }
}

TEST(each_spirv_version)
{
    struct device_limits device = usual_device;
    for (uint32_t minor = 0; minor <= NEWEST_SPIRV_MINOR; minor++) {
        device.il_versions = 1U << minor;
        check_seeds(device, ALL_FEATURES, SEEDS(50));
    }
}

TEST(all_features_but_one)
{
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++)
        check_seeds(usual_device, ALL_FEATURES & ~FEATURE_BIT(feature), SEEDS(15));
}

TEST(random_masks)
{
    struct choices random = choices_from_seed(1);
    for (uint64_t i = 0; i < SEEDS(500); i++) {
        feature_set features = 0;
        for (size_t f = 0; f < FEATURE_COUNT; f++)
            features |= (feature_set)choose_percent(&random, i % 2 ? 75 : 50) << f;
        check_seeds(usual_device, features & ALL_FEATURES, 1);
    }
    check_seeds(usual_device, 0, 5);
}

static void check_choices(const uint8_t *bytes, size_t size)
{
    const struct mask mask = mask_default();
    struct error error = {0};
    const struct test_case *test =
        generate_case(&scratch, choices_from_bytes((struct bytes){bytes, size}), &mask, &error);
    REQUIRE(test, "%s, from %s", error.message, hex((struct bytes){bytes, size}));
    assert_sound(test, &usual_device, ALL_FEATURES);
    arena_free(&scratch);
}

TEST(any_choice_bytes)
{
    check_choices(NULL, 0);
    uint8_t bytes[2048];
    struct choices random = choices_from_seed(2);
    for (uint64_t i = 0; i < SEEDS(200); i++) {
        const size_t size = choose(&random, i % 2 ? sizeof bytes : 100);
        for (size_t at = 0; at < size; at++)
            bytes[at] = (uint8_t)choose_bits(&random, 8);
        check_choices(bytes, size);
    }
    // Runs of one byte take the same branch at every level, as libFuzzer's inputs often do.
    for (int byte = 0; byte <= UINT8_MAX; byte += 5 * SEED_DIVISOR) {
        memset(bytes, UINT8_MAX - byte, sizeof bytes);
        check_choices(bytes, sizeof bytes);
    }
}

// Returns how many bytes of padding the value has.
static size_t check_poison(const struct argument *argument, const struct type *type)
{
    const struct bytes bytes = argument_bytes(&scratch, argument, type);
    struct text path = text_new(&scratch);
    size_t padding = 0;
    for (size_t at = 0; at < bytes.size; at++) {
        const bool is_padding = !type_describe_path(&path, type, at);
        const uint8_t byte = bytes.data[at];
        REQUIRE(is_padding == (byte == POISON_PADDING) && byte != POISON_UNWRITTEN &&
                    byte != POISON_GUARD,
                "offset %zu of %s holds 0x%02x", at, type_name(type), byte);
        padding += is_padding;
    }
    return padding;
}

TEST(input_padding_is_poisoned_and_values_are_not)
{
    size_t padding = 0;
    // Computation takes any number as an operand.
    const struct mask mask = mask_aimed(mask_default(), &(struct aim){.subjects = NO_COMPUTATION});
    for (uint64_t seed = 0; seed < SEEDS(200); seed++) {
        const struct test_case *test = generated(seed, mask);
        for (size_t s = 0; s < test->launch.steps.count; s++) {
            const struct step *step = &test->launch.steps.items[s];
            for (size_t a = 0; a < step->arguments.count; a++)
                if (step->arguments.items[a].kind == ARGUMENT_VALUE)
                    padding +=
                        check_poison(&step->arguments.items[a], case_argument_type(test, step, a));
        }
        arena_free(&scratch);
    }
    assert_true(padding > 20);
}

TEST(seeds_give_the_same_bytes_with_any_compiler)
{
    uint64_t hash = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct mask mask = mask_default();
        mask.address_bits = seed % 4 ? 64 : 32;
        hash = 31 * hash + case_hash(generated(seed, mask));
        arena_free(&scratch);
    }
    REQUIRE(hash == golden_hash,
            "if the generators were meant to change, set golden_hash to 0x%016" PRIx64, hash);
}

TEST(an_unchecked_case_is_the_same_case)
{
    const struct mask mask = mask_default();
    size_t all_checks = 0;
    for (uint64_t seed = 0; seed < SEEDS(200); seed++) {
        size_t checks = 0;
        const struct test_case *test = generate_unchecked(&scratch, seed, &mask, &checks);
        const char *text = case_write(&scratch, test);
        assert_string_equal(text, case_write(&scratch, generated(seed, mask)));
        struct error error;
        assert_true(case_hash(case_parse(&scratch, text, &error)) == case_hash(test));
        assert_true(checks > 0);
        all_checks += checks;
        arena_free(&scratch);
    }
    assert_in_range(all_checks, SEEDS(200) + 1, 2 * SEEDS(200));
}

TEST(a_mask_reads_back)
{
    struct mask mask;
    struct error error;
    assert_true(mask_parse("0x1234:0x5:32:256:1:0:9", &mask, &error));
    assert_string_equal(mask_write(&scratch, &mask), "0x1234:0x5:32:256:1:0:9");
    const char *const full = "0x1:0x1:64:1024:1:0:0:cl1.2:groups:0x1:0x2:0x3:compute:7:16"
                             ":with=OpSDiv,std.select,select:without=s_mad_sat,int8";
    assert_true(mask_parse(full, &mask, &error));
    assert_string_equal(mask_write(&scratch, &mask), full);
    assert_true(mask_parse("0x7:0x1:64:1024:1:0:0:0x4", &mask, &error));
    assert_string_equal(mask_write(&scratch, &mask), "0x7:0x1:64:1024:1:0:0:with=int64");
    const char *const bad[] = {"",
                               "0x1:0:64:1024:1:0:0",
                               "0x1:1:48:1024:1:0:0",
                               "0x1:1:64:255:1:0:0",
                               "0x1:1:64:1024:1:0:0:",
                               "0x100000000000000000000000000000000:1:64:1024:1:0:0"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        REQUIRE(!mask_parse(bad[i], &mask, &error), "%s is taken for a mask", bad[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(the_default_mask),
        RUN(a_32_bit_device),
        RUN(the_least_and_the_most_parameter_bytes),
        RUN(a_device_with_nothing_optional),
        RUN(each_profile),
        RUN(each_spirv_version),
        RUN(all_features_but_one),
        RUN(random_masks),
        RUN(any_choice_bytes),
        RUN(input_padding_is_poisoned_and_values_are_not),
        RUN(seeds_give_the_same_bytes_with_any_compiler),
        RUN(an_unchecked_case_is_the_same_case),
        RUN(a_mask_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
