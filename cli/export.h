// The parts of `export`.
#pragma once

#include "cli/options.h"
#include "corpus/export/export.h"

struct export_cases {
    LIST(struct exported) list;
    size_t refused, left_out;
};

// export.c
enum backend recorded_backend(const struct test_case *test);
bool check_host_code(const struct exported *exported, struct error *error);
void warn_of_sub_groups(const struct exported *exported);

// export_repro.c
bool write_reproducers(struct arena *arena, const struct options *options,
                       struct export_cases *cases, struct error *error);
