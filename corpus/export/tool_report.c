// The parts of report.md that are about a compiler or a transform, which needs no host program.
#include "corpus/export/export.h"

static enum tool_failure failure_of(enum outcome outcome, const char *reason)
{
    switch (outcome) {
    case OUTCOME_CRASH:
        return TOOL_CRASHES;
    case OUTCOME_HANG:
        return TOOL_HANGS;
    case OUTCOME_MISMATCH:
        return TOOL_OUTPUT_DIFFERS;
    case OUTCOME_BUILD_FAILURE:
        return starts_with(reason, "invalid output")     ? TOOL_OUTPUT_INVALID
               : starts_with(reason, "undefined output") ? TOOL_OUTPUT_UNDEFINED
               : starts_with(reason, "different output") ? TOOL_OUTPUT_DIFFERS
                                                         : TOOL_REFUSES;
    default:
        return TOOL_PASSES;
    }
}

enum tool_failure tool_failure(const struct exported *exported,
                               const struct observation *observation)
{
    if (observation->accused != SIZE_MAX) {
        const struct verdict *verdict = &observation->results[observation->accused].verdict;
        return failure_of(verdict->outcome, verdict->execution.reason);
    }
    const char *recorded = notes_find(&exported->test->notes, "outcome");
    const char *seen = notes_find(&exported->test->notes, "seen");
    enum outcome outcome = OUTCOME_PASS;
    return recorded && outcome_parse(recorded, &outcome) ? failure_of(outcome, seen ? seen : "")
                                                         : TOOL_PASSES;
}

#define UNTIL_FIXED "It exits 0 once that is fixed."
#define VALUES_UNCHECKED "It writes `output.spv`, and exits 0 even if that is wrong."

static const struct {
    const char *what, *status;
} failures[] = {
    [TOOL_PASSES] = {"The tool is not known to fail.", "It should exit 0."},
    [TOOL_CRASHES] = {"The tool crashes on a valid module.", UNTIL_FIXED},
    [TOOL_HANGS] = {"The tool does not end on a valid module.", UNTIL_FIXED},
    [TOOL_REFUSES] = {"The tool refuses a valid module.", UNTIL_FIXED},
    [TOOL_OUTPUT_INVALID] = {"The tool turns a valid module into an invalid one.",
                             "It fails if spirv-val refuses `output.spv`. That checks only some of "
                             "the rules for OpenCL."},
    [TOOL_OUTPUT_UNDEFINED] = {"The tool's output has undefined behaviour, and its input has none.",
                               VALUES_UNCHECKED},
    [TOOL_OUTPUT_DIFFERS] = {"The tool's output does not do what its input does.",
                             VALUES_UNCHECKED},
};

const char *tool_failure_sentence(enum tool_failure failure)
{
    return failures[failure].what;
}

void add_tool_reproduction(struct text *page, const struct exported *exported,
                           const struct observation *observation)
{
    const enum tool_failure failure = tool_failure(exported, observation);
    add_markdown_block(page, tool_command(page->arena, observation->config, failure));
    text_add(page, "`sh repro.sh` runs this. %s\n\n", failures[failure].status);
    if (exported->backend == BACKEND_TRANSFORM) {
        text_add(page, "To check the output in full, either run it with the launch above on an "
                       "OpenCL driver, or have spirvet run the tool and interpret its output:\n\n");
        add_markdown_block(page, "spirvet replay --targets targets.ini case.spvasm");
    }
    const bool is_specialised =
        exported->backend == BACKEND_COMPILE || observation->config->declared.freezes_constants;
    text_add(page, "`module.spv` and `module.spvasm` are the tool's input%s.\n\n",
             is_specialised && sets_constants(exported->test)
                 ? ", in which the values that the case sets are the constants' defaults"
                 : "");
}
