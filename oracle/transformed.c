#include "oracle/transformed.h"

#include "case/spirv_tools.h"
#include "case/svm.h"
#include "case/validator.h"
#include "oracle/lost_constants.h"
#include "oracle/printf/printout.h"
#include "oracle/reference.h"

#include <fnmatch.h>

// Any legal choice will do, and this one gives most work-groups several sub-groups.
enum { SUB_GROUP_SIZE = 8 };

static void cannot_judge(struct arena *arena, struct execution *execution, const char *why)
{
    execution_fail(execution, OUTCOME_SKIP,
                   arena_format(arena, "the reference cannot run the output: %s", why));
}

static void accuse(struct arena *arena, struct execution *execution, const char *reason,
                   const char *why)
{
    execution_fail(execution, OUTCOME_BUILD_FAILURE, reason);
    execution->build_log = arena_format(arena, "error: %s\n", why);
}

// Such words may be right, and newer than spirvet's SPIRV-Tools.
static bool tells_of_unknown_word(const struct error *error)
{
    static const char *const messages[] = {"broken SPIR-V: Invalid opcode*",
                                           "broken SPIR-V: Invalid extended instruction*",
                                           "broken SPIR-V: Invalid * operand: *"};
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        if (fnmatch(messages[i], error->message, 0) == 0)
            return true;
    return false;
}

// The other refusals are of spirvet's limits.
static bool breaks_a_rule(const struct error *error)
{
    static const char *const broken[] = {"not a SPIR-V module", "broken SPIR-V", "invalid SPIR-V",
                                         "illegal in OpenCL"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        if (starts_with(error->message, broken[i]))
            return true;
    return false;
}

// The first line signs the failure, so it has only the rule: no names of ids, as in "7[%uint]", and
// not the instruction or the validator's version that follow.
static const char *with_rule_first(struct arena *arena, const char *message)
{
    struct text text = text_new(arena);
    while (*message && !starts_with(message, " %") && !starts_with(message, " (SPIRV-Tools")) {
        const char *name_end = starts_with(message, "[%") ? strchr(message, ']') : NULL;
        if (name_end)
            message = name_end + 1;
        else
            text_append(&text, message++, 1);
    }
    text_add(&text, "%s%s", *message ? "\n " : "", message);
    return text.data;
}

// With the original's launch. A set of an id that is gone then changes nothing, which is right
// only if no result depends on it.
static const struct test_case *load_output(struct arena *arena, const struct test_case *original,
                                           struct bytes output, struct error *error)
{
    if (output.size % sizeof(uint32_t) != 0) {
        error_set(error, 0, "not a SPIR-V module: its size is no multiple of four bytes");
        return NULL;
    }
    const struct words words = {.items = arena_copy(arena, output.data, output.size),
                                .count = output.size / sizeof(uint32_t)};
    struct module module;
    if (spirv_parse(arena, words, &module, error))
        return case_of_module(arena, &module, &original->launch, error);
    if (tells_of_unknown_word(error) && unparsed_validity(arena, words, error) != INVALID)
        error_set(error, 0, "spirvet's SPIRV-Tools does not know a word of it (%s)",
                  arena_strdup(arena, error->message));
    return NULL;
}

// Why the host's calls for a run would now fail, or NULL. A pointer's type is no concern of the
// host's.
static const char *run_misfit(struct arena *arena, const struct test_case *original,
                              const struct test_case *output, const struct step *run)
{
    const struct instruction *kernel = module_kernel(&output->module, run->kernel);
    if (!kernel)
        return "a kernel is missing";
    if (function_parameter_count(kernel) != step_parameter_count(run))
        return "a kernel has another number of parameters";
    for (size_t a = 0; a < step_parameter_count(run); a++) {
        const struct instruction *parameter = function_parameter(kernel, a);
        const enum argument_kind kind = run->arguments.items[a].kind;
        const size_t size = parameter_type(output, parameter)->size;
        const size_t given = case_argument_type(original, run, a)->size;
        if (parameter_kind(output, parameter) != kind)
            return arena_format(arena, "parameter %zu takes another kind of argument", a);
        if (kind == ARGUMENT_VALUE && size != given)
            return arena_format(arena, "parameter %zu takes %zu bytes, not %zu", a, size, given);
    }
    size_t required[3];
    const bool has_size = module_required_local_size(&output->module, kernel, required);
    for (size_t d = 0; has_size && d < COUNT_OF(required); d++)
        if (required[d] != (d < run->dimensions ? run->local[d] : 1))
            return "a kernel demands another work-group size";
    return NULL;
}

static const char *launch_misfit(struct arena *arena, const struct test_case *original,
                                 const struct test_case *output)
{
    if (output->module.address_bits != original->module.address_bits)
        return "its addresses have another width";
    const char *misfit = NULL;
    for (size_t s = 0; s < original->launch.steps.count && !misfit; s++)
        if (original->launch.steps.items[s].kind == STEP_RUN)
            misfit = run_misfit(arena, original, output, &original->launch.steps.items[s]);
    return misfit;
}

static struct readback read_back(struct arena *arena, const struct traced_argument *buffer)
{
    uint8_t *bytes = NEW(arena, uint8_t, buffer->size + GUARD_BYTES);
    memcpy(bytes, buffer->bytes, buffer->size);
    memset(bytes + buffer->size, POISON_GUARD, GUARD_BYTES);
    return (struct readback){
        buffer->step, buffer->argument, {bytes, buffer->size + GUARD_BYTES}, buffer};
}

static void take_text(struct arena *arena, const struct launch *launch,
                      const struct reference *reference, struct execution *execution)
{
    for (size_t s = 0; s < launch->steps.count; s++) {
        const struct printout *printout = printout_of(reference->printout, s);
        const bool is_open = printout->open_values > 0 || printout->bytes > MOST_PRINTF_BYTES;
        if (launch->steps.items[s].kind == STEP_RUN)
            APPEND(arena, execution->printed,
                   (struct printed_text){s, printout_text(arena, printout),
                                         is_open ? "the output leaves some of it to the driver"
                                                 : NULL});
    }
}

// The first line signs the failure, so it has only the operation and the rule. An id, or the name
// of the memory, would make several bugs of one.
static const char *undefined_behaviour(struct arena *arena, const struct reference *reference)
{
    const char *operation = strstr(reference->rule, " = Op");
    struct text text = text_new(arena);
    for (const char *next = operation ? operation + strlen(" = ") : reference->rule; *next;) {
        const bool is_conversion = *next == '%';
        text_append(&text, is_conversion ? "#" : next, 1);
        next += is_conversion ? 1 + strspn(next + 1, "zlduxs") : 1;
    }
    text_add(&text, "\n  %s", reference->reason);
    return text.data;
}

static void launch(struct arena *arena, const struct test_case *original,
                   const struct test_case *output, struct execution *execution)
{
    struct sub_groups *choices = NEW(arena, struct sub_groups, output->launch.steps.count);
    for (size_t s = 0; s < output->launch.steps.count; s++)
        choices[s].size = SUB_GROUP_SIZE;
    const struct reference reference =
        reference_follow(arena, output, (struct device_ways){.choices = choices, .host = original});
    execution->phase = PHASE_LAUNCH;
    for (size_t a = 0; a < reference.arguments.count; a++) {
        const struct traced_argument *argument = &reference.arguments.items[a];
        execution->step = argument->step;
        if (argument->is_buffer && reference.status == REFERENCE_FINISHED)
            APPEND(arena, execution->buffers, read_back(arena, argument));
    }
    if (module_prints(&original->module))
        take_text(arena, &original->launch, &reference, execution);
    if (reference.status == REFERENCE_UNDEFINED)
        accuse(arena, execution, "undefined output", undefined_behaviour(arena, &reference));
    else if (reference.status == REFERENCE_UNSUPPORTED)
        cannot_judge(arena, execution, reference.reason);
}

static void try_output(struct arena *arena, const struct test_case *original,
                       const struct test_case *output, bool may_freeze, struct execution *execution)
{
    static const char advice[] =
        "if the tool is meant to freeze constants, give it 'specialization = frozen'\n";
    // The loss of an id that is set shows in the values.
    const struct step *set = may_freeze ? NULL : lost_set(original, &output->module);
    const bool has_lost = !may_freeze && !set && lost_ids_matter(original, &output->module);
    if (has_lost)
        accuse(arena, execution, "different output", "a SpecId that the results depend on is gone");
    else if (!execution->builds_only)
        launch(arena, original, output, execution);
    if (set)
        execution->build_log = arena_format(arena, "%sthe output has no SpecId %u\n",
                                            execution->build_log, set->spec_id);
    if (set || has_lost)
        execution->build_log = arena_format(arena, "%s%s", execution->build_log, advice);
}

void run_transformed(struct arena *arena, const struct test_case *original, struct bytes output,
                     bool may_freeze, struct execution *execution)
{
    struct error error;
    const struct test_case *test = load_output(arena, original, output, &error);
    const char *misfit = test ? launch_misfit(arena, original, test) : NULL;
    if (!test && breaks_a_rule(&error))
        accuse(arena, execution, "invalid output", with_rule_first(arena, error.message));
    else if (!test)
        cannot_judge(arena, execution, error.message);
    else if (misfit)
        accuse(arena, execution, "different output", misfit);
    else
        try_output(arena, original, test, may_freeze, execution);
}
