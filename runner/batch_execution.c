#include "runner/batch_execution.h"

#include "case/svm.h"

#include <assert.h>

struct execution execution_of_part(struct arena *arena, const struct batch *batch, size_t part,
                                   const struct execution *whole)
{
    assert(whole->outcome == OUTCOME_PASS && part < batch->count);
    const struct launch *launch = &batch->parts[part].test->launch;
    struct execution execution = *whole;
    execution.buffers = execution_new().buffers;
    for (size_t s = 0; s < launch->steps.count && execution_has_values(whole); s++) {
        const struct step *step = &launch->steps.items[s];
        const struct placement place = batch->parts[part].placements[s];
        execution.step = s;
        for (size_t a = 0; a < step->arguments.count; a++) {
            if (step->arguments.items[a].kind != ARGUMENT_BUFFER)
                continue;
            const size_t merged = step->arguments.items[a].is_svm
                                      ? place.first_svm_buffer + a - step_parameter_count(step)
                                      : place.first_argument + a;
            const struct readback *buffer = execution_buffer(whole, place.step, merged);
            APPEND(arena, execution.buffers,
                   (struct readback){s, a, buffer->bytes, buffer->traced});
        }
    }
    return execution;
}
