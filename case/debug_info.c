#include "case/debug_info.h"

bool set_is_debug_info(const char *name)
{
    return starts_with(name, "NonSemantic.") || same_string(name, "OpenCL.DebugInfo.100") ||
           same_string(name, "DebugInfo");
}

static bool imports_debug_info(const struct instruction *import)
{
    return import && import->op == SpvOpExtInstImport &&
           set_is_debug_info(instruction_string(import, 0));
}

// The module need not be valid.
static bool is_debug_info(const struct module *module, const struct instruction *instruction)
{
    if (!instruction)
        return false;
    if (instruction->op == SpvOpExtension)
        return same_string(instruction_string(instruction, 0), "SPV_KHR_non_semantic_info");
    if (instruction->op == SpvOpExtInst)
        return imports_debug_info(module_definition(module, instruction->operands[0]));
    return instruction->op == SpvOpLine || instruction->op == SpvOpNoLine ||
           imports_debug_info(instruction);
}

struct module module_without_debug_info(struct arena *arena, const struct module *module)
{
    struct module kept = {.version = module->version, .bound = module->bound};
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        const bool annotates = next->op == SpvOpName || next->op == SpvOpDecorate;
        if (!is_debug_info(module, annotates ? module_definition(module, next->operands[0]) : next))
            APPEND(arena, kept.code, *next);
    }
    module_index(arena, &kept);
    return kept;
}

bool strip_legacy_debug_info(struct words *binary)
{
    static const char name[3 * sizeof(uint32_t)] = "SPIRV.debug";
    uint32_t set = 0;
    size_t kept = MIN(binary->count, HEADER_WORDS);
    for (size_t at = kept; at < binary->count;) {
        const uint32_t *words = &binary->items[at];
        // What is broken stays, for the parser to refuse.
        const size_t count = MIN(MAX(words[0] >> SpvWordCountShift, 1), binary->count - at);
        const uint32_t op = words[0] & SpvOpCodeMask;
        const bool is_import =
            op == SpvOpExtInstImport && count == 5 && memcmp(&words[2], name, sizeof name) == 0;
        set = is_import ? words[1] : set;
        if (!is_import && !(set && op == SpvOpExtInst && count > 3 && words[3] == set)) {
            memmove(&binary->items[kept], words, count * sizeof *words);
            kept += count;
        }
        at += count;
    }
    const bool has_stripped = kept < binary->count;
    binary->count = kept;
    return has_stripped;
}
