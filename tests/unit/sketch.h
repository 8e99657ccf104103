// Makes a case with one kernel, "k", from the few lines of assembly that matter to a test.
//
// Every module has %bool, %i8, %i16, %i32, %i64, %half, %float and %double; the %i32 constants %c0
// to %c4; and %out, a CrossWorkgroup pointer to %i32.
#pragma once

#include "case/file/case_file.h"
#include "tests/unit/fixture.h"

// Any field may be left out.
struct sketch {
    const char *launch; // header lines, without their "; "
    bool is_32_bit;
    const char *decorations;
    const char *globals;
    const char *parameters; // their types, between spaces; they are named %p0, %p1 and so on
    const char *body;
};

// The start of most launches.
#define BUILD_AND_RUN "build:\nrun: \"k\"\n"

const char *sketch_text(struct sketch sketch);
// These fail the test if the case is refused.
struct test_case *sketch_case(struct sketch sketch);
struct test_case *parsed(const char *text);

// The text must be refused for `cause`, on the line that holds `culprit`, or on none if NULL.
void assert_refused(const char *text, const char *culprit, const char *cause);
