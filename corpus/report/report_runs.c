// What the targets have run, and which nodes are in trouble.
#include "corpus/report/report.h"
#include "support/clock.h"

#include <inttypes.h>
#include <time.h>

const char *report_tallies(struct arena *arena, const struct tally *tallies, size_t count)
{
    int width = (int)strlen("TARGET");
    for (size_t t = 0; t < count; t++)
        width = MAX(width, (int)strlen(tallies[t].target));
    struct text text = text_new(arena);
    if (count > 0)
        text_add(&text, "%-*s  %-6s  %8s  %8s  %5s  %7s  %s\n", width, "TARGET", "ROUTE", "CASES",
                 "FAILURES", "FLAKY", "SKIPPED", "DRIVER");
    for (const struct tally *tally = tallies; tally && tally < tallies + count; tally++)
        text_add(&text, "%-*s  %-6s  %8" PRIu64 "  %8" PRIu64 "  %5" PRIu64 "  %7" PRIu64 "  %s\n",
                 width, tally->target, tally->route, tally->cases, tally->failures, tally->flaky,
                 tally->skipped, tally->driver);
    for (size_t t = 0; t < count; t++)
        if (backend_notice(tallies[t].backend))
            text_add(&text, "%s: %s\n", tallies[t].target, backend_notice(tallies[t].backend));
    text_add(&text, "%s", count ? "\n" : "");
    return text.data;
}

const char *report_ailing_nodes(struct arena *arena, const struct tally *nodes, size_t count)
{
    struct text text = text_new(arena);
    for (size_t n = 0; n < count; n++) {
        const struct tally *node = &nodes[n];
        const enum health health = tally_health(node, time(NULL));
        const char *ailment = tally_ailment(node, health);
        if (!*ailment)
            continue;
        text_add(&text, "%s: %s (%s) on %s", health_name(health), node->target, node->route,
                 node->host);
        if (node->shard.count > 0)
            text_add(&text, ", shard %" PRIu64 "/%" PRIu64, node->shard.index, node->shard.count);
        char updated[TIMESTAMP_BYTES];
        text_add(&text, ", at %s: %s\n", timestamp_write(updated, node->updated), ailment);
    }
    text_add(&text, "%s", text.length ? "\n" : "");
    return text.data;
}
