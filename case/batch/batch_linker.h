// What batch_link.c and batch_kernels.c share.
#pragma once

#include "case/batch/batch_plan.h"
#include "case/word_table.h"

// SPIR-V, "Logical Layout of a Module".
enum section {
    CAPABILITIES,
    EXTENSIONS,
    IMPORTS,
    MEMORY_MODEL,
    ENTRY_POINTS,
    EXECUTION_MODES,
    SOURCES,
    NAMES,
    PROCESSES,
    ANNOTATIONS,
    GLOBALS,
    FUNCTIONS,
    SECTION_COUNT,
};

struct part {
    size_t number;
    const struct module *module;
    uint32_t *ids;  // the new ones, by the old; 0 if not yet met
    bool *is_taken; // by old id: it became what is another's, with that one's decorations
};

struct linker {
    struct arena *arena;
    struct part *parts;
    uint32_t bound;
    LIST(struct instruction) sections[SECTION_COUNT];
    struct words key;
    struct word_table shared;   // an instruction without its result, to that result
    struct word_table spec_ids; // a part and its SpecId, to 1 + the position in `new_spec_ids`
    struct word_table used_spec_ids;
    struct words new_spec_ids;
    uint32_t next_spec_id;
};

// batch_link.c
uint32_t linker_new_id(struct linker *linker, const struct part *part, uint32_t id);
// Adds a part's instruction with its new ids. The pointer holds until the section grows.
struct instruction *linker_add(struct linker *linker, enum section section, const struct part *part,
                               const struct instruction *instruction);
// Adds an instruction whose ids are new already, unless there is one like it with the same
// `variant`. Returns the result of that one, or of the new.
uint32_t linker_share(struct linker *linker, enum section section, struct instruction instruction,
                      uint32_t variant);

// batch_kernels.c
void linker_add_fused_kernel(struct linker *linker, const struct group *group);
// For a kernel that is not fused.
void linker_add_own_entry_point(struct linker *linker, const struct part *part,
                                const struct instruction *own);
