// A launch as host code: its programs, sets and builds.
#include "case/legality/language.h"
#include "case/original_source.h"
#include "case/refusals.h"
#include "corpus/export/host_writer.h"
#include "runner/source/lower.h"

#include <inttypes.h>

void host_line(const struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add(writer->code, "%s", writer->indent);
    text_add_va(writer->code, format, arguments);
    text_add(writer->code, "\n");
    va_end(arguments);
}

void host_check(const struct writer *writer, const char *function)
{
    host_line(writer, "test_error(error, \"%s failed\");", function);
}

struct writer open_block(const struct writer *writer)
{
    host_line(writer, "{");
    struct writer inner = *writer;
    inner.indent = arena_format(writer->arena, "%s    ", writer->indent);
    return inner;
}

static const char *program_variable(const struct writer *writer, uint32_t program)
{
    return program ? arena_format(writer->arena, "program%u", program) : "program";
}

const char *executable_variable(const struct writer *writer, size_t step)
{
    const struct launch *launch = &writer->exported->test->launch;
    const struct step *build = launch_build(launch, step);
    return build->links ? arena_format(writer->arena, "linked%td", build - launch->steps.items)
                        : program_variable(writer, build->program);
}

void write_refusal(const struct writer *outer, const char *function, const char *object,
                   const struct refusal *refusal, const char *buffer)
{
    const struct mistake_rule *rule = &mistake_rules[refusal->mistake];
    const bool is_null = refusal->mistake == MISTAKE_SPEC_NULL;
    const struct writer block = open_block(outer);
    if (!is_null) {
        host_line(&block, "alignas(128) static cl_uchar wrong[%zu];",
                  refusal->size + REFUSAL_SPARE_BYTES);
        host_line(&block, "memset(wrong, 0x%02x, sizeof(wrong));", POISON_STALE);
    }
    if (buffer)
        host_line(&block, "memcpy(wrong, &%s, sizeof(cl_mem));", buffer);
    host_line(&block, "error = %s(%s, %uu, %zu, %s);", function, object, refusal->target,
              refusal->size, is_null ? "NULL" : "wrong");
    host_line(&block, "if (error != %s)", rule->code_name);
    const struct writer failure = open_block(&block);
    host_line(&failure, "log_error(\"%s gave %%d, not %s, for %s\\n\", error);", function,
              rule->code_name, rule->description);
    host_line(&failure, "return %s;", outer->dialect->failure);
    host_line(&block, "}");
    host_line(outer, "}");
}

static void write_set(const struct writer *writer, size_t index)
{
    const struct step *set = &writer->exported->test->launch.steps.items[index];
    const size_t size = set->spec_value.size;
    host_line(writer, "cl_u%s value%zu = 0x%0*" PRIx64 ";",
              size == 1   ? "char"
              : size == 2 ? "short"
              : size == 4 ? "int"
                          : "long",
              index, (int)(2 * size), load_little_endian(set->spec_value.data, size));
    host_line(writer, "error = clSetProgramSpecializationConstant(%s, %u, %zu, &value%zu);",
              program_variable(writer, set->program), set->spec_id, size, index);
    host_check(writer, "clSetProgramSpecializationConstant");
    host_line(writer, "memset(&value%zu, 0x%02x, %zu); // the driver has a copy", index,
              POISON_STALE, size);
}

static bool write_source(const struct writer *writer, size_t index, struct error *error)
{
    const char *source = lower_to_source(writer->arena, writer->exported->test, index, error);
    if (!source)
        return false;
    host_line(writer, "const char *source%zu =", index);
    const struct strings lines = split_lines(writer->arena, source);
    for (size_t i = 0; i < lines.count; i++)
        host_line(writer, "    %s%s",
                  c_string(writer->arena, arena_format(writer->arena, "%s\n", lines.items[i])),
                  i + 1 == lines.count ? ";" : "");
    host_line(writer, "%s = clCreateProgramWithSource(context, 1, &source%zu, NULL, &error);",
              program_variable(writer, writer->exported->test->launch.steps.items[index].program),
              index);
    host_check(writer, "clCreateProgramWithSource");
    return true;
}

static void write_release(const struct writer *writer, const char *program)
{
    host_line(writer, "error = clReleaseProgram(%s);", program);
    host_check(writer, "clReleaseProgram");
}

// `*linked` names the executable that the program's last link made, or is NULL.
static bool write_build(const struct writer *writer, size_t index, const char **linked,
                        struct error *error)
{
    const struct step *build = &writer->exported->test->launch.steps.items[index];
    const char *program = program_variable(writer, build->program);
    const bool is_newer =
        writer->dialect->route == ROUTE_SOURCE && case_needs_opencl_c_2(writer->exported->test);
    const struct original_source *source =
        writer->dialect->route == ROUTE_SOURCE ? writer->exported->test->source : NULL;
    const char *options =
        c_string(writer->arena, source_build_options(writer->arena, source, build->options));
    if (is_newer)
        options = arena_format(
            writer->arena,
            "opencl_major(device) == 2 ? %s \" -cl-std=CL2.0\" : %s \" -cl-std=CL3.0\"", options,
            options);
    if (*linked)
        write_release(writer, *linked);
    *linked = build->links ? executable_variable(writer, index) : NULL;
    if (writer->dialect->route == ROUTE_SOURCE && !write_source(writer, index, error))
        return false;
    if (!build->links) {
        host_line(writer, "error = build_program(%s, device, %s);", program, options);
        host_check(writer, "clBuildProgram");
        return true;
    }
    host_line(writer, "error = clCompileProgram(%s, 1, &device, %s, 0, NULL, NULL, NULL, NULL);",
              program, options);
    host_check(writer, "clCompileProgram");
    host_line(writer, "const cl_program input%zu = %s;", index, program);
    host_line(writer, "cl_program %s =", *linked);
    host_line(writer,
              "    clLinkProgram(context, 1, &device, \"\", 1, &input%zu, NULL, NULL, &error);",
              index);
    host_check(writer, "clLinkProgram");
    return true;
}

// As the worker does, for drivers that compile late.
static void write_compile_kernels(const struct writer *outer, size_t index)
{
    const struct test_case *test = outer->exported->test;
    const char *program = executable_variable(outer, index);
    const struct writer block = open_block(outer);
    for (size_t i = 0; i < test->module.code.count; i++) {
        if (test->module.code.items[i].op != SpvOpEntryPoint)
            continue;
        const char *name = instruction_string(&test->module.code.items[i], 2);
        if (outer->dialect->route == ROUTE_SOURCE)
            name = source_kernel_name(outer->arena, test, name);
        host_line(&block, "cl_kernel kernel%zu = clCreateKernel(%s, %s, &error);", i, program,
                  c_string(outer->arena, name));
        host_line(&block, "if (kernel%zu) error = clReleaseKernel(kernel%zu);", i, i);
        host_line(&block, "if (error == CL_INVALID_KERNEL_NAME) error = CL_SUCCESS;");
        host_check(&block, "clCreateKernel");
    }
    host_line(&block, "size_t binary_size = 0;");
    host_line(&block, "error = clGetProgramInfo(%s, CL_PROGRAM_BINARY_SIZES, sizeof(binary_size),",
              program);
    host_line(&block, "                         &binary_size, NULL);");
    host_check(&block, "clGetProgramInfo");
    host_line(outer, "}");
}

static void write_new_program(const struct writer *writer, uint32_t program)
{
    const bool is_il = writer->dialect->route == ROUTE_IL;
    host_line(writer, "cl_program %s = %s;", program_variable(writer, program),
              is_il ? writer->dialect->new_program : "NULL");
    if (is_il)
        host_check(writer, "clCreateProgramWithIL");
}

bool write_host_code(struct text *code, const char *indent, const struct exported *exported,
                     const struct dialect *dialect, struct error *error)
{
    const struct writer writer = {code, code->arena, indent, exported, dialect};
    const struct launch *launch = &exported->test->launch;
    bool exists[MAX_PROGRAMS] = {true};
    const char *linked[MAX_PROGRAMS] = {0};
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        if (step->kind != STEP_BUILD && step->kind != STEP_RUN && dialect->route == ROUTE_SOURCE)
            continue;
        text_add(code, "\n");
        if (!exists[step->program])
            write_new_program(&writer, step->program);
        exists[step->program] = true;
        if (step->kind == STEP_SET)
            write_set(&writer, s);
        else if (step->kind == STEP_REFUSED_SET)
            write_refusal(&writer, "clSetProgramSpecializationConstant",
                          program_variable(&writer, step->program), step->refusals.items, NULL);
        else if (step->kind == STEP_RUN)
            write_run(&writer, s);
        else if (!write_build(&writer, s, &linked[step->program], error))
            return false;
        if (step->compiles_kernels)
            write_compile_kernels(&writer, s);
    }
    for (uint32_t p = 0; p < MAX_PROGRAMS; p++) {
        if (linked[p])
            write_release(&writer, linked[p]);
        if (exists[p] && p > 0)
            write_release(&writer, program_variable(&writer, p));
    }
    return true;
}

bool host_code_is_too_long(const struct exported *exported)
{
    const size_t most_bytes = 1 << 20;
    struct arena arena = {0};
    struct text code = text_new(&arena);
    struct error only_for_source;
    write_host_code(&code, "", exported, &(struct dialect){"", "", false, ROUTE_IL, "", ""},
                    &only_for_source);
    arena_free(&arena);
    return code.length > most_bytes;
}
