// The kernel that stands between program-tester and the case's own. Its names begin with
// "spirvet_", so that no macro of a user's source meets them.
#include "corpus/export/piglit.h"
#include "runner/source/lower.h"

const char piglit_leeway_function[] =
    "\n"
    "// program-tester compares whole buffers, bit by bit. So where other values are\n"
    "// right too, the work-item that wrote one puts the expected value in its place.\n"
    "// The table has the number of rows, and then for each row: work-item, argument,\n"
    "// offset, size, the lowest and the highest bits that are right, expected bits.\n"
    "void spirvet_allow(global const ulong *spirvet_table, ulong spirvet_argument,\n"
    "                   volatile global uchar *spirvet_buffer)\n"
    "{\n"
    "    ulong spirvet_item = get_global_id(2) - get_global_offset(2);\n"
    "    spirvet_item *= get_global_size(1);\n"
    "    spirvet_item += get_global_id(1) - get_global_offset(1);\n"
    "    spirvet_item *= get_global_size(0);\n"
    "    spirvet_item += get_global_id(0) - get_global_offset(0);\n"
    "    for (ulong spirvet_r = 0; spirvet_r < spirvet_table[0]; spirvet_r++) {\n"
    "        global const ulong *spirvet_row = spirvet_table + 1 + 7 * spirvet_r;\n"
    "        if (spirvet_row[0] != spirvet_item || spirvet_row[1] != spirvet_argument)\n"
    "            continue;\n"
    "        volatile global uchar *spirvet_at = spirvet_buffer + spirvet_row[2];\n"
    "        ulong spirvet_seen = 0;\n"
    "        for (ulong spirvet_i = 0; spirvet_i < spirvet_row[3]; spirvet_i++)\n"
    "            spirvet_seen |= (ulong)spirvet_at[spirvet_i] << 8 * spirvet_i;\n"
    "        if (spirvet_seen >= spirvet_row[4] && spirvet_seen <= spirvet_row[5])\n"
    "            for (ulong spirvet_i = 0; spirvet_i < spirvet_row[3]; spirvet_i++)\n"
    "                spirvet_at[spirvet_i] = (uchar)(spirvet_row[6] >> 8 * spirvet_i);\n"
    "    }\n"
    "}\n";

size_t piglit_value_size(size_t size)
{
    size_t passed = 1;
    while (passed < size)
        passed *= 2;
    return passed <= LARGEST_PIGLIT_VALUE ? passed : 0;
}

bool piglit_adapts_arguments(const struct test_case *test, const struct step *run)
{
    for (size_t a = 0; a < run->arguments.count; a++) {
        const struct argument *argument = &run->arguments.items[a];
        const size_t size = argument_size(argument, case_argument_type(test, run, a));
        if ((argument->kind == ARGUMENT_VALUE && piglit_value_size(size) != size) ||
            (argument->kind == ARGUMENT_LOCAL && piglit_value_size(size) == 0))
            return true;
    }
    return false;
}

bool piglit_needs_wrapper(const struct test_case *test, const struct piglit_run *run)
{
    return run->leeways.count > 0 ||
           piglit_adapts_arguments(test, &test->launch.steps.items[run->step]);
}

const char *piglit_wrapper_name(struct arena *arena, const struct piglit_run *run)
{
    return arena_format(arena, "spirvet_wrapper_%zu", run->step);
}

struct wrapper {
    struct text types, parameters, locals, arguments, checks;
};

static void pass_value(struct wrapper *wrapper, const struct test_case *test,
                       const struct piglit_run *run, size_t index, const char *name)
{
    const struct type *type = case_argument_type(test, &test->launch.steps.items[run->step], index);
    const char *c_type = source_type_name(wrapper->types.arena, test, type);
    const size_t passed = piglit_value_size(type->size);
    if (passed == type->size) {
        text_add(&wrapper->parameters, "%s %s", c_type, name);
        text_add(&wrapper->arguments, "%s", name);
    } else if (passed) {
        text_add(&wrapper->types,
                 "\n// program-tester passes only values whose size is a power of two.\n"
                 "struct %s_%zu {\n    %s value;\n    uchar padding[%zu];\n};\n",
                 name, run->step, c_type, passed - type->size);
        text_add(&wrapper->parameters, "struct %s_%zu %s", name, run->step, name);
        text_add(&wrapper->arguments, "%s.value", name);
    } else {
        text_add(&wrapper->parameters, "global const %s *%s", c_type, name);
        text_add(&wrapper->arguments, "*%s", name);
    }
}

// Each parameter keeps its position, so that program-tester's messages name the right argument.
static void pass_local(struct wrapper *wrapper, size_t size, const char *name)
{
    const bool is_passed = piglit_value_size(size) != 0;
    text_add(&wrapper->parameters, "local void *%s", name);
    text_add(&wrapper->arguments, is_passed ? "%s" : "(local void *)%s_whole", name);
    if (!is_passed)
        text_add(&wrapper->locals, "    local uchar %s_whole[%zu] __attribute__((aligned(128)));\n",
                 name, size);
}

static void pass_buffer(struct wrapper *wrapper, const struct piglit_run *run, size_t index,
                        const struct type *pointer, const char *name)
{
    text_add(&wrapper->parameters, "%s void *%s",
             pointer->storage == SpvStorageClassUniformConstant ? "constant" : "global", name);
    text_add(&wrapper->arguments, "%s", name);
    for (size_t l = 0; l < run->leeways.count; l++) {
        if (run->leeways.items[l].argument == index) {
            text_add(&wrapper->checks, "    spirvet_allow(spirvet_table, %zu, %s);\n", index, name);
            return;
        }
    }
}

void piglit_write_wrapper(struct text *code, const struct test_case *test,
                          const struct piglit_run *run, const char *kernel)
{
    struct arena *arena = code->arena;
    const struct step *step = &test->launch.steps.items[run->step];
    const struct instruction *function = module_kernel(&test->module, step->kernel);
    struct wrapper wrapper = {text_new(arena), text_new(arena), text_new(arena), text_new(arena),
                              text_new(arena)};
    for (size_t a = 0; a < step->arguments.count; a++) {
        const struct argument *argument = &step->arguments.items[a];
        const struct type *own = test->types[function_parameter(function, a)->type];
        const char *name = arena_format(arena, "spirvet_arg%zu", a);
        text_add(&wrapper.parameters, "%s\n    ", a ? "," : "");
        text_add(&wrapper.arguments, "%s", a ? ", " : "");
        if (argument->kind == ARGUMENT_VALUE)
            pass_value(&wrapper, test, run, a, name);
        else if (argument->kind == ARGUMENT_LOCAL)
            pass_local(&wrapper, argument_size(argument, own->element), name);
        else
            pass_buffer(&wrapper, run, a, own, name);
    }
    if (run->leeways.count > 0)
        text_add(&wrapper.parameters, ",\n    global const ulong *spirvet_table");
    text_add(code, "%s\n", wrapper.types.data);
    size_t sizes[3];
    if (module_required_local_size(&test->module, function, sizes))
        text_add(code, "__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n", sizes[0], sizes[1],
                 sizes[2]);
    text_add(code, "kernel void %s(%s)\n{\n%s    %s(%s);\n%s}\n", piglit_wrapper_name(arena, run),
             wrapper.parameters.data, wrapper.locals.data, kernel, wrapper.arguments.data,
             wrapper.checks.data);
}
