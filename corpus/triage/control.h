// The control of an experiment: a case that any working driver passes. A target that fails it is
// broken or badly set up, and its other failures say nothing about their cases.
#pragma once

#include "case/control_case.h"
#include "oracle/verdict.h"
#include "runner/target.h"

// In a fresh worker and with much patience, so that the target's pace is up to date afterwards.
struct verdict control_measure(struct arena *arena, struct target *target,
                               struct run_limits limits);
// A failure only if a fresh worker fails too.
struct verdict control_check(struct arena *arena, struct target *target, struct run_limits limits);
// Of a control case that has failed: how, and what to try.
const char *control_diagnosis(struct arena *arena, const struct verdict *control);
