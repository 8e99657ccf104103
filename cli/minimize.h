// The parts of `minimize`.
#pragma once

#include "cli/commands.h"
#include "corpus/triage/probe.h"

// minimize.c
// After probe_calibrate().
const struct test_case *shrink_module(struct arena *arena, struct probe *probe,
                                      const struct test_case *test);

// minimize_source.c
// Writes the least of the case's own source that fails as `probe` asks, with its launch.
enum status minimise_source(struct arena *arena, const struct options *options,
                            const struct trial *trial, struct probe *probe);
