// The sizes of the launch and the work-item's place in it, of which compilers know the ranges.
#include "generators/computation/computation.h"

void add_built_in(struct computation *computation)
{
    if (computation->items == 1)
        return;
    const struct built_in built_in = random_built_in(computation->generator);
    const struct value value = {.id = built_in.id,
                                .type = built_in.type,
                                .variability = built_in.is_per_item ? PER_ITEM : UNIFORM,
                                .is_certain = true};
    add_result(computation, resize(computation, value, palette_integer(computation), false));
}
