// What the libFuzzer targets share.
#pragma once

#include "support/error.h"
#include "support/text.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);
// NOLINTEND(readability-identifier-naming)

// Ends the fuzzer, which saves the input.
_Noreturn void harness_fail(const char *promise, const char *detail);
// The path of a file that holds these bytes until the next call.
const char *harness_file(struct arena *arena, struct bytes contents);
void harness_require_located(const struct error *error, const char *path);
void harness_require_printable(struct arena *arena, const char *line);
// Loads a file as `spirvet replay` does. What is accepted must survive writing and reading.
void harness_replay(struct bytes contents);
// A custom mutator for binary modules. It leaves one that does not parse as it is.
size_t mutate_module(uint8_t *data, size_t size, size_t most_size, unsigned seed);
size_t mutate_json(uint8_t *data, size_t size, size_t most_size, unsigned seed);
