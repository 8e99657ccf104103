// All that spirvet reads of OpenCL C without a compiler. The first line also serves as build
// options.
#include "tests/fuzz/harness.h"

#include "case/file/forms.h"
#include "cli/input/source/doubts.h"
#include "cli/input/source/launch_comments.h"
#include "corpus/minimizer/c_reducer.h"
#include "corpus/minimizer/c_tokens.h"
#include "support/files.h"

enum { MOST_QUESTIONS = 6 };

static void read_lines(struct arena *arena, const char *text)
{
    const struct source_lines lines = source_lines_of(arena, text);
    size_t length = 0;
    for (size_t i = 0; i < lines.count; i++)
        length += lines.items[i].length;
    if (length != strlen(text))
        harness_fail("the lines make up the text", text);
    forbids_contraction(lines);

    struct error error;
    struct compilation compilation = {.arena = arena, .text = text, .warnings = text};
    const char *first_line = arena_string(arena, text, strcspn(text, "\n"));
    if (build_options_sort(arena, first_line, false, &compilation.options, &error) &&
        compilation.options.folders.count > 0)
        harness_fail("a file's options name no folder", first_line);
    find_doubts(&compilation, lines, &(struct original_source){.no_module = "no compiler"});
    launch_comments_read(arena, text, &(struct launch){0}, &error);
}

// The text decides the answers, so that each pass gets its turn.
static enum c_answer answer(void *context, const char *text)
{
    size_t *questions = context;
    return ++*questions > MOST_QUESTIONS ? C_STOP : strlen(text) % 2 ? C_STILL_FAILS : C_REFUSED;
}

static void read_tokens(struct arena *arena, const char *text)
{
    const struct c_tokens tokens = c_tokens_read(arena, text, is_launch_comment);
    for (size_t i = 0; i < tokens.count; i++)
        if (tokens.items[tokens.items[i].partner].partner != i)
            harness_fail("brackets come in pairs", text);
    c_tokens_write(arena, tokens);
    c_reduce(arena, text, (struct c_judge){answer, &(size_t){0}, is_launch_comment});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error;
    struct text contents = text_new(&arena);
    text_append(&contents, data, size);
    enum file_form form = FORM_MODULE;
    if (file_form_of("input", &contents, &form, &error) && text_make_plain(&contents, &error)) {
        // A copy has no spare room in which a read past its end could hide.
        const char *text = arena_strdup(&arena, contents.data);
        read_lines(&arena, text);
        read_tokens(&arena, text);
    }
    arena_free(&arena);
    return 0;
}
