#include "cli/input/mend.h"

#include "case/debug_info.h"
#include "case/flow.h"
#include "case/validator.h"
#include "cli/input/string_operands.h"
#include "fuzzers/console.h"

// llvm-spirv 14 writes some decorations twice.
static struct module without_repeated_decorations(struct arena *arena, const char *path,
                                                  const struct module *module)
{
    struct module kept = {.version = module->version, .bound = module->bound};
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        bool is_repeat = false;
        for (const struct decoration *d =
                 next->op == SpvOpDecorate ? module->decorations[next->operands[0]] : NULL;
             d; d = d->next)
            is_repeat |=
                d->source < next && d->source->count == next->count &&
                memcmp(d->source->operands, next->operands, next->count * sizeof(uint32_t)) == 0;
        if (!is_repeat)
            APPEND(arena, kept.code, *next);
    }
    if (kept.code.count < module->code.count)
        console_say("spirvet: %s: leaving out %zu repeats of a decoration, which make it invalid",
                    path, module->code.count - kept.code.count);
    module_index(arena, &kept);
    return kept;
}

// `owners` has the function of each label.
static bool targets_are_local(const struct instruction *instruction, const uint32_t *owners,
                              uint32_t function)
{
    const bool has_targets = instruction->op == SpvOpBranch ||
                             instruction->op == SpvOpBranchConditional ||
                             instruction->op == SpvOpSwitch || is_merge(instruction->op);
    const uint32_t first =
        instruction->op == SpvOpBranchConditional || instruction->op == SpvOpSwitch;
    for (uint32_t i = first; has_targets && i < instruction->count; i++)
        if (instruction->is_id[i] && owners[instruction->operands[i]] != function)
            return false;
    return true;
}

// What flow_of() takes for granted: functions are whole blocks that branch only to each other.
static bool has_whole_blocks(struct arena *arena, const struct module *module)
{
    uint32_t *owners = NEW(arena, uint32_t, module->bound);
    uint32_t function = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        function = next->op == SpvOpFunction ? next->id : function;
        owners[next->id] = next->op == SpvOpLabel ? function : 0;
    }
    enum { OUTSIDE, HEAD, IN_BLOCK, AFTER_BLOCK } place = OUTSIDE;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        const bool is_boundary = next->op == SpvOpLabel || next->op == SpvOpFunctionEnd;
        const bool is_in_place = next->op == SpvOpFunction ? place == OUTSIDE
                                 : is_boundary             ? place == HEAD || place == AFTER_BLOCK
                                 : is_terminator(next->op) || is_merge(next->op)
                                     ? place == IN_BLOCK
                                     : place != AFTER_BLOCK;
        function = next->op == SpvOpFunction ? next->id : function;
        if (!is_in_place || !targets_are_local(next, owners, function))
            return false;
        place = next->op == SpvOpFunction      ? HEAD
                : next->op == SpvOpFunctionEnd ? OUTSIDE
                : next->op == SpvOpLabel       ? IN_BLOCK
                : is_terminator(next->op)      ? AFTER_BLOCK
                                               : place;
    }
    return place == OUTSIDE;
}

// llvm-spirv 14 can put a loop's exit before the loop, ahead of the values that it uses.
static struct module with_blocks_in_order(struct arena *arena, const struct module *module)
{
    if (!has_whole_blocks(arena, module))
        return *module;
    const struct flow flow = flow_of(arena, module);
    struct module ordered = module_copy(arena, module);
    size_t at = 0;
    for (size_t r = 0; flow.ranked.count == flow.blocks.count && r < flow.ranked.count; r++) {
        const struct block *block = flow.ranked.items[r];
        at = block == block->entry ? block->first : at;
        for (size_t i = block->first; i < block->end; i++)
            ordered.code.items[at++] = module->code.items[i];
    }
    module_index(arena, &ordered);
    return ordered;
}

static bool was_compiled(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++)
        if (module->code.items[i].op == SpvOpSource)
            return true;
    return false;
}

static bool has_half_value(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *type = module_definition(module, module->code.items[i].type);
        if (type && type->op == SpvOpTypeVector)
            type = module_definition(module, type->operands[0]);
        if (type && type->op == SpvOpTypeFloat && type->operands[0] == 16)
            return true;
    }
    return false;
}

// llvm-spirv 14 declares only Float16Buffer, whatever the kernels do with halves.
static struct module with_half_capability(struct arena *arena, const char *path,
                                          const struct module *module)
{
    // declares_capability() counts on there being more than capabilities.
    if (!was_compiled(module) || declares_capability(module, SpvCapabilityFloat16) ||
        !has_half_value(module))
        return *module;
    struct module mended = {.version = module->version, .bound = module->bound};
    const struct instruction capability = {.op = SpvOpCapability,
                                           .count = 1,
                                           .operands = (uint32_t[]){SpvCapabilityFloat16},
                                           .is_id = (bool[]){false}};
    APPEND(arena, mended.code, instruction_copy(arena, &capability));
    for (size_t i = 0; i < module->code.count; i++)
        APPEND(arena, mended.code, module->code.items[i]);
    module_index(arena, &mended);
    console_say("spirvet: %s: adding the capability Float16, which its half values need", path);
    return mended;
}

// By id: whether a function uses it, in its own code or through calls and initialisers.
static bool *ids_used(struct arena *arena, const struct module *module, uint32_t function)
{
    bool *is_used = NEW(arena, bool, module->bound);
    const struct instruction *end = module->code.items + module->code.count;
    struct words pending = {0};
    APPEND(arena, pending, function);
    while (pending.count > 0) {
        const struct instruction *first = module_definition(module, pending.items[--pending.count]);
        for (const struct instruction *next = first;
             first && next < end &&
             (next == first || (first->op == SpvOpFunction && next->op != SpvOpFunctionEnd));
             next++) {
            for (uint32_t o = 0; o < next->count; o++) {
                if (!next->is_id[o] || is_used[next->operands[o]])
                    continue;
                is_used[next->operands[o]] = true;
                APPEND(arena, pending, next->operands[o]);
            }
        }
    }
    return is_used;
}

// From SPIR-V 1.4 an entry point lists all the variables that it uses, and llvm-spirv 14 misses
// some.
static struct module with_whole_interfaces(struct arena *arena, const struct module *module)
{
    struct module mended = module_copy(arena, module);
    for (size_t e = 0; SPIRV_MINOR(module->version) >= 4 && e < module->code.count; e++) {
        struct instruction *entry = &mended.code.items[e];
        if (entry->op != SpvOpEntryPoint)
            continue;
        struct arena scratch = {0};
        bool *is_missing = ids_used(&scratch, module, entry->operands[1]);
        struct words operands = {0};
        LIST(bool) is_id = {0};
        for (uint32_t o = 0; o < entry->count; o++) {
            if (entry->is_id[o])
                is_missing[entry->operands[o]] = false;
            APPEND(arena, operands, entry->operands[o]);
            APPEND(arena, is_id, entry->is_id[o]);
        }
        for (size_t i = 0; i < module->code.count; i++) {
            const struct instruction *next = &module->code.items[i];
            if (next->op != SpvOpVariable || next->operands[0] == SpvStorageClassFunction ||
                !is_missing[next->id] || operands.count + 1 == UINT16_MAX)
                continue;
            APPEND(arena, operands, next->id);
            APPEND(arena, is_id, true);
        }
        arena_free(&scratch);
        entry->operands = operands.items;
        entry->is_id = is_id.items;
        entry->count = (uint32_t)operands.count;
    }
    module_index(arena, &mended);
    return mended;
}

// For what the validator refuses. None may count on a valid module.
static const struct mend {
    struct module (*apply)(struct arena *arena, const struct module *module);
    const char *description;
} mends[] = {
    {module_without_debug_info, "stripping its debug information, which is invalid"},
    {with_blocks_in_order,
     "reordering blocks that come before those they depend on, which makes it invalid"},
    {with_whole_interfaces, "adding variables that an entry point uses but does not list"},
    {with_string_operands_cast, "casting the strings of printf, which point to whole arrays"},
};

// `chosen` has a bit for each mend.
static bool is_valid_with(struct arena *arena, const struct module *module, uint32_t chosen,
                          struct module *mended)
{
    *mended = *module;
    for (size_t m = 0; m < COUNT_OF(mends); m++)
        if (chosen >> m & 1U)
            *mended = mends[m].apply(arena, mended);
    struct error error;
    return spirv_validate(arena, mended, &error);
}

struct module mend_module(struct arena *arena, const char *path, const struct module *module)
{
    const struct module single = without_repeated_decorations(arena, path, module);
    const struct module plain = with_half_capability(arena, path, &single);
    struct module best;
    uint32_t chosen = (1U << COUNT_OF(mends)) - 1;
    // If it stays invalid, the validator is to name a flaw that no mend is for.
    if (is_valid_with(arena, &plain, 0, &best) || !is_valid_with(arena, &plain, chosen, &best))
        return was_compiled(&plain) ? best : plain;
    for (size_t m = 0; m < COUNT_OF(mends); m++) {
        struct module fewer;
        const uint32_t others = chosen & ~(1U << m);
        if (others && is_valid_with(arena, &plain, others, &fewer)) {
            chosen = others;
            best = fewer;
        } else {
            console_say("spirvet: %s: %s", path, mends[m].description);
        }
    }
    return best;
}

struct module mend_file(struct arena *arena, const char *path, const struct case_source *source)
{
    if (source->had_legacy_debug_info)
        console_say("spirvet: %s: stripping its debug information, since SPIRV.debug is no "
                    "standard instruction set",
                    path);
    return mend_module(arena, path, &source->module);
}
