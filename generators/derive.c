#include "generators/derive.h"

#include "case/collectives.h"
#include "case/floats.h"
#include "case/svm.h"
#include "generators/pattern.h"

enum {
    MOST_BUFFER_BYTES = 1 << 20,
    // What every full-profile device has is 64 KiB and 32 KiB; several arguments must fit.
    MOST_CONSTANT_BYTES = 8 << 10,
    MOST_LOCAL_BYTES = 4 << 10,
    MOST_GIVEN_LEAVES = 64,
    SMALL_PERIOD = 17, // above the number of work-items, so that each reads another value
};

enum grouping { SEVERAL_GROUPS, ONE_GROUP, GROUPS_OF_ONE, ONE_ITEM };

static const struct recipe {
    size_t elements_per_item;
    uint64_t integer; // for scalar arguments, if not patterned; 0 means the global size
    enum grouping grouping;
    bool is_patterned;
} recipes[DERIVATION_RECIPES] = {
    {16, 0, SEVERAL_GROUPS, true},    {64, 0, SEVERAL_GROUPS, false},
    {4096, 2, SEVERAL_GROUPS, false}, {4096, 0, ONE_GROUP, false},
    {4096, 0, GROUPS_OF_ONE, false},  {65536, 1, ONE_ITEM, false},
};

static bool is_built_in(const struct module *module, const struct instruction *definition)
{
    const struct decoration *linkage =
        module_decoration(module, definition->id, SpvDecorationLinkageAttributes);
    return module_decoration(module, definition->id, SpvDecorationBuiltIn) ||
           (linkage && strstr(instruction_string(linkage->source, 2), "__spirv_BuiltIn"));
}

// How many dimensions a function, and those that it calls, read built-ins in. `is_marked` has
// the ids that are or lead to a built-in, and the functions that have been seen.
static size_t dimensions_used(const struct module *module, const struct instruction *function,
                              bool *is_marked)
{
    size_t dimensions = 0;
    is_marked[function->id] = true;
    for (const struct instruction *next = function + 1; next->op != SpvOpFunctionEnd; next++) {
        const struct instruction *first =
            next->count && next->is_id[0] ? module_definition(module, next->operands[0]) : NULL;
        if (!first)
            continue;
        if (first->op == SpvOpFunction && !is_built_in(module, first)) {
            const size_t inner =
                is_marked[first->id] ? 0 : dimensions_used(module, first, is_marked);
            dimensions = MAX(dimensions, inner);
            continue;
        }
        if (!is_built_in(module, first) && !is_marked[first->id])
            continue;
        const bool indexes = next->count > 1 && next->op != SpvOpLoad && next->op != SpvOpStore;
        uint64_t index = indexes ? next->operands[next->count - 1] : 0;
        if (indexes && next->is_id[next->count - 1] &&
            !module_integer_constant(module, (uint32_t)index, &index))
            index = 0;
        is_marked[next->id] = next->id && !indexes;
        dimensions = MAX(dimensions, index < 3 ? index + 1 : 1);
    }
    return dimensions;
}

static bool works_in_groups(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (involves_group(next->op) ||
            (next->op == SpvOpTypePointer && next->operands[0] == SpvStorageClassWorkgroup))
            return true;
    }
    return false;
}

static void derive_work_size(const struct module *module, const struct instruction *kernel,
                             const struct recipe *recipe, struct step *run)
{
    // Sixteen work-items, in more than one group.
    static const size_t locals[3][3] = {{8}, {2, 2}, {2, 2, 1}};
    static const size_t globals[3][3] = {{16}, {4, 4}, {4, 2, 2}};
    struct arena scratch = {0};
    size_t used = dimensions_used(module, kernel, NEW(&scratch, bool, module->bound));
    arena_free(&scratch);
    for (size_t d = used; d < COUNT_OF(run->offset); d++)
        used = run->offset[d] ? d + 1 : used;
    const bool is_single = used == 0 || recipe->grouping == ONE_ITEM;
    size_t required[3];
    if (module_required_local_size(module, kernel, required)) {
        run->dimensions = required[2] > 1 ? 3 : MAX(used, required[1] > 1 ? 2U : 1U);
        for (size_t d = 0; d < run->dimensions; d++) {
            run->local[d] = required[d];
            run->global[d] =
                required[d] * (d == 0 && !is_single && recipe->grouping != ONE_GROUP ? 2 : 1);
        }
        return;
    }
    run->dimensions = is_single && !run->offset[1] && !run->offset[2] ? 1 : used;
    for (size_t d = 0; d < run->dimensions; d++) {
        run->local[d] = is_single ? 0 : locals[used - 1][d];
        run->global[d] = is_single ? 1 : globals[used - 1][d];
        if (!is_single && recipe->grouping == ONE_GROUP)
            run->local[d] = run->global[d];
        // That would hide a missing or divergent barrier.
        if (!is_single && recipe->grouping == GROUPS_OF_ONE && !works_in_groups(module))
            run->local[d] = 1;
    }
}

// Small whole numbers from 1 up, which are harmless as indices and divisors, and exact as floats.
static void make_small(struct tree *tree, const struct type *type, bool only_floats,
                       size_t *counter)
{
    for (size_t i = 0; i < type->count; i++)
        make_small(&tree->children.items[i], type_child(type, i), only_floats, counter);
    if (type->kind == TYPE_FLOAT || (type->kind == TYPE_INT && !only_floats)) {
        const uint64_t number = 1 + (*counter)++ * 5 % SMALL_PERIOD;
        tree->bits = type->kind == TYPE_FLOAT
                         ? float_from_integer(false, number, type->bits, SpvFPRoundingModeRTE).bits
                         : number;
    }
}

// A kernel that indexes by its global id reaches past the offset.
static size_t ids_spanned(const struct step *run)
{
    size_t ids = 1;
    for (size_t d = 0; d < run->dimensions; d++)
        ids = MIN(ids * MIN(run->offset[d] + run->global[d], MOST_BUFFER_BYTES), MOST_BUFFER_BYTES);
    return ids;
}

static struct argument derive_argument(struct arena *arena, const struct test_case *test,
                                       size_t index, const struct recipe *recipe,
                                       const struct step *run, size_t *position)
{
    const struct type *type = case_argument_type(test, run, index);
    // An SVM buffer has none.
    const struct instruction *parameter =
        function_parameter(module_kernel(&test->module, run->kernel), index);
    struct argument argument = {.kind =
                                    parameter ? parameter_kind(test, parameter) : ARGUMENT_BUFFER,
                                .is_svm = !parameter};
    size_t counter = *position;
    if (argument.kind == ARGUMENT_VALUE) {
        argument.value = patterned_tree(arena, type, position);
        tree_take_addresses(&argument.value, &run->arguments.items[index].value);
        if (!recipe->is_patterned || type->kind == TYPE_FLOAT)
            make_small(&argument.value, type, false, &counter);
        // Beside many work-items, a wide integer is most often their number or a row's length.
        const bool is_count = step_work_items(run) > 1 && type->bits >= 32;
        if ((!recipe->is_patterned || is_count) && type->kind == TYPE_INT)
            argument.value.bits = recipe->integer
                                      ? recipe->integer
                                      : truncate_bits(run->offset[0] + run->global[0], type->bits);
        return argument;
    }
    const size_t most_bytes =
        argument.kind == ARGUMENT_LOCAL ? MOST_LOCAL_BYTES
        : parameter && test->types[parameter->type]->storage == SpvStorageClassUniformConstant
            ? MOST_CONSTANT_BYTES
            : MOST_BUFFER_BYTES;
    argument.count =
        MAX(MIN(ids_spanned(run) * recipe->elements_per_item, most_bytes / type->size), 1);
    const size_t given =
        MAX(MIN(MIN(argument.count, SMALL_PERIOD), MOST_GIVEN_LEAVES / type->leaves), 1);
    for (size_t i = 0; argument.kind == ARGUMENT_BUFFER && i < given; i++) {
        struct tree element = patterned_tree(arena, type, position);
        make_small(&element, type, recipe->is_patterned, &counter);
        APPEND(arena, argument.value.children, element);
    }
    return argument;
}

void derive_run(struct arena *arena, const struct test_case *test, size_t recipe, struct step *run)
{
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    if (run->dimensions == 0)
        derive_work_size(&test->module, kernel, &recipes[recipe], run);
    size_t position = 0;
    for (size_t a = 0; a < run->arguments.count; a++)
        if (run->arguments.items[a].kind == ARGUMENT_DERIVED)
            run->arguments.items[a] =
                derive_argument(arena, test, a, &recipes[recipe], run, &position);
}

static void point_to_new_buffers(struct arena *arena, struct step *run, struct tree *tree,
                                 const struct type *type, size_t most_arguments)
{
    if (svm_can_point(type) && run->arguments.count < most_arguments) {
        tree->target = run->arguments.count;
        APPEND(arena, run->arguments, (struct argument){.kind = ARGUMENT_DERIVED, .is_svm = true});
    }
    for (size_t i = 0; type_holds(type, TYPE_POINTER) && i < type->count; i++)
        point_to_new_buffers(arena, run, &tree->children.items[i], type_child(type, i),
                             most_arguments);
}

void derive_pointers(struct arena *arena, const struct test_case *test, struct step *run)
{
    const struct instruction *kernel = module_kernel(&test->module, run->kernel);
    const size_t parameters = step_parameter_count(run);
    for (size_t a = 0; a < parameters; a++) {
        const struct instruction *parameter = function_parameter(kernel, a);
        const struct type *type = parameter_type(test, parameter);
        if (run->arguments.items[a].kind != ARGUMENT_DERIVED || !type_holds(type, TYPE_POINTER) ||
            parameter_kind(test, parameter) != ARGUMENT_VALUE)
            continue;
        struct tree value = tree_from_bytes(arena, type, NEW(arena, uint8_t, type->size));
        point_to_new_buffers(arena, run, &value, type, parameters + MAX_SVM_BUFFERS);
        run->arguments.items[a].value = value;
    }
}

bool run_needs_deriving(const struct step *run)
{
    for (size_t a = 0; a < run->arguments.count; a++)
        if (run->arguments.items[a].kind == ARGUMENT_DERIVED)
            return true;
    return run->kind == STEP_RUN && run->dimensions == 0;
}

size_t unpassable_parameter(const struct test_case *test, const struct instruction *kernel)
{
    for (size_t p = 0; p < function_parameter_count(kernel); p++)
        if (!parameter_type(test, function_parameter(kernel, p))->has_layout)
            return p;
    return SIZE_MAX;
}
