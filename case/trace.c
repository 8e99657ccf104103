#include "case/trace.h"

#include "case/tags/sites.h"

static bool is_address(const struct test_case *test, const struct event *event)
{
    const struct type *type = test->types[event->instruction->type];
    return type && type->kind == TYPE_POINTER;
}

struct slice slice_of(struct arena *arena, const struct test_case *test, const struct trace *trace,
                      size_t argument, size_t offset, enum influence influence)
{
    const struct event *events = trace->events.items;
    const uint32_t writer = trace->writers.items[argument][offset];
    bool *holds = NEW(arena, bool, trace->events.count);
    holds[writer] = true;
    // Every source comes before the event that it leads to.
    for (size_t e = trace->events.count; e-- > 1;) {
        const struct event *event = &events[e];
        if (!writer && event->instruction->op == SpvOpStore && influence == BY_ADDRESSES_TOO)
            holds[event->sources[0]] = true;
        holds[event->decision] |= holds[e] || !writer;
        for (uint32_t s = 0; holds[e] && s < event->source_count; s++) {
            const uint32_t source = event->sources[s];
            holds[source] |=
                source && (influence == BY_ADDRESSES_TOO || !is_address(test, &events[source]));
        }
    }
    holds[0] = false;
    return (struct slice){trace, writer, holds};
}

struct words slice_computations(struct arena *arena, const struct test_case *test,
                                const struct slice *slice)
{
    struct words firsts = {0};
    bool *is_listed = NEW(arena, bool, test->module.code.count);
    for (uint32_t e = 1; e < slice->trace->events.count; e++) {
        const struct event *event = &slice->trace->events.items[e];
        bool *listed = &is_listed[event->instruction - test->module.code.items];
        if (slice->holds[e] && event->item && !*listed &&
            operation_computes(site_operation(event->instruction))) {
            *listed = true;
            APPEND(arena, firsts, e);
        }
    }
    return firsts;
}
