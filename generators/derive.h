// Makes up the parts of a run that a module's author did not give, from the kernel's signature.
// The same module always gets the same launch.
#pragma once

#include "case/case.h"

// A kernel may use its inputs as indices or sizes, so there are several recipes, from the most
// telling values to the most harmless. The caller takes the first that runs cleanly.
enum { DERIVATION_RECIPES = 6 };
// Two with harmless values: with small buffers, and with large ones and one work-group.
enum { RECIPE_SMALL = 1, RECIPE_LARGE = 3 };

// Gives each pointer in a struct that is still to be derived an SVM buffer that is too.
void derive_pointers(struct arena *arena, const struct test_case *test, struct step *run);
// Fills in the work size if it has no dimensions, and every ARGUMENT_DERIVED.
void derive_run(struct arena *arena, const struct test_case *test, size_t recipe, struct step *run);
// The same by one of endless further guesses, for a kernel that no recipe suits.
void derive_variation(struct arena *arena, const struct test_case *test, size_t variation,
                      bool has_large_buffers, struct step *run);
bool run_needs_deriving(const struct step *run);
// The position of a parameter that spirvet cannot pass, such as an image, or SIZE_MAX.
size_t unpassable_parameter(const struct test_case *test, const struct instruction *kernel);
