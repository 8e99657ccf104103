// Run files name queued cases that another run has minimised and deleted since, and findings whose
// file has been lost.
#include "corpus/store/catalog.h"
#include "corpus/store/kin_index.h"

static struct finding *heir_of_queued(const struct catalog *candidates,
                                      const struct finding *orphan)
{
    struct finding *heir = catalog_explain(candidates, orphan).finding;
    for (size_t i = candidates->findings.count; !heir && i-- > 0;)
        if (signatures_are_akin(candidates->findings.items[i]->signature, orphan->signature))
            heir = candidates->findings.items[i];
    return heir;
}

// A likely one would not do, since it would hide that a finding is lost.
static struct finding *heir_of_minimised(const struct catalog *candidates,
                                         const struct finding *orphan)
{
    for (size_t i = 0; i < candidates->findings.count; i++) {
        struct finding *row = candidates->findings.items[i];
        if (row->is_minimised && signatures_are_akin(row->signature, orphan->signature) &&
            (row->trigger.needs == orphan->trigger.needs ||
             finding_kinship(orphan, row) == KINSHIP_SAME))
            return row;
    }
    return NULL;
}

static const struct finding *adopt_orphan(const struct catalog *candidates,
                                          const struct finding *orphan)
{
    struct finding *heir = orphan->is_minimised ? heir_of_minimised(candidates, orphan)
                                                : heir_of_queued(candidates, orphan);
    if (heir) {
        heir->hits += orphan->hits;
        finding_widen_dates(heir, orphan);
    }
    return heir;
}

const struct finding **catalog_adopt_orphans(struct arena *arena, struct catalog *catalog,
                                             const struct catalog *orphans)
{
    const struct finding **heirs = NEW(arena, const struct finding *, orphans->findings.count);
    struct kin_index index = kin_index_new();
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (catalog->findings.items[i]->is_primary)
            kin_index_add(&index, catalog->findings.items[i], i);
    struct catalog candidates = {0};
    for (size_t i = 0; i < orphans->findings.count; i++) {
        const struct finding *orphan = orphans->findings.items[i];
        if (!orphan->is_primary)
            continue;
        const struct kin kin = kin_index_find(&index, orphan);
        candidates.findings.count = 0;
        for (size_t k = 0; k < kin.count; k++)
            APPEND(&candidates.arena, candidates.findings, catalog->findings.items[kin.items[k]]);
        heirs[i] = adopt_orphan(&candidates, orphan);
    }
    catalog_free(&candidates);
    kin_index_free(&index);
    return heirs;
}
