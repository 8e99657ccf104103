// A launch as host code. Offsets and expected values are written out, so that a reader can check
// them and no host compiler's layout matters.
#include "case/floats.h"
#include "corpus/export/export.h"
#include "oracle/explain.h"
#include "runner/source/lower.h"

#include <inttypes.h>

struct writer {
    struct text *code;
    struct arena *arena;
    const char *indent;
    const struct exported *exported;
    const struct dialect *dialect;
};

static void line(const struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static void line(const struct writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_add(writer->code, "%s", writer->indent);
    text_add_va(writer->code, format, arguments);
    text_add(writer->code, "\n");
    va_end(arguments);
}

static void check(const struct writer *writer, const char *function)
{
    line(writer, "test_error(error, \"%s failed\");", function);
}

static struct writer open_block(const struct writer *writer)
{
    line(writer, "{");
    struct writer inner = *writer;
    inner.indent = arena_format(writer->arena, "%s    ", writer->indent);
    return inner;
}

static void write_values(const struct writer *writer, size_t index, const struct argument *argument,
                         const struct type *type)
{
    const bool is_buffer = argument->kind == ARGUMENT_BUFFER;
    const struct bytes bytes = argument_bytes(writer->arena, argument, type);
    const size_t given = is_buffer ? argument->value.children.count : 1;
    struct text comment = text_new(writer->arena);
    text_add(&comment, "Argument %zu: ", index);
    if (is_buffer)
        text_add(&comment, "a buffer of %zu x ", argument->count);
    type_describe(&comment, type);
    add_c_comment(writer->code, writer->indent, comment.data);
    line(writer, "alignas(128) static cl_uchar arg%zu[%zu%s];", index, bytes.size,
         is_buffer ? " + GUARD_SIZE" : "");
    if (given == 0 || type->leaf_bytes < type->size)
        line(writer, "memset(arg%zu, 0x%02x, %zu);", index,
             given ? POISON_PADDING : POISON_UNWRITTEN, bytes.size);
    for (size_t i = 0; i < given * type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        struct text value = text_new(writer->arena);
        write_scalar(&value, load_little_endian(bytes.data + leaf.offset, leaf.type->size),
                     leaf.type);
        struct text path = text_new(writer->arena);
        type_describe_path(&path, type, leaf.offset % type->size);
        line(writer, "put(arg%zu, %zu, %zu, %s);%s%s", index, leaf.offset, leaf.type->size,
             value.data, path.length ? " // " : "", path.data);
    }
    if (given > 0 && given * type->size < bytes.size)
        line(writer, "repeat(arg%zu, %zu, %zu);", index, given * type->size, bytes.size);
}

static void write_argument(const struct writer *writer, const struct step *run, size_t index)
{
    const struct argument *argument = &run->arguments.items[index];
    const struct type *type = case_argument_type(writer->exported->test, run, index);
    const size_t size = argument_size(argument, type);
    text_add(writer->code, "\n");
    if (argument->kind != ARGUMENT_LOCAL)
        write_values(writer, index, argument, type);
    if (argument->kind == ARGUMENT_BUFFER) {
        line(writer, "%s buffer%zu = create_buffer(context, arg%zu, %zu, &error);",
             writer->dialect->memory_type, index, index, size);
        check(writer, "clCreateBuffer");
        line(writer, "error = clSetKernelArg(kernel, %zu, sizeof(cl_mem), &buffer%zu);", index,
             index);
    } else {
        line(writer, "error = clSetKernelArg(kernel, %zu, %zu, %s);", index, size,
             argument->kind == ARGUMENT_LOCAL ? "NULL"
                                              : arena_format(writer->arena, "arg%zu", index));
    }
    check(writer, "clSetKernelArg");
}

static bool is_special(struct leaf leaf, uint64_t bits)
{
    return leaf.type->kind == TYPE_FLOAT &&
           (float_is_nan(bits, leaf.type->bits) || float_may_be_flushed(bits, leaf.type->bits));
}

static void write_unchanged(const struct writer *writer, size_t index, size_t start, size_t end)
{
    if (end > start)
        line(writer, "failures += expect_unchanged(result%zu, arg%zu, %zu, %zu, \"argument %zu\");",
             index, index, start, end - start, index);
}

static void write_comparisons(const struct writer *writer, const struct traced_argument *buffer)
{
    const size_t index = buffer->argument;
    text_add(writer->code, "\n");
    line(writer, "static cl_uchar result%zu[sizeof(arg%zu)];", index, index);
    line(writer, "error = clEnqueueReadBuffer(queue, buffer%zu, CL_TRUE, 0,", index);
    line(writer, "                            sizeof(result%zu), result%zu, 0, NULL, NULL);", index,
         index);
    check(writer, "clEnqueueReadBuffer");
    // A run of leaves that the kernel leaves alone is one comparison.
    size_t start = 0;
    size_t end = 0;
    for (size_t i = 0; i < buffer->size / buffer->type->size * buffer->type->leaves; i++) {
        const struct leaf leaf = type_leaf(buffer->type, i);
        if (!leaf_is_defined(buffer, leaf))
            continue;
        const uint64_t bits = load_little_endian(buffer->bytes + leaf.offset, leaf.type->size);
        bool is_unchanged = !is_special(leaf, bits);
        for (size_t at = leaf.offset; at < leaf.offset + leaf.type->size; at++)
            is_unchanged &= buffer->tags[at] == buffer->first_tag + at;
        if (!is_unchanged || leaf.offset != end) {
            write_unchanged(writer, index, start, end);
            start = is_unchanged ? leaf.offset : leaf.offset + leaf.type->size;
        }
        end = leaf.offset + leaf.type->size;
        if (is_unchanged)
            continue;
        struct text value = text_new(writer->arena);
        write_scalar(&value, bits, leaf.type);
        line(writer, "failures += expect%s(result%zu, %zu, %zu, %s,",
             is_special(leaf, bits) ? "_special" : "", index, leaf.offset, leaf.type->size,
             value.data);
        line(writer, "                   %s);",
             c_string(writer->arena,
                      explain_leaf(writer->arena, writer->exported->test,
                                   &writer->exported->reference, buffer, leaf.offset)));
    }
    write_unchanged(writer, index, start, end);
    line(writer, "failures += expect_unchanged(result%zu, arg%zu, %zu, GUARD_SIZE,", index, index,
         buffer->size);
    line(writer, "                             \"past the end of argument %zu\");", index);
    if (writer->dialect->releases) {
        line(writer, "error = clReleaseMemObject(buffer%zu);", index);
        check(writer, "clReleaseMemObject");
    }
}

static void write_sizes(const struct writer *writer, const char *name, const size_t *sizes,
                        size_t count)
{
    struct text list = text_new(writer->arena);
    for (size_t d = 0; d < count; d++)
        text_add(&list, "%s%zu", d ? ", " : "", sizes[d]);
    line(writer, "const size_t %s_size[] = { %s };", name, list.data);
}

static void write_run(const struct writer *outer, size_t index)
{
    const struct test_case *test = outer->exported->test;
    const struct step *run = &test->launch.steps.items[index];
    const struct writer block = open_block(outer);
    const struct writer *writer = &block;
    const char *name = writer->dialect->route == ROUTE_IL
                           ? run->kernel
                           : source_kernel_name(writer->arena, test, run->kernel);
    line(writer, "%s kernel = clCreateKernel(program, %s, &error);", writer->dialect->kernel_type,
         c_string(writer->arena, name));
    check(writer, "clCreateKernel");
    for (size_t a = 0; a < run->arguments.count; a++)
        write_argument(writer, run, a);
    text_add(writer->code, "\n");
    write_sizes(writer, "global", run->global, run->dimensions);
    if (run->local[0])
        write_sizes(writer, "local", run->local, run->dimensions);
    if (run->local[0]) {
        line(writer, "if (!takes_work_group(kernel, device, %zu, local_size))", run->dimensions);
        line(writer, "    return skip(\"a larger work-group\");");
    }
    line(writer, "error = run_kernel(queue, kernel, %zu, global_size, %s);", run->dimensions,
         run->local[0] ? "local_size" : "NULL");
    check(writer, "Running the kernel");
    const struct reference *reference = &writer->exported->reference;
    for (size_t a = 0; a < reference->arguments.count; a++)
        if (reference->arguments.items[a].step == index && reference->arguments.items[a].is_buffer)
            write_comparisons(writer, &reference->arguments.items[a]);
    if (writer->dialect->releases) {
        line(writer, "error = clReleaseKernel(kernel);");
        check(writer, "clReleaseKernel");
    }
    line(outer, "}");
}

static void write_set(const struct writer *writer, size_t index)
{
    const struct step *set = &writer->exported->test->launch.steps.items[index];
    const size_t size = set->spec_value.size;
    line(writer, "const cl_u%s value%zu = 0x%0*" PRIx64 ";",
         size == 1   ? "char"
         : size == 2 ? "short"
         : size == 4 ? "int"
                     : "long",
         index, (int)(2 * size), load_little_endian(set->spec_value.data, size));
    line(writer, "error = clSetProgramSpecializationConstant(program, %u, %zu, &value%zu);",
         set->spec_id, size, index);
    check(writer, "clSetProgramSpecializationConstant");
}

static bool write_source(const struct writer *writer, size_t index, struct error *error)
{
    const char *source = lower_to_source(writer->arena, writer->exported->test, index, error);
    if (!source)
        return false;
    line(writer, "const char *source%zu =", index);
    const struct strings lines = split_lines(writer->arena, source);
    for (size_t i = 0; i < lines.count; i++)
        line(writer, "    %s%s",
             c_string(writer->arena, arena_format(writer->arena, "%s\n", lines.items[i])),
             i + 1 == lines.count ? ";" : "");
    line(writer, "program = clCreateProgramWithSource(context, 1, &source%zu, NULL, &error);",
         index);
    check(writer, "clCreateProgramWithSource");
    return true;
}

bool write_host_code(struct text *code, const char *indent, const struct exported *exported,
                     const struct dialect *dialect, struct error *error)
{
    const struct writer writer = {code, code->arena, indent, exported, dialect};
    const struct launch *launch = &exported->test->launch;
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct step *step = &launch->steps.items[s];
        if (step->kind == STEP_SET && dialect->route == ROUTE_SOURCE)
            continue;
        text_add(code, "\n");
        if (step->kind == STEP_SET) {
            write_set(&writer, s);
        } else if (step->kind == STEP_RUN) {
            write_run(&writer, s);
        } else {
            if (dialect->route == ROUTE_SOURCE && !write_source(&writer, s, error))
                return false;
            line(&writer, "error = build_program(program, device, %s);",
                 c_string(code->arena, step->options));
            check(&writer, "clBuildProgram");
        }
    }
    return true;
}

bool host_code_is_too_long(const struct exported *exported)
{
    const size_t most_bytes = 1 << 20;
    struct arena arena = {0};
    struct text code = text_new(&arena);
    struct error only_for_source;
    write_host_code(&code, "", exported, &(struct dialect){"", "", false, ROUTE_IL},
                    &only_for_source);
    arena_free(&arena);
    return code.length > most_bytes;
}
