// SPIRV-Tools gives every id a name, even to validate. It tells equal names apart by trying
// suffixes from 0 up, which is quadratic, and compilers call something "entry" in every function.
#pragma once

#include "case/module.h"

// Whether many ids would get one name, or some id a very long one.
bool has_costly_names(const struct module *module);
// A module that is as valid, in which those ids are first named by their numbers. It is not
// indexed.
struct module with_numbers_for_names(struct arena *arena, const struct module *module);
