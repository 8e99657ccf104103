// Run files name queued cases that another run has minimised, and deleted, since.
#include "corpus/catalog.h"
#include "corpus/kin_index.h"

static void adopt_orphan(const struct catalog *candidates, const struct finding *orphan)
{
    struct finding *heir = catalog_explain(candidates, orphan).finding;
    for (size_t i = candidates->findings.count; !heir && i-- > 0;)
        if (signatures_are_akin(candidates->findings.items[i]->signature, orphan->signature))
            heir = candidates->findings.items[i];
    if (heir) {
        heir->hits += orphan->hits;
        finding_widen_dates(heir, orphan);
    }
}

void catalog_adopt_orphans(struct catalog *catalog, const struct catalog *orphans)
{
    struct kin_index index = kin_index_new();
    for (size_t i = 0; i < catalog->findings.count; i++)
        if (catalog->findings.items[i]->is_primary)
            kin_index_add(&index, catalog->findings.items[i], i);
    struct catalog candidates = {0};
    for (size_t i = 0; i < orphans->findings.count; i++) {
        const struct finding *orphan = orphans->findings.items[i];
        if (orphan->is_minimised)
            continue;
        const struct kin kin = kin_index_find(&index, orphan);
        candidates.findings.count = 0;
        for (size_t k = 0; k < kin.count; k++)
            APPEND(&candidates.arena, candidates.findings, catalog->findings.items[kin.items[k]]);
        adopt_orphan(&candidates, orphan);
    }
    catalog_free(&candidates);
    kin_index_free(&index);
}
