// The builder's variables, blocks, functions and entry points.
#include "case/builder_sections.h"
#include "case/collectives.h"

static uint32_t add_variable(struct builder *builder, struct words *section,
                             SpvStorageClass storage, const struct type *type, uint32_t initializer)
{
    const struct type *pointer = builder_pointer(builder, storage, type);
    return builder_emit(builder, section, SpvOpVariable, pointer->id, builder_id(builder),
                        initializer ? OPERANDS(storage, initializer) : OPERANDS(storage));
}

static void add_to_interface(struct builder *builder, uint32_t variable)
{
    for (size_t i = 0; i < builder->interface.count; i++)
        if (builder->interface.items[i] == variable)
            return;
    APPEND(builder->arena, builder->interface, variable);
}

uint32_t builder_global_variable(struct builder *builder, SpvStorageClass storage,
                                 const struct type *type, uint32_t initializer)
{
    const uint32_t variable = add_variable(builder, &builder->globals, storage, type, initializer);
    if (builder->version >= SPIRV_VERSION(4))
        add_to_interface(builder, variable);
    return variable;
}

uint32_t builder_variable(struct builder *builder, const struct type *type, uint32_t initializer)
{
    return add_variable(builder, &builder->function.variables, SpvStorageClassFunction, type,
                        initializer);
}

const struct type *builder_built_in_type(struct builder *builder, SpvBuiltIn built_in)
{
    if (is_sub_group_built_in(built_in) || built_in == SpvBuiltInWorkDim)
        return builder_scalar(builder, TYPE_INT, 32);
    const struct type *size = builder_scalar(builder, TYPE_INT, builder->address_bits);
    return built_in == SpvBuiltInGlobalLinearId || built_in == SpvBuiltInLocalInvocationIndex
               ? size
               : builder_vector(builder, size, 3);
}

uint32_t builder_built_in(struct builder *builder, SpvBuiltIn built_in)
{
    const struct type *type = builder_built_in_type(builder, built_in);
    uint32_t *variable = &builder->built_ins[built_in];
    if (!*variable) {
        *variable = add_variable(builder, &builder->globals, SpvStorageClassInput, type, 0);
        builder_decorate(builder, OPERANDS(*variable, SpvDecorationBuiltIn, built_in));
    }
    add_to_interface(builder, *variable);
    return builder_value(builder, SpvOpLoad, type, OPERANDS(*variable));
}

uint32_t builder_value(struct builder *builder, SpvOp op, const struct type *type,
                       struct operands operands)
{
    return builder_emit(builder, &builder->function.body, op, type->id, builder_id(builder),
                        operands);
}

void builder_define(struct builder *builder, uint32_t id, SpvOp op, const struct type *type,
                    struct operands operands)
{
    builder_emit(builder, &builder->function.body, op, type->id, id, operands);
}

void builder_statement(struct builder *builder, SpvOp op, struct operands operands)
{
    builder_emit(builder, &builder->function.body, op, 0, 0, operands);
}

uint32_t builder_std(struct builder *builder, uint32_t instruction, const struct type *type,
                     struct operands operands)
{
    uint32_t name[3] = {0};
    memcpy(name, "OpenCL.std", sizeof "OpenCL.std");
    struct words words = {0};
    APPEND(builder->arena, words,
           builder_intern(builder, &builder->imports, SpvOpExtInstImport, 0,
                          (struct operands){name, COUNT_OF(name)}));
    APPEND(builder->arena, words, instruction);
    for (size_t o = 0; o < operands.count; o++)
        APPEND(builder->arena, words, operands.items[o]);
    return builder_value(builder, SpvOpExtInst, type, (struct operands){words.items, words.count});
}

void builder_move_back(struct builder *builder, size_t end, size_t position)
{
    uint32_t *words = builder->function.body.items;
    const size_t count = builder->function.body.count - end;
    const uint32_t *moved = arena_copy(builder->arena, words + end, count * sizeof *words);
    memmove(words + position + count, words + position, (end - position) * sizeof *words);
    memcpy(words + position, moved, count * sizeof *words);
}

void builder_begin_block(struct builder *builder, uint32_t label)
{
    builder->function.label =
        builder_emit(builder, &builder->function.body, SpvOpLabel, 0, label, NO_OPERANDS);
}

struct function_draft builder_begin_helper(struct builder *builder)
{
    const struct function_draft outer = builder->function;
    const uint32_t label = builder_id(builder);
    builder->function = (struct function_draft){.first_label = label, .label = label};
    return outer;
}

uint32_t builder_end_helper(struct builder *builder, struct function_draft outer,
                            struct parameter result, SpvFunctionControlMask control,
                            const struct parameter *parameters, size_t count)
{
    uint32_t *signature = NEW(builder->arena, uint32_t, count + 1);
    signature[0] = result.id ? result.type->id : builder_void(builder)->id;
    for (size_t i = 0; i < count; i++)
        signature[i + 1] = parameters[i].type->id;
    const uint32_t function_type = builder_intern(builder, &builder->globals, SpvOpTypeFunction, 0,
                                                  (struct operands){signature, count + 1});

    struct words *code = &builder->functions;
    const uint32_t function = builder_emit(builder, code, SpvOpFunction, signature[0],
                                           builder_id(builder), OPERANDS(control, function_type));
    for (size_t i = 0; i < count; i++)
        builder_emit(builder, code, SpvOpFunctionParameter, parameters[i].type->id,
                     parameters[i].id, NO_OPERANDS);
    builder_emit(builder, code, SpvOpLabel, 0, builder->function.first_label, NO_OPERANDS);
    builder_add_section(builder, code, &builder->function.variables);
    builder_add_section(builder, code, &builder->function.body);
    builder_emit(builder, code, result.id ? SpvOpReturnValue : SpvOpReturn, 0, 0,
                 result.id ? OPERANDS(result.id) : NO_OPERANDS);
    builder_emit(builder, code, SpvOpFunctionEnd, 0, 0, NO_OPERANDS);
    builder->function = outer;
    return function;
}

static void add_entry_point(struct builder *builder, uint32_t function, const char *name)
{
    struct words words = {0};
    APPEND(builder->arena, words, SpvExecutionModelKernel);
    APPEND(builder->arena, words, function);
    const size_t name_words = strlen(name) / sizeof(uint32_t) + 1;
    memcpy(words_extend(builder->arena, &words, name_words), name, strlen(name) + 1);
    builder_add_section(builder, &words, &builder->interface);
    builder->interface.count = 0;
    builder_emit(builder, &builder->entry_points, SpvOpEntryPoint, 0, 0,
                 (struct operands){words.items, words.count});
    builder_emit(builder, &builder->execution_modes, SpvOpExecutionMode, 0, 0,
                 OPERANDS(function, SpvExecutionModeContractionOff));
}

void builder_end_kernel(struct builder *builder, const char *name,
                        const struct parameter *parameters, size_t count)
{
    const uint32_t function =
        builder_end_helper(builder, (struct function_draft){0}, (struct parameter){0},
                           SpvFunctionControlMaskNone, parameters, count);
    add_entry_point(builder, function, name);
    builder_begin_helper(builder);
}
