#include "corpus/store/finding.h"

#include "support/order.h"

#include <time.h>

bool finding_is_about(const struct finding *finding, const struct target *target)
{
    return same_string(finding->target, target->name) &&
           same_string(finding->driver_id, target->driver_id) &&
           same_string(finding->route, route_name(target->route));
}

bool finding_is_for(const struct finding *finding, const struct target *target)
{
    return finding->is_primary && finding_is_about(finding, target);
}

bool findings_share_target(const struct finding *a, const struct finding *b)
{
    return same_string(a->target, b->target) && same_string(a->driver_id, b->driver_id) &&
           same_string(a->route, b->route);
}

void finding_count_hits(struct finding *finding, uint64_t hits)
{
    finding->hits += hits;
    finding->own_hits += hits;
    finding->is_own = true;
    const int64_t now = time(NULL);
    finding_widen_dates(finding, &(struct finding){.first_seen = now, .last_seen = now});
}

void finding_widen_dates(struct finding *finding, const struct finding *other)
{
    if (!finding->first_seen || (other->first_seen && other->first_seen < finding->first_seen))
        finding->first_seen = other->first_seen;
    finding->last_seen = MAX(finding->last_seen, other->last_seen);
}
