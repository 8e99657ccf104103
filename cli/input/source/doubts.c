#include "cli/input/source/doubts.h"

#include "cli/input/source/call_order.h"
#include "support/scan.h"

// Macros and the like whose value is each compiler's own.
static const char own_values[] =
    "__OPENCL_VERSION__ __FILE__ __DATE__ __TIME__ __TIMESTAMP__ __VERSION__ __clang_major__ "
    "__clang_minor__ __clang_version__ __builtin_constant_p FP_ILOGB0 FP_ILOGBNAN "
    "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE";

static bool is_one_of(const struct source_line *line, const char *directives)
{
    return *line->directive && has_word(directives, line->directive);
}

// What follows "#pragma OPENCL `name`", or NULL.
static const char *opencl_pragma(const struct source_line *line, const char *name)
{
    const char *rest = line->rest;
    if (!is_one_of(line, "pragma") || !scan_literal(&rest, "OPENCL") || !scan_literal(&rest, name))
        return NULL;
    scan_blanks(&rest);
    return rest;
}

bool forbids_contraction(struct source_lines lines)
{
    bool is_off = false;
    bool is_at_top = true;
    for (size_t n = 0; n < lines.count; n++) {
        const struct source_line *line = &lines.items[n];
        const char *state = opencl_pragma(line, "FP_CONTRACT");
        if (state && !starts_with(state, "OFF"))
            return false;
        is_off |= state && is_at_top;
        is_at_top &= !is_one_of(line, "if ifdef ifndef") && !strchr(line->rest, '{');
    }
    return is_off;
}

// The directives alone, with a macro for each branch that holds more than pragmas.
static const char *skeleton_of(struct arena *arena, struct source_lines lines,
                               struct strings *branches)
{
    struct text skeleton = text_new(arena);
    struct strings open = {0}; // the conditions around this line
    bool is_marked = false;
    for (size_t n = 0; n < lines.count; n++) {
        const struct source_line *line = &lines.items[n];
        const bool is_conditional = is_one_of(line, "if ifdef ifndef elif else endif");
        if (is_conditional || is_one_of(line, "define undef"))
            text_add(&skeleton, "#%s %s\n", line->directive, line->rest);
        if (is_one_of(line, "elif endif") && open.count > 0)
            open.count--;
        if (is_one_of(line, "if ifdef ifndef elif"))
            APPEND(arena, open, arena_format(arena, "#%s %s", line->directive, line->rest));
        is_marked &= !is_conditional;
        if (is_conditional || is_marked || open.count == 0 || !*line->rest ||
            is_one_of(line, "line warning") || opencl_pragma(line, "EXTENSION"))
            continue;
        text_add(&skeleton, "#define SPIRVET_BRANCH_%zu\n", branches->count);
        APPEND(arena, *branches, open.items[open.count - 1]);
        is_marked = true;
    }
    return skeleton.data;
}

static void make_probe(const struct compilation *compilation, struct source_lines lines,
                       struct original_source *source)
{
    struct arena *arena = compilation->arena;
    // With no module, there is nothing that the branches must agree with.
    const char *skeleton = source->no_module ? "" : skeleton_of(arena, lines, &source->branches);
    struct text question = text_new(arena);
    text_add(&question, "%s", skeleton);
    for (size_t b = 0; b < source->branches.count; b++)
        text_add(&question, "#ifdef SPIRVET_BRANCH_%zu\nspirvet_takes_%zu_\n#endif\n", b, b);
    const char *taken =
        source->branches.count ? compile_preprocess(compilation, question.data) : "";
    struct text probe = text_new(arena);
    text_add(&probe, "kernel void spirvet_probe(void) {}\n%s", taken ? skeleton : "");
    for (size_t b = 0; taken && b < source->branches.count; b++)
        text_add(&probe, "#%s SPIRVET_BRANCH_%zu\n#error " BRANCH_MARKER "%zu\n#endif\n",
                 strstr(taken, arena_format(arena, "spirvet_takes_%zu_", b)) ? "ifndef" : "ifdef",
                 b, b);
    source->probe = probe.data;
    if (!taken)
        source->build_doubt = source->value_doubt =
            "spirvet cannot tell whether the driver takes the same branches of #if as clang";
}

static const char *own_value_in(struct arena *arena, const char *code)
{
    while (*(code += strcspn(code, IDENTIFIER_CHARACTERS))) {
        const char *name = arena_string(arena, code, strspn(code, IDENTIFIER_CHARACTERS));
        if (has_word(own_values, name))
            return name;
        code += strlen(name);
    }
    return NULL;
}

void find_doubts(const struct compilation *compilation, struct source_lines lines,
                 struct original_source *source)
{
    struct arena *arena = compilation->arena;
    const char *warning = diagnostic_with(arena, compilation->warnings, "warning: ");
    if (warning)
        source->build_doubt =
            arena_format(arena, "a compiler may refuse what clang warns of: %s", warning);
    for (size_t n = 0; n < lines.count; n++) {
        const struct source_line *line = &lines.items[n];
        const char *extension = opencl_pragma(line, "EXTENSION");
        if (extension && strstr(extension, "enable") && !starts_with(extension, "all"))
            APPEND(arena, source->extensions,
                   arena_string(arena, extension, strspn(extension, IDENTIFIER_CHARACTERS)));
        const bool is_code = !*line->directive || is_one_of(line, "define");
        const char *name = is_code ? own_value_in(arena, line->rest) : NULL;
        // Without a version, a driver with OpenCL 2 gets another one than clang did.
        if (is_code && !compilation->options.language && strstr(line->rest, "__OPENCL_C_VERSION__"))
            name = "__OPENCL_C_VERSION__";
        if (name)
            source->value_doubt =
                arena_format(arena, "the source uses %s, which differs between compilers", name);
        if (is_code && strstr(line->rest, "__builtin_"))
            source->build_doubt = "OpenCL C has none of clang's __builtin_ functions";
    }
    if (compilation->options.unknown.count > 0)
        source->build_doubt = source->value_doubt =
            arena_format(arena, "the build option %s may change what the source means",
                         compilation->options.unknown.items[0]);
    make_probe(compilation, lines, source);
}

const char *undefined_by_warning(const struct compilation *compilation)
{
    // Clang picks an order, or folds the expression.
    static const char *const flags[] = {"[-Wunsequenced]", "[-Winteger-overflow]"};
    const char *warning = NULL;
    for (size_t i = 0; i < COUNT_OF(flags) && !warning; i++)
        warning = diagnostic_with(compilation->arena, compilation->warnings, flags[i]);
    return warning;
}

static bool is_wide_scalar(const struct type *type)
{
    return type && (type->kind == TYPE_INT || type->kind == TYPE_FLOAT) && type->bits > 8;
}

const char *module_doubt(const struct test_case *test)
{
    if (depends_on_call_order(test))
        return "an expression has two calls of which one changes memory, and C leaves their order "
               "open; give each its own statement";
    for (size_t i = 0; i < test->module.code.count; i++) {
        const struct instruction *cast = &test->module.code.items[i];
        if (cast->op != SpvOpBitcast)
            continue;
        const struct type *to = test->types[cast->type];
        const struct type *from = case_type_of(test, cast->operands[0]);
        if (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER && is_wide_scalar(to->element) &&
            is_wide_scalar(from->element) && to->element != from->element)
            return "the source casts a pointer to one of another type, and C leaves most accesses "
                   "through that undefined; as_type() and unions are safe";
    }
    return NULL;
}
