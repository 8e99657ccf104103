#include "cli/input/source/stand_ins.h"

#include "case/spirv_tools.h"
#include "support/map.h"
#include "support/scan.h"

#include <inttypes.h>

static const struct scalar {
    const char *names;
    const char *declaration;
    const char *capability;
} scalars[] = {
    {"char uchar void", "OpTypeInt 8 0", "Int8"},
    // Halves in memory need no extension, so they pass as their bits.
    {"short ushort half", "OpTypeInt 16 0", "Int16"},
    {"int uint atomic_int atomic_uint", "OpTypeInt 32 0", "Kernel"},
    {"long ulong", "OpTypeInt 64 0", "Int64"},
    {"float", "OpTypeFloat 32", "Kernel"},
    {"double", "OpTypeFloat 64", "Float64"},
};

struct writer {
    struct arena *arena;
    struct map known; // declarations and capabilities
    struct text capabilities, entry_points, modes, types, functions;
};

static struct parameter parse_parameter(struct arena *arena, const char *line)
{
    const char *space = arena_string(arena, line, strcspn(line, " "));
    const char *type = line + strlen(space);
    scan_blanks(&type);
    size_t length = strlen(type);
    while (length > 0 && strchr("* ", type[length - 1]))
        length--;
    return (struct parameter){.space = space, .type = arena_string(arena, type, length)};
}

struct kernel_signatures signatures_parse(struct arena *arena, const char *text)
{
    struct kernel_signatures kernels = {0};
    const struct strings lines = split_lines(arena, text);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (scan_literal(&line, "kernel ")) {
            struct kernel_signature kernel = {0};
            for (size_t d = 0; d < 3; d++)
                scan_number(&line, UINT32_MAX, &kernel.required[d]);
            scan_blanks(&line);
            kernel.name = line;
            APPEND(arena, kernels, kernel);
        } else if (kernels.count > 0) {
            APPEND(arena, kernels.items[kernels.count - 1].parameters,
                   parse_parameter(arena, line));
        }
    }
    return kernels;
}

static const struct scalar *scalar_of(const char *name, uint64_t *lanes)
{
    char stem[16] = "";
    const size_t length = strcspn(name, "0123456789");
    memcpy(stem, name, MIN(length, sizeof stem - 1));
    *lanes = 1;
    if (name[length] &&
        !(has_word("2 3 4 8 16", name + length) && parse_number(name + length, 16, lanes)))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (*stem && !strchr(stem, ' ') && has_word(scalars[i].names, stem))
            return &scalars[i];
    return NULL;
}

bool is_built_in_type(const char *name)
{
    return scalar_of(name, &(uint64_t){0}) != NULL;
}

static void require(struct writer *writer, const char *capability)
{
    if (map_at_string(writer->arena, &writer->known, capability)->number++ == 0)
        text_add(&writer->capabilities, "OpCapability %s\n", capability);
}

// The id of a type or a constant.
static const char *declare(struct writer *writer, const char *declaration)
{
    union map_value *id = map_at_string(writer->arena, &writer->known, declaration);
    if (!id->pointer) {
        id->pointer = arena_format(writer->arena, "%%t%zu", writer->types.length);
        text_add(&writer->types, "%s = %s\n", (const char *)id->pointer, declaration);
    }
    return id->pointer;
}

#define DECLARE(writer, ...) declare(writer, arena_format((writer)->arena, __VA_ARGS__))

static const char *named_type(struct writer *writer, const char *name)
{
    uint64_t lanes = 1;
    const struct scalar *scalar = scalar_of(name, &lanes);
    require(writer, scalar->capability);
    require(writer, lanes > 4 ? "Vector16" : "Kernel");
    const char *element = declare(writer, scalar->declaration);
    return lanes == 1 ? element : DECLARE(writer, "OpTypeVector %s %" PRIu64, element, lanes);
}

// In words where that fits, so that the derived values are small numbers.
static const char *bytes_type(struct writer *writer, size_t size)
{
    const size_t width = size % sizeof(uint32_t) == 0 ? sizeof(uint32_t) : 1;
    const char *element = named_type(writer, width == 1 ? "uchar" : "uint");
    if (size == width)
        return element;
    const char *length =
        DECLARE(writer, "OpConstant %s %zu", named_type(writer, "uint"), size / width);
    return DECLARE(writer, "OpTypeStruct %s",
                   DECLARE(writer, "OpTypeArray %s %s", element, length));
}

static const char *parameter_type_id(struct writer *writer, const struct parameter *parameter)
{
    const char *type =
        parameter->size ? bytes_type(writer, parameter->size) : named_type(writer, parameter->type);
    if (same_string(parameter->space, "private"))
        return type;
    return DECLARE(writer, "OpTypePointer %s %s",
                   same_string(parameter->space, "local")      ? "Workgroup"
                   : same_string(parameter->space, "constant") ? "UniformConstant"
                                                               : "CrossWorkgroup",
                   type);
}

static void add_kernel(struct writer *writer, const struct kernel_signature *kernel, size_t k,
                       size_t dimensions)
{
    text_add(&writer->entry_points, "OpEntryPoint Kernel %%k%zu ", k);
    text_add_quoted(&writer->entry_points, kernel->name);
    text_add(&writer->entry_points, " %%id\n");
    if (kernel->required[0])
        text_add(&writer->modes,
                 "OpExecutionMode %%k%zu LocalSize %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", k,
                 kernel->required[0], kernel->required[1], kernel->required[2]);
    struct text types = text_new(writer->arena);
    struct text parameters = text_new(writer->arena);
    for (size_t p = 0; p < kernel->parameters.count; p++) {
        const char *type = parameter_type_id(writer, &kernel->parameters.items[p]);
        text_add(&types, " %s", type);
        text_add(&parameters, "%%k%zu_%zu = OpFunctionParameter %s\n", k, p, type);
    }
    const char *nothing = declare(writer, "OpTypeVoid");
    text_add(&writer->functions,
             "%%k%zu = OpFunction %s None %s\n%s%%l%zu = OpLabel\n%%v%zu = OpLoad %s %%id\n"
             "%%x%zu = OpCompositeExtract %s %%v%zu %zu\nOpReturn\nOpFunctionEnd\n",
             k, nothing, DECLARE(writer, "OpTypeFunction %s%s", nothing, types.data),
             parameters.data, k, k, named_type(writer, "ulong3"), k, named_type(writer, "ulong"), k,
             dimensions - 1);
}

bool stand_in_module(struct arena *arena, struct kernel_signatures kernels, size_t dimensions,
                     struct module *module, struct error *error)
{
    struct writer writer = {
        arena,          {0}, text_new(arena), text_new(arena), text_new(arena), text_new(arena),
        text_new(arena)};
    require(&writer, "Addresses");
    require(&writer, "Linkage");
    const char *pointer = DECLARE(&writer, "OpTypePointer Input %s", named_type(&writer, "ulong3"));
    for (size_t k = 0; k < kernels.count; k++)
        add_kernel(&writer, &kernels.items[k], k, dimensions);
    return spirv_assemble(arena,
                          arena_format(arena,
                                       "%sOpMemoryModel Physical64 OpenCL\n%s%s"
                                       "OpDecorate %%id BuiltIn GlobalInvocationId\n"
                                       "%s%%id = OpVariable %s Input\n%s",
                                       writer.capabilities.data, writer.entry_points.data,
                                       writer.modes.data, writer.types.data, pointer,
                                       writer.functions.data),
                          SPIRV_VERSION(0), module, error);
}
