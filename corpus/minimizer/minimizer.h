// Shrinks a case, module and launch together. It only proposes candidates, each legal and with no
// undefined behaviour; the caller says which still fail. So it needs no driver, and a campaign can
// put it aside between any two candidates.
#pragma once

#include "oracle/reference.h"

struct candidate {
    const struct test_case *test;
    struct reference reference;
};

struct minimizer *minimizer_new(const struct test_case *failing);
// For a test that is not the oracle: candidates are legal, but the reference does not run them.
struct minimizer *minimizer_new_unjudged(const struct test_case *failing);
// NULL when nothing is left to try. The candidate lasts until the next call.
const struct candidate *minimizer_propose(struct minimizer *minimizer);
// The last candidate still fails, and is the new best.
void minimizer_accept(struct minimizer *minimizer);
// Lasts until the next minimizer_accept().
const struct test_case *minimizer_best(const struct minimizer *minimizer);
size_t minimizer_proposals(const struct minimizer *minimizer);
void minimizer_free(struct minimizer *minimizer);
