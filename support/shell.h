// Words for a POSIX shell.
#pragma once

#include "support/error.h"
#include "support/text.h"

// What a shell reads back as exactly this argument.
const char *shell_word(struct arena *arena, const char *word);
// The same for a terminal or a page, with control codes spelled out.
const char *shell_quote(struct arena *arena, const char *word);

// Splits at blanks, with a shell's quotes and backslashes but no expansion.
bool split_words(struct arena *arena, const char *line, struct strings *words, struct error *error);
