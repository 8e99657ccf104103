// A way to fail, in terms that hold from run to run and while a case shrinks.
#pragma once

#include "oracle/execution.h"

enum detail_kind {
    DETAIL_NONE,
    DETAIL_HEAP_CHECK,
    DETAIL_FATAL,
    DETAIL_FRAMES,
    DETAIL_GENERATED_CODE,
    DETAIL_LOG,
    DETAIL_OPERATION,
};

// No string is NULL. A mismatch has no call, and a hang only a call.
struct signature {
    enum outcome outcome;
    const char *call, *reason;
    enum detail_kind kind;
    const char *detail;
    enum phase phase; // follows from the rest, so it is not compared
};

struct signatures {
    struct signature *items;
    size_t count, capacity;
};

struct signature mismatch_signature(const char *reason);
// Of a wrong value that comes from one operation, or with "" from several.
struct signature computed_signature(const char *operation);
bool signature_is_computed(const struct signature *signature);
// Only the outcome and the call.
struct signature failure_place(const struct execution *execution);
// The same, with what tells this failure from others there.
struct signature failure_signature(struct arena *arena, const struct execution *execution);

// "OUTCOME in CALL: REASON, DETAIL". It is for showing; only a title is made from it again.
const char *signature_text(struct arena *arena, const struct signature *signature);

// Each covers itself, and one with only an outcome and a call covers all that have those.
bool signature_covers(const struct signature *general, const struct signature *particular);
// In the driver's code: frames, an assertion or another fatal message.
bool signature_names_place(const struct signature *signature);
// Never 0. All mismatches are one symptom: which value goes wrong depends on the case.
uint64_t signature_symptom(const struct signature *signature);
bool symptoms_share_call(uint64_t a, uint64_t b);
uint64_t wrong_value_symptom(void);
