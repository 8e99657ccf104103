// A batch is many cases merged into one, since a build costs a driver far more than a check does.
// Each case keeps its own parameters, buffers and SpecIds, so its results can be judged alone.
#pragma once

#include "case/case.h"

// Where a run of one part is in the merged launch. Its arguments follow one another, and so do its
// SVM buffers.
struct placement {
    size_t step, first_argument, first_svm_buffer;
};

struct batch_part {
    const struct test_case *test;
    struct placement *placements; // by the step of `test`; only those of runs mean anything
};

struct batch {
    struct test_case *merged;
    struct batch_part *parts;
    size_t count;
};

// Whether its launch is sets, one build and runs, and its module can stand beside any other.
bool case_can_batch(const struct test_case *test);
// Equal for cases of one address width that can be merged; 0 for one that cannot.
uint32_t batch_kind(const struct test_case *test);
// The cases must agree in SPIR-V version, address width and build options, and outlive the batch.
// Kernels are fused as far as `parameter_bytes` allows. One case alone is left as it is.
struct batch batch_merge(struct arena *arena, const struct test_case *const *cases, size_t count,
                         size_t parameter_bytes);
