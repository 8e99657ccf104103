// Facts from the grammar of SPIRV-Headers. write_tables.c makes the tables when spirvet is built.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct grammar_entry {
    uint32_t value;
    const char *name;
    uint16_t class;      // of a core instruction: its value in `grammar_classes`
    uint16_t shape;      // of an instruction: equal where the kinds of their operands are
    bool is_for_kernels; // of an instruction: neither shaders alone nor an extension have it
};

// In the order of their values.
struct grammar_table {
    const struct grammar_entry *entries;
    size_t count;
};

extern const struct grammar_table grammar_instructions, grammar_opencl_std, grammar_classes,
    grammar_storage_classes, grammar_decorations, grammar_parameter_attributes,
    grammar_capabilities, grammar_built_ins;

// Both give NULL if there is none.
const struct grammar_entry *grammar_find(const struct grammar_table *table, uint32_t value);
const struct grammar_entry *grammar_named(const struct grammar_table *table, const char *name);
// For a message. Never NULL.
const char *grammar_name(const struct grammar_table *table, uint32_t value);
