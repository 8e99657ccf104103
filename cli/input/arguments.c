#include "cli/input/arguments.h"

#include "case/svm.h"
#include "generators/derive.h"

static void set_argument(struct arena *arena, struct step *run,
                         const struct argument_override *override)
{
    struct argument *argument = &run->arguments.items[override->position];
    const bool is_svm = argument->is_svm;
    *argument = override->argument;
    argument->value = tree_copy(arena, &argument->value);
    argument->is_svm = is_svm;
}

// A buffer that is only pointed to is derived. Numbers that are passed over go again later.
static void add_named_buffers(struct arena *arena, struct step *run, const struct tree *value)
{
    const size_t last = step_parameter_count(run) + MAX_SVM_BUFFERS - 1;
    while (tree_points_to(value, run->arguments.count, last))
        APPEND(arena, run->arguments, (struct argument){.kind = ARGUMENT_DERIVED, .is_svm = true});
}

bool override_arguments(struct arena *arena, const struct test_case *test,
                        const struct launch_overrides *overrides, struct step *run,
                        struct error *error)
{
    const size_t parameters = step_parameter_count(run);
    const struct argument_override *first = overrides->arguments.items;
    const size_t count = overrides->arguments.count;
    for (size_t o = 0; o < count; o++) {
        if (first[o].position >= parameters)
            continue;
        set_argument(arena, run, &first[o]);
        add_named_buffers(arena, run, &first[o].argument.value);
    }
    derive_pointers(arena, test, run);
    for (size_t o = 0; o < count; o++) {
        const size_t position = first[o].position;
        if (position < parameters)
            continue;
        if (position >= run->arguments.count || !svm_first_pointer(test, run, position).type)
            return FAIL(error, "--arg %zu: kernel \"%s\" takes %zu arguments, counted from 0%s",
                        position, run->kernel, parameters,
                        step_has_svm(run) ? ", and no member points to such an SVM buffer" : "");
        set_argument(arena, run, &first[o]);
    }
    // Without --arg, a buffer that nothing points to is a mistake in the file.
    if (count > 0)
        step_drop_unused_svm(run);
    return true;
}
