// Whether a module is valid SPIR-V, by the built-in SPIRV-Tools or a spirv-val that the user names.
#pragma once

#include "case/module.h"

enum validity {
    VALID,
    INVALID,
    VALIDITY_UNKNOWN, // the named spirv-val is gone, crashed, hung or was killed
};

// Validates under the plain rules of the module's SPIR-V version. The OpenCL environments of
// spirv-val are no use: they refuse SPIR-V 1.3 and later. A refusal is one line:
// "invalid SPIR-V: MESSAGE (VALIDATOR)". Any thread may call it.
enum validity spirv_validity(struct arena *arena, const struct module *module, struct error *error);
// For a whole header and words that the built-in SPIRV-Tools cannot parse. They may only be newer,
// so the answer is VALIDITY_UNKNOWN unless a named spirv-val gives one.
enum validity unparsed_validity(struct arena *arena, struct words words, struct error *error);
// Whether it is known to be valid.
bool spirv_validate(struct arena *arena, const struct module *module, struct error *error);

// From here on `program`, which must last, is asked instead of the built-in validator, and gets
// `seconds` for each module. Fails unless it works as spirv-val does. Call it before any thread
// starts.
bool validator_use(const char *program, double seconds, struct error *error);
// For the end of a command: false if it has failed to answer, and not just for one module's sake.
bool validator_still_works(struct error *error);
// As the user gave it, or NULL for the built-in one.
const char *validator_program(void);
// Of the SPIRV-Tools that validates, such as "v2023.1".
const char *validator_version(void);
