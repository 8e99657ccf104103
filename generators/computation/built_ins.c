// The sizes of the launch and the work-item's place in it, of which compilers know the ranges.
#include "generators/computation/computation.h"

void add_built_in(struct computation *computation)
{
    static const struct {
        SpvBuiltIn name;
        enum variability variability; // in a work-group
    } built_ins[] = {
        {SpvBuiltInGlobalInvocationId, PER_ITEM}, {SpvBuiltInLocalInvocationId, PER_ITEM},
        {SpvBuiltInWorkgroupId, UNIFORM},         {SpvBuiltInWorkgroupSize, UNIFORM},
        {SpvBuiltInNumWorkgroups, UNIFORM},       {SpvBuiltInGlobalSize, UNIFORM},
        {SpvBuiltInGlobalOffset, UNIFORM}};
    struct builder *builder = computation->builder;
    if (computation->items == 1)
        return;
    const uint32_t chosen = choose(computation->choices, COUNT_OF(built_ins));
    const uint32_t all = builder_built_in(builder, built_ins[chosen].name);
    const struct type *size = builder_scalar(builder, TYPE_INT, builder->address_bits);
    const uint32_t dimension =
        choose_weighted(computation->choices, (const uint32_t[]){6, 2, 1}, 3);
    const struct value value = {
        .id = builder_value(builder, SpvOpCompositeExtract, size, OPERANDS(all, dimension)),
        .type = size,
        .variability = built_ins[chosen].variability,
        .is_certain = true};
    add_result(computation, resize(computation, value, palette_integer(computation), false));
}
