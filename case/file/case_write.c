#include "case/file/case_file.h"

#include "case/refusals.h"
#include "case/spirv_tools.h"

#include <xxhash.h>

static void write_sizes(struct text *text, const char *name, const size_t *sizes, size_t count)
{
    text_add(text, " %s", name);
    for (size_t d = 0; d < count; d++)
        text_add(text, "%c%zu", d ? ',' : ' ', sizes[d]);
}

static void write_argument(struct text *text, const struct argument *argument,
                           const struct type *type, enum notation notation)
{
    if (argument->is_kept) {
        text_add(text, "kept");
        return;
    }
    if (argument->kind == ARGUMENT_VALUE) {
        tree_write(text, &argument->value, type, notation);
        return;
    }
    text_add(text, "%s %zu", argument->kind == ARGUMENT_BUFFER ? "buffer" : "local",
             argument->count);
    const size_t given = argument->value.children.count;
    if (given > 0) {
        text_add(text, " ");
        tree_write(text, &argument->value,
                   &(struct type){.kind = TYPE_ARRAY, .element = type, .count = given}, notation);
    }
}

static void write_run(struct text *text, const char *prefix, const struct test_case *test,
                      const struct step *run, enum notation notation, bool with_expected)
{
    text_add(text, "%srun: ", prefix);
    text_add_quoted(text, run->kernel);
    write_sizes(text, "global", run->global, run->dimensions);
    if (run->local[0])
        write_sizes(text, "local", run->local, run->dimensions);
    if (step_has_offset(run))
        write_sizes(text, "offset", run->offset, run->dimensions);
    if (run->object)
        text_add(text, " object %u", run->object);
    text_add(text, "\n");
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        if (argument->is_svm)
            text_add(text, "%s  svm: %zu=", prefix, a);
        else
            text_add(text, "%s  arg: ", prefix);
        const struct type *type = case_argument_type(test, run, a);
        write_argument(text, argument, type, notation);
        text_add(text, "\n");
        if (with_expected && argument->expected)
            text_add(text, "%s    expect: %s\n", prefix,
                     printable(text->arena,
                               notation == NOTATION_FLOATS
                                   ? expected_with_floats(text->arena, argument->expected, type)
                                   : argument->expected));
    }
}

void case_write_launch(struct text *text, const char *prefix, const struct test_case *test,
                       enum notation notation, bool with_expected)
{
    uint32_t program = 0;
    for (size_t s = 0; s < test->launch.steps.count; s++) {
        const struct step *step = &test->launch.steps.items[s];
        if (step->program != program)
            text_add(text, "%sprogram: %u\n", prefix, step->program);
        program = step->program;
        switch (step->kind) {
        case STEP_REFUSED_SET:
            break;
        case STEP_SET:
            text_add(text, "%sset: %u=", prefix, step->spec_id);
            text_add_hex(text, step->spec_value);
            text_add(text, "\n");
            break;
        case STEP_BUILD:
            text_add(text, "%s%s:%s", prefix, step->links ? "compile-and-link" : "build",
                     *step->options ? " " : "");
            if (*step->options)
                text_add_quoted(text, step->options);
            text_add(text, "\n");
            if (step->compiles_kernels)
                text_add(text, "%s  compile-kernels:\n", prefix);
            break;
        case STEP_RUN:
            write_run(text, prefix, test, step, notation, with_expected);
            break;
        }
        for (size_t r = 0; r < step->refusals.count; r++) {
            text_add(text, "%s%s: ", prefix,
                     step->kind == STEP_RUN ? "  refused-arg" : "refused-set");
            refusal_write(text, &step->refusals.items[r]);
            text_add(text, "\n");
        }
    }
}

const char *case_write(struct arena *arena, const struct test_case *test)
{
    struct text text = text_new(arena);
    text_add(&text, "; spirvet-case: %d\n; Version: 1.%u\n", case_format(test),
             SPIRV_MINOR(test->module.version));
    for (size_t i = 0; i < test->notes.count; i++) {
        const struct note *note = &test->notes.items[i];
        text_add_lines(&text, arena_format(arena, "; %s: ", note->key), note->value);
    }
    text_add(&text, ";\n");
    case_write_launch(&text, "; ", test, NOTATION_BITS, true);
    text_add(&text, "\n%s", spirv_disassemble(arena, &test->module));
    return text.data;
}

uint64_t case_hash(const struct test_case *test)
{
    struct arena arena = {0};
    struct module canonical = module_copy(&arena, &test->module);
    module_renumber(&arena, &canonical);
    const struct words words = module_encode(&arena, &canonical);
    struct text text = text_new(&arena);
    text_append(&text, words.items, words.count * sizeof *words.items);
    case_write_launch(&text, "", test, NOTATION_BITS, false);
    const uint64_t hash = XXH64(text.data, text.length, 0);
    arena_free(&arena);
    return hash;
}
