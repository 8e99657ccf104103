// A run's arguments as host code. Offsets are written out, so that a reader can check them and no
// host compiler's layout matters.
#include "case/svm.h"
#include "corpus/export/host_writer.h"

static void write_values(const struct writer *writer, size_t index, const struct argument *argument,
                         const struct type *type)
{
    const bool is_buffer = argument->kind == ARGUMENT_BUFFER;
    const struct bytes bytes = argument_bytes(writer->arena, argument, type);
    const size_t given = is_buffer ? argument->value.children.count : 1;
    struct text comment = text_new(writer->arena);
    text_add(&comment, "%s %zu: ", argument->is_svm ? "SVM buffer" : "Argument", index);
    if (is_buffer)
        text_add(&comment, "a buffer of %zu x ", argument->count);
    type_describe(&comment, type);
    add_c_comment(writer->code, writer->indent, comment.data);
    host_line(writer, "alignas(128) static cl_uchar arg%zu[%zu%s];", index, bytes.size,
              is_buffer ? " + GUARD_SIZE" : "");
    if (given == 0 || type->leaf_bytes < type->size)
        host_line(writer, "memset(arg%zu, 0x%02x, %zu);", index,
                  given ? POISON_PADDING : POISON_UNWRITTEN, bytes.size);
    for (size_t i = 0; i < given * type->leaves; i++) {
        const struct leaf leaf = type_leaf(type, i);
        struct text value = text_new(writer->arena);
        const uint64_t bits = load_little_endian(bytes.data + leaf.offset, leaf.type->size);
        write_scalar(&value, bits, leaf.type, NOTATION_BITS);
        struct text path = text_new(writer->arena);
        type_describe_path(&path, type, leaf.offset % type->size);
        if (leaf.type->kind == TYPE_FLOAT) {
            text_add(&path, "%s", path.length ? " = " : "");
            write_float(&path, bits, leaf.type->bits);
        }
        host_line(writer, "put(arg%zu, %zu, %zu, %s);%s%s", index, leaf.offset, leaf.type->size,
                  value.data, path.length ? " // " : "", path.data);
    }
    if (given > 0 && given * type->size < bytes.size)
        host_line(writer, "repeat(arg%zu, %zu, %zu);", index, given * type->size, bytes.size);
}

static void write_buffer(const struct writer *writer, const struct step *run, size_t index,
                         size_t size)
{
    const char *name = buffer_variable(writer, run, index);
    if (run->arguments.items[index].is_kept) {
        host_line(writer, "memset(arg%zu + %zu, GUARD_BYTE, GUARD_SIZE);", index, size);
        host_line(writer, "error = clEnqueueWriteBuffer(queue, %s, CL_TRUE, 0,", name);
        host_line(writer, "                             sizeof(arg%zu), arg%zu, 0, NULL, NULL);",
                  index, index);
        host_check(writer, "clEnqueueWriteBuffer");
        return;
    }
    host_line(writer, "%s = create_buffer(context, arg%zu, %zu, &error);",
              declared_variable(writer, run, writer->dialect->memory_type, name), index, size);
    host_check(writer, "clCreateBuffer");
    host_line(writer, "error = clSetKernelArg(%s, %zu, sizeof(cl_mem), &%s);",
              kernel_variable(writer, run), index, name);
    host_check(writer, "clSetKernelArg");
}

static void write_svm_buffer(const struct writer *writer, const struct step *run, size_t index)
{
    const struct argument *buffer = &run->arguments.items[index];
    const struct type *type = case_argument_type(writer->exported->test, run, index);
    const char *name = buffer_variable(writer, run, index);
    text_add(writer->code, "\n");
    write_values(writer, index, buffer, type);
    if (!buffer->is_kept) {
        host_line(writer, "%s = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(arg%zu), 0);",
                  declared_variable(writer, run, "void*", name), index);
        host_line(writer, "if (!%s) return skip(\"more shared virtual memory\");", name);
    }
    host_line(writer, "error = fill_svm(queue, %s, arg%zu, %zu);", name, index,
              argument_size(buffer, type));
    host_check(writer, "clEnqueueSVMMemcpy");
}

// Each pointer holds its offset so far.
static void write_addresses(const struct writer *writer, const struct step *run, size_t index)
{
    const struct svm_pointers pointers = svm_pointers(writer->arena, writer->exported->test, run);
    for (size_t p = 0; p < pointers.count; p++) {
        const struct svm_pointer *at = &pointers.items[p];
        if (at->argument == index)
            host_line(writer, "put(arg%zu, %zu, %zu, (size_t)%s + get(arg%zu, %zu, %zu));", index,
                      at->offset, at->type->size, buffer_variable(writer, run, at->leaf->target),
                      index, at->offset, at->type->size);
    }
}

static void write_svm_list(const struct writer *writer, const struct step *run)
{
    struct text list = text_new(writer->arena);
    bool has_new = false;
    for (size_t a = step_parameter_count(run); a < run->arguments.count; a++) {
        text_add(&list, "%s%s", list.length ? ", " : "", buffer_variable(writer, run, a));
        has_new |= !run->arguments.items[a].is_kept;
    }
    if (!has_new)
        return;
    text_add(writer->code, "\n");
    host_line(writer, "void* svm_buffers[] = { %s };", list.data);
    host_line(writer, "error = clSetKernelExecInfo(%s, CL_KERNEL_EXEC_INFO_SVM_PTRS,",
              kernel_variable(writer, run));
    host_line(writer, "                            sizeof(svm_buffers), svm_buffers);");
    host_check(writer, "clSetKernelExecInfo");
}

static void write_argument(const struct writer *writer, const struct step *run, size_t index)
{
    const struct argument *argument = &run->arguments.items[index];
    const struct type *type = case_argument_type(writer->exported->test, run, index);
    const size_t size = argument_size(argument, type);
    const bool is_value = argument->kind == ARGUMENT_VALUE;
    text_add(writer->code, "\n");
    if (argument->is_kept)
        host_line(writer, "// Argument %zu is not set again.", index);
    if (argument->kind == ARGUMENT_BUFFER || (is_value && !argument->is_kept))
        write_values(writer, index, argument, type);
    if (argument->kind == ARGUMENT_BUFFER) {
        write_buffer(writer, run, index, size);
    } else if (!argument->is_kept) {
        write_addresses(writer, run, index);
        host_line(writer, "error = clSetKernelArg(%s, %zu, %zu, %s);", kernel_variable(writer, run),
                  index, size, is_value ? arena_format(writer->arena, "arg%zu", index) : "NULL");
        host_check(writer, "clSetKernelArg");
        if (is_value)
            host_line(writer, "memset(arg%zu, 0x%02x, %zu); // the driver has a copy", index,
                      POISON_STALE, size);
    }
}

void write_arguments(const struct writer *writer, const struct step *run)
{
    for (size_t a = step_parameter_count(run); a < run->arguments.count; a++)
        write_svm_buffer(writer, run, a);
    for (size_t a = 0; a < step_parameter_count(run); a++)
        write_argument(writer, run, a);
    write_svm_list(writer, run);
    for (size_t r = 0; r < run->refusals.count; r++) {
        const struct refusal *refusal = &run->refusals.items[r];
        const bool is_buffer = refusal->mistake == MISTAKE_ARGUMENT_SIZE &&
                               run->arguments.items[refusal->target].kind == ARGUMENT_BUFFER;
        text_add(writer->code, "\n");
        write_refusal(writer, "clSetKernelArg", kernel_variable(writer, run), refusal,
                      is_buffer ? buffer_variable(writer, run, refusal->target) : NULL);
    }
}
