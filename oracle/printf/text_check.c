// Standard output also holds whatever the driver says there, and work-items print in any order. So
// the text is not compared as a whole: each call must be found in it, and other text is passed
// over unless it has the form of a call.
#include "oracle/printf/text_check.h"

#include "case/legality/device_limits.h"
#include "oracle/printf/finder.h"
#include "support/map.h"

#include <ctype.h>
#include <limits.h>

// A driver's own line does not fit a format that has this many by chance.
enum { TELLING_CHARACTERS = 3 };

// The calls of one run.
struct run_text {
    struct arena *arena;
    const struct test_case *test;
    const struct printed_call *calls;
    size_t count;
    const char *expected, *seen;
};

static bool has_one_printer(const struct run_text *run)
{
    for (size_t c = 1; c < run->count; c++)
        if (run->calls[c].item != run->calls[0].item)
            return false;
    return true;
}

static struct finder finder_for_calls(const struct run_text *run, const char *text)
{
    struct finder finder = finder_new(run->arena, text);
    finder.may_follow_number = finder.may_precede_number = false;
    for (size_t c = 0; c < run->count; c++) {
        const struct pieces *pieces = &run->calls[c].pieces;
        const struct piece *first = &pieces->items[0];
        const struct piece *last = &pieces->items[pieces->count - 1];
        finder.may_precede_number |= run->count > 1 && (first->kind != PIECE_LITERAL ||
                                                        isdigit((unsigned char)*first->text));
        finder.may_follow_number |=
            run->count > 1 && (last->kind != PIECE_LITERAL ||
                               strchr("-.0123456789", last->text[strlen(last->text) - 1]));
    }
    return finder;
}

static const struct printed_call *missing_in_order(const struct run_text *run,
                                                   struct finder *finder)
{
    struct span found = {0, 0};
    for (size_t c = 0; c < run->count; c++)
        if (!finder_next(finder, &run->calls[c].pieces,
                         (struct span){found.end, finder->length + 1}, &found))
            return &run->calls[c];
    return NULL;
}

static const struct printed_call *missing_in_any_order(const struct run_text *run,
                                                       struct finder *finder)
{
    // By text: where the next call with the very same one may begin.
    struct map resumptions = {0};
    struct span found = {0, 0};
    const size_t end = finder->length + 1;
    for (size_t c = 0; c < run->count; c++) {
        const struct pieces *pieces = &run->calls[c].pieces;
        const char *text = pieces->items[0].text;
        if (pieces_are_literal(pieces)) {
            size_t *from = &map_at_string(run->arena, &resumptions, text)->number;
            if (!finder_next(finder, pieces, (struct span){*from, end}, &found))
                return &run->calls[c];
            *from = found.end;
            continue;
        }
        // Most drivers keep much of the order, so it is most likely next.
        const size_t last = found.end;
        if (!finder_next(finder, pieces, (struct span){last, end}, &found) &&
            !finder_next(finder, pieces, (struct span){0, last}, &found))
            return &run->calls[c];
    }
    return NULL;
}

static const struct printed_call *find_missing(const struct run_text *run, struct finder *finder)
{
    return has_one_printer(run) ? missing_in_order(run, finder) : missing_in_any_order(run, finder);
}

// Then no mixing of the work-items' texts explains it.
static bool lacks_characters(const struct run_text *run)
{
    size_t counts[UCHAR_MAX + 1] = {0};
    for (const char *next = run->seen; *next; next++)
        counts[(unsigned char)*next]++;
    for (size_t c = 0; c < run->count; c++) {
        const struct pieces *pieces = &run->calls[c].pieces;
        for (size_t p = 0; p < pieces->count; p++)
            for (const char *next = pieces->items[p].text;
                 pieces->items[p].kind == PIECE_LITERAL && *next; next++)
                if (counts[(unsigned char)*next]-- == 0)
                    return true;
    }
    return false;
}

// The texts that a call gives with any numbers. Empty unless that is whole lines.
static struct pieces form_of(struct arena *arena, const struct printf_call *call,
                             size_t least_characters)
{
    struct pieces form = {0};
    size_t characters = 0;
    for (size_t d = 0; d < call->directives.count; d++) {
        const struct directive *directive = &call->directives.items[d];
        const char *text = directive->string       ? convert_plain(arena, directive, 0)
                           : directive->conversion ? ""
                                                   : directive->text;
        pieces_add(arena, &form, (struct piece){PIECE_LITERAL, text, NULL});
        for (; *text; text++)
            characters += !isspace((unsigned char)*text);
        for (size_t lane = 0; !directive->string && lane < directive->lanes; lane++) {
            pieces_add(arena, &form, (struct piece){PIECE_LITERAL, lane ? "," : "", NULL});
            pieces_add(arena, &form, (struct piece){PIECE_FIELD, "", NULL});
        }
    }
    const bool serves = !call->problem && form.count > 0 && characters >= least_characters &&
                        ends_with(form.items[form.count - 1].text, "\n");
    return serves ? form : (struct pieces){0};
}

// How many lines begin a text that one of the module's calls could give.
static size_t count_forms(const struct run_text *run, const char *text, size_t least_characters)
{
    const struct module *module = &run->test->module;
    struct finder finder = finder_new(run->arena, text);
    bool *begins = NEW(run->arena, bool, finder.length + 1);
    size_t count = 0;
    for (size_t i = 0; i < module->code.count; i++) {
        if (!is_printf(module, &module->code.items[i]))
            continue;
        const struct printf_call call =
            printf_call_read(run->arena, run->test, &module->code.items[i]);
        const struct pieces form = form_of(run->arena, &call, least_characters);
        struct span found;
        for (size_t at = 0; form.count > 0 && at < finder.length;
             at += strcspn(text + at, "\n") + 1) {
            if (!begins[at] && finder_at(&finder, &form, at, &found)) {
                begins[at] = true;
                count++;
            }
        }
    }
    return count;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static bool has_surplus(const struct run_text *run)
{
    // A line that is only whole in some orders, or holds an open value, would not be counted.
    const size_t lines = count_lines(run->expected);
    const size_t others = lines - count_forms(run, run->expected, 0);
    return count_lines(run->seen) > lines &&
           count_forms(run, run->seen, TELLING_CHARACTERS) >
               count_forms(run, run->expected, TELLING_CHARACTERS) + others;
}

// Of the lines that are not expected, the one that begins most like the missing text.
static const char *line_in_place(const struct run_text *run, const struct printed_call *missing)
{
    const char *wanted = pieces_text(run->arena, &missing->pieces);
    const char *expected = arena_format(run->arena, "\n%s\n", run->expected);
    const struct strings lines = split_lines(run->arena, run->seen);
    const char *best = NULL;
    size_t longest = 0;
    for (size_t l = 0; l < lines.count; l++) {
        const char *line = lines.items[l];
        size_t common = 0;
        while (line[common] && line[common] == wanted[common])
            common++;
        if ((!best || common > longest) &&
            !strstr(expected, arena_format(run->arena, "\n%s\n", line))) {
            best = line;
            longest = common;
        }
    }
    return best;
}

// OpenCL C, "printf Output Synchronization": the texts of work-items may "appear intermixed".
// False if that may well be why a call was not found.
static bool weigh_missing_call(const struct run_text *run, struct caveat *caveat)
{
    if (!*run->seen)
        *caveat = (struct caveat){CLASS_CONVENTION, "printf may write to any stream, but the "
                                                    "conformance tests read standard output"};
    else if (has_one_printer(run) || lacks_characters(run))
        return true;
    else if (count_forms(run, run->seen, TELLING_CHARACTERS) >= run->count)
        *caveat =
            (struct caveat){CLASS_CONVENTION,
                            "the texts of work-items may be intermixed, but these lines are whole"};
    else if (count_forms(run, run->seen, 0) >= run->count)
        *caveat = (struct caveat){CLASS_DIVERGENCE,
                                  "the texts of work-items may be intermixed in this way"};
    return caveat->reason != NULL;
}

// Returns why the run's text cannot be judged, or NULL.
static const char *check_run(const struct run_text *run, const struct printed_text *printed,
                             const char *log, struct text_check *check)
{
    struct finder finder = finder_for_calls(run, run->seen);
    const struct printed_call *missing = find_missing(run, &finder);
    if (!missing && !has_surplus(run))
        return NULL;
    if (printed->why_may_differ)
        return printed->why_may_differ;
    if (finder_is_spent(&finder))
        return "it is too long to search";
    struct finder in_log = finder_for_calls(run, log);
    if (missing && !find_missing(run, &in_log))
        return "the driver seems to write it to standard error";
    if (missing && !weigh_missing_call(run, &check->caveat))
        return "the texts of the work-items seem to be intermixed, as they may be";
    check->result = missing ? TEXT_WRONG : TEXT_SURPLUS;
    check->step = printed->step;
    check->missing = missing;
    check->seen = missing ? line_in_place(run, missing) : NULL;
    return NULL;
}

static const char *excuse_of(struct arena *arena, const struct printout *printout,
                             const struct device_limits *limits)
{
    if (printout->problem)
        return arena_format(arena, "a call of printf is undefined: %s", printout->problem);
    if (printout->follows_sub_groups)
        return "the calls of printf depend on how the driver forms sub-groups";
    const uint64_t room = limits && limits->printf_bytes ? limits->printf_bytes : MOST_PRINTF_BYTES;
    return printout->bytes > MIN(room, MOST_PRINTF_BYTES)
               ? "the kernel may print more than the device's buffer holds"
               : NULL;
}

struct caveat printf_caveat(struct arena *arena, const struct reference *reference,
                            const struct verdict *verdict)
{
    const struct device_limits *limits = verdict->execution.limits;
    const char *excuse = NULL;
    for (const struct printout *run = reference->printout;
         run && !excuse && verdict->outcome != OUTCOME_MISMATCH; run = run->earlier)
        excuse = excuse_of(arena, run, limits);
    for (size_t m = 0; m < verdict->mismatches.count; m++) {
        const size_t step = verdict->mismatches.items[m].buffer->step;
        excuse = excuse_of(arena, printout_of(reference->printout, step), limits);
        if (!excuse)
            return (struct caveat){0};
    }
    return text_is_wrong(verdict->text) ? verdict->text->caveat
                                        : (struct caveat){CLASS_DIVERGENCE, excuse};
}

const struct text_check *check_text(struct arena *arena, const struct test_case *test,
                                    const struct reference *reference,
                                    const struct execution *execution)
{
    if (execution->printed.count == 0 || !execution_has_values(execution))
        return NULL;
    struct text_check *check = NEW(arena, struct text_check, 1);
    for (size_t p = 0; p < execution->printed.count && !text_is_wrong(check); p++) {
        const struct printed_text *printed = &execution->printed.items[p];
        const struct printout *printout = printout_of(reference->printout, printed->step);
        const struct run_text run = {arena,
                                     test,
                                     printout->calls.items,
                                     printout->calls.count,
                                     printout_text(arena, printout),
                                     printed->text};
        const char *reason = reference->status == REFERENCE_FINISHED
                                 ? excuse_of(arena, printout, execution->limits)
                                 : "the reference cannot say what is right";
        reason = reason ? reason : check_run(&run, printed, execution->output, check);
        if (reason) {
            check->reason = reason;
        } else {
            check->calls += run.count;
            check->open_values += printout->open_values;
        }
    }
    if (!text_is_wrong(check))
        check->result = check->reason && check->calls == 0 ? TEXT_NOT_COMPARED : TEXT_RIGHT;
    return check;
}

bool text_is_wrong(const struct text_check *check)
{
    return check && (check->result == TEXT_WRONG || check->result == TEXT_SURPLUS);
}

struct signature text_signature(const struct text_check *check)
{
    return mismatch_signature(check->result == TEXT_SURPLUS ? "too much text from printf"
                                                            : "wrong text from printf");
}
