// The keys of a case file's header that make its launch.
#pragma once

#include "case/case.h"

struct header {
    struct arena *arena;
    size_t line;
    bool has_format;
    uint32_t version;
    uint32_t program; // of the steps to come
    struct launch launch;
    struct notes notes;
};

// Each takes what follows its key's colon.
bool read_program(struct header *header, const char *value, struct error *error);
bool read_set(struct header *header, const char *value, struct error *error);
bool read_refused_set(struct header *header, const char *value, struct error *error);
bool read_build(struct header *header, const char *value, struct error *error);
bool read_compile_and_link(struct header *header, const char *value, struct error *error);
bool read_run(struct header *header, const char *value, struct error *error);
bool read_argument(struct header *header, const char *value, struct error *error);
bool read_refused_argument(struct header *header, const char *value, struct error *error);
bool read_expected(struct header *header, const char *value, struct error *error);
