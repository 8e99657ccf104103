#include "cli/input/source/launch_comments.h"

#include "case/file/case_file.h"
#include "case/original_source.h"
#include "support/scan.h"

// The line without its slashes if it belongs to the launch, or else NULL. "// run: make test" is
// prose, and so is an "arg:" that follows no run.
static const char *launch_line(const char *line, bool *has_run)
{
    if (!scan_literal(&line, "//"))
        return NULL;
    const char *value = line;
    if (scan_literal(&value, "build:"))
        return scan_end(&value) || *value == '"' ? line : NULL;
    if (scan_literal(&value, "run:")) {
        *has_run = scan_literal(&value, "\"");
        return *has_run ? line : NULL;
    }
    static const char *const parts_of_run[] = {"arg:", "svm:", "expect:"};
    for (size_t i = 0; *has_run && i < COUNT_OF(parts_of_run); i++)
        if (scan_literal(&value, parts_of_run[i]))
            return line;
    return scan_literal(&value, "compile-kernels:") && scan_end(&value) ? line : NULL;
}

bool is_launch_comment(const char *line)
{
    return launch_line(line, &(bool){true}) != NULL;
}

bool launch_comments_read(struct arena *arena, const char *text, struct launch *launch,
                          struct error *error)
{
    const struct strings lines = split_lines(arena, text);
    struct text header = text_new(arena);
    bool has_run = false;
    // Blank lines keep the numbers right, but a header's length is limited.
    for (size_t i = 0, written = 0; i < lines.count; i++) {
        const char *line = launch_line(lines.items[i], &has_run);
        for (; line && written <= i; written++)
            text_add(&header, ";%s\n", written == i ? line : "");
    }
    return case_parse_launch(arena, header.data, launch, error);
}

const char *source_with_launch(struct arena *arena, const struct test_case *test)
{
    // A file may name no folder.
    const struct original_source portable = {.options = test->source->options};
    struct test_case shown = *test;
    shown.launch = launch_copy(arena, &test->launch);
    for (size_t s = 0; s < shown.launch.steps.count; s++) {
        struct step *step = &shown.launch.steps.items[s];
        if (step->kind == STEP_BUILD)
            step->options = source_build_options(arena, &portable, step->options);
    }
    struct text text = text_new(arena);
    case_write_launch(&text, "// ", &shown, NOTATION_FLOATS, false);
    const struct strings lines = split_lines(arena, test->source->text);
    bool has_run = false;
    for (size_t i = 0; i < lines.count; i++)
        if (!launch_line(lines.items[i], &has_run))
            text_add(&text, "%s\n", lines.items[i]);
    return text.data;
}
