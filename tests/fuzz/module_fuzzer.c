// Binary modules.
#include "tests/fuzz/harness.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    return seed % 4 ? LLVMFuzzerMutate(data, size, most_size)
                    : mutate_module(data, size, most_size, seed / 4);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_replay((struct bytes){data, size});
    return 0;
}
