#include "case/spirv_tools.h"

#include "case/limits.h"

#include <assert.h>
#include <ctype.h>
// Only this file may include it: some releases define a variable in it.
#include <spirv-tools/libspirv.h>

static spv_context context_for(uint32_t version)
{
    static const spv_target_env environments[NEWEST_SPIRV_MINOR + 1] = {
        SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
        SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
    return spvContextCreate(environments[MIN(SPIRV_MINOR(version), NEWEST_SPIRV_MINOR)]);
}

// Puts the diagnostic on one line, and frees it.
static bool report(spv_diagnostic diagnostic, size_t line, const char *what, struct error *error)
{
    error_set(error, line, "%s: %s", what, diagnostic ? diagnostic->error : "no reason given");
    char *end = error->message;
    for (const char *next = error->message; *next; next++)
        if (!isspace((unsigned char)*next))
            *end++ = *next;
        else if (next[1] && !isspace((unsigned char)next[1]))
            *end++ = ' ';
    *end = '\0';
    spvDiagnosticDestroy(diagnostic);
    return false;
}

struct parser {
    struct arena *arena;
    struct module *module;
    bool id_past_bound;
};

static spv_result_t add_instruction(void *user_data, const spv_parsed_instruction_t *parsed)
{
    struct parser *parser = user_data;
    const uint32_t skipped = 1 + (parsed->type_id ? 1U : 0U) + (parsed->result_id ? 1U : 0U);
    const uint32_t count = parsed->num_words - skipped;
    const struct instruction instruction = {
        .op = (SpvOp)parsed->opcode,
        .type = parsed->type_id,
        .id = parsed->result_id,
        .count = count,
        .operands = arena_copy(parser->arena, parsed->words + skipped, count * sizeof(uint32_t)),
        .is_id = NEW(parser->arena, bool, count),
    };
    for (size_t i = 0; i < parsed->num_operands; i++) {
        const spv_parsed_operand_t *operand = &parsed->operands[i];
        const bool is_id = operand->type == SPV_OPERAND_TYPE_ID ||
                           operand->type == SPV_OPERAND_TYPE_TYPE_ID ||
                           operand->type == SPV_OPERAND_TYPE_RESULT_ID ||
                           operand->type == SPV_OPERAND_TYPE_SCOPE_ID ||
                           operand->type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
        if (is_id && parsed->words[operand->offset] >= parser->module->bound)
            parser->id_past_bound = true;
        if (operand->offset >= skipped)
            instruction.is_id[operand->offset - skipped] = is_id;
    }
    APPEND(parser->arena, parser->module->code, instruction);
    return SPV_SUCCESS;
}

// At least as many as a parser finds.
static size_t count_instructions(struct words words)
{
    size_t count = 0;
    for (size_t at = HEADER_WORDS; at < words.count && words.items[at] >> SpvWordCountShift;
         at += words.items[at] >> SpvWordCountShift)
        count++;
    return count;
}

bool spirv_decode(struct arena *arena, struct words words, struct module *module,
                  struct error *error)
{
    if (words.count < HEADER_WORDS || words.items[0] != SpvMagicNumber)
        return FAIL(error, "not a SPIR-V module: its header is missing");
    *module = (struct module){.version = words.items[1], .bound = words.items[3]};
    if (module->bound > MAX_ID_BOUND)
        return FAIL(error, "the id bound %u is past the limit of %d", module->bound, MAX_ID_BOUND);
    module->code.capacity = count_instructions(words);
    module->code.items = NEW(arena, struct instruction, module->code.capacity);
    struct parser parser = {.arena = arena, .module = module};
    spv_context context = context_for(module->version);
    spv_diagnostic diagnostic = NULL;
    const spv_result_t result = spvBinaryParse(context, &parser, words.items, words.count, NULL,
                                               add_instruction, &diagnostic);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        return report(diagnostic, 0, "broken SPIR-V", error);
    if (parser.id_past_bound)
        return FAIL(error, "broken SPIR-V: an id is not below the bound of %u", module->bound);
    return true;
}

bool spirv_parse(struct arena *arena, struct words words, struct module *module,
                 struct error *error)
{
    if (!spirv_decode(arena, words, module, error))
        return false;
    module_index(arena, module);
    return true;
}

bool spirv_validate(struct arena *arena, const struct module *module, struct error *error)
{
    const struct words words = module_encode(arena, module);
    spv_context context = context_for(module->version);
    spv_diagnostic diagnostic = NULL;
    const spv_result_t result = spvValidateBinary(context, words.items, words.count, &diagnostic);
    spvContextDestroy(context);
    if (result == SPV_SUCCESS) {
        spvDiagnosticDestroy(diagnostic);
        return true;
    }
    // The validator counts instructions from 1.
    const size_t number = diagnostic ? diagnostic->position.index : 0;
    const bool is_known = number >= 1 && number <= module->code.count;
    return report(diagnostic, is_known ? module->code.items[number - 1].line : 0, "invalid SPIR-V",
                  error);
}

// Outside strings and comments, each instruction has exactly one word like "OpX...".
static void assign_lines(const char *assembly, struct module *module)
{
    uint32_t line = 1;
    size_t assigned = 0;
    bool in_string = false;
    for (const char *next = assembly; *next && assigned < module->code.count; next++) {
        if (in_string && *next == '\\' && next[1])
            next++;
        else if (*next == '"')
            in_string = !in_string;
        else if (!in_string && *next == ';')
            next += strcspn(next, "\n") - 1;
        else if (!in_string && (next == assembly || isspace((unsigned char)next[-1])) &&
                 starts_with(next, "Op") && isupper((unsigned char)next[2]))
            module->code.items[assigned++].line = line;
        line += *next == '\n';
    }
}

bool spirv_assemble(struct arena *arena, const char *assembly, uint32_t version,
                    struct module *module, struct error *error)
{
    spv_context context = context_for(version);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    const spv_result_t result = spvTextToBinaryWithOptions(
        context, assembly, strlen(assembly), SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
        &binary, &diagnostic);
    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        return report(diagnostic, diagnostic ? diagnostic->position.line + 1 : 0,
                      "not SPIR-V assembly", error);
    const struct words words = {.items = binary->code, .count = binary->wordCount};
    const bool parsed = spirv_parse(arena, words, module, error);
    spvBinaryDestroy(binary);
    if (parsed)
        assign_lines(assembly, module);
    return parsed;
}

const char *spirv_disassemble(struct arena *arena, const struct module *module)
{
    const struct words words = module_encode(arena, module);
    spv_context context = context_for(module->version);
    spv_text text = NULL;
    const uint32_t options = SPV_BINARY_TO_TEXT_OPTION_NO_HEADER |
                             SPV_BINARY_TO_TEXT_OPTION_INDENT |
                             SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spvBinaryToText(context, words.items, words.count, options, &text, NULL);
    spvContextDestroy(context);
    assert(text && "a module that parsed also disassembles");
    const char *assembly = arena_string(arena, text->str, text->length);
    spvTextDestroy(text);
    return assembly;
}

const char *instruction_describe(struct arena *arena, const struct instruction *instruction)
{
    struct text text = text_new(arena);
    // The ids of a file can be names, which assembling loses; its line is the better pointer.
    if (instruction->id && !instruction->line)
        text_add(&text, "%%%u = ", instruction->id);
    text_add(&text, "Op%s", spvOpcodeString(instruction->op));
    if (instruction->line)
        text_add(&text, " on line %u", instruction->line);
    return text.data;
}

const char *spirv_tools_version(void)
{
    return spvSoftwareVersionString();
}
