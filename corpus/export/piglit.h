// Tests for Piglit's cl-program-tester. It passes numbers, vectors and buffers of them, and
// compares whole buffers. A run that needs more gets a wrapper: a second kernel that calls the
// case's own.
#pragma once

#include "corpus/export/export.h"

enum { LARGEST_PIGLIT_VALUE = 128 }; // a ulong16

// Bytes of a buffer that may hold other bits than the reference's: any from `low` to `high`. The
// work-item that wrote them last puts `expected` in their place, so it needs no barrier.
struct leeway {
    uint64_t item; // its global linear id
    uint64_t argument, offset, size;
    uint64_t low, high, expected;
};

struct piglit_run {
    size_t step;
    LIST(struct leeway) leeways;
    // By argument: what a buffer holds afterwards. It is empty if nothing in it is compared.
    struct bytes *expected;
};

// piglit_leeway.c
// False if it cannot be told which work-item writes a value that is not exact.
bool piglit_plan_run(struct arena *arena, const struct exported *exported, size_t step,
                     struct piglit_run *run, struct error *error);

// piglit_wrapper.c
// The size that program-tester passes for a value or for local memory, or 0 if it has none so
// large.
size_t piglit_value_size(size_t size);
// Whether an argument reaches the kernel in another way than in spirvet.
bool piglit_adapts_arguments(const struct test_case *test, const struct step *run);
bool piglit_needs_wrapper(const struct test_case *test, const struct piglit_run *run);
const char *piglit_wrapper_name(struct arena *arena, const struct piglit_run *run);
extern const char piglit_leeway_function[];
void piglit_write_wrapper(struct text *code, const struct test_case *test,
                          const struct piglit_run *run, const char *kernel);

// piglit_section.c
// A [test] section that runs `kernel`. Returns how many numbers it has.
size_t piglit_write_section(struct text *config, const struct test_case *test,
                            const struct piglit_run *run, const char *kernel);
