// The case file: SPIR-V assembly behind a header of comments. See docs/reference/case-file.md.
#pragma once

#include "case/case.h"

struct test_case *case_parse(struct arena *arena, const char *text, struct error *error);
// Reads only the header, which is far quicker.
bool case_parse_notes(struct arena *arena, const char *text, struct notes *notes,
                      struct error *error);
// The same for the launch, as leniently as in a bare module.
bool case_parse_launch(struct arena *arena, const char *text, struct launch *launch,
                       struct error *error);
// Also applies check_file_options(). The error's message names the file.
struct test_case *case_load(struct arena *arena, const char *path, struct error *error);

// Whatever a user brings: a case file, or a bare module as assembly or binary in either byte order.
// Nothing is validated yet, and the launch has only what the file says.
struct case_source {
    struct module module;
    struct launch launch;
    struct notes notes;
    bool is_case_file, is_binary;
    bool had_legacy_debug_info;             // which the module is without
    const struct original_source *original; // that the module was compiled from, or NULL
};

// Source is an error here; cli/input/ compiles it.
bool case_source_parse(struct arena *arena, const char *path, struct text *contents,
                       struct case_source *source, struct error *error);
bool case_source_load(struct arena *arena, const char *path, struct case_source *source,
                      struct error *error);

const char *case_write(struct arena *arena, const struct test_case *test);
// The launch's header lines, each behind `prefix`.
void case_write_launch(struct text *text, const char *prefix, const struct test_case *test,
                       enum notation notation, bool with_expected);
// Of the module and the launch; notes and expected values do not count.
uint64_t case_hash(const struct test_case *test);

// The newest format, and the oldest that can say a case. A file is written in the latter.
enum { CASE_FORMAT_VERSION = 2 };
int case_format(const struct test_case *test);
