// What a compiler's -g adds to a module. It has no effect on what the kernels do.
#pragma once

#include "case/module.h"

// Whether an extended instruction set is debug information, or otherwise has no effect.
bool set_is_debug_info(const char *name);
// Also without OpLine. All other ids stay as they are. It is indexed, and shares the operands.
struct module module_without_debug_info(struct arena *arena, const struct module *module);
// Removes the set "SPIRV.debug" of older translators from a binary, since SPIRV-Tools cannot even
// parse it. Returns whether it was there.
bool strip_legacy_debug_info(struct words *binary);
