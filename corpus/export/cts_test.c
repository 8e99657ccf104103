#include "corpus/export/cts_test.h"

#include "case/file/case_file.h"

#include <inttypes.h>
#include <xxhash.h>

// The suite's files carry its licence.
#define LICENCE "// SPDX-License-Identifier: Apache-2.0\n"

static struct cts_file marked_file(struct arena *arena, const char *path, uint64_t hash,
                                   const char *contents)
{
    const char *marker = arena_format(arena, CTS_MARKER " (%016" PRIx64 ")", hash);
    const char *opening = strstr(path, ".spvasm") ? ";" : LICENCE "//";
    return (struct cts_file){path, arena_format(arena, "%s %s\n%s", opening, marker, contents),
                             marker};
}

struct cts_file cts_helpers(struct arena *arena)
{
    static const char head[] =
        "\n"
        "// Helpers for tests that spell out the bytes of their arguments and results.\n"
        "\n#pragma once\n\n#include \"testBase.h\"\n\n#include <string>\n#include <vector>\n"
        "\nextern bool gVersionSkip;\n"
        "\n#define log_comparison(is_equal, ...)                                          \\\n"
        "    do                                                                         \\\n"
        "    {                                                                          \\\n"
        "        if (!(is_equal)) log_error(__VA_ARGS__);                               \\\n"
        "    } while (0)\n"
        "\nnamespace explicit_layout {\n\n";
    static const char tail[] =
        "\nstatic inline bool has_int64(cl_device_id) { return gHasLong; }\n"
        "\nstatic inline bool is_embedded(cl_device_id) { return gIsEmbedded; }\n"
        "\nstatic inline bool has_il(cl_device_id device, const char *version)\n"
        "{\n"
        "    const std::string versions = get_device_il_version_string(device);\n"
        "    return gVersionSkip || versions.find(version) != std::string::npos;\n"
        "}\n"
        "\nstatic inline int skip(const char *what)\n"
        "{\n"
        "    log_info(\"This test needs %s. Skipping test.\\n\", what);\n"
        "    return TEST_SKIPPED_ITSELF;\n"
        "}\n"
        "\n// Unlike get_program_with_il(), this does not build, so that any number of\n"
        "// specialization constants can be set first.\n"
        "static inline cl_program create_program(cl_device_id device, cl_context context,\n"
        "                                        const char *name, cl_int *error)\n"
        "{\n"
        "    const std::vector<unsigned char> il = readSPIRV(name);\n"
        "    if (gCoreILProgram)\n"
        "        return clCreateProgramWithIL(context, il.data(), il.size(), error);\n"
        "    cl_platform_id platform = NULL;\n"
        "    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(platform), &platform,\n"
        "                    NULL);\n"
        "    const auto create =\n"
        "        (clCreateProgramWithILKHR_fn)clGetExtensionFunctionAddressForPlatform(\n"
        "            platform, \"clCreateProgramWithILKHR\");\n"
        "    *error = CL_INVALID_OPERATION;\n"
        "    return create ? create(context, il.data(), il.size(), error) : NULL;\n"
        "}\n"
        "\nstatic inline cl_int build_program(cl_program program, cl_device_id device,\n"
        "                                   const char *options)\n"
        "{\n"
        "    const cl_int error =\n"
        "        clBuildProgram(program, 1, &device, options, NULL, NULL);\n"
        "    if (error != CL_SUCCESS) OutputBuildLog(program, device);\n"
        "    return error;\n"
        "}\n"
        "\n} // namespace explicit_layout\n";
    const char *text = arena_format(arena, "%s%s%s", head, host_helpers(arena), tail);
    return marked_file(arena, CTS_HELPERS_FILE, XXH64(text, strlen(text), 0), text);
}

static const char *host_code(struct arena *arena, const struct exported *exported,
                             const char *program, const char *indent)
{
    const struct dialect dialect = {
        "clKernelWrapper",
        "clMemWrapper",
        false,
        ROUTE_IL,
        arena_format(arena, "create_program(device, context, \"%s\", &error)", program),
        "TEST_FAIL"};
    struct text code = text_new(arena);
    struct error only_for_source;
    write_host_code(&code, indent, exported, &dialect, &only_for_source);
    return code.data;
}

static void add_description(struct text *code, const struct exported *exported, bool has_32_bits)
{
    struct arena *arena = code->arena;
    const struct notes *notes = &exported->test->notes;
    struct text text = text_new(arena);
    for (size_t i = 0; i < notes->count; i++)
        if (same_string(notes->items[i].key, "note"))
            text_add(&text, "%s\n", notes->items[i].value);
    if (notes_find(notes, "signature"))
        text_add(&text, "A driver failed on this with: %s\n", notes_find(notes, "signature"));
    text_add(&text, "%sThis test rests on:\n", text.length ? "\n" : "");
    text_add_lines(&text, "- ", grounds(arena, exported, ROUTE_IL));
    text_add(&text, "\nPadding and undefined values are not compared.%s\n",
             has_32_bits ? " The expected values for 32-bit addresses were checked by spirvet's "
                           "interpreter alone."
                         : "");
    add_c_comment(code, "", text.data);
}

void cts_test(struct arena *arena, const struct exported *exported, struct cts_files *files,
              struct strings *remarks)
{
    const struct module *module = &exported->test->module;
    struct exported widths[2] = {*exported};
    struct error error;
    const size_t count = with_other_address_width(arena, exported, &widths[1], &error) ? 2 : 1;
    if (count == 1)
        APPEND(arena, *remarks,
               arena_format(arena, "%s: only for %u-bit devices; on others: %s", exported->path,
                            module->address_bits, error.message));
    const uint32_t minor = SPIRV_MINOR(module->version);
    const char *program =
        minor ? arena_format(arena, "spv1.%u/%s", minor, exported->name) : exported->name;
    for (size_t w = 0; w < count; w++)
        APPEND(arena, *files,
               marked_file(arena,
                           arena_format(arena, "spirv_asm/%s.spvasm%u", program,
                                        widths[w].test->module.address_bits),
                           case_hash(exported->test), named_assembly(arena, widths[w].test)));

    struct text code = text_new(arena);
    text_add(&code, "\n#include \"" CTS_HELPERS_FILE "\"\n\nusing namespace explicit_layout;\n\n");
    add_description(&code, exported, count == 2 || module->address_bits == 32);
    if (sets_constants(exported->test))
        text_add(&code, "REGISTER_TEST_VERSION(%s, Version(2, 2))\n{\n", exported->name);
    else
        text_add(&code, "REGISTER_TEST(%s)\n{\n", exported->name);
    write_requirements(&code, exported->test, ROUTE_IL, count == 2);
    text_add(
        &code,
        "\n    int failures = 0;\n    cl_int error = CL_SUCCESS;\n    clProgramWrapper program =\n"
        "        create_program(device, context, \"%s\", &error);\n"
        "    test_error(error, \"clCreateProgramWithIL failed\");\n",
        program);
    const char *body = host_code(arena, exported, program, "    ");
    if (count == 1 || same_string(body, host_code(arena, &widths[1], program, "    ")))
        text_add(&code, "%s", body);
    else
        text_add(&code,
                 "\n    // The layouts depend on the size of a pointer.\n    if "
                 "(address_bits(device) == %u)\n    {%s    }\n    else\n    {%s    }\n",
                 module->address_bits, host_code(arena, exported, program, "        "),
                 host_code(arena, &widths[1], program, "        "));
    text_add(&code, "    return failures ? TEST_FAIL : TEST_PASS;\n}\n");
    APPEND(arena, *files,
           marked_file(arena, arena_format(arena, "test_%s.cpp", exported->name),
                       case_hash(exported->test), code.data));
}
