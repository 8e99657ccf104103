// A file gets the oldest format that can say it. So an earlier release reads all that it can, and
// of the rest says that they need a newer spirvet, rather than that a key is unknown.
#include "case/file/case_file.h"

#include "case/svm.h"

// These are all. Any other note is newer.
static const char format_1_notes[] =
    "origin target driver driver-id host route outcome class suspect signature features seen needs "
    "reproduces opencl-c elsewhere elsewhere-id bytes log note";

static bool step_needs_format_2(const struct step *step)
{
    return step_has_offset(step) || step_has_partial_groups(step) || step->compiles_kernels ||
           step_has_svm(step);
}

int case_format(const struct test_case *test)
{
    for (size_t n = 0; n < test->notes.count; n++)
        if (!has_word(format_1_notes, test->notes.items[n].key))
            return 2;
    for (size_t s = 0; s < test->launch.steps.count; s++)
        if (step_needs_format_2(&test->launch.steps.items[s]))
            return 2;
    return 1;
}
