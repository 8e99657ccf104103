// Pointers inside struct arguments. They lead to buffers of shared virtual memory (SVM), which
// follow the kernel's own arguments in a run. Such a buffer is an argument like any other, except
// that no parameter takes it. Its elements have the type that the pointers to it point to.
#pragma once

#include "case/case.h"

enum { MAX_SVM_BUFFERS = 256 }; // of one run

// A member of a struct argument that points into an SVM buffer.
struct svm_pointer {
    size_t argument, offset; // where it is
    const struct type *type; // of the pointer
    const struct tree *leaf;
};

struct svm_pointers {
    struct svm_pointer *items;
    size_t count, capacity;
};

// Whether the host can give a member of this type an address.
bool svm_can_point(const struct type *pointer);
// In the order of the arguments, and of memory. The launch need not have been checked.
struct svm_pointers svm_pointers(struct arena *arena, const struct test_case *test,
                                 const struct step *run);
// The first of those that lead to a buffer. Its type is NULL if there is none.
struct svm_pointer svm_first_pointer(const struct test_case *test, const struct step *run,
                                     size_t buffer);
// "argument 2", or "SVM buffer 3 (behind member .1 of argument 0)".
const char *argument_name(struct arena *arena, const struct test_case *test, const struct step *run,
                          size_t argument);

// The arguments before the SVM buffers.
size_t step_parameter_count(const struct step *run);
bool step_has_svm(const struct step *run);
// These keep every pointer on its buffer.
void step_add_parameter(struct arena *arena, struct step *run, struct argument argument);
void step_remove_argument(struct step *run, size_t position);
void step_drop_unused_svm(struct step *run);
