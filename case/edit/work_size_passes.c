// Passes over the work size of a run.
#include "case/edit/draft.h"

// One work-item, or one group if the kernel demands its size. Every later candidate runs faster.
void run_one_item(struct draft *draft)
{
    const struct module *module = &draft->test->module;
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        if (run->kind != STEP_RUN || step_work_items(run) == 1 || !draft_takes(draft))
            continue;
        size_t sizes[3] = {1, 1, 1};
        if (!module_required_local_size(module, module_kernel(module, run->kernel), sizes))
            run->dimensions = 1;
        for (size_t d = 0; d < run->dimensions; d++) {
            run->global[d] = sizes[d];
            run->local[d] = run->local[d] ? sizes[d] : 0;
        }
    }
}

// Fewer groups, smaller groups, fewer dimensions, and no local size. A partial group shrinks too,
// and may be all that is left.
void shrink_work(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        if (run->kind != STEP_RUN)
            continue;
        const size_t dimensions = run->dimensions;
        const bool drops_local = run->local[0] && step_work_items(run) == 1 && draft_takes(draft);
        if (dimensions > 1 && draft_takes(draft))
            run->dimensions--;
        for (size_t d = 0; d < dimensions; d++) {
            const size_t group = MAX(run->local[d], 1);
            const size_t smaller = draft_shrunk(draft, group);
            size_t groups = draft_shrunk(draft, run->global[d] / group);
            const size_t rest = draft_shrunk(draft, run->global[d] % group);
            if (groups > 0 && rest > 0 && draft_takes(draft))
                groups = 0;
            run->global[d] = groups * smaller + MIN(rest, smaller - (groups > 0));
            run->local[d] = run->local[d] && !drops_local ? smaller : 0;
        }
    }
}

// The whole offset goes, or that of one dimension.
void drop_offsets(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        if (!step_has_offset(run))
            continue;
        const bool drops_all = run->dimensions > 1 && draft_takes(draft);
        for (size_t d = 0; d < run->dimensions; d++)
            if (run->offset[d] && (draft_takes(draft) || drops_all))
                run->offset[d] = 0;
    }
}

// To a smaller power of two, so that the width that a failure needs shows.
void shrink_offsets(struct draft *draft)
{
    static const uint64_t offsets[] = {1, 1U << 8, 1U << 16, 1U << 31, UINT64_C(1) << 32};
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        for (size_t d = 0; d < run->dimensions; d++) {
            const size_t offset = run->offset[d];
            for (size_t o = COUNT_OF(offsets); o-- > 0;)
                if (offsets[o] < offset && draft_takes(draft))
                    run->offset[d] = offsets[o];
        }
    }
}

// The partial work-groups go, in all dimensions or in one. Where there is no other, it becomes full
// by a smaller local size.
void drop_partial_groups(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *run = &draft->launch.steps.items[s];
        if (!step_has_partial_groups(run))
            continue;
        const bool drops_all = run->dimensions > 1 && draft_takes(draft);
        for (size_t d = 0; d < run->dimensions; d++) {
            if (run->global[d] % run->local[d] == 0 || !(draft_takes(draft) || drops_all))
                continue;
            run->local[d] = MIN(run->local[d], run->global[d]);
            run->global[d] -= run->global[d] % run->local[d];
        }
    }
}
