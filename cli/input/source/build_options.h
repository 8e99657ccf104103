// Sorts the build options of a source file by who needs them.
#pragma once

#include "support/error.h"
#include "support/text.h"

struct build_options {
    const char *language;     // the last -cl-std option, or NULL
    struct strings macros;    // as -DNAME=VALUE, in one word that no driver can misread
    const char *prelude;      // #define lines for the macros that need quotes
    struct strings folders;   // of -I, absolute
    struct strings for_clang; // what else changes the module
    struct strings unknown;   // which only the drivers get
    const char *for_module;   // all but -cl-std, -D and -I: for clBuildProgram on either route
};

// Options that are not `is_trusted` come from the file, and may name no folder.
bool build_options_sort(struct arena *arena, const char *line, bool is_trusted,
                        struct build_options *options, struct error *error);
// Whether each driver reads it as one option, and as just these characters.
bool is_plain_word(const char *word);
