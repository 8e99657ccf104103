#include "oracle/signature.h"

#include <xxhash.h>

static const char *const marks[] = {[DETAIL_NONE] = "",
                                    [DETAIL_HEAP_CHECK] = ", heap check: ",
                                    [DETAIL_FATAL] = ", fatal: ",
                                    [DETAIL_FRAMES] = ", at ",
                                    [DETAIL_GENERATED_CODE] = ", ",
                                    [DETAIL_LOG] = ", log: ",
                                    [DETAIL_OPERATION] = ", from "};

struct signature mismatch_signature(const char *reason)
{
    return (struct signature){OUTCOME_MISMATCH, "", reason, DETAIL_NONE, "", PHASE_READ};
}

static const char computed_reason[] = "wrong computed value";

struct signature computed_signature(const char *operation)
{
    return (struct signature){OUTCOME_MISMATCH, "",
                              computed_reason,  *operation ? DETAIL_OPERATION : DETAIL_NONE,
                              operation,        PHASE_READ};
}

bool signature_is_computed(const struct signature *signature)
{
    return same_string(signature->reason, computed_reason);
}

const char *signature_text(struct arena *arena, const struct signature *signature)
{
    if (signature->outcome == OUTCOME_MISMATCH)
        return arena_format(arena, "%s%s%s", signature->reason, marks[signature->kind],
                            signature->detail);
    return arena_format(arena, "%s in %s%s%s%s%s", outcome_name(signature->outcome),
                        signature->call, *signature->reason ? ": " : "", signature->reason,
                        marks[signature->kind], signature->detail);
}

bool signature_covers(const struct signature *general, const struct signature *particular)
{
    if (general->outcome != particular->outcome || !same_string(general->call, particular->call))
        return false;
    return (!*general->reason && general->kind == DETAIL_NONE) ||
           (same_string(general->reason, particular->reason) && general->kind == particular->kind &&
            same_string(general->detail, particular->detail));
}

bool signature_names_place(const struct signature *signature)
{
    return signature->kind == DETAIL_FRAMES || signature->kind == DETAIL_FATAL;
}

// A symptom's low bits stand for its call alone.
enum { CALL_BITS = 16, CALL_MASK = (1 << CALL_BITS) - 1 };

// A tool's name can end in its version, as llvm-spirv-19 does, and its bugs outlast that.
static size_t length_without_version(const char *call)
{
    const char *dash = strrchr(call, '-');
    const bool has_version = dash && dash[1 + strspn(dash + 1, "0123456789.")] == '\0';
    return has_version ? (size_t)(dash - call) : strlen(call);
}

// Corpora keep symptoms, so this hashes words and not the numbers of enums.
uint64_t signature_symptom(const struct signature *signature)
{
    const bool is_value = signature->outcome == OUTCOME_MISMATCH;
    const char *outcome = outcome_name(signature->outcome);
    const char *call = is_value ? "" : signature->call;
    const size_t call_length = length_without_version(call);
    uint64_t hash = XXH64(outcome, strlen(outcome), 0);
    if (!is_value) {
        const char *const parts[] = {signature->reason, marks[signature->kind], signature->detail};
        hash = XXH64(call, call_length, hash);
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            hash = XXH64(parts[i], strlen(parts[i]), hash);
    }
    return hash << CALL_BITS | (XXH64(call, call_length, 0) % CALL_MASK + 1);
}

uint64_t wrong_value_symptom(void)
{
    return signature_symptom(&(struct signature){.outcome = OUTCOME_MISMATCH});
}

bool symptoms_share_call(uint64_t a, uint64_t b)
{
    return ((a ^ b) & CALL_MASK) == 0;
}
