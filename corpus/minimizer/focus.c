#include "corpus/minimizer/focus.h"

static size_t count_earlier_runs(const struct launch *launch, size_t run)
{
    size_t count = 0;
    for (size_t s = 0; s < run; s++)
        count += launch->steps.items[s].kind == STEP_RUN &&
                 same_string(launch->steps.items[s].kernel, launch->steps.items[run].kernel);
    return count;
}

static bool is_written(const struct traced_argument *buffer, size_t offset)
{
    return tag_is_predicted(buffer->tags[offset]) &&
           buffer->tags[offset] != buffer->first_tag + offset;
}

// NULL if the value is gone, or no longer known.
static const struct traced_argument *find_buffer(const struct focus *focus,
                                                 const struct test_case *test,
                                                 const struct reference *reference)
{
    const struct wrong_value place = focus->place;
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        if (buffer->argument != place.argument || place.offset + place.size > buffer->size ||
            !same_string(test->launch.steps.items[buffer->step].kernel, focus->kernel) ||
            count_earlier_runs(&test->launch, buffer->step) != focus->earlier_runs)
            continue;
        return tag_is_predicted(buffer->tags[place.offset]) ? buffer : NULL;
    }
    return NULL;
}

struct focus focus_new(struct arena *arena, const struct test_case *test, struct wrong_value wrong)
{
    const struct launch *launch = &test->launch;
    if (wrong.size == 0 || wrong.step >= launch->steps.count ||
        launch->steps.items[wrong.step].kind != STEP_RUN)
        return (struct focus){0};
    struct focus focus = {.kernel = arena_strdup(arena, launch->steps.items[wrong.step].kernel),
                          .earlier_runs = count_earlier_runs(launch, wrong.step),
                          .place = wrong};
    struct arena scratch = {0};
    const struct reference reference = reference_run(&scratch, test);
    const struct traced_argument *buffer = find_buffer(&focus, test, &reference);
    if (buffer) {
        focus.expected = load_little_endian(buffer->bytes + wrong.offset, wrong.size);
        focus.is_written = is_written(buffer, wrong.offset);
    } else {
        focus.kernel = NULL;
    }
    arena_free(&scratch);
    const struct trace *trace = buffer ? reference_trace(arena, test, wrong.step) : NULL;
    if (trace) {
        struct slice *slice = NEW(arena, struct slice, 1);
        *slice = slice_of(arena, test, trace, wrong.argument, wrong.offset, BY_ADDRESSES_TOO);
        focus.slice = slice;
    }
    return focus;
}

void focus_prefer_values(const struct focus *focus, const uint8_t **values)
{
    const struct slice *slice = focus->slice;
    if (!slice)
        return;
    const struct event *events = slice->trace->events.items;
    // The work-item's last values, and over those the last that the wrong one comes from.
    for (int round = 0; round < 2; round++)
        for (uint32_t e = 1; e < slice->writer; e++)
            if (events[e].value && events[e].item == events[slice->writer].item &&
                (round == 0 || slice->holds[e]))
                values[events[e].instruction->id] = events[e].value;
}

bool focus_is_kept(const struct focus *focus, const struct test_case *test,
                   const struct reference *reference)
{
    const struct traced_argument *buffer = find_buffer(focus, test, reference);
    return buffer && load_little_endian(buffer->bytes + focus->place.offset, focus->place.size) ==
                         focus->expected;
}

bool writes_any_value(const struct reference *reference)
{
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        for (size_t at = 0; buffer->is_buffer && at < buffer->size; at++)
            if (is_written(buffer, at))
                return true;
    }
    return false;
}
