// The launch in a source file's comments: a case file's lines, behind "//" in place of ";".
#pragma once

#include "case/case.h"

// Whether it would be one after a run.
bool is_launch_comment(const char *line);
bool launch_comments_read(struct arena *arena, const char *text, struct launch *launch,
                          struct error *error);
// The case's own source, behind its build options and its launch.
const char *source_with_launch(struct arena *arena, const struct test_case *test);
