// The limits on a module's shape. They come before indexing and validation, whose cost they bound,
// so nothing here may assume more than that the ids are below the bound.
#include "case/legality/legality.h"

#include "case/legality/limits.h"

struct sizes {
    uint32_t *depths;      // by type, with pointers as a level
    uint32_t *parts;       // by type: itself and all below it, as often as each is named
    uint32_t *decorations; // by id
    size_t all_decorations, kernels, blocks;
};

static bool add_decorations(struct sizes *sizes, uint32_t id, uint32_t count, struct error *error)
{
    sizes->decorations[id] += count;
    sizes->all_decorations += count;
    return (sizes->decorations[id] <= MAX_DECORATIONS &&
            sizes->all_decorations <= MAX_ALL_DECORATIONS) ||
           FAIL(error, "decorations are past the limit of %d on one id and %d in all",
                MAX_DECORATIONS, MAX_ALL_DECORATIONS);
}

// Some versions of spirv-val walk a type as a tree, which a few lines can make endless.
static bool add_type(struct sizes *sizes, const struct instruction *type, struct error *error)
{
    uint32_t depth = 0;
    uint64_t parts = 1;
    for (uint32_t o = 0; o < type->count; o++) {
        if (!type->is_id[o])
            continue;
        depth = MAX(depth, sizes->depths[type->operands[o]] + 1);
        parts += sizes->parts[type->operands[o]];
    }
    if (parts > MAX_TYPE_PARTS)
        return FAIL(error, "a type is past the limit of %d members at all levels", MAX_TYPE_PARTS);
    sizes->depths[type->id] = depth;
    sizes->parts[type->id] = (uint32_t)parts;
    return depth <= MAX_TYPE_DEPTH ||
           FAIL(error, "a type is past the limit of %d levels of nesting", MAX_TYPE_DEPTH);
}

static bool add_instruction(struct sizes *sizes, const struct instruction *next,
                            struct error *error)
{
    switch (next->op) {
    case SpvOpEntryPoint:
        return ++sizes->kernels <= MAX_KERNELS ||
               FAIL(error, "the module is past the limit of %d kernels", MAX_KERNELS);
    case SpvOpFunction:
        sizes->blocks = 0;
        return true;
    case SpvOpLabel:
        return ++sizes->blocks <= MAX_BLOCKS ||
               FAIL(error, "a function is past the limit of %d blocks", MAX_BLOCKS);
    case SpvOpDecorate:
    case SpvOpDecorateId:
        return add_decorations(sizes, next->operands[0], 1, error);
    default:
        return !next->id || !is_type_declaration(next->op) || add_type(sizes, next, error);
    }
}

static bool add_group(struct sizes *sizes, const struct instruction *next, struct error *error)
{
    for (uint32_t o = 1; next->op == SpvOpGroupDecorate && o < next->count; o++)
        if (!add_decorations(sizes, next->operands[o], sizes->decorations[next->operands[0]],
                             error))
            return false;
    return true;
}

bool check_size(const struct module *module, struct error *error)
{
    struct arena arena = {0};
    struct sizes sizes = {.depths = NEW(&arena, uint32_t, module->bound),
                          .parts = NEW(&arena, uint32_t, module->bound),
                          .decorations = NEW(&arena, uint32_t, module->bound)};
    const struct instruction *culprit = NULL;
    for (size_t i = 0; i < module->code.count && !culprit; i++)
        if (!add_instruction(&sizes, &module->code.items[i], error))
            culprit = &module->code.items[i];
    // Groups come last, as in module_index().
    for (size_t i = 0; i < module->code.count && !culprit; i++)
        if (!add_group(&sizes, &module->code.items[i], error))
            culprit = &module->code.items[i];
    arena_free(&arena);
    if (culprit)
        error->line = culprit->line;
    return !culprit;
}
