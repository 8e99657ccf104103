// spirvet-libfuzzer's end of mutator.h.
#pragma once

#include "fuzzers/guided/feedback.h"

typedef size_t mutation(uint8_t *data, size_t size, size_t most_size);

// Makes libFuzzer's next input, and gives the feedback that its callback is to report: a lesson if
// there is one, and otherwise a mutant, with none. Waits for a request, and ends the process when
// the supervisor is gone.
size_t mutator_serve(mutation *mutate, uint8_t *data, size_t size, size_t most_size,
                     struct feedback *feedback);
