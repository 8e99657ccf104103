// Run files name queued cases that another run has minimised and deleted since, and findings whose
// file has been lost.
#include "corpus/store/catalog.h"

const struct finding **catalog_adopt_orphans(struct arena *arena, struct catalog *catalog,
                                             const struct catalog *orphans)
{
    const struct finding **heirs = NEW(arena, const struct finding *, orphans->findings.count);
    for (size_t i = 0; i < orphans->findings.count; i++) {
        const struct finding *orphan = orphans->findings.items[i];
        for (size_t k = 0; k < catalog->findings.count && !heirs[i]; k++) {
            struct finding *row = catalog->findings.items[k];
            if (row->is_primary && findings_share_target(row, orphan) &&
                same_string(row->signature, orphan->signature)) {
                row->hits += orphan->hits;
                heirs[i] = row;
            }
        }
    }
    return heirs;
}
