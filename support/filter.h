// Runs a trusted program on some bytes, and reads what it says. Drivers and the tools under test
// need more supervision, and get it from runner/.
#pragma once

#include "support/error.h"
#include "support/text.h"

struct filter_result {
    int exit_status;
    const char *output; // the start of its standard output and standard error
};

// `words` ends in NULL. False if the program did not exit: it is missing, died of a signal or ran
// out of time. Any thread may call it.
bool filter_run(struct arena *arena, const char *const *words, struct bytes input, double seconds,
                struct filter_result *result, struct error *error);
