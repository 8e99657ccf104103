// The case file: SPIR-V assembly behind a header of comments. docs/case-file.md has the format.
#pragma once

#include "case/case.h"

struct test_case *case_parse(struct arena *arena, const char *text, struct error *error);
// The error's message names the file.
struct test_case *case_load(struct arena *arena, const char *path, struct error *error);
// "ID=HEX", as in a header's "set:" line and on the command line.
bool parse_set_step(struct arena *arena, const char *text, struct step *set, struct error *error);

const char *case_write(struct arena *arena, const struct test_case *test);
// The launch's header lines, each behind `prefix`.
void case_write_launch(struct text *text, const char *prefix, const struct test_case *test,
                       bool with_expected);
// Of the module and the launch; notes and expected values do not count.
uint64_t case_hash(const struct test_case *test);

enum { CASE_FORMAT_VERSION = 1 };
