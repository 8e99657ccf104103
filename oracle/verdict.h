// Judges what one target did with a case, and then what all of them did.
#pragma once

#include "case/features.h"
#include "oracle/reference.h"
#include "oracle/signature.h"

// How strong a finding's claim is, strongest first. docs/reference/verdicts.md has the rules.
enum finding_class { CLASS_VIOLATION, CLASS_CONVENTION, CLASS_DIVERGENCE };

// A reason why a failure's class is no stronger than this.
struct caveat {
    enum finding_class class;
    const char *reason;
};

struct caveats {
    struct caveat *items;
    size_t count, capacity;
};

// One wrong leaf of a buffer, or the first changed byte of its guard.
struct mismatch {
    const struct traced_argument *buffer;
    struct leaf leaf; // with no type for the guard
    uint64_t expected, seen;
    bool is_undefined; // a transform's output leaves it so, and `seen` means nothing
    struct signature signature;
    // What corpus/triage/culprit.h has found out, if it was asked.
    const char *culprit; // one execution of an instruction, with what it gave; or NULL
    bool is_right_alone; // all that was tried passed
};

struct verdict {
    // The reference as it ran with this device's sub-groups or profile, or NULL.
    const struct reference *followed;
    struct execution execution;
    enum outcome outcome;
    enum finding_class class; // of a failure
    struct caveats caveats;
    struct signatures signatures;     // the ways in which it failed
    LIST(struct mismatch) mismatches; // the first few of each signature
    size_t mismatch_count;
    const struct text_check *text; // of what printf wrote, or NULL
    bool is_suspect;
    bool has_peers;     // with no reference: other targets have values to compare its own with
    bool fails_control; // the target fails even a trivial case
    // Whether OpenCL C shows a failure of the il route too: "yes", "no" or "unknown", and then a
    // colon and why. NULL if that was not tried.
    const char *in_opencl_c;
    const char *remark; // what else the user should know, or NULL
};

// Of an execution that has run to its end. It is much cheaper than a verdict on them.
size_t count_wrong_values(const struct reference *reference, const struct execution *execution);
// Takes the reference as it is.
struct verdict judge_by(struct arena *arena, const struct test_case *test,
                        const struct reference *reference, struct execution execution);
// Follows the driver's choice of sub-groups.
struct verdict judge_sub_groups(struct arena *arena, const struct test_case *test,
                                const struct reference *reference, struct execution execution);
// Follows the device's profile as well.
struct verdict judge(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, struct execution execution);
// For one that has `followed`: whether the ids that the kernel stored are a legal choice.
bool verdict_accepts_sub_groups(const struct verdict *verdict);
// A failure that is held against the driver.
bool verdict_accuses(const struct verdict *verdict);
bool verdict_shows(const struct verdict *verdict, const struct signature *signature);
// Finds what the verdict shows that has the text of a file's `signature:` line.
bool verdict_find_signature(const struct verdict *verdict, const char *recorded,
                            struct signature *found);

// NaNs are all alike, and a float or half denormal may be flushed.
bool leaf_matches(const struct type *type, uint64_t expected, uint64_t seen);
// False too for a leaf that is not compared.
bool leaf_is_wrong(const struct traced_argument *buffer, struct leaf leaf, uint64_t seen);
// The same for what a target gave, which for a transform need not be a single value.
bool readback_is_wrong(const struct traced_argument *buffer, struct leaf leaf,
                       const struct readback *seen);
// False if a transform's output leaves the leaf to the driver.
bool readback_tells(const struct readback *seen, struct leaf leaf);

const char *class_name(enum finding_class class);
bool class_parse(const char *name, enum finding_class *class);
// The features that make a failure a matter of convention.
feature_set conventional_features(const struct test_case *test, const struct execution *execution,
                                  enum outcome outcome);
struct caveats failure_caveats(struct arena *arena, const struct test_case *test,
                               const struct reference *reference,
                               const struct execution *execution);
// The strongest class that a failure with this signature can have, whatever its case.
enum finding_class strongest_class(enum outcome outcome, const char *signature);

// One target's part in a case that ran on several.
struct result {
    const char *target;
    const char *vendor;
    struct verdict verdict;
    enum route route;
};

// The target's name, and the route unless it is il.
const char *result_label(struct arena *arena, const struct result *result);

// Sets the suspect flags; where the reference did not finish, compares the targets instead.
void compare_targets(struct arena *arena, const struct test_case *test,
                     const struct reference *reference, struct result *results, size_t count);
