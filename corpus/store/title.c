#include "corpus/store/title.h"

#include "support/scan.h"

// In a larger case that nobody has studied, any instruction could be the one.
enum { MOST_UNSTUDIED_INSTRUCTIONS = 100, LONGEST_NAME = 48 };

// A file keeps only a signature's text: "OUTCOME in CALL: REASON, DETAIL", or "REASON, from NAME".
struct signature_parts {
    const char *call, *reason, *cause; // the last may be NULL
};

static struct signature_parts read_signature(struct arena *arena, struct symptom_words symptom)
{
    char *rest = arena_strdup(arena, symptom.signature);
    struct signature_parts parts = {"", "", NULL};
    char *call = symptom.outcome == OUTCOME_MISMATCH ? NULL : strstr(rest, " in ");
    if (call) {
        rest = call + strlen(" in ");
        parts.call = strsep(&rest, ":");
    }
    if (rest)
        parts.reason = strsep(&rest, ",");
    scan_blanks(&parts.reason);
    if (rest && starts_with(rest, " from "))
        parts.cause = rest + strlen(" from ");
    return parts;
}

const char *without_stack(struct arena *arena, const char *signature)
{
    return arena_string(arena, signature, strcspn(signature, ","));
}

// A name from a file or a configuration may be anything.
static const char *code_name(struct arena *arena, const char *name, const char *otherwise)
{
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-");
    return length > 0 && length <= LONGEST_NAME && !name[length] ? arena_format(arena, "`%s`", name)
                                                                 : otherwise;
}

static const char *wrong_value_opening(struct symptom_words symptom, const char *reason)
{
    if (starts_with(reason, "write past"))
        return "Write past the end of a buffer with";
    if (starts_with(reason, "write to"))
        return "Stray write with";
    if (starts_with(reason, "targets disagree"))
        return "Drivers disagree on";
    if (strstr(reason, "printf"))
        return "Wrong text printed with";
    return symptom.backend == BACKEND_TRANSFORM ? "Transform changes the result of"
                                                : "Wrong result from";
}

static const char *tool_verb(enum outcome outcome, const char *reason)
{
    if (outcome != OUTCOME_BUILD_FAILURE)
        return outcome == OUTCOME_HANG ? "hangs on" : "crashes on";
    return starts_with(reason, "invalid output")     ? "writes invalid SPIR-V for"
           : starts_with(reason, "undefined output") ? "adds undefined behaviour to"
           : starts_with(reason, "different output") ? "changes the meaning of"
                                                     : "rejects";
}

static const char *api_error_opening(struct arena *arena, const char *call, const char *reason)
{
    if (starts_with(reason, "CL_SUCCESS"))
        return arena_format(arena, "%s accepts", call);
    const char *code = arena_string(arena, reason, strcspn(reason, " "));
    return arena_format(arena, "%s returns %s for", call, code_name(arena, code, "an error"));
}

// All but the subject.
static const char *opening(struct arena *arena, struct symptom_words symptom)
{
    const struct signature_parts parts = read_signature(arena, symptom);
    if (symptom.outcome == OUTCOME_MISMATCH)
        return wrong_value_opening(symptom, parts.reason);
    if (!outcome_is_failure(symptom.outcome))
        return "Test of";
    if (symptom.outcome == OUTCOME_FLAKY)
        return "Occasional failure on";
    // A record need not say what kind of target it is from.
    if (backend_is_command(symptom.backend) ||
        (symptom.outcome == OUTCOME_BUILD_FAILURE && !starts_with(parts.reason, "CL_")))
        return arena_format(arena, "%s %s", code_name(arena, parts.call, "Tool"),
                            tool_verb(symptom.outcome, parts.reason));
    const char *call = code_name(arena, parts.call, "Driver");
    if (symptom.outcome == OUTCOME_API_ERROR)
        return api_error_opening(arena, call, parts.reason);
    if (symptom.outcome == OUTCOME_BUILD_FAILURE)
        return "Build fails on";
    const char *actor = ends_with(symptom.signature, ", generated code") ? "Kernel"
                        : same_string(parts.call, "clBuildProgram")      ? "Build"
                        : starts_with(parts.call, "clEnqueue")           ? "Launch"
                                                                         : call;
    return arena_format(arena, "%s %s on", actor,
                        symptom.outcome == OUTCOME_HANG ? "hangs" : "crashes");
}

const char *title_of(struct arena *arena, struct symptom_words symptom, struct bug_subject subject)
{
    const char *reason = read_signature(arena, symptom).reason;
    if (subject.is_only_a_place && scan_literal(&reason, "wrong"))
        return arena_format(arena, "Wrong%s in %s", reason, subject.words);
    return arena_format(arena, "%s %s", opening(arena, symptom), subject.words);
}

// Where no site can be named, the operation that a wrong value was traced to still can.
static struct bug_subject or_else(struct arena *arena, struct bug_subject subject,
                                  const char *cause, const char *words)
{
    if (!subject.words)
        subject.words = cause ? code_name(arena, cause, words) : words;
    return subject;
}

// The driver's function that a crash is in, if its stack or assertion names one; or NULL.
static const char *crashed_function(struct arena *arena, const char *signature)
{
    const char *frame = strstr(signature, ", at ");
    const char *assertion = strstr(signature, "' failed in ");
    if (!frame && !assertion)
        return NULL;
    const char *start = assertion ? assertion + strlen("' failed in ") : frame + strlen(", at ");
    const char *words = arena_string(arena, start, strcspn(start, assertion ? "(" : " "));
    // An assertion gives the return type first.
    const char *name = strrchr(words, ' ') ? strrchr(words, ' ') + 1 : words;
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:");
    return length > 0 && length <= LONGEST_NAME && !name[length] ? name : NULL;
}

// Where there is no site to name, a feature and the place still tell titles apart.
static const char *unknown_subject(struct arena *arena, const struct finding *finding)
{
    // A pattern can widen until it is all scaffolding. Its case is still an example.
    const struct pattern first =
        pattern_parse(arena, finding->first_pattern ? finding->first_pattern : "");
    const char *example = pattern_subject(arena, &first, true, NULL).words;
    if (example)
        return arena_format(arena, "%s, among others", example);
    char *needs = arena_strdup(arena, features_write(arena, finding->needs));
    const char *words = !finding->is_minimised ? "a case that is not yet minimised"
                        : *needs ? arena_format(arena, "a kernel with `%s`", strsep(&needs, " "))
                                 : "a small kernel";
    const char *function = crashed_function(arena, finding->signature);
    return function ? arena_format(arena, "%s, in `%s`", words, function) : words;
}

const char *finding_title(struct arena *arena, const struct finding *finding)
{
    const struct symptom_words symptom = {finding->outcome, finding->signature, finding->backend};
    const char *cause = read_signature(arena, symptom).cause;
    struct pattern pattern = pattern_parse(arena, finding->pattern);
    const bool is_studied = pattern.count > 0;
    if (!is_studied && finding->is_minimised && !cause)
        pattern = pattern_of_features(arena, finding->needs);
    return title_of(arena, symptom,
                    or_else(arena, pattern_subject(arena, &pattern, is_studied, cause), cause,
                            unknown_subject(arena, finding)));
}

static const char *kernel_words(struct arena *arena, const struct test_case *test)
{
    const char *name = NULL;
    for (size_t i = 0; i < test->module.code.count; i++) {
        if (test->module.code.items[i].op != SpvOpEntryPoint)
            continue;
        if (name)
            return "a module with several kernels";
        name = code_name(arena, instruction_string(&test->module.code.items[i], 2), "");
    }
    return name && *name ? arena_format(arena, "kernel %s", name) : "a kernel";
}

static feature_set possible_needs(const struct test_case *test, const char *noted)
{
    const char *route = notes_find(&test->notes, "route");
    // OpenCL C has no such thing.
    const bool is_lowered = route && same_string(route, route_name(ROUTE_SOURCE));
    return (noted ? features_parse(noted) : ALL_FEATURES) &
           ~(is_lowered ? FEATURE_BIT(FEATURE_DECORATION_GROUP) : 0);
}

// Clang's module is mostly scaffolding, with helpers and casts that the source lacks. So only an
// operation that the wrong value was traced to is named.
static struct bug_subject source_subject(struct arena *arena, const struct test_case *test,
                                         const char *cause)
{
    const struct pattern traced =
        pattern_parse(arena, cause ? arena_format(arena, "op=%s", cause) : "");
    struct bug_subject subject = or_else(arena, pattern_subject(arena, &traced, true, cause), cause,
                                         kernel_words(arena, test));
    subject.is_only_a_place = !cause;
    return subject;
}

struct bug_subject case_subject(struct arena *arena, const struct test_case *test,
                                const struct pattern *pattern, struct symptom_words symptom)
{
    const char *cause = read_signature(arena, symptom).cause;
    if (test->source)
        return source_subject(arena, test, cause);
    const char *recorded = notes_find(&test->notes, "signature");
    // What was noted of another failure says nothing about this one.
    const bool has_notes = recorded && same_string(recorded, symptom.signature);
    const char *noted = has_notes ? notes_find(&test->notes, "pattern") : NULL;
    const char *needs = has_notes ? notes_find(&test->notes, "needs") : NULL;
    const bool is_minimised = has_notes && notes_find(&test->notes, "reproduces");
    struct pattern sites = pattern_parse(arena, noted ? noted : "");
    const bool is_ranked = sites.count > 0;
    if (!is_ranked && pattern)
        sites = *pattern;
    else if (!is_ranked && (is_minimised || test->module.code.count <= MOST_UNSTUDIED_INSTRUCTIONS))
        sites = pattern_of_case(arena, test, possible_needs(test, needs));
    return or_else(arena, pattern_subject(arena, &sites, is_ranked, cause), cause,
                   kernel_words(arena, test));
}
