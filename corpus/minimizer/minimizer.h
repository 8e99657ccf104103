// Shrinks a case, module and launch together. It only proposes candidates, each legal and with no
// undefined behaviour; the caller says which still fail. So it needs no driver, and a campaign can
// put it aside between any two candidates.
#pragma once

#include "corpus/minimizer/focus.h"
#include "corpus/minimizer/rules.h"

struct minimizer *minimizer_new(const struct test_case *failing);
// For a test that is not the oracle: candidates are legal, but the reference does not run them.
struct minimizer *minimizer_new_unjudged(const struct test_case *failing);
// Forgets what was tried, and goes on from a case that came from the same original.
void minimizer_restart(struct minimizer *minimizer, const struct test_case *failing);
// Says which value of the best case is wrong, before any candidate is made of that case. The
// minimiser cuts the case to what that value comes from.
void minimizer_focus(struct minimizer *minimizer, struct wrong_value wrong);
// After that time, or a request to stop, it proposes nothing.
void minimizer_set_deadline(struct minimizer *minimizer, double deadline);
bool minimizer_is_finished(const struct minimizer *minimizer);

// NULL when nothing is left to try. The candidate lasts until the next call.
const struct candidate *minimizer_propose(struct minimizer *minimizer);
// The last candidate still fails, and is the new best.
void minimizer_accept(struct minimizer *minimizer);

enum { MOST_OFFERS = 24 };

// For a caller that can try several at once: the next candidates that have no answer yet.
size_t minimizer_offer(struct minimizer *minimizer, size_t most,
                       const struct candidate **candidates);
// The first `count` do not fail. The others move up.
void minimizer_refuse(struct minimizer *minimizer, size_t count);
// Says which of the first `count` still fail; the very first does. The smallest of them is the new
// best, and all others are withdrawn. Returns which that is.
size_t minimizer_choose(struct minimizer *minimizer, const bool *fails, size_t count);

// Lasts until there is a new best.
const struct test_case *minimizer_best(const struct minimizer *minimizer);
size_t minimizer_proposals(const struct minimizer *minimizer);
void minimizer_free(struct minimizer *minimizer);
