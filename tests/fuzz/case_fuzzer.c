// Case files and assembly.
#include "tests/fuzz/harness.h"

// The header is a small part of a file, but the only part that spirvet parses itself.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    static const char first_word[] = "OpCapability";
    const uint8_t *module = memmem(data, size, first_word, strlen(first_word));
    if (!module || module == data || size >= most_size || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, most_size);
    const size_t header_size = (size_t)(module - data);
    const size_t module_size = size - header_size;
    const size_t room = most_size - module_size;
    memmove(data + room, module, module_size);
    const size_t new_size = LLVMFuzzerMutate(data, header_size, room);
    memmove(data + new_size, data + room, module_size);
    return new_size + module_size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    harness_replay((struct bytes){data, size});
    return 0;
}
