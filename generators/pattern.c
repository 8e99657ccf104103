#include "generators/pattern.h"

#include "case/floats.h"

struct tree patterned_tree(struct arena *arena, const struct type *type, size_t *position)
{
    // A prime, so that no offset error of a power of two hides; and short of the poisons.
    const size_t period = 233;
    uint8_t *bytes = NEW(arena, uint8_t, type->size);
    for (size_t i = 0; i < type->size; i++)
        bytes[i] = (uint8_t)(1 + (*position)++ % period);
    for (size_t i = 0; i < type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        const uint64_t bits = load_little_endian(bytes + leaf.offset, leaf.type->size);
        if (leaf.type->kind != TYPE_INT)
            store_little_endian(
                bytes + leaf.offset, leaf.type->size,
                leaf.type->kind == TYPE_FLOAT ? float_make_normal(bits, leaf.type->bits) : 0);
    }
    return tree_from_bytes(arena, type, bytes);
}
