#include "tests/unit/fixture.h"

#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>

struct arena scratch;

int free_scratch(void **state)
{
    (void)state;
    arena_free(&scratch);
    return 0;
}

void fail_at(const char *file, int line, const char *format, ...)
{
    // Not print_error(), which cuts long texts short.
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void contains_at(const char *file, int line, const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_at(file, line, "expected \"%s\" in:\n%s", part, text ? text : "(nothing)");
}

struct test_case *generated(uint64_t seed, struct mask mask)
{
    struct error error = {0};
    struct test_case *test = generate_from_seed(&scratch, seed, &mask, &error);
    REQUIRE(test, "%s", error.message);
    return test;
}

size_t count_opcode(const struct test_case *test, SpvOp op)
{
    size_t count = 0;
    for (size_t i = 0; i < test->module.code.count; i++)
        count += test->module.code.items[i].op == op;
    return count;
}

const char *type_name(const struct type *type)
{
    struct text name = text_new(&scratch);
    type_describe(&name, type);
    return name.data;
}

const char *hex(struct bytes bytes)
{
    struct text text = text_new(&scratch);
    text_add_hex(&text, bytes);
    return text.data;
}

const char *replaced(const char *text, const char *from, const char *to)
{
    ASSERT_CONTAINS(text, from);
    struct text result = text_new(&scratch);
    for (const char *found = NULL; (found = strstr(text, from)); text = found + strlen(from))
        text_add(&result, "%.*s%s", (int)(found - text), text, to);
    text_add(&result, "%s", text);
    return result.data;
}

size_t line_of(const char *text, const char *part)
{
    ASSERT_CONTAINS(text, part);
    size_t line = 1;
    for (const char *end = strstr(text, part); text < end; text++)
        line += *text == '\n';
    return line;
}

int make_folder(void **state)
{
    struct error error = {0};
    const char *folder = folder_create_temporary(&scratch, &error);
    REQUIRE(folder, "%s", error.message);
    *state = strdup(folder);
    return 0;
}

int remove_folder(void **state)
{
    folder_remove(*state);
    free(*state);
    return free_scratch(state);
}
