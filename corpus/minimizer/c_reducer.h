// Shrinks a program in C's family as text. It knows brackets, statements and operators, and leaves
// it to the judge to refuse what does not compile.
#pragma once

#include "support/text.h"

enum c_answer { C_STILL_FAILS, C_REFUSED, C_STOP };

struct c_judge {
    enum c_answer (*ask)(void *context, const char *text);
    void *context;
    bool (*keeps_comment)(const char *line);
};

// The smallest text that still failed, which may be `text` itself.
const char *c_reduce(struct arena *arena, const char *text, struct c_judge judge);
// How the reducer measures a text.
size_t c_token_count(const char *text);
