// Every address in a struct argument must be good when the kernel runs.
#include "case/legality/legality.h"
#include "case/svm.h"

#include <inttypes.h>

static bool check_pointer(const struct test_case *test, const struct step *run,
                          const struct svm_pointer *pointer, struct error *error)
{
    const size_t target = pointer->leaf->target;
    const struct argument *buffer = &run->arguments.items[target];
    if (pointer->type->element != case_argument_type(test, run, target))
        return FAIL(error, "the pointers to SVM buffer %zu must all point to one type", target);
    if (pointer->leaf->bits > buffer->count)
        return FAIL(error, "&%zu[%" PRIu64 "] is past the end of a buffer of %zu elements", target,
                    pointer->leaf->bits, buffer->count);
    return buffer->is_kept || !run->arguments.items[pointer->argument].is_kept ||
           FAIL(error, "it is kept, so SVM buffer %zu must be kept too", target);
}

static bool check_targets(const struct step *run, struct error *error)
{
    const size_t parameters = step_parameter_count(run);
    for (size_t a = 0; a < parameters; a++) {
        const struct argument *argument = &run->arguments.items[a];
        if (tree_points_to(&argument->value, 0, parameters - 1) ||
            tree_points_to(&argument->value, run->arguments.count, SIZE_MAX))
            return FAIL_AT(error, argument->line,
                           "argument %zu: &N must name an SVM buffer; the run has %zu, numbered "
                           "from %zu",
                           a, run->arguments.count - parameters, parameters);
    }
    return true;
}

// Each run replaces the kernel object's list of buffers. Older drivers take no empty list.
static bool check_reuse(const struct test_case *test, size_t step, struct error *error)
{
    const struct step *run = &test->launch.steps.items[step];
    const struct step *earlier = launch_earlier_use(&test->launch, step);
    if (earlier && earlier->arguments.count != run->arguments.count)
        return FAIL_AT(error, run->line, "the runs of a kernel object need as many SVM buffers");
    for (size_t a = step_parameter_count(run); earlier && a < run->arguments.count; a++)
        if (run->arguments.items[a].is_kept &&
            case_argument_type(test, run, a) != case_argument_type(test, earlier, a))
            return FAIL_AT(error, run->arguments.items[a].line,
                           "SVM buffer %zu is kept, and had another type", a);
    return true;
}

bool check_svm(const struct test_case *test, size_t step, struct error *error)
{
    const struct step *run = &test->launch.steps.items[step];
    struct arena arena = {0};
    const struct svm_pointers pointers = svm_pointers(&arena, test, run);
    bool is_legal = check_targets(run, error) && check_reuse(test, step, error);
    for (size_t p = 0; is_legal && p < pointers.count; p++) {
        const size_t a = pointers.items[p].argument;
        is_legal =
            check_pointer(test, run, &pointers.items[p], error) ||
            FAIL_AT(error, run->arguments.items[a].line, "argument %zu: %s", a, error->message);
    }
    arena_free(&arena);
    return is_legal;
}
