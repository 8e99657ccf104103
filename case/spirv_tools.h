// Everything that spirvet asks of SPIRV-Tools: parsing, validating, assembling, disassembling.
#pragma once

#include "case/module.h"

// The result is indexed. Only the encoding and the limits on size are checked.
bool spirv_parse(struct arena *arena, struct words words, struct module *module,
                 struct error *error);
// Not indexed, and without check_size().
bool spirv_decode(struct arena *arena, struct words words, struct module *module,
                  struct error *error);
// Validates under the plain rules of the module's SPIR-V version. The OpenCL environments of
// spirv-val are no use: they refuse SPIR-V 1.3 and later.
bool spirv_validate(struct arena *arena, const struct module *module, struct error *error);
// Numeric ids are kept, and each instruction knows its line.
bool spirv_assemble(struct arena *arena, const char *assembly, uint32_t version,
                    struct module *module, struct error *error);
const char *spirv_disassemble(struct arena *arena, const struct module *module);
// "%5 = OpLoad", with its line if it has one.
const char *instruction_describe(struct arena *arena, const struct instruction *instruction);
const char *spirv_tools_version(void);
