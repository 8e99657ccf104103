// The generator makes each inexact operation on request, with operands for which it is compared.
#include "generators/computation/inexact_table.h"
#include "oracle/reference.h"
#include "tests/unit/fixture.h"

static uint32_t operation_of(const struct instruction *instruction)
{
    return instruction->op == SpvOpExtInst ? OPERATION_STD + instruction->operands[1]
                                           : instruction->op;
}

static bool has_range_of(const struct reference *reference, uint32_t operation)
{
    for (size_t r = 0; r < reference->ranges.count; r++)
        if (operation_of(reference->ranges.items[r].instruction) == operation)
            return true;
    return false;
}

TEST(each_row_has_a_range_unless_it_has_no_bound)
{
    enum { MOST_SEEDS = 8 };
    for (size_t r = 0; r < inexact_row_count; r++) {
        const struct inexact_row *row = &inexact_rows[r];
        struct mask mask = mask_default();
        mask.with.operations[mask.with.count++] = (uint16_t)row->operation;
        bool has_range = false;
        for (uint64_t seed = 0; seed < (row->flags & NO_BOUND ? 1 : MOST_SEEDS) && !has_range;
             seed++) {
            const struct reference reference =
                reference_run(&scratch, generated(MOST_SEEDS * r + seed, mask));
            REQUIRE(reference.status == REFERENCE_FINISHED, "row %zu: %s", r, reference.reason);
            has_range = has_range_of(&reference, row->operation);
            arena_free(&scratch);
        }
        REQUIRE(has_range == !(row->flags & NO_BOUND), "row %zu", r);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {RUN(each_row_has_a_range_unless_it_has_no_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
