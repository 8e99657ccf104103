// Puts one instruction through many operands, in one run of the reference.
#pragma once

#include "tests/unit/outputs.h"

struct number_type {
    bool is_float;
    uint32_t width; // 1 for a bool result, which is stored as a byte; 0 for none
};

// Which result the trial looks at.
enum trial_form { TRIAL_PLAIN, TRIAL_MEMBER_0, TRIAL_MEMBER_1, TRIAL_POINTEE };

struct trial_row {
    uint64_t bits[4];
};

struct trial {
    const char *operation; // a core instruction, or one of OpenCL.std
    const char *decorations[2];
    enum trial_form form;
    struct number_type result, pointee, operands[4];
    LIST(struct trial_row) rows;
    struct traced_argument output;
};

// Every pair of boundary values for the first two operands, and then seeded values.
void trial_fill(struct trial *trial);
void trial_run(struct trial *trial);
struct leaf trial_leaf(const struct trial *trial, size_t row);
uint64_t trial_result(const struct trial *trial, size_t row);
const char *trial_describe(const struct trial *trial, size_t row);
