#include "case/file/header_steps.h"

#include "case/file/launch_text.h"
#include "case/legality/limits.h"
#include "case/refusals.h"
#include "case/svm.h"
#include "support/scan.h"

static bool expect_end(const char *cursor, struct error *error)
{
    return scan_end(&cursor) || FAIL(error, "unexpected '%.20s'", cursor);
}

static void add_step(struct header *header, struct step step)
{
    step.line = header->line;
    step.program = header->program;
    APPEND(header->arena, header->launch.steps, step);
}

bool read_program(struct header *header, const char *value, struct error *error)
{
    // In a pasted module, this word is more likely its author's.
    if (!header->has_format)
        return true;
    uint64_t program = 0;
    if (!parse_number(value, MAX_PROGRAMS - 1, &program))
        return FAIL(error, "expected a number from 0 to %d", MAX_PROGRAMS - 1);
    header->program = (uint32_t)program;
    return true;
}

bool read_set(struct header *header, const char *value, struct error *error)
{
    struct step set;
    if (!parse_set_step(header->arena, value, &set, error))
        return false;
    add_step(header, set);
    return true;
}

static bool add_refusal(struct header *header, const char *value, struct step *step,
                        struct error *error)
{
    struct refusal refusal;
    if (!refusal_parse(value, step->kind, &refusal, error))
        return false;
    refusal.line = header->line;
    APPEND(header->arena, step->refusals, refusal);
    return true;
}

bool read_refused_set(struct header *header, const char *value, struct error *error)
{
    struct step set = {.kind = STEP_REFUSED_SET};
    if (!add_refusal(header, value, &set, error))
        return false;
    add_step(header, set);
    return true;
}

bool read_build(struct header *header, const char *value, struct error *error)
{
    struct step build = {.kind = STEP_BUILD, .options = ""};
    if (!scan_end(&value) && !scan_quoted(header->arena, &value, &build.options))
        return FAIL(error, "expected nothing, or build options in double quotes");
    add_step(header, build);
    return expect_end(value, error);
}

bool read_compile_and_link(struct header *header, const char *value, struct error *error)
{
    if (!read_build(header, value, error))
        return false;
    header->launch.steps.items[header->launch.steps.count - 1].links = true;
    return true;
}

bool read_compile_kernels(struct header *header, const char *value, struct error *error)
{
    const size_t count = header->launch.steps.count;
    if (count == 0 || header->launch.steps.items[count - 1].kind != STEP_BUILD)
        return FAIL(error, "it must follow a 'build:' line");
    header->launch.steps.items[count - 1].compiles_kernels = true;
    return expect_end(value, error);
}

bool read_run(struct header *header, const char *value, struct error *error)
{
    struct step run = {.kind = STEP_RUN};
    if (!scan_quoted(header->arena, &value, &run.kernel))
        return FAIL(error, "expected a kernel name in double quotes");
    if (scan_literal(&value, "global") && !(run.dimensions = scan_sizes(&value, run.global)))
        return FAIL(error, "expected one to three sizes above 0, as in 'global 8,4'");
    if (scan_literal(&value, "local") &&
        (!run.dimensions || scan_sizes(&value, run.local) != run.dimensions))
        return FAIL(error, "'local' needs as many sizes above 0 as 'global' has");
    if (scan_literal(&value, "offset") &&
        (!run.dimensions || scan_offsets(&value, run.offset) != run.dimensions))
        return FAIL(error, "'offset' needs as many numbers as 'global' has");
    uint64_t object = 0;
    if (scan_literal(&value, "object") && (!scan_number(&value, UINT32_MAX, &object) || !object))
        return FAIL(error, "'object' needs a number above 0");
    run.object = (uint32_t)object;
    if (header->has_format && run.dimensions == 0)
        run.dimensions = run.global[0] = 1;
    add_step(header, run);
    return expect_end(value, error);
}

static struct step *current_run(struct header *header)
{
    const size_t count = header->launch.steps.count;
    struct step *last = count ? &header->launch.steps.items[count - 1] : NULL;
    return last && last->kind == STEP_RUN ? last : NULL;
}

static bool add_argument(struct header *header, struct step *run, struct argument argument,
                         struct error *error)
{
    header->values += tree_size(&argument.value) + argument.bytes.size;
    if (header->values > MAX_LAUNCH_VALUES)
        return FAIL(error, "all arguments together are past the limit of %d values",
                    MAX_LAUNCH_VALUES);
    argument.line = header->line;
    APPEND(header->arena, run->arguments, argument);
    return true;
}

static bool keep_argument(struct header *header, struct step *run, struct error *error)
{
    const size_t index = run->arguments.count;
    const struct step *earlier =
        launch_earlier_use(&header->launch, header->launch.steps.count - 1);
    if (!earlier || index >= earlier->arguments.count ||
        earlier->arguments.items[index].kind == ARGUMENT_DERIVED)
        return FAIL(error, "'kept' needs an earlier run since the build, of the same kernel and "
                           "'object', that gives this argument");
    struct argument argument = earlier->arguments.items[index];
    argument.value = tree_copy(header->arena, &argument.value);
    argument.is_kept = true;
    argument.is_svm = false;
    argument.expected = NULL;
    return add_argument(header, run, argument, error);
}

static bool read_next_argument(struct header *header, struct step *run, const char *value,
                               struct error *error)
{
    if (same_string(value, "kept"))
        return keep_argument(header, run, error);
    struct argument argument;
    return parse_argument(header->arena, value, &argument, error) &&
           add_argument(header, run, argument, error);
}

bool read_argument(struct header *header, const char *value, struct error *error)
{
    struct step *run = current_run(header);
    if (!run || step_has_svm(run))
        return FAIL(error, "it must follow a 'run:' line%s", run ? ", before any 'svm:'" : "");
    return read_next_argument(header, run, value, error);
}

bool read_svm_buffer(struct header *header, const char *value, struct error *error)
{
    struct step *run = current_run(header);
    if (!run || run->arguments.count == 0)
        return FAIL(error, "it must follow an 'arg:' line");
    const size_t next = run->arguments.count;
    if (next - step_parameter_count(run) == MAX_SVM_BUFFERS)
        return FAIL(error, "the run is past the limit of %d SVM buffers", MAX_SVM_BUFFERS);
    uint64_t number = 0;
    if (!scan_number(&value, UINT32_MAX, &number) || number != next || !scan_literal(&value, "="))
        return FAIL(error,
                    "expected '%zu=buffer COUNT': SVM buffers are numbered in order, after "
                    "the arguments",
                    next);
    scan_blanks(&value);
    if (!read_next_argument(header, run, value, error))
        return false;
    run->arguments.items[next].is_svm = true;
    return true;
}

bool read_refused_argument(struct header *header, const char *value, struct error *error)
{
    struct step *run = current_run(header);
    return run ? add_refusal(header, value, run, error)
               : FAIL(error, "it must follow a 'run:' line");
}

bool read_expected(struct header *header, const char *value, struct error *error)
{
    struct step *run = current_run(header);
    if (!run || run->arguments.count == 0)
        return FAIL(error, "it must follow an 'arg:' line");
    run->arguments.items[run->arguments.count - 1].expected = value;
    return true;
}
