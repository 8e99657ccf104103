// Minimises a failure on a driver, a step at a time. It starts with the cheapest way of asking, and
// checks where that has led. If it was misled, it goes back and asks with more care.
#pragma once

#include "corpus/triage/probe.h"

// It owns its memory, and may move between threads.
struct search *search_new(const struct test_case *failing);
// About one build. Every step takes the same probe, after probe_calibrate(). False when nothing is
// left to try, or if `probe->was_cut_short`; then a later deadline lets the search go on.
bool search_step(struct search *search, struct probe *probe);
// It lasts as long as the search. Until the search has ended, it may have failed only in a batch.
const struct test_case *search_best(const struct search *search);
// So that a finished search verifies its result again.
void search_reopen(struct search *search);
void search_free(struct search *search);
