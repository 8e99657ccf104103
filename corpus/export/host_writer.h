// What the two halves of write_host_code() share.
#pragma once

#include "corpus/export/export.h"

struct writer {
    struct text *code;
    struct arena *arena;
    const char *indent;
    const struct exported *exported;
    const struct dialect *dialect;
};

// host_code.c
void line(const struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void check(const struct writer *writer, const char *function);
struct writer open_block(const struct writer *writer);
// The variable for the program that holds a step's executable.
const char *executable_name(const struct writer *writer, size_t step);
// `buffer` is the variable for the cl_mem that the call passes, or NULL.
void write_refusal(const struct writer *outer, const char *function, const char *object,
                   const struct refusal *refusal, const char *buffer);

// host_text.c
// Ends the capture that start_capture() has begun.
void write_text_check(const struct writer *writer, size_t step);

// host_run.c
void write_run(const struct writer *outer, size_t index);
