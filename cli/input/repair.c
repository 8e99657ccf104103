#include "cli/input/repair.h"

#include "case/flow.h"
#include "case/validator.h"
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

struct module repair_module(struct arena *arena, const char *path, const struct module *module)
{
    const struct module plain = without_repeated_decorations(arena, path, module);
    struct error error;
    if (spirv_validate(arena, &plain, &error) || !has_whole_blocks(arena, &plain))
        return plain;
    const struct module ordered = with_blocks_in_order(arena, &plain);
    if (!spirv_validate(arena, &ordered, &error))
        return plain;
    console_say("spirvet: %s: reordering blocks that come before those they depend on, which makes "
                "it invalid",
                path);
    return ordered;
}
