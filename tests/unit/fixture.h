// What every unit test uses: cmocka, an arena, and assertions that say what went wrong.
#pragma once

#include "generators/generate.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// It needs the four above.
#include <cmocka.h>

// Emptied after each test. A loop over many cases empties it itself.
extern struct arena scratch;
int free_scratch(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN(name) cmocka_unit_test_teardown(name, free_scratch)

// Sanitized builds are slower, and take a share of the seeds.
#define SEEDS(count) ((uint64_t)(count) / SEED_DIVISOR)

// Unlike cmocka's own assertions, the analyser knows that this does not return.
_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, __VA_ARGS__))

void contains_at(const char *file, int line, const char *text, const char *part);
#define ASSERT_CONTAINS(text, part) contains_at(__FILE__, __LINE__, text, part)

struct test_case *generated(uint64_t seed, struct mask mask);
size_t count_opcode(const struct test_case *test, SpvOp op);
const char *type_name(const struct type *type);
const char *hex(struct bytes bytes);
// `text` with every `from`, which must occur, turned into `to`.
const char *replaced(const char *text, const char *from, const char *to);
// The line, from 1, on which `part` first occurs.
size_t line_of(const char *text, const char *part);

// A cmocka setup and teardown. The state is the path of a new, empty folder.
int make_folder(void **state);
int remove_folder(void **state);
#define RUN_IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)
