// Where the minimiser stands among its passes. It is a plain value, so the minimiser can offer
// several candidates on the guess that each will be refused, and go back when one is accepted.
#pragma once

#include "corpus/minimizer/passes.h"

struct cursor {
    size_t pass;
    size_t chunk;     // 0 before a pass has begun
    size_t end;       // the sites below this are still to try at this chunk size
    size_t refusals;  // in a row, in this pass
    size_t last_pass; // the later ones have nothing new to try, unless this round changes the case

    bool is_thorough; // the cheap ways have left a large module, so nothing is spared
    bool is_hasty;
    bool round_is_inconclusive; // it accepted a candidate, or left some untried
    size_t last_inconclusive;   // the pass that did
    size_t round_start_size, least_size, rounds_without_shrinking;
};

// Here and below, `size` is the best case's, in instructions.
struct cursor cursor_new(size_t size);
void cursor_note_inconclusive(struct cursor *at);
// Gives up a pass that is not paying for now.
void cursor_lose_patience(struct cursor *at, size_t size);
// False when the last round has brought nothing.
bool cursor_start_round(struct cursor *at, size_t size);
// Whether the current pass is to run. `holding` has the conditions that only the caller knows.
bool cursor_is_due(const struct cursor *at, const struct pass *pass, size_t size, unsigned holding);
