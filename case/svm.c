#include "case/svm.h"

bool svm_can_point(const struct type *pointer)
{
    return pointer->kind == TYPE_POINTER &&
           (pointer->storage == SpvStorageClassCrossWorkgroup ||
            pointer->storage == SpvStorageClassGeneric) &&
           pointer->element && pointer->element->has_layout &&
           !type_holds(pointer->element, TYPE_BOOL);
}

// It collects all pointers if it has an arena, and otherwise stops at the first to `buffer`.
struct search {
    struct arena *arena;
    struct svm_pointers all;
    size_t buffer;
    struct svm_pointer first;
};

static void search_value(struct search *search, struct svm_pointer at)
{
    if (!type_holds(at.type, TYPE_POINTER))
        return;
    if (at.leaf->target && svm_can_point(at.type)) {
        if (search->arena)
            APPEND(search->arena, search->all, at);
        else if (at.leaf->target == search->buffer)
            search->first = at;
    }
    for (size_t i = 0; i < MIN(at.type->count, at.leaf->children.count) && !search->first.type; i++)
        search_value(search,
                     (struct svm_pointer){at.argument, at.offset + type_child_offset(at.type, i),
                                          type_child(at.type, i), &at.leaf->children.items[i]});
}

static void search_run(struct search *search, const struct test_case *test, const struct step *run)
{
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    for (size_t a = 0; kernel && a < run->arguments.count && !search->first.type; a++) {
        const struct instruction *parameter = function_parameter(kernel, a);
        if (parameter && parameter_kind(test, parameter) == ARGUMENT_VALUE)
            search_value(search, (struct svm_pointer){a, 0, parameter_type(test, parameter),
                                                      &run->arguments.items[a].value});
    }
}

struct svm_pointers svm_pointers(struct arena *arena, const struct test_case *test,
                                 const struct step *run)
{
    struct search search = {.arena = arena};
    if (step_has_svm(run))
        search_run(&search, test, run);
    return search.all;
}

struct svm_pointer svm_first_pointer(const struct test_case *test, const struct step *run,
                                     size_t buffer)
{
    struct search search = {.buffer = buffer};
    search_run(&search, test, run);
    return search.first;
}

const char *argument_name(struct arena *arena, const struct test_case *test, const struct step *run,
                          size_t argument)
{
    if (!run->arguments.items[argument].is_svm)
        return arena_format(arena, "argument %zu", argument);
    const struct svm_pointer pointer = svm_first_pointer(test, run, argument);
    struct text name = text_new(arena);
    text_add(&name, "SVM buffer %zu", argument);
    if (pointer.type) {
        text_add(&name, " (behind member ");
        type_describe_path(&name, case_argument_type(test, run, pointer.argument), pointer.offset);
        text_add(&name, " of argument %zu)", pointer.argument);
    }
    return name.data;
}

size_t step_parameter_count(const struct step *run)
{
    size_t count = run->arguments.count;
    while (count > 0 && run->arguments.items[count - 1].is_svm)
        count--;
    return count;
}

bool step_has_svm(const struct step *run)
{
    return run->arguments.count > 0 && run->arguments.items[run->arguments.count - 1].is_svm;
}

static void move_targets(struct step *run, size_t first, ptrdiff_t distance)
{
    for (size_t a = 0; step_has_svm(run) && a < run->arguments.count; a++)
        tree_move_targets(&run->arguments.items[a].value, first, distance);
}

void step_add_parameter(struct arena *arena, struct step *run, struct argument argument)
{
    const size_t position = step_parameter_count(run);
    move_targets(run, position, 1);
    APPEND(arena, run->arguments, argument);
    for (size_t a = run->arguments.count - 1; a > position; a--)
        run->arguments.items[a] = run->arguments.items[a - 1];
    run->arguments.items[position] = argument;
}

void step_remove_argument(struct step *run, size_t position)
{
    move_targets(run, position + 1, -1);
    REMOVE_AT(run->arguments, position);
}

void step_drop_unused_svm(struct step *run)
{
    const size_t parameters = step_parameter_count(run);
    for (size_t buffer = run->arguments.count; buffer-- > parameters;) {
        bool is_used = false;
        for (size_t a = 0; a < parameters && !is_used; a++)
            is_used = tree_points_to(&run->arguments.items[a].value, buffer, buffer);
        if (!is_used)
            step_remove_argument(run, buffer);
    }
}
