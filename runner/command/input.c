#include "runner/command/command.h"

static void set_default(struct instruction *constant, struct bytes value)
{
    const uint64_t bits = load_little_endian(value.data, value.size);
    if (constant->op != SpvOpSpecConstant)
        constant->op = bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    for (uint32_t word = 0; word < constant->count; word++)
        constant->operands[word] = (uint32_t)(bits >> 32 * word);
}

static struct module as_specialised(struct arena *arena, const struct test_case *test, size_t build)
{
    const struct set_index sets = set_index_new(arena, &test->launch, build);
    struct module module = module_copy(arena, &test->module);
    for (size_t i = 0; i < module.code.count; i++) {
        struct instruction *constant = &module.code.items[i];
        const struct decoration *spec_id =
            is_scalar_spec_constant(constant->op)
                ? module_decoration(&test->module, constant->id, SpvDecorationSpecId)
                : NULL;
        const struct step *set = spec_id ? set_index_find(&sets, spec_id->value) : NULL;
        if (set && set->spec_value.size == test->types[constant->type]->size)
            set_default(constant, set->spec_value);
    }
    module_index(arena, &module);
    return module;
}

static bool same_module(struct arena *arena, const struct module *a, const struct module *b)
{
    const struct words left = module_encode(arena, a);
    const struct words right = module_encode(arena, b);
    return left.count == right.count &&
           memcmp(left.items, right.items, left.count * sizeof *left.items) == 0;
}

bool command_input(struct arena *arena, const struct target_config *config,
                   const struct test_case *test, struct module *module, struct error *error)
{
    *module = test->module;
    const bool is_transform = config->backend == BACKEND_TRANSFORM;
    if (is_transform && !config->declared.freezes_constants)
        return true;
    bool has_built = false;
    for (size_t s = 0; s < test->launch.steps.count && (is_transform || !has_built); s++) {
        if (test->launch.steps.items[s].kind != STEP_BUILD)
            continue;
        const struct module built = as_specialised(arena, test, s);
        if (has_built && !same_module(arena, module, &built))
            return FAIL(error,
                        "the tool freezes constants, and the case builds with several values");
        *module = built;
        has_built = true;
    }
    return true;
}
