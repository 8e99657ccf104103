// Recognises a sanitizer's report in what a driver printed.
#pragma once

#include "support/text.h"

struct sanitizer_report {
    // "AddressSanitizer heap-use-after-free" or "UndefinedBehaviorSanitizer shift exponent"
    const char *kind;
    const char *location; // "FILE:LINE:COLUMN" without folders, or "" if only the stack tells
    struct strings stack; // its first one, as lines "#N 0xADDRESS ..."
};

// The first report. A leak is none: it is no case's doing.
bool sanitizer_report_find(struct arena *arena, const char *output,
                           struct sanitizer_report *report);
