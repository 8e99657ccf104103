// Passes that turn a host sequence back into sets, one build and runs.
#include "case/edit/draft.h"
#include "case/svm.h"
#include "support/order.h"

#include <stdlib.h>

// The programs that are left get the lowest numbers.
static void renumber_programs(struct launch *launch)
{
    uint32_t numbers[MAX_PROGRAMS] = {0}; // plus one
    uint32_t count = 0;
    for (size_t s = 0; s < launch->steps.count; s++) {
        uint32_t *program = &launch->steps.items[s].program;
        if (!numbers[*program])
            numbers[*program] = ++count;
        *program = numbers[*program] - 1;
    }
}

void draft_settle_launch(struct draft *draft)
{
    struct launch *launch = &draft->launch;
    renumber_programs(launch);
    for (size_t s = 0; s < launch->steps.count; s++)
        step_drop_unused_svm(&launch->steps.items[s]);
    launch_settle_kept(draft->arena, launch);
    for (size_t s = 0; s < launch->steps.count; s++)
        if (!launch_earlier_use(launch, s) && !launch_later_use(launch, s))
            launch->steps.items[s].object = 0;
}

static bool uses_program(const struct launch *launch, uint32_t program)
{
    for (size_t s = 0; s < launch->steps.count; s++)
        if (launch->steps.items[s].program == program)
            return true;
    return false;
}

// A program goes with its runs, or leaves them to another.
void merge_programs(struct draft *draft)
{
    struct launch *launch = &draft->launch;
    for (uint32_t from = 0; from < MAX_PROGRAMS; from++) {
        uint32_t to = 0;
        while (to < MAX_PROGRAMS && (to == from || !uses_program(launch, to)))
            to++;
        if (to == MAX_PROGRAMS || !uses_program(launch, from))
            continue;
        const bool keeps_runs = draft_takes(draft);
        if (!draft_takes(draft) && !keeps_runs)
            continue;
        for (size_t s = launch->steps.count; s-- > 0;) {
            struct step *step = &launch->steps.items[s];
            if (step->program == from && step->kind == STEP_RUN && keeps_runs)
                step->program = to;
            else if (step->program == from)
                REMOVE_AT(launch->steps, s);
        }
    }
}

void simplify_calls(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *step = &draft->launch.steps.items[s];
        if (step->links && draft_takes(draft))
            step->links = false;
        for (size_t a = 0; a < step->arguments.count; a++)
            if (step->arguments.items[a].is_kept && draft_takes(draft))
                step->arguments.items[a].is_kept = false;
        if (step->object && draft_takes(draft))
            step->object = 0;
        for (size_t r = step->refusals.count; step->kind == STEP_RUN && r-- > 0;)
            if (draft_takes(draft))
                REMOVE_AT(step->refusals, r);
    }
}

// One byte stays too few for longest while a type shrinks.
void shrink_refused_sizes(struct draft *draft)
{
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        const struct step *step = &draft->launch.steps.items[s];
        for (size_t r = 0; r < step->refusals.count; r++) {
            struct refusal *refusal = &step->refusals.items[r];
            if (refusal->mistake == MISTAKE_ARGUMENT_SIZE && refusal->size > 1 &&
                draft_takes(draft))
                refusal->size = 1;
        }
    }
}

void drop_argument(struct step *run, size_t position)
{
    step_remove_argument(run, position);
    for (size_t r = run->refusals.count; r-- > 0;) {
        if (run->refusals.items[r].target == position)
            REMOVE_AT(run->refusals, r);
        else if (run->refusals.items[r].target > position)
            run->refusals.items[r].target--;
    }
}

static int by_spec_id(const void *a, const void *b)
{
    return compare_numbers(**(uint32_t *const *)a, **(uint32_t *const *)b);
}

// SpecIds count from 0, in the order that they had.
void lower_spec_ids(struct draft *draft)
{
    LIST(uint32_t *) mentions = {0};
    FOR_EACH_INSTRUCTION (next, draft)
        if (next->op == SpvOpDecorate && next->operands[1] == SpvDecorationSpecId)
            APPEND(draft->arena, mentions, &draft_edit(draft, next)->operands[2]);
    for (size_t s = 0; s < draft->launch.steps.count; s++) {
        struct step *step = &draft->launch.steps.items[s];
        if (step->kind == STEP_SET || step->kind == STEP_REFUSED_SET)
            APPEND(draft->arena, mentions,
                   step->kind == STEP_SET ? &step->spec_id : &step->refusals.items->target);
    }
    if (mentions.count == 0 || !draft_takes(draft))
        return;
    qsort(mentions.items, mentions.count, sizeof *mentions.items, by_spec_id);
    uint32_t old = *mentions.items[0];
    uint32_t lowered = 0;
    for (size_t i = 0; i < mentions.count; i++) {
        lowered += *mentions.items[i] != old;
        old = *mentions.items[i];
        *mentions.items[i] = lowered;
    }
}
