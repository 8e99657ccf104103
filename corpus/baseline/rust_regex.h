// Regular expressions as Rust's regex crate reads them, and so deqp-runner.
#pragma once

#include "support/arena.h"
#include "support/error.h"

struct rust_regex;

// NULL for a bad pattern, and for one that we would not match as Rust does. One that only POSIX
// takes is matched as POSIX does.
struct rust_regex *rust_regex_compile(struct arena *arena, const char *pattern,
                                      struct error *error);
// Whether it matches any part of the UTF-8 text. Any thread may ask.
bool rust_regex_matches(const struct rust_regex *regex, const char *text);
void rust_regex_free(struct rust_regex *regex);
