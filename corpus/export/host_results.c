// The host code that reads a buffer back, and compares each value with the reference's.
#include "case/floats.h"
#include "corpus/export/host_writer.h"
#include "oracle/explain.h"

static bool is_special(struct leaf leaf, uint64_t bits)
{
    return leaf.type->kind == TYPE_FLOAT &&
           (float_is_nan(bits, leaf.type->bits) || float_may_be_flushed(bits, leaf.type->bits));
}

static void write_unchanged(const struct writer *writer, size_t index, size_t start, size_t end)
{
    if (end > start)
        host_line(writer,
                  "failures += expect_unchanged(result%zu, arg%zu, %zu, %zu, \"argument %zu\");",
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
    host_line(writer, "failures += expect_range(result%zu, %zu, %zu, %s, %d,", buffer->argument,
              leaf.offset, leaf.type->size, ends.data, range->may_be_nan);
    host_line(
        writer, "                         %s);",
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
    const char *name = buffer_variable(writer, run, index);
    text_add(writer->code, "\n");
    host_line(writer, "static cl_uchar result%zu[sizeof(arg%zu)];", index, index);
    if (run->arguments.items[index].is_svm) {
        host_line(writer, "error = clEnqueueSVMMemcpy(queue, CL_TRUE, result%zu, %s,", index, name);
        host_line(writer, "                           sizeof(result%zu), 0, NULL, NULL);", index);
        host_check(writer, "clEnqueueSVMMemcpy");
        return;
    }
    host_line(writer, "error = clEnqueueReadBuffer(queue, %s, CL_TRUE, 0,", name);
    host_line(writer, "                            sizeof(result%zu), result%zu, 0, NULL, NULL);",
              index, index);
    host_check(writer, "clEnqueueReadBuffer");
}

void write_comparisons(const struct writer *writer, const struct traced_argument *buffer)
{
    const size_t index = buffer->argument;
    write_read(writer, &writer->exported->test->launch.steps.items[buffer->step], index);
    if (writer->exported->backend == BACKEND_NO_RESULTS)
        return;
    // A run of leaves that the kernel leaves alone is one comparison.
    size_t start = 0;
    size_t end = 0;
    for (size_t i = 0; i < argument_leaf_count(buffer); i++) {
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
            host_line(writer, "if (get(result%zu, %zu, %zu) != %s)", index, leaf.offset,
                      leaf.type->size, value.data);
            host_line(writer, "    return skip(\"the sub-groups of the reported driver\");");
            continue;
        }
        host_line(writer, "failures += expect%s(result%zu, %zu, %zu, %s,",
                  is_special(leaf, bits)          ? "_special"
                  : leaf.type->kind == TYPE_FLOAT ? "_float"
                                                  : "",
                  index, leaf.offset, leaf.type->size, value.data);
        host_line(writer, "                   %s);",
                  c_string(writer->arena,
                           explain_leaf(writer->arena, writer->exported->test,
                                        &writer->exported->reference, buffer, leaf.offset)));
    }
    write_unchanged(writer, index, start, end);
    host_line(writer, "failures += expect_unchanged(result%zu, arg%zu, %zu, GUARD_SIZE,", index,
              index, buffer->size);
    host_line(writer, "                             \"past the end of argument %zu\");", index);
}
