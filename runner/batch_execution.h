// Hands each case of a batch its share of the results.
#pragma once

#include "case/batch/batch.h"
#include "oracle/execution.h"

// As if the part had run alone. `whole` must have passed, and shares its memory with the result.
struct execution execution_of_part(struct arena *arena, const struct batch *batch, size_t part,
                                   const struct execution *whole);
