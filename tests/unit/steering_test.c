#include "fuzzers/campaign/steering.h"
#include "tests/unit/fixture.h"

#define HALF FEATURE_BIT(FEATURE_HALF)
#define PACKED FEATURE_BIT(FEATURE_PACKED)

// Every third case has the trigger. A build takes a second, and any with the trigger is lost.
static double lost_share(bool is_fixed, uint64_t *probes)
{
    struct steering steering = steering_new(16);
    steering_avoid(&steering, HALF);
    double lost = 0;
    *probes = 0;
    for (uint64_t seed = 0; seed < 30000; seed++) {
        const bool is_probe = seed % 3 == 0;
        *probes += steering_offer(&steering, (struct offer){seed, is_probe ? HALF : PACKED, 1}) &&
                   is_probe;
        struct bin bin;
        if (!steering_take(&steering, false, &bin))
            continue;
        const bool fails = !is_fixed && (bin.features & HALF);
        assert_true(bin.features == HALF || bin.features == PACKED);
        steering_learn(&steering, &bin, (struct bin_result){1, fails, fails});
        lost += fails;
    }
    const double share = lost / steering.seconds;
    steering_free(&steering);
    return share;
}

TEST(a_known_bug_gets_a_small_share_of_the_time)
{
    uint64_t probes = 0;
    const double share = lost_share(false, &probes);
    assert_true(share > 0.02 && share < 0.04);
    lost_share(true, &probes);
    assert_int_equal(probes, 10000);
}

static void grow(struct steering *steering, size_t size)
{
    while (steering->groups.items[0].batch_size < size)
        steering_learn(steering,
                       &(struct bin){.kind = 1, .count = steering->groups.items[0].batch_size},
                       (struct bin_result){0});
}

TEST(a_batch_makes_up_no_trigger_and_mixes_no_kinds)
{
    struct steering steering = steering_new(8);
    grow(&steering, 8);
    steering_avoid(&steering, HALF | PACKED);
    const struct offer offers[] = {{0, HALF, 1}, {1, PACKED, 1}, {2, HALF, 1},
                                   {3, HALF, 2}, {4, HALF, 0},   {5, HALF, 0}};
    for (size_t i = 0; i < COUNT_OF(offers); i++)
        assert_true(steering_offer(&steering, offers[i]));
    const size_t counts[] = {2, 1, 1, 1, 1};
    struct bin bin;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        assert_true(steering_take(&steering, true, &bin));
        assert_int_equal(bin.count, counts[i]);
    }
    assert_false(steering_take(&steering, true, &bin));
    steering_free(&steering);
}

TEST(batches_shrink_when_they_have_to_be_split)
{
    struct steering steering = steering_new(64);
    grow(&steering, 64);
    assert_int_equal(steering.groups.items[0].batch_size, 64);
    steering_learn(&steering, &(struct bin){.kind = 1, .count = 64},
                   (struct bin_result){.was_split = true});
    assert_int_equal(steering.groups.items[0].batch_size, 16);
    steering_free(&steering);
}

TEST(cases_still_come_when_all_have_the_trigger)
{
    struct steering steering = steering_new(1);
    steering_avoid(&steering, HALF);
    steering_learn(&steering, &(struct bin){.group = 1, .count = 1},
                   (struct bin_result){1, 1, true});
    size_t taken = 0;
    for (uint64_t seed = 0; seed < 2000; seed++)
        taken += steering_offer(&steering, (struct offer){seed, HALF, 1});
    assert_in_range(taken, 1, 20);
    steering_free(&steering);
}

// Every other case needs a build of its own; the rest fill batches of 16. A build takes a second.
TEST(cases_that_cannot_be_batched_get_a_share_of_the_time)
{
    struct steering steering = steering_new(16);
    for (uint64_t seed = 0; seed < 30000; seed++) {
        const struct offer offer = {seed, HALF, (uint32_t)seed % 2};
        struct bin bin;
        if (steering_has_time_for(&steering, offer) && steering_offer(&steering, offer) &&
            steering_take(&steering, false, &bin))
            steering_learn(&steering, &bin, (struct bin_result){.seconds = 1});
    }
    assert_in_range(100 * steering.solitary_seconds / steering.seconds, 28, 32);
    steering_free(&steering);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(a_known_bug_gets_a_small_share_of_the_time),
        RUN(a_batch_makes_up_no_trigger_and_mixes_no_kinds),
        RUN(batches_shrink_when_they_have_to_be_split),
        RUN(cases_still_come_when_all_have_the_trigger),
        RUN(cases_that_cannot_be_batched_get_a_share_of_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
