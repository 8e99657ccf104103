// What a reader is told about the text of printf.
#include "oracle/explain_sequence.h"
#include "oracle/printf/printout.h"
#include "oracle/printf/text_check.h"

#include <xxhash.h>

const char *execution_text(struct arena *arena, const struct execution *execution)
{
    struct text text = text_new(arena);
    for (size_t p = 0; p < execution->printed.count; p++)
        text_add(&text, "%s", execution->printed.items[p].text);
    return text.data;
}

// The same for the same lines in any order.
static uint64_t hash_lines(struct arena *arena, const struct execution *execution)
{
    const struct strings lines = split_lines(arena, execution_text(arena, execution));
    uint64_t hash = 0;
    for (size_t l = 0; l < lines.count; l++)
        hash += XXH3_64bits(lines.items[l], strlen(lines.items[l]));
    return hash;
}

static bool has_printed(const struct result *result)
{
    return result->verdict.text && result->verdict.execution.backend == BACKEND_DEVICE;
}

void compare_texts(struct arena *arena, struct result *results, size_t count)
{
    for (struct result *result = results; result < results + count; result++) {
        if (!has_printed(result))
            continue;
        struct text_check *check = arena_copy(arena, result->verdict.text, sizeof *check);
        const uint64_t hash = hash_lines(arena, &result->verdict.execution);
        for (const struct result *other = results; other < results + count; other++) {
            if (other == result || !has_printed(other))
                continue;
            check->has_peers = true;
            if (!check->differing_peer && hash_lines(arena, &other->verdict.execution) != hash)
                check->differing_peer = result_label(arena, other);
        }
        result->verdict.text = check;
    }
}

static void add_line(struct text *text, const char *label, const char *line)
{
    struct text quoted = text_new(text->arena);
    text_add_quoted(&quoted, line);
    text_add(text, "  %s %.300s\n", label, printable(text->arena, quoted.data));
}

void explain_text(struct text *text, const struct test_case *test, const struct text_check *check)
{
    if (!text_is_wrong(check))
        return;
    const struct step *run = &test->launch.steps.items[check->step];
    text_add(text, "kernel ");
    text_add_quoted(text, run->kernel);
    explain_which_run(text, &test->launch, check->step);
    if (!check->missing) {
        text_add(text, " printed more lines than it makes calls of printf for\n");
        return;
    }
    for (size_t d = 0; d < MAX(run->dimensions, 1); d++)
        text_add(text, "%s%zu", d ? "," : ", work-item ", check->missing->global_id[d]);
    text_add(text, ": the text of a call of printf is %s\n", check->seen ? "wrong" : "missing");
    const char *expected = pieces_text(text->arena, &check->missing->pieces);
    add_line(text, "expected",
             arena_string(text->arena, expected, strlen(expected) - ends_with(expected, "\n")));
    if (check->seen)
        add_line(text, "seen    ", check->seen);
}

const char *text_check_describe(struct arena *arena, const struct text_check *check)
{
    if (text_is_wrong(check))
        return text_signature(check).reason;
    struct text text = text_new(arena);
    if (check->result == TEXT_NOT_COMPARED)
        text_add(&text, "warning: the text of printf is not compared, since %s", check->reason);
    else
        text_add(&text, "the text of %zu call%s of printf is right", check->calls,
                 check->calls == 1 ? "" : "s");
    if (check->open_values > 0)
        text_add(&text,
                 "; %zu printed value%s not compared (an address, undefined, or with no "
                 "error bound)",
                 check->open_values, check->open_values == 1 ? " is" : "s are");
    if (check->result == TEXT_RIGHT && check->reason)
        text_add(&text, "; that of another run is not compared, since %s", check->reason);
    if ((check->reason || check->open_values > 0) && check->has_peers)
        text_add(&text, "; the text %s %s", check->differing_peer ? "differs on" : "is the same on",
                 check->differing_peer ? check->differing_peer : "the other targets");
    return text.data;
}
