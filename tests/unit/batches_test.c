#include "fuzzers/campaign/batches.h"

#include "tests/unit/fixture.h"

static struct bin fill(struct batches *batches, uint64_t kind)
{
    struct bin bin;
    for (uint64_t seed = 0; !batches_take(batches, false, &bin); seed++)
        assert_true(seed < MOST_BATCH && batches_offer(batches, seed, kind, true));
    return bin;
}

TEST(batches_grow_to_the_limit_and_shrink_to_one)
{
    static const size_t limits[] = {1, 3, 50, 100000};
    for (size_t l = 0; l < COUNT_OF(limits); l++) {
        struct batches batches = batches_new(limits[l]);
        const size_t most = MIN(limits[l], MOST_BATCH);
        size_t last = 0;
        for (int round = 0; round < 40; round++) {
            const struct bin bin = fill(&batches, 1);
            assert_in_range(bin.count, MIN(last + 1, most), most);
            last = bin.count;
            batches_learn(&batches, &bin, 1, false);
        }
        assert_int_equal(last, most);
        for (int round = 0; round < 12; round++) {
            const struct bin bin = fill(&batches, 1);
            assert_int_equal(bin.count, last);
            last = MAX(last / 2, 1);
            batches_learn(&batches, &bin, 1, true);
        }
        arena_free(&batches.arena);
    }
}

TEST(each_seed_comes_out_once_among_its_own_kind)
{
    enum { COUNT = 101, KINDS = 3 };
    struct batches batches = batches_new(8);
    for (uint64_t seed = 0; seed < COUNT; seed++)
        assert_true(batches_offer(&batches, seed, seed % KINDS, true));
    int times[COUNT] = {0};
    for (struct bin bin; batches_take(&batches, true, &bin);) {
        assert_in_range(bin.count, 1, bin.kind ? 8 : 1);
        for (size_t s = 0; s < bin.count; s++) {
            assert_int_equal(bin.seeds[s] % KINDS, bin.kind);
            times[bin.seeds[s]]++;
        }
    }
    for (size_t seed = 0; seed < COUNT; seed++)
        assert_int_equal(times[seed], 1);
    arena_free(&batches.arena);
}

TEST(a_rare_kind_does_not_wait_for_ever)
{
    struct batches batches = batches_new(8);
    batches_offer(&batches, 0, 2, true);
    int others = 0;
    while (fill(&batches, 1).kind == 1)
        assert_true(++others < 10000);
    assert_true(others > 0);
    arena_free(&batches.arena);
}

TEST(cases_with_their_own_build_get_a_share_of_the_time)
{
    struct batches batches = batches_new(8);
    uint64_t seconds[2] = {0};
    for (uint64_t seed = 0; seed < 10000; seed++) {
        batches_offer(&batches, seed, seed % 2, batches_have_time_for(&batches, seed % 2));
        for (struct bin bin; batches_take(&batches, false, &bin); seconds[bin.kind]++)
            batches_learn(&batches, &bin, 1, false);
    }
    assert_in_range(100 * seconds[0] / MAX(seconds[0] + seconds[1], 1), 5, 25);
    arena_free(&batches.arena);
}

TEST(with_no_batches_every_case_has_time)
{
    struct batches batches = batches_new(1);
    batches_learn(&batches, &(struct bin){.count = 1}, 1000, false);
    assert_true(batches_have_time_for(&batches, 0));
}

TEST(a_case_is_taken_even_if_none_is_wanted)
{
    struct batches batches = batches_new(8);
    for (int round = 0; round < 3; round++) {
        uint64_t refused = 0;
        while (!batches_offer(&batches, refused, 0, false))
            assert_true(++refused < 1000);
        assert_true(refused > 10);
        assert_true(batches_take(&batches, false, &(struct bin){0}));
    }
    arena_free(&batches.arena);
}

TEST(costly_computation_leaves_the_other_subjects_half_of_the_time)
{
    struct batches batches = batches_new(16);
    double data_seconds = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        const uint64_t kind = seed % 3 ? 1 : 1 | KIND_COMPUTES;
        batches_offer(&batches, seed, kind, batches_have_time_for(&batches, kind));
        struct bin bin;
        while (batches_take(&batches, false, &bin)) {
            const double seconds = (double)bin.count * (bin.kind & KIND_COMPUTES ? 0.1 : 0.01);
            data_seconds += bin.kind & KIND_COMPUTES ? 0 : seconds;
            batches_learn(&batches, &bin, seconds, false);
        }
    }
    assert_in_range((uint64_t)(100 * data_seconds / batches.seconds), 45, 55);
    arena_free(&batches.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(costly_computation_leaves_the_other_subjects_half_of_the_time),
        RUN(batches_grow_to_the_limit_and_shrink_to_one),
        RUN(each_seed_comes_out_once_among_its_own_kind),
        RUN(a_rare_kind_does_not_wait_for_ever),
        RUN(cases_with_their_own_build_get_a_share_of_the_time),
        RUN(with_no_batches_every_case_has_time),
        RUN(a_case_is_taken_even_if_none_is_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
