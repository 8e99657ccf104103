// Choices and a mask in, a legal and defined case out. Nothing else affects the result.
#pragma once

#include "generators/choices.h"
#include "generators/mask.h"

// False if a tag of the mask cannot be had, or cannot be avoided.
bool can_generate(struct arena *arena, const struct mask *mask, struct error *error);
// NULL means a bug in a generator, which the legality check caught.
struct test_case *generate_case(struct arena *arena, struct choices choices,
                                const struct mask *mask, struct error *error);
// Also notes the seed and the mask in the case.
struct test_case *generate_from_seed(struct arena *arena, uint64_t seed, const struct mask *mask,
                                     struct error *error);
// The same case, without spirv-val and the legality checks, which cost many times what making it
// does. `checks` counts its struct layouts, padded composites, SpecId groups and computations.
struct test_case *generate_unchecked(struct arena *arena, uint64_t seed, const struct mask *mask,
                                     size_t *checks) __attribute__((returns_nonnull));
// The same from any choices, with no note.
struct test_case *generate_unchecked_from(struct arena *arena, struct choices choices,
                                          const struct mask *mask, size_t *checks)
    __attribute__((returns_nonnull));
