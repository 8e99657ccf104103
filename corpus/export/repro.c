// A folder that shows one failure to someone who has no spirvet.
#include "case/file/case_file.h"
#include "case/original_source.h"
#include "corpus/export/export.h"
#include "runner/command/command.h"
#include "runner/source/lower.h"
#include "support/files.h"

#include <unistd.h>

static const char prologue[] =
    "//\n"
    "//     cc repro.c -lOpenCL && ./a.out [PLATFORM [DEVICE]]\n"
    "//\n"
    "// PLATFORM and DEVICE are numbers from 0, or parts of names. The exit status is\n"
    "// 0 if the driver is right, 1 if not, and 77 if the device cannot take the case.\n"
    "\n"
    "#define CL_TARGET_OPENCL_VERSION 300\n"
    "#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n"
    "#include <CL/cl_ext.h>\n\n"
    "#include <stdalign.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "
    "<unistd.h>\n"
    "\n"
    "// A case needs only some of the helpers.\n"
    "#pragma GCC diagnostic ignored \"-Wunused-function\"\n\n"
    "#define log_error printf\n"
    "#define log_comparison(is_equal, ...) \\\n"
    "    (printf(\"%s\", (is_equal) ? \"ok     \" : \"WRONG  \"), printf(__VA_ARGS__))\n"
    "#define test_error(error, message) \\\n"
    "    if ((error) != CL_SUCCESS) return printf(\"%s: %d\\n\", message, error), 1\n\n";

static const char device_helpers[] =
    "\nstatic cl_int build_program(cl_program program, cl_device_id device,\n"
    "                            const char *options)\n"
    "{\n"
    "    static char build_log[1 << 20];\n"
    "    const cl_int error = clBuildProgram(program, 1, &device, options, NULL, NULL);\n"
    "    if (error != CL_SUCCESS)\n"
    "        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG,\n"
    "                              sizeof(build_log) - 1, build_log, NULL);\n"
    "    printf(\"%s\", build_log);\n"
    "    return error;\n"
    "}\n"
    "\n// The text lasts until the next call.\n"
    "static const char *device_text(cl_device_id device, cl_device_info name)\n"
    "{\n"
    "    static char text[1 << 16];\n"
    "    text[0] = 0;\n"
    "    clGetDeviceInfo(device, name, sizeof(text) - 1, text, NULL);\n"
    "    return text;\n"
    "}\n"
    "\n"
    "static inline int has_il(cl_device_id device, const char *version)\n"
    "{\n"
    "    return strstr(device_text(device, CL_DEVICE_IL_VERSION), version) != NULL;\n"
    "}\n"
    "\n"
    "static inline int is_extension_available(cl_device_id device, const char *name)\n"
    "{\n"
    "    return strstr(device_text(device, CL_DEVICE_EXTENSIONS), name) != NULL;\n"
    "}\n"
    "\n"
    "static inline int is_embedded(cl_device_id device)\n"
    "{\n"
    "    return strcmp(device_text(device, CL_DEVICE_PROFILE), \"FULL_PROFILE\") != 0;\n"
    "}\n"
    "\n"
    "static inline int has_int64(cl_device_id device)\n"
    "{\n"
    "    return !is_embedded(device) || is_extension_available(device, \"cles_khr_int64\");\n"
    "}\n"
    "\n"
    "static int skip(const char *what)\n"
    "{\n"
    "    printf(\"This case needs %s.\\n\", what);\n"
    "    return 77;\n"
    "}\n"
    "\nstatic int is_wanted(const char *wanted, cl_uint index, const char *name)\n"
    "{\n"
    "    if (!wanted) return 1;\n"
    "    if (strspn(wanted, \"0123456789\") == strlen(wanted))\n"
    "        return strtoul(wanted, NULL, 10) == index;\n"
    "    return strstr(name, wanted) != NULL;\n"
    "}\n"
    "\nstatic cl_device_id find_device(const char *wanted_platform,\n"
    "                                const char *wanted_device,\n"
    "                                cl_platform_id *platform)\n"
    "{\n"
    "    cl_platform_id platforms[64];\n"
    "    cl_uint platform_count = 0;\n"
    "    clGetPlatformIDs(64, platforms, &platform_count);\n"
    "    for (cl_uint p = 0; p < platform_count && p < 64; p++)\n"
    "    {\n"
    "        char name[1024] = \"\";\n"
    "        cl_device_id devices[64];\n"
    "        cl_uint count = 0;\n"
    "        *platform = platforms[p];\n"
    "        clGetPlatformInfo(*platform, CL_PLATFORM_NAME, sizeof(name) - 1, name, NULL);\n"
    "        if (!is_wanted(wanted_platform, p, name)) continue;\n"
    "        clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, 64, devices, &count);\n"
    "        for (cl_uint d = 0; d < count && d < 64; d++)\n"
    "        {\n"
    "            const char *device = device_text(devices[d], CL_DEVICE_NAME);\n"
    "            if (!is_wanted(wanted_device, d, device)) continue;\n"
    "            printf(\"%s, %s\", name, device);\n"
    "            printf(\", driver %s\\n\", device_text(devices[d], CL_DRIVER_VERSION));\n"
    "            return devices[d];\n"
    "        }\n"
    "    }\n"
    "    return NULL;\n"
    "}\n";

static const char main_opening[] =
    "\nint main(int argc, char **argv)\n"
    "{\n"
    "    setvbuf(stdout, NULL, _IONBF, 0);\n"
    "    alarm(120); // a hang fails too\n"
    "    cl_platform_id platform = NULL;\n"
    "    cl_device_id device = find_device(argc > 1 ? argv[1] : NULL,\n"
    "                                      argc > 2 ? argv[2] : NULL, &platform);\n"
    "    if (!device) return puts(\"There is no such device.\"), 77;\n";

static const char main_context[] =
    "\n    int failures = 0;\n"
    "    cl_int error = CL_SUCCESS;\n"
    "    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);\n"
    "    test_error(error, \"clCreateContext failed\");\n"
    "    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);\n"
    "    test_error(error, \"clCreateCommandQueue failed\");\n"
    "    cl_program program = NULL;\n";

static const char main_module[] =
    "    clCreateProgramWithILKHR_fn create = clCreateProgramWithIL;\n"
    "    if (strcmp(device_text(device, CL_DEVICE_VERSION), \"OpenCL 2.1\") < 0)\n"
    "        *(void **)&create = clGetExtensionFunctionAddressForPlatform(\n"
    "            platform, \"clCreateProgramWithILKHR\");\n"
    "    program = create(context, module, sizeof(module), &error);\n"
    "    test_error(error, \"clCreateProgramWithIL failed\");\n";

static void add_requirements(struct text *code, const struct test_case *test, enum route route)
{
    write_requirements(code, test, route, false);
    if (route != ROUTE_IL)
        return;
    if (sets_constants(test))
        text_add(code, "    if (strcmp(device_text(device, CL_DEVICE_VERSION), \"OpenCL 2.2\") < "
                       "0)\n        return skip(\"OpenCL 2.2\");\n");
    const char *unchecked = unaskable_requirement(code->arena, test);
    if (unchecked)
        text_add(code, "    puts(%s);\n",
                 c_string(code->arena,
                          arena_format(code->arena, "A failure means nothing if %s.", unchecked)));
}

static const char *repro_program(struct arena *arena, const struct exported *exported,
                                 enum route route, struct words words, struct error *error)
{
    struct text code = text_new(arena);
    add_c_comment(&code, "",
                  arena_format(arena, "%s: runs %s and checks %s. See report.md.", exported->name,
                               route == ROUTE_IL ? "module.spvasm" : "module.cl",
                               exported->backend == BACKEND_NO_RESULTS ? "every call, but no value"
                                                                       : "the results"));
    text_add(&code, "%s%s%s", prologue, host_helpers(arena), device_helpers);
    text_add(&code, "%s", exported->checks_text ? text_helpers : "");
    if (route == ROUTE_IL) {
        text_add(&code, "\n// module.spv\nstatic const cl_uint module[] = {");
        for (size_t i = 0; i < words.count; i++)
            text_add(&code, "%s0x%08x,", i % 6 ? " " : "\n    ", words.items[i]);
        text_add(&code, "\n};\n");
    }
    text_add(&code, "%s", main_opening);
    add_requirements(&code, exported->test, route);
    text_add(&code, "%s%s", main_context, route == ROUTE_IL ? main_module : "");
    const struct dialect dialect = {
        "cl_kernel", "cl_mem", true, route, "create(context, module, sizeof(module), &error)", "1"};
    if (!write_host_code(&code, "    ", exported, &dialect, error))
        return NULL;
    text_add(
        &code,
        "\n    error = program ? clReleaseProgram(program) : CL_SUCCESS;\n    test_error(error, "
        "\"clReleaseProgram failed\");\n"
        "    puts(failures ? \"FAIL\" : \"PASS\");\n    return failures != 0;\n}\n");
    return code.data;
}

static const char *twin_source(struct arena *arena, const struct test_case *test)
{
    struct error error;
    size_t build = 0;
    while (test->launch.steps.items[build].kind != STEP_BUILD)
        build++;
    return test->source && test->source->is_hip ? NULL
                                                : lower_to_source(arena, test, build, &error);
}

// NULL for a file that this kind of reproducer does not have.
struct contents {
    struct words module;
    struct program_forms forms;
    const char *host_program, *script, *targets, *case_file;
};

static bool make_for_device(struct arena *arena, const struct exported *exported,
                            const struct observation *observation, struct contents *contents,
                            struct error *error)
{
    const struct test_case *test = exported->test;
    const char *recorded_route = notes_find(&test->notes, "route");
    const enum route route =
        observation->accused != SIZE_MAX ? observation->results[observation->accused].route
        : recorded_route && same_string(recorded_route, route_name(ROUTE_SOURCE)) ? ROUTE_SOURCE
                                                                                  : ROUTE_IL;
    contents->module = module_encode(arena, &test->module);
    contents->forms =
        (struct program_forms){route, named_assembly(arena, test), twin_source(arena, test)};
    contents->host_program = repro_program(arena, exported, route, contents->module, error);
    return contents->host_program != NULL;
}

static bool make_for_tool(struct arena *arena, const struct exported *exported,
                          const struct observation *observation, struct contents *contents,
                          struct error *error)
{
    const struct target_config *config = observation->config;
    struct test_case test = *exported->test;
    test.notes = (struct notes){0};
    if (exported->backend == BACKEND_TRANSFORM) {
        contents->targets = transform_section(arena, config, &test);
        contents->case_file = case_write(arena, &test);
    }
    if (!command_input(arena, config, exported->test, &test.module, error))
        return false;
    contents->module = module_encode(arena, &test.module);
    contents->forms = (struct program_forms){ROUTE_IL, named_assembly(arena, &test), NULL};
    contents->script = arena_format(
        arena,
        "#!/bin/sh\n# See report.md.\ncd \"$(dirname \"$0\")\" || exit\nrm -f output.spv\n%s\n",
        tool_command(arena, config, tool_failure(exported, observation)));
    return true;
}

bool export_repro(struct arena *arena, const char *folder, const struct exported *exported,
                  const struct observation *observation, struct error *error)
{
    struct contents contents = {0};
    if (!(backend_is_command(exported->backend) ? make_for_tool : make_for_device)(
            arena, exported, observation, &contents, error) ||
        !folder_create(folder, error))
        return false;
    const char *const files[][2] = {
        {"repro.c", contents.host_program},
        {"repro.sh", contents.script},
        {"targets.ini", contents.targets},
        {"case.spvasm", contents.case_file},
        {"module.spvasm", contents.forms.assembly},
        {"module.cl", contents.forms.source},
        {"report.md", bug_report(arena, exported, observation, contents.forms)},
    };
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        const char *path = arena_format(arena, "%s/%s", folder, files[f][0]);
        if (files[f][1] && !file_write(path, files[f][1], strlen(files[f][1]), error))
            return false;
        // An earlier export may have left it. The other two names may well be the user's.
        if (!files[f][1] && has_word("repro.c repro.sh module.cl", files[f][0]))
            unlink(path);
    }
    return file_write(arena_format(arena, "%s/module.spv", folder), contents.module.items,
                      contents.module.count * sizeof *contents.module.items, error);
}
