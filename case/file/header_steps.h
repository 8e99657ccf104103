// The keys of a case file's header that make its launch.
#pragma once

#include "case/case.h"

struct header {
    struct arena *arena;
    size_t line;
    bool has_format, is_format_late;
    uint32_t version;
    uint32_t program; // of the steps to come
    struct launch launch;
    struct notes notes;
    size_t values; // in the arguments so far
};

// Each takes what follows its key's colon.
bool read_program(struct header *header, const char *value, struct error *error);
bool read_set(struct header *header, const char *value, struct error *error);
bool read_refused_set(struct header *header, const char *value, struct error *error);
bool read_build(struct header *header, const char *value, struct error *error);
bool read_compile_and_link(struct header *header, const char *value, struct error *error);
bool read_compile_kernels(struct header *header, const char *value, struct error *error);
bool read_run(struct header *header, const char *value, struct error *error);
bool read_argument(struct header *header, const char *value, struct error *error);
bool read_svm_buffer(struct header *header, const char *value, struct error *error);
bool read_refused_argument(struct header *header, const char *value, struct error *error);
bool read_expected(struct header *header, const char *value, struct error *error);
