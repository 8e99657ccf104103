// One run as host code. Offsets and expected values are written out, so that a reader can check
// them and no host compiler's layout matters.
#include "case/floats.h"
#include "case/svm.h"
#include "corpus/export/host_writer.h"
#include "oracle/explain.h"
#include "runner/source/lower.h"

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
    line(writer, "alignas(128) static cl_uchar arg%zu[%zu%s];", index, bytes.size,
         is_buffer ? " + GUARD_SIZE" : "");
    if (given == 0 || type->leaf_bytes < type->size)
        line(writer, "memset(arg%zu, 0x%02x, %zu);", index,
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
        line(writer, "put(arg%zu, %zu, %zu, %s);%s%s", index, leaf.offset, leaf.type->size,
             value.data, path.length ? " // " : "", path.data);
    }
    if (given > 0 && given * type->size < bytes.size)
        line(writer, "repeat(arg%zu, %zu, %zu);", index, given * type->size, bytes.size);
}

// The variables of a kernel object that several runs share outlive a run's block. They are named
// after the step that made them.
static const char *kernel_name(const struct writer *writer, const struct step *run)
{
    const struct launch *launch = &writer->exported->test->launch;
    const struct step *first = launch->steps.items;
    while (launch_earlier_use(launch, (size_t)(run - first)))
        run = launch_earlier_use(launch, (size_t)(run - first));
    return run->object ? arena_format(writer->arena, "kernel%td", run - first) : "kernel";
}

static const char *buffer_name(const struct writer *writer, const struct step *run, size_t index)
{
    const struct launch *launch = &writer->exported->test->launch;
    const struct step *first = launch->steps.items;
    while (run->arguments.items[index].is_kept)
        run = launch_earlier_use(launch, (size_t)(run - first));
    return run->object ? arena_format(writer->arena, "buffer%td_%zu", run - first, index)
                       : arena_format(writer->arena, "buffer%zu", index);
}

static const char *declared(const struct writer *writer, const struct step *run, const char *type,
                            const char *name)
{
    return run->object ? name : arena_format(writer->arena, "%s %s", type, name);
}

static void write_buffer(const struct writer *writer, const struct step *run, size_t index,
                         size_t size)
{
    const char *name = buffer_name(writer, run, index);
    if (run->arguments.items[index].is_kept) {
        line(writer, "memset(arg%zu + %zu, GUARD_BYTE, GUARD_SIZE);", index, size);
        line(writer, "error = clEnqueueWriteBuffer(queue, %s, CL_TRUE, 0,", name);
        line(writer, "                             sizeof(arg%zu), arg%zu, 0, NULL, NULL);", index,
             index);
        check(writer, "clEnqueueWriteBuffer");
        return;
    }
    line(writer, "%s = create_buffer(context, arg%zu, %zu, &error);",
         declared(writer, run, writer->dialect->memory_type, name), index, size);
    check(writer, "clCreateBuffer");
    line(writer, "error = clSetKernelArg(%s, %zu, sizeof(cl_mem), &%s);", kernel_name(writer, run),
         index, name);
    check(writer, "clSetKernelArg");
}

static void write_svm_buffer(const struct writer *writer, const struct step *run, size_t index)
{
    const struct argument *buffer = &run->arguments.items[index];
    const struct type *type = case_argument_type(writer->exported->test, run, index);
    const char *name = buffer_name(writer, run, index);
    text_add(writer->code, "\n");
    write_values(writer, index, buffer, type);
    if (!buffer->is_kept) {
        line(writer, "%s = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(arg%zu), 0);",
             declared(writer, run, "void*", name), index);
        line(writer, "if (!%s) return skip(\"more shared virtual memory\");", name);
    }
    line(writer, "error = fill_svm(queue, %s, arg%zu, %zu);", name, index,
         argument_size(buffer, type));
    check(writer, "clEnqueueSVMMemcpy");
}

// Each pointer holds its offset so far.
static void write_addresses(const struct writer *writer, const struct step *run, size_t index)
{
    const struct svm_pointers pointers = svm_pointers(writer->arena, writer->exported->test, run);
    for (size_t p = 0; p < pointers.count; p++) {
        const struct svm_pointer *at = &pointers.items[p];
        if (at->argument == index)
            line(writer, "put(arg%zu, %zu, %zu, (size_t)%s + get(arg%zu, %zu, %zu));", index,
                 at->offset, at->type->size, buffer_name(writer, run, at->leaf->target), index,
                 at->offset, at->type->size);
    }
}

static void write_svm_list(const struct writer *writer, const struct step *run)
{
    struct text list = text_new(writer->arena);
    bool has_new = false;
    for (size_t a = step_parameter_count(run); a < run->arguments.count; a++) {
        text_add(&list, "%s%s", list.length ? ", " : "", buffer_name(writer, run, a));
        has_new |= !run->arguments.items[a].is_kept;
    }
    if (!has_new)
        return;
    text_add(writer->code, "\n");
    line(writer, "void* svm_buffers[] = { %s };", list.data);
    line(writer, "error = clSetKernelExecInfo(%s, CL_KERNEL_EXEC_INFO_SVM_PTRS,",
         kernel_name(writer, run));
    line(writer, "                            sizeof(svm_buffers), svm_buffers);");
    check(writer, "clSetKernelExecInfo");
}

static void write_argument(const struct writer *writer, const struct step *run, size_t index)
{
    const struct argument *argument = &run->arguments.items[index];
    const struct type *type = case_argument_type(writer->exported->test, run, index);
    const size_t size = argument_size(argument, type);
    const bool is_value = argument->kind == ARGUMENT_VALUE;
    text_add(writer->code, "\n");
    if (argument->is_kept)
        line(writer, "// Argument %zu is not set again.", index);
    if (argument->kind == ARGUMENT_BUFFER || (is_value && !argument->is_kept))
        write_values(writer, index, argument, type);
    if (argument->kind == ARGUMENT_BUFFER) {
        write_buffer(writer, run, index, size);
    } else if (!argument->is_kept) {
        write_addresses(writer, run, index);
        line(writer, "error = clSetKernelArg(%s, %zu, %zu, %s);", kernel_name(writer, run), index,
             size, is_value ? arena_format(writer->arena, "arg%zu", index) : "NULL");
        check(writer, "clSetKernelArg");
        if (is_value)
            line(writer, "memset(arg%zu, 0x%02x, %zu); // the driver has a copy", index,
                 POISON_STALE, size);
    }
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

static void write_range(const struct writer *writer, const struct traced_argument *buffer,
                        struct leaf leaf)
{
    const struct float_range *range = leaf_range(buffer, leaf);
    struct text ends = text_new(writer->arena);
    write_scalar(&ends, float_nearest(range->low, range->width), leaf.type, NOTATION_BITS);
    text_add(&ends, ", ");
    write_scalar(&ends, float_nearest(range->high, range->width), leaf.type, NOTATION_BITS);
    line(writer, "failures += expect_range(result%zu, %zu, %zu, %s, %d,", buffer->argument,
         leaf.offset, leaf.type->size, ends.data, range->may_be_nan);
    line(writer, "                         %s);",
         c_string(writer->arena, explain_leaf(writer->arena, writer->exported->test,
                                              &writer->exported->reference, buffer, leaf.offset)));
}

static bool is_assumed_id(const struct exported *exported, const struct traced_argument *buffer,
                          size_t offset)
{
    for (size_t i = 0; exported->assumes_sub_groups && i < exported->reference.stored_ids.count;
         i++) {
        const struct stored_id *id = &exported->reference.stored_ids.items[i];
        if (id->step == buffer->step && id->argument == buffer->argument && id->offset == offset &&
            !id->is_overwritten)
            return true;
    }
    return false;
}

static void write_read(const struct writer *writer, const struct step *run, size_t index)
{
    const char *name = buffer_name(writer, run, index);
    text_add(writer->code, "\n");
    line(writer, "static cl_uchar result%zu[sizeof(arg%zu)];", index, index);
    if (run->arguments.items[index].is_svm) {
        line(writer, "error = clEnqueueSVMMemcpy(queue, CL_TRUE, result%zu, %s,", index, name);
        line(writer, "                           sizeof(result%zu), 0, NULL, NULL);", index);
        check(writer, "clEnqueueSVMMemcpy");
        return;
    }
    line(writer, "error = clEnqueueReadBuffer(queue, %s, CL_TRUE, 0,", name);
    line(writer, "                            sizeof(result%zu), result%zu, 0, NULL, NULL);", index,
         index);
    check(writer, "clEnqueueReadBuffer");
}

static void write_comparisons(const struct writer *writer, const struct traced_argument *buffer)
{
    const size_t index = buffer->argument;
    write_read(writer, &writer->exported->test->launch.steps.items[buffer->step], index);
    if (writer->exported->backend == BACKEND_NO_RESULTS)
        return;
    // A run of leaves that the kernel leaves alone is one comparison.
    size_t start = 0;
    size_t end = 0;
    for (size_t i = 0; i < buffer->size / buffer->type->size * buffer->type->leaves; i++) {
        const struct leaf leaf = type_leaf(buffer->type, i);
        if (leaf_range(buffer, leaf))
            write_range(writer, buffer, leaf);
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
        write_scalar(&value, bits, leaf.type, NOTATION_BITS);
        if (is_assumed_id(writer->exported, buffer, leaf.offset)) {
            line(writer, "if (get(result%zu, %zu, %zu) != %s)", index, leaf.offset, leaf.type->size,
                 value.data);
            line(writer, "    return skip(\"the sub-groups of the reported driver\");");
            continue;
        }
        line(writer, "failures += expect%s(result%zu, %zu, %zu, %s,",
             is_special(leaf, bits)          ? "_special"
             : leaf.type->kind == TYPE_FLOAT ? "_float"
                                             : "",
             index, leaf.offset, leaf.type->size, value.data);
        line(writer, "                   %s);",
             c_string(writer->arena,
                      explain_leaf(writer->arena, writer->exported->test,
                                   &writer->exported->reference, buffer, leaf.offset)));
    }
    write_unchanged(writer, index, start, end);
    line(writer, "failures += expect_unchanged(result%zu, arg%zu, %zu, GUARD_SIZE,", index, index,
         buffer->size);
    line(writer, "                             \"past the end of argument %zu\");", index);
}

static void write_sizes(const struct writer *writer, const char *name, const size_t *sizes,
                        size_t count)
{
    struct text list = text_new(writer->arena);
    for (size_t d = 0; d < count; d++)
        text_add(&list, "%s%zu%s", d ? ", " : "", sizes[d], sizes[d] > INT32_MAX ? "u" : "");
    line(writer, "const size_t %s[] = { %s };", name, list.data);
}

static void write_enqueue(const struct writer *writer, const struct step *run, const char *kernel)
{
    const char *local = run->local[0] ? "local_size" : "NULL";
    // A checkout keeps the run_kernel() of its first export, which takes no offset.
    if (step_has_offset(run)) {
        write_sizes(writer, "global_offset", run->offset, run->dimensions);
        line(writer, "error = clEnqueueNDRangeKernel(queue, %s, %zu, global_offset,", kernel,
             run->dimensions);
        line(writer, "                               global_size, %s, 0, NULL, NULL);", local);
        line(writer, "if (error == CL_SUCCESS) error = clFinish(queue);");
    } else {
        line(writer, "error = run_kernel(queue, %s, %zu, global_size, %s);", kernel,
             run->dimensions, local);
    }
}

static void declare_shared(const struct writer *writer, const struct step *run, bool is_new)
{
    if (is_new)
        line(writer, "cl_kernel %s = NULL;", kernel_name(writer, run));
    for (size_t a = 0; a < run->arguments.count; a++)
        if (run->arguments.items[a].kind == ARGUMENT_BUFFER && !run->arguments.items[a].is_kept)
            line(writer, "%s %s = NULL;", run->arguments.items[a].is_svm ? "void*" : "cl_mem",
                 buffer_name(writer, run, a));
}

static void release_buffer(const struct writer *writer, const struct step *run, size_t index)
{
    if (run->arguments.items[index].is_svm)
        line(writer, "clSVMFree(context, %s);", buffer_name(writer, run, index));
    if (run->arguments.items[index].kind != ARGUMENT_BUFFER || run->arguments.items[index].is_svm)
        return;
    line(writer, "error = clReleaseMemObject(%s);", buffer_name(writer, run, index));
    check(writer, "clReleaseMemObject");
}

static void write_releases(const struct writer *writer, size_t index)
{
    const struct launch *launch = &writer->exported->test->launch;
    const struct step *run = &launch->steps.items[index];
    const struct step *earlier = launch_earlier_use(launch, index);
    for (size_t a = 0; earlier && a < run->arguments.count; a++)
        if (!run->arguments.items[a].is_kept)
            release_buffer(writer, earlier, a);
    if (launch_later_use(launch, index))
        return;
    // The suite's wrappers release all but SVM buffers.
    const bool releases_all = run->object || writer->dialect->releases;
    if (releases_all) {
        line(writer, "error = clReleaseKernel(%s);", kernel_name(writer, run));
        check(writer, "clReleaseKernel");
    }
    for (size_t a = releases_all ? 0 : step_parameter_count(run); a < run->arguments.count; a++)
        release_buffer(writer, run, a);
}

static void write_arguments(const struct writer *writer, const struct step *run)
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
        write_refusal(writer, "clSetKernelArg", kernel_name(writer, run), refusal,
                      is_buffer ? buffer_name(writer, run, refusal->target) : NULL);
    }
}

void write_run(const struct writer *outer, size_t index)
{
    const struct test_case *test = outer->exported->test;
    const struct step *run = &test->launch.steps.items[index];
    const bool is_new = !launch_earlier_use(&test->launch, index);
    if (run->object)
        declare_shared(outer, run, is_new);
    const struct writer block = open_block(outer);
    const struct writer *writer = &block;
    const char *kernel = kernel_name(writer, run);
    const char *name = writer->dialect->route == ROUTE_IL
                           ? run->kernel
                           : source_kernel_name(writer->arena, test, run->kernel);
    if (is_new) {
        line(writer, "%s = clCreateKernel(%s, %s, &error);",
             declared(writer, run, writer->dialect->kernel_type, kernel),
             executable_name(writer, index), c_string(writer->arena, name));
        check(writer, "clCreateKernel");
    }
    write_arguments(writer, run);
    text_add(writer->code, "\n");
    write_sizes(writer, "global_size", run->global, run->dimensions);
    if (run->local[0])
        write_sizes(writer, "local_size", run->local, run->dimensions);
    if (run->local[0]) {
        line(writer, "if (!takes_work_group(%s, device, %zu, local_size))", kernel,
             run->dimensions);
        line(writer, "    return skip(\"a larger work-group\");");
    }
    if (HAS_FEATURE(case_features(writer->exported->test), FEATURE_LOCAL_MEMORY)) {
        line(writer, "if (!has_local_memory(%s, device))", kernel);
        line(writer, "    return skip(\"more local memory\");");
    }
    if (writer->exported->checks_text)
        line(writer, "start_capture();");
    write_enqueue(writer, run, kernel);
    if (writer->exported->checks_text)
        write_text_check(writer, index);
    check(writer, "Running the kernel");
    const struct reference *reference = &writer->exported->reference;
    for (size_t a = 0; a < reference->arguments.count; a++)
        if (reference->arguments.items[a].step == index && reference->arguments.items[a].is_buffer)
            write_comparisons(writer, &reference->arguments.items[a]);
    write_releases(writer, index);
    line(outer, "}");
}
