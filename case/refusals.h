// Calls that the host gets wrong on purpose. Each has one mistake, and only one for which the
// OpenCL API Specification leaves no doubt about the error code.
#pragma once

#include "case/case.h"

enum { MAX_REFUSED_BYTES = 1 << 16 };

struct mistake_rule {
    enum step_kind step;
    int32_t code;
    const char *code_name;
    const char *description; // with no number or comma, since it goes into signatures
};

extern const struct mistake_rule mistake_rules[MISTAKE_COUNT];

// What follows "refused-set:" or "refused-arg:".
bool refusal_parse(const char *text, enum step_kind kind, struct refusal *refusal,
                   struct error *error);
void refusal_write(struct text *text, const struct refusal *refusal);
// That the call has its mistake and no other. A run must fit its kernel.
bool check_refusal(const struct test_case *test, size_t step, const struct refusal *refusal,
                   struct error *error);
// Whether it gives a wrong size for an unpacked struct, whose right size no specification states.
bool refusal_rests_on_layout(const struct test_case *test, const struct step *step,
                             const struct refusal *refusal);
