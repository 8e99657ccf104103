// The reference, on every legal module that the mutator comes to, with small derived launches.
#include "tests/fuzz/harness.h"

#include "case/legality/legality.h"
#include "case/spirv_tools.h"
#include "generators/derive.h"
#include "oracle/reference.h"

enum { SMALL_RECIPES = 2, MOST_VALUES = 4096 };

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    return mutate_module(data, size, most_size, seed);
}

static void run_kernel(struct arena *arena, struct test_case test, const char *name, size_t recipe)
{
    const struct instruction *kernel = module_kernel(&test.module, name);
    struct step steps[] = {{.kind = STEP_BUILD, .options = ""}, {.kind = STEP_RUN, .kernel = name}};
    for (size_t p = 0; p < function_parameter_count(kernel); p++) {
        const struct type *type = parameter_type(&test, function_parameter(kernel, p));
        if (!type->has_layout || type->inner_values > MOST_VALUES)
            return;
        APPEND(arena, steps[1].arguments, (struct argument){.kind = ARGUMENT_DERIVED});
    }
    derive_run(arena, &test, recipe, &steps[1]);
    test.launch = (struct launch){.steps = {.items = steps, .count = COUNT_OF(steps)}};
    struct error error;
    if (!check_launch(&test, &error))
        return;
    const struct reference reference = reference_run(arena, &test);
    if (reference.status != REFERENCE_FINISHED && !*reference.reason)
        harness_fail("the reference says why it stops", name);
    reference_annotate(arena, &reference, &test);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    struct module module;
    const struct words words = {.items = arena_copy(&arena, data, size),
                                .count = size / sizeof(uint32_t)};
    const struct test_case *test = spirv_parse(&arena, words, &module, &error)
                                       ? case_create(&arena, &module, &(struct launch){0}, &error)
                                       : NULL;
    for (size_t i = 0; test && i < module.code.count; i++) {
        const struct instruction *entry = &module.code.items[i];
        for (size_t recipe = 0; entry->op == SpvOpEntryPoint && recipe < SMALL_RECIPES; recipe++)
            run_kernel(&arena, *test, instruction_string(entry, 2), recipe);
    }
    arena_free(&arena);
    return 0;
}
