// One run as host code: its kernel object, its launch, and what it releases.
#include "case/svm.h"
#include "corpus/export/host_writer.h"
#include "runner/source/lower.h"

// The variables of a kernel object that several runs share outlive a run's block. They are named
// after the step that made them.
const char *kernel_variable(const struct writer *writer, const struct step *run)
{
    const struct launch *launch = &writer->exported->test->launch;
    const struct step *first = launch->steps.items;
    while (launch_earlier_use(launch, (size_t)(run - first)))
        run = launch_earlier_use(launch, (size_t)(run - first));
    return run->object ? arena_format(writer->arena, "kernel%td", run - first) : "kernel";
}

const char *buffer_variable(const struct writer *writer, const struct step *run, size_t index)
{
    const struct launch *launch = &writer->exported->test->launch;
    const struct step *first = launch->steps.items;
    while (run->arguments.items[index].is_kept)
        run = launch_earlier_use(launch, (size_t)(run - first));
    return run->object ? arena_format(writer->arena, "buffer%td_%zu", run - first, index)
                       : arena_format(writer->arena, "buffer%zu", index);
}

const char *declared_variable(const struct writer *writer, const struct step *run, const char *type,
                              const char *name)
{
    return run->object ? name : arena_format(writer->arena, "%s %s", type, name);
}

static void write_sizes(const struct writer *writer, const char *name, const size_t *sizes,
                        size_t count)
{
    struct text list = text_new(writer->arena);
    for (size_t d = 0; d < count; d++)
        text_add(&list, "%s%zu%s", d ? ", " : "", sizes[d], sizes[d] > INT32_MAX ? "u" : "");
    host_line(writer, "const size_t %s[] = { %s };", name, list.data);
}

static void write_enqueue(const struct writer *writer, const struct step *run, const char *kernel)
{
    const char *local = run->local[0] ? "local_size" : "NULL";
    // A checkout keeps the run_kernel() of its first export, which takes no offset.
    if (step_has_offset(run)) {
        write_sizes(writer, "global_offset", run->offset, run->dimensions);
        host_line(writer, "error = clEnqueueNDRangeKernel(queue, %s, %zu, global_offset,", kernel,
                  run->dimensions);
        host_line(writer, "                               global_size, %s, 0, NULL, NULL);", local);
        host_line(writer, "if (error == CL_SUCCESS) error = clFinish(queue);");
    } else {
        host_line(writer, "error = run_kernel(queue, %s, %zu, global_size, %s);", kernel,
                  run->dimensions, local);
    }
}

static void declare_shared(const struct writer *writer, const struct step *run, bool is_new)
{
    if (is_new)
        host_line(writer, "cl_kernel %s = NULL;", kernel_variable(writer, run));
    for (size_t a = 0; a < run->arguments.count; a++)
        if (run->arguments.items[a].kind == ARGUMENT_BUFFER && !run->arguments.items[a].is_kept)
            host_line(writer, "%s %s = NULL;", run->arguments.items[a].is_svm ? "void*" : "cl_mem",
                      buffer_variable(writer, run, a));
}

static void release_buffer(const struct writer *writer, const struct step *run, size_t index)
{
    if (run->arguments.items[index].is_svm)
        host_line(writer, "clSVMFree(context, %s);", buffer_variable(writer, run, index));
    if (run->arguments.items[index].kind != ARGUMENT_BUFFER || run->arguments.items[index].is_svm)
        return;
    host_line(writer, "error = clReleaseMemObject(%s);", buffer_variable(writer, run, index));
    host_check(writer, "clReleaseMemObject");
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
        host_line(writer, "error = clReleaseKernel(%s);", kernel_variable(writer, run));
        host_check(writer, "clReleaseKernel");
    }
    for (size_t a = releases_all ? 0 : step_parameter_count(run); a < run->arguments.count; a++)
        release_buffer(writer, run, a);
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
    const char *kernel = kernel_variable(writer, run);
    const char *name = writer->dialect->route == ROUTE_IL
                           ? run->kernel
                           : source_kernel_name(writer->arena, test, run->kernel);
    if (is_new) {
        host_line(writer, "%s = clCreateKernel(%s, %s, &error);",
                  declared_variable(writer, run, writer->dialect->kernel_type, kernel),
                  executable_variable(writer, index), c_string(writer->arena, name));
        host_check(writer, "clCreateKernel");
    }
    write_arguments(writer, run);
    text_add(writer->code, "\n");
    write_sizes(writer, "global_size", run->global, run->dimensions);
    if (run->local[0]) {
        write_sizes(writer, "local_size", run->local, run->dimensions);
        host_line(writer, "if (!takes_work_group(%s, device, %zu, local_size))", kernel,
                  run->dimensions);
        host_line(writer, "    return skip(\"a larger work-group\");");
    }
    if (HAS_FEATURE(case_features(writer->exported->test), FEATURE_LOCAL_MEMORY)) {
        host_line(writer, "if (!has_local_memory(%s, device))", kernel);
        host_line(writer, "    return skip(\"more local memory\");");
    }
    if (writer->exported->checks_text)
        host_line(writer, "start_capture();");
    write_enqueue(writer, run, kernel);
    if (writer->exported->checks_text)
        write_text_check(writer, index);
    host_check(writer, "Running the kernel");
    const struct reference *reference = &writer->exported->reference;
    for (size_t a = 0; a < reference->arguments.count; a++)
        if (reference->arguments.items[a].step == index && reference->arguments.items[a].is_buffer)
            write_comparisons(writer, &reference->arguments.items[a]);
    write_releases(writer, index);
    host_line(outer, "}");
}
