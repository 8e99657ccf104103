// Everything that spirvet asks of SPIRV-Tools: parsing, validating, assembling, disassembling.
#pragma once

#include "case/module.h"

// The result is indexed. Only the encoding and the limits on size are checked.
bool spirv_parse(struct arena *arena, struct words words, struct module *module,
                 struct error *error);
// Not indexed, and without check_size().
bool spirv_decode(struct arena *arena, struct words words, struct module *module,
                  struct error *error);

struct objection {
    const char *message;
    size_t instruction; // counted from 1; or 0
};

// The built-in validator. Ask spirv_validate(), which knows whether the user has named another.
bool spirv_tools_accept(struct arena *arena, struct words words, struct objection *objection);
// A message of SPIRV-Tools, with one space for each run of blanks and line ends.
const char *on_one_line(struct arena *arena, const char *message);

// Numeric ids are kept, and each instruction knows its line.
bool spirv_assemble(struct arena *arena, const char *assembly, uint32_t version,
                    struct module *module, struct error *error);
const char *spirv_disassemble(struct arena *arena, const struct module *module);
// "%5 = OpLoad", with its line if it has one.
// It names a built-in, and the operation of an OpExtInst or an OpSpecConstantOp.
const char *instruction_describe(struct arena *arena, const struct module *module,
                                 const struct instruction *instruction);
// The same without that, for a message that goes on to say it.
const char *instruction_place(struct arena *arena, const struct instruction *instruction);

const char *spirv_tools_version(void);
