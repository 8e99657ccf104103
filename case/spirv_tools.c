#include "case/spirv_tools.h"

#include "case/grammar/grammar.h"
#include "case/legality/legality.h"
#include "case/legality/limits.h"
#include "case/name_clashes.h"

#include <assert.h>
#include <ctype.h>
// Only this file may include it: some releases define a variable in it.
#include <spirv-tools/libspirv.h>
#include <stdlib.h>

static spv_context context_for(uint32_t version)
{
    static const spv_target_env environments[NEWEST_SPIRV_MINOR + 1] = {
        SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
        SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
    return spvContextCreate(environments[MIN(SPIRV_MINOR(version), NEWEST_SPIRV_MINOR)]);
}

const char *on_one_line(struct arena *arena, const char *message)
{
    static const char blanks[] = " \t\n\v\f\r";
    struct text line = text_new(arena);
    while (*(message += strspn(message, blanks))) {
        const size_t length = strcspn(message, blanks);
        text_add(&line, "%s%.*s", line.length ? " " : "", (int)length, message);
        message += length;
    }
    return line.data;
}

static const char *message_of(spv_diagnostic diagnostic)
{
    return diagnostic ? diagnostic->error : "no reason given";
}

// Frees the diagnostic.
static bool report(struct arena *arena, spv_diagnostic diagnostic, size_t line, const char *what,
                   struct error *error)
{
    error_set(error, line, "%s: %s", what, on_one_line(arena, message_of(diagnostic)));
    spvDiagnosticDestroy(diagnostic);
    return false;
}

struct parser {
    struct arena *arena;
    struct module *module;
    const char *flaw; // one that SPIRV-Tools lets pass, or NULL
};

// SPIR-V, "Instructions": the rest of a literal's last word is 0, as no integer here has a sign.
static bool has_stray_bits(const spv_parsed_operand_t *operand, const uint32_t *words)
{
    const uint32_t last = words[operand->offset + operand->num_words - 1];
    if (operand->type == SPV_OPERAND_TYPE_LITERAL_STRING)
        return (uint64_t)last >> 8 * strnlen((const char *)&last, sizeof last) != 0;
    return operand->type == SPV_OPERAND_TYPE_TYPED_LITERAL_NUMBER &&
           operand->number_kind != SPV_NUMBER_SIGNED_INT && operand->number_bit_width < 32 &&
           last >> operand->number_bit_width != 0;
}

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
            parser->flaw = "an id is not below the bound in the module's header";
        if (has_stray_bits(operand, parsed->words))
            parser->flaw = "the unused bits of a literal are not 0";
        if (operand->offset >= skipped)
            instruction.is_id[operand->offset - skipped] = is_id;
    }
    APPEND(parser->arena, parser->module->code, instruction);
    return parser->flaw ? SPV_REQUESTED_TERMINATION : SPV_SUCCESS;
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
    if ((module->version & ~0xff00U) != SPIRV_VERSION(0) ||
        SPIRV_MINOR(module->version) > NEWEST_SPIRV_MINOR)
        return FAIL(error, "the module's version word is 0x%08x; spirvet reads SPIR-V 1.0 to 1.%d",
                    module->version, NEWEST_SPIRV_MINOR);
    if (module->bound == 0)
        return FAIL(error, "broken SPIR-V: the id bound is 0");
    if (module->bound > MAX_ID_BOUND)
        return FAIL(error, "the id bound %u is past the limit of %d", module->bound, MAX_ID_BOUND);
    module->code.capacity = count_instructions(words);
    if (module->code.capacity > MAX_INSTRUCTIONS)
        return FAIL(error, "the module is past the limit of %d instructions", MAX_INSTRUCTIONS);
    module->code.items = NEW(arena, struct instruction, module->code.capacity);
    struct parser parser = {.arena = arena, .module = module};
    spv_context context = context_for(module->version);
    spv_diagnostic diagnostic = NULL;
    const spv_result_t result = spvBinaryParse(context, &parser, words.items, words.count, NULL,
                                               add_instruction, &diagnostic);
    spvContextDestroy(context);
    if (parser.flaw)
        return FAIL(error, "broken SPIR-V: in instruction %zu, %s", module->code.count,
                    parser.flaw);
    return result == SPV_SUCCESS || report(arena, diagnostic, 0, "broken SPIR-V", error);
}

static bool check_and_index(struct arena *arena, struct module *module, struct error *error)
{
    if (!check_size(module, error))
        return false;
    module_index(arena, module);
    return true;
}

bool spirv_parse(struct arena *arena, struct words words, struct module *module,
                 struct error *error)
{
    return spirv_decode(arena, words, module, error) && check_and_index(arena, module, error);
}

static bool validate(struct arena *arena, struct words words, bool uses_names,
                     struct objection *objection)
{
    spv_context context = context_for(words.items[1]);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetFriendlyNames(options, uses_names);
    spv_diagnostic diagnostic = NULL;
    const spv_result_t result = spvValidateWithOptions(
        context, options, &(spv_const_binary_t){words.items, words.count}, &diagnostic);
    *objection = (struct objection){arena_strdup(arena, message_of(diagnostic)),
                                    diagnostic ? diagnostic->position.index : 0};
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

bool spirv_tools_accept(struct arena *arena, struct words words, struct objection *objection)
{
    // The names that a message would use take the validator a third of its time.
    return validate(arena, words, false, objection) || validate(arena, words, true, objection);
}

// To spirv-as every id is a name. We keep numbers, but %0, %007, %0x7 and %9999999 must stay names,
// so they get an underscore in front. So does %_0, to stay apart from them.
static bool needs_underscore(const char *id)
{
    char *end = NULL;
    const bool is_kept = *id >= '1' && *id <= '9' &&
                         (strtoull(id, &end, 10) < MAX_ID_BOUND || isalpha((unsigned char)*end));
    return !is_kept && isdigit((unsigned char)id[strspn(id, "_")]);
}

// Makes the text for the assembler, and finds the line of each instruction: outside strings and
// comments, it has one word like "OpX...".
static bool scan_assembly(struct arena *arena, const char *assembly, struct text *renamed,
                          struct words *lines, struct error *error)
{
    const char *uncopied = assembly;
    uint32_t line = 1;
    bool in_string = false;
    for (const char *next = assembly; *next; next++) {
        const bool starts_word =
            !in_string && (next == assembly || isspace((unsigned char)next[-1]));
        if (in_string && *next == '\\' && next[1])
            next++;
        else if (*next == '"')
            in_string = !in_string;
        else if (!in_string && *next == ';')
            next += strcspn(next, "\n") - 1;
        else if (starts_word && (starts_with(next, "```") || starts_with(next, "~~~")))
            return FAIL_AT(error, line, "a Markdown fence; keep only what is between the fences");
        else if (starts_word && starts_with(next, "Op") && isupper((unsigned char)next[2]))
            APPEND(arena, *lines, line);
        if (starts_word && *next == '%' && needs_underscore(next + 1)) {
            text_append(renamed, uncopied, (size_t)(next + 1 - uncopied));
            text_add(renamed, "_");
            uncopied = next + 1;
        }
        if (lines->count > MAX_INSTRUCTIONS)
            return FAIL_AT(error, line, "the module is past the limit of %d instructions",
                           MAX_INSTRUCTIONS);
        line += *next == '\n';
    }
    text_append(renamed, uncopied, strlen(uncopied));
    return true;
}

bool spirv_assemble(struct arena *arena, const char *assembly, uint32_t version,
                    struct module *module, struct error *error)
{
    struct words lines = {0};
    struct arena scratch = {0};
    struct text renamed = text_new(&scratch);
    if (!scan_assembly(arena, assembly, &renamed, &lines, error)) {
        arena_free(&scratch);
        return false;
    }
    spv_context context = context_for(version);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    const spv_result_t result = spvTextToBinaryWithOptions(
        context, renamed.data, renamed.length, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
        &binary, &diagnostic);
    spvContextDestroy(context);
    arena_free(&scratch);
    if (result != SPV_SUCCESS)
        return report(arena, diagnostic, diagnostic ? diagnostic->position.line + 1 : 0,
                      "not SPIR-V assembly", error);
    spvDiagnosticDestroy(diagnostic);
    const struct words words = {.items = binary->code, .count = binary->wordCount};
    const bool is_decoded = spirv_decode(arena, words, module, error);
    spvBinaryDestroy(binary);
    for (size_t i = 0; is_decoded && i < MIN(lines.count, module->code.count); i++)
        module->code.items[i].line = lines.items[i];
    return is_decoded && check_and_index(arena, module, error);
}

// The assembler would take the name "7" for the id 7.
static bool has_numeric_name(const struct module *module)
{
    for (size_t i = 0; i < module->code.count; i++)
        if (module->code.items[i].op == SpvOpName &&
            isdigit((unsigned char)*instruction_string(&module->code.items[i], 1)))
            return true;
    return false;
}

const char *spirv_disassemble(struct arena *arena, const struct module *module)
{
    const struct words words = module_encode(arena, module);
    spv_context context = context_for(module->version);
    spv_text text = NULL;
    const bool uses_names = !has_costly_names(module) && !has_numeric_name(module);
    const uint32_t options = SPV_BINARY_TO_TEXT_OPTION_NO_HEADER |
                             SPV_BINARY_TO_TEXT_OPTION_INDENT |
                             (uses_names ? SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES : 0);
    spvBinaryToText(context, words.items, words.count, options, &text, NULL);
    spvContextDestroy(context);
    assert(text && "a module that parsed also disassembles");
    const char *assembly = arena_string(arena, text->str, text->length);
    spvTextDestroy(text);
    return assembly;
}

static const char *describe(struct arena *arena, const struct instruction *instruction,
                            const char *detail)
{
    struct text text = text_new(arena);
    // The ids of a file can be names, which assembling loses; its line is the better pointer.
    if (instruction->id && !instruction->line)
        text_add(&text, "%%%u = ", instruction->id);
    text_add(&text, "Op%s", spvOpcodeString(instruction->op));
    if (detail)
        text_add(&text, " %s", printable(arena, detail));
    if (instruction->line)
        text_add(&text, " on line %u", instruction->line);
    return text.data;
}

const char *instruction_place(struct arena *arena, const struct instruction *instruction)
{
    return describe(arena, instruction, NULL);
}

const char *instruction_describe(struct arena *arena, const struct module *module,
                                 const struct instruction *instruction)
{
    const struct decoration *built_in =
        instruction->id ? module_decoration(module, instruction->id, SpvDecorationBuiltIn) : NULL;
    if (built_in)
        return describe(arena, instruction, grammar_name(&grammar_built_ins, built_in->value));
    if (instruction->op == SpvOpSpecConstantOp)
        return describe(arena, instruction, spvOpcodeString(instruction->operands[0]));
    if (instruction->op != SpvOpExtInst)
        return describe(arena, instruction, NULL);
    const char *set = instruction_string(module_definition(module, instruction->operands[0]), 0);
    return describe(arena, instruction,
                    same_string(set, "OpenCL.std")
                        ? grammar_name(&grammar_opencl_std, instruction->operands[1])
                        : arena_format(arena, "of %s", set));
}

const char *spirv_tools_version(void)
{
    return spvSoftwareVersionString();
}
