#include "case/spirv_tools.h"

#include "case/grammar/grammar.h"
#include "corpus/baseline/test_names.h"
#include "corpus/export/export.h"

#include <ctype.h>

enum { LONGEST_NAME = 100 };

static const char *identifier(struct arena *arena, const char *words)
{
    struct text name = text_new(arena);
    for (; *words && name.length < LONGEST_NAME; words++) {
        if (isalnum((unsigned char)*words))
            text_add(&name, "%c", tolower((unsigned char)*words));
        else if (name.length > 0 && !ends_with(name.data, "_"))
            text_add(&name, "_");
    }
    return arena_string(arena, name.data, name.length - ends_with(name.data, "_"));
}

// Names that the suite's harness takes for an option, that make one of its test_... macros, or that
// its own tests may have through a macro.
static bool is_reserved(const char *name)
{
    static const char *const prefixes[] = {"id",
                                           "pid",
                                           "assert_",
                                           "conformance_",
                                           "error",
                                           "fail",
                                           "missing_feature",
                                           "object_failure",
                                           "op_",
                                           "decorate_",
                                           "ext_",
                                           "function_",
                                           "spirv1"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return !isalpha((unsigned char)*name) ||
           has_word("all gpu cpu accelerator custom randomize start registry status definition",
                    name);
}

const char *export_name(struct arena *arena, const char *path, const struct test_case *test)
{
    const char *file = basename(path);
    const char *dot = strrchr(file, '.');
    const char *name =
        identifier(arena, arena_string(arena, file, dot ? (size_t)(dot - file) : strlen(file)));
    if (name_is_hash(name)) {
        const feature_set minor =
            FEATURE_BIT(FEATURE_NATURAL_LAYOUT) | FEATURE_BIT(FEATURE_AGGREGATE_ACCESS) |
            FEATURE_BIT(FEATURE_SPEC_SET) | FEATURE_BIT(FEATURE_ARRAY_IN_PARAMETER);
        const char *features = features_write(arena, case_features(test) & ~minor);
        name = identifier(arena, arena_format(arena, "%.70s %.8s", features, name));
    }
    return is_reserved(name) ? identifier(arena, arena_format(arena, "case %s", name)) : name;
}

static const char *path_name(struct arena *arena, const struct module *module,
                             const struct instruction *instruction, uint32_t first)
{
    struct text name = text_new(arena);
    for (uint32_t i = first; i < instruction->count; i++) {
        uint64_t index = instruction->operands[i];
        if (!instruction->is_id[i] || module_integer_constant(module, (uint32_t)index, &index))
            text_add(&name, "_%llu", (unsigned long long)index);
    }
    return name.data;
}

static const char *kernel_name(struct arena *arena, const struct module *module, uint32_t function)
{
    for (const struct instruction *entry = module->code.items; entry->op != SpvOpFunction; entry++)
        if (entry->op == SpvOpEntryPoint && entry->operands[1] == function)
            return identifier(arena,
                              arena_format(arena, "kernel %s", instruction_string(entry, 2)));
    return "function";
}

// NULL where the disassembler's own name is as good. It numbers equal names by itself.
static const char *describe_id(struct arena *arena, const struct test_case *test,
                               const struct instruction *definition, size_t *position)
{
    const struct module *module = &test->module;
    const struct decoration *spec_id =
        module_decoration(module, definition->id, SpvDecorationSpecId);
    uint32_t base = 0;
    uint32_t first = 0;
    if (spec_id)
        return arena_format(arena, "spec_id_%u", spec_id->value);
    if (instruction_indices(definition, &base, &first))
        return definition->count == first
                   ? arena_format(arena, "slot%s", path_name(arena, module, definition, 1))
                   : arena_format(arena, "%smember%s",
                                  test->types[definition->type]->kind == TYPE_POINTER ? "to_" : "",
                                  path_name(arena, module, definition, first));
    switch (definition->op) {
    case SpvOpFunction:
        *position = 0;
        return kernel_name(arena, module, definition->id);
    case SpvOpFunctionParameter:
        return arena_format(arena, "arg%zu", (*position)++);
    case SpvOpTypeStruct:
        return test->types[definition->id]->packed ? "packed_struct" : "struct";
    case SpvOpTypeFunction:
        return "signature";
    case SpvOpLabel:
        return "block";
    case SpvOpSpecConstantComposite:
    case SpvOpConstantComposite:
        return "composite";
    case SpvOpConstantNull:
        return "null";
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
        return NULL;
    default:
        break;
    }
    const bool is_named =
        !definition->type || module_decoration(module, definition->id, SpvDecorationBuiltIn);
    return is_named ? NULL
                    : identifier(arena, grammar_name(&grammar_instructions, definition->op) +
                                            strlen("Op"));
}

static struct instruction name_instruction(struct arena *arena, uint32_t id, const char *name)
{
    const uint32_t count = 2 + (uint32_t)(strlen(name) / sizeof(uint32_t));
    const struct instruction instruction = {
        .op = SpvOpName, .count = count, .operands = NEW(arena, uint32_t, count)};
    instruction.operands[0] = id;
    memcpy(instruction.operands + 1, name, strlen(name) + 1);
    return instruction;
}

// The disassembler takes names from OpName. So those go in front of the module, one line each, and
// the lines are cut off again: the driver gets no instruction that the finding did not have.
const char *named_assembly(struct arena *arena, const struct test_case *test)
{
    const struct module *module = &test->module;
    bool *is_named = NEW(arena, bool, module->bound);
    struct module named = {.version = module->version, .bound = module->bound};
    size_t position = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *next = &module->code.items[i];
        if (next->op == SpvOpName)
            is_named[next->operands[0]] = true;
        const char *name = next->id ? describe_id(arena, test, next, &position) : NULL;
        if (name && !is_named[next->id])
            APPEND(arena, named.code, name_instruction(arena, next->id, name));
    }
    const size_t added = named.code.count;
    for (size_t i = 0; i < module->code.count; i++)
        APPEND(arena, named.code, module->code.items[i]);
    const char *assembly = spirv_disassemble(arena, &named);
    for (size_t line = 0; line < added; line++)
        assembly += strcspn(assembly, "\n") + 1;
    return arena_format(arena, "; SPIR-V\n; Version: 1.%u\n%s", SPIRV_MINOR(module->version),
                        assembly);
}
