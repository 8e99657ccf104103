// What the files of write_host_code() share.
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
void host_line(const struct writer *writer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void host_check(const struct writer *writer, const char *function);
struct writer open_block(const struct writer *writer);
// The variable for the program that holds a step's executable.
const char *executable_variable(const struct writer *writer, size_t step);
// `buffer` is the variable for the cl_mem that the call passes, or NULL.
void write_refusal(const struct writer *outer, const char *function, const char *object,
                   const struct refusal *refusal, const char *buffer);

// host_text.c
// Ends the capture that start_capture() has begun.
void write_text_check(const struct writer *writer, size_t step);

// host_run.c
void write_run(const struct writer *outer, size_t index);
// The variables for a run's kernel object and for one of its buffers.
const char *kernel_variable(const struct writer *writer, const struct step *run);
const char *buffer_variable(const struct writer *writer, const struct step *run, size_t index);
// `name` behind its type, unless it is declared ahead of the run's block.
const char *declared_variable(const struct writer *writer, const struct step *run, const char *type,
                              const char *name);

// host_arguments.c
void write_arguments(const struct writer *writer, const struct step *run);

// host_results.c
void write_comparisons(const struct writer *writer, const struct traced_argument *buffer);
