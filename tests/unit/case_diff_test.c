#include "case/file/case_diff.h"
#include "tests/unit/fixture.h"

static const char before[] = "; run: \"k\" global 8\n"
                             "%uint = OpTypeInt 32 0\n"
                             "%3 = OpFunctionParameter %uint\n"
                             "%4 = OpNot %uint %3\n"
                             "%5 = OpIAdd %uint %4 %3\n"
                             "  OpStore %2 %5\n";

TEST(renumbered_ids_are_no_difference)
{
    const char *after = replaced(replaced(before, "%5", "%9"), "%3", "%5");
    assert_string_equal(listing_diff(&scratch, before, after), "");
}

TEST(a_removed_instruction_shows_with_its_user)
{
    const char *after =
        replaced(replaced(replaced(before, "%4 = OpNot %uint %3\n", ""), "%4", "%3"), "%5", "%4");
    assert_string_equal(listing_diff(&scratch, before, after), "- %4 = OpNot %uint %3\n"
                                                               "- %5 = OpIAdd %uint %4 %3\n"
                                                               "+ %5 = OpIAdd %uint %3 %3\n");
}

TEST(a_changed_instruction_keeps_its_id)
{
    const char *after = replaced(replaced(before, "OpIAdd", "OpISub"), "%5", "%6");
    assert_string_equal(listing_diff(&scratch, before, after),
                        "- %5 = OpIAdd %uint %4 %3\n+ %5 = OpISub %uint %4 %3\n");
}

TEST(a_new_id_takes_no_old_name)
{
    const char *after = replaced(before, "%5 = OpIAdd %uint %4 %3\n  OpStore %2 %5",
                                 "%5 = OpUndef %uint\n%6 = OpIAdd %uint %4 %5\nOpStore %2 %6");
    assert_string_equal(listing_diff(&scratch, before, after), "+ %new_5 = OpUndef %uint\n"
                                                               "- %5 = OpIAdd %uint %4 %3\n"
                                                               "+ %5 = OpIAdd %uint %4 %new_5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(renumbered_ids_are_no_difference),
        RUN(a_removed_instruction_shows_with_its_user),
        RUN(a_changed_instruction_keeps_its_id),
        RUN(a_new_id_takes_no_old_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
