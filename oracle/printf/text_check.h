// Holds what a target has printed against what the reference expects.
#pragma once

#include "oracle/verdict.h"

enum text_result {
    TEXT_NOT_COMPARED,
    TEXT_RIGHT,
    TEXT_WRONG,
    TEXT_SURPLUS, // it has a call that the kernel does not make
};

struct text_check {
    enum text_result result;
    const char *reason;                 // why some run's text was not compared, or NULL
    struct caveat caveat;               // of a failure, if it has a reason
    size_t calls, open_values;          // of the other runs
    size_t step;                        // of a failure
    const struct printed_call *missing; // the first whose text is not there, or NULL
    const char *seen;                   // the line that stands in its place, or NULL
    // What compare_texts() has found.
    const char *differing_peer;
    bool has_peers;
};

// NULL if the run captured no text. The reference need not have finished.
const struct text_check *check_text(struct arena *arena, const struct test_case *test,
                                    const struct reference *reference,
                                    const struct execution *execution);
bool text_is_wrong(const struct text_check *check);
struct signature text_signature(const struct text_check *check);
// Of a failure. It has no reason if printf leaves the claim as strong as it was.
struct caveat printf_caveat(struct arena *arena, const struct reference *reference,
                            const struct verdict *verdict);

// text_report.c
// Notes where the text that was not compared differs between targets. That accuses nobody.
void compare_texts(struct arena *arena, struct result *results, size_t count);
// Of all runs, in their order.
const char *execution_text(struct arena *arena, const struct execution *execution);
// Adds lines about a wrong text, and none about any other.
void explain_text(struct text *text, const struct test_case *test, const struct text_check *check);
// One line on how much was compared. It begins with "warning: " if nothing was.
const char *text_check_describe(struct arena *arena, const struct text_check *check);
