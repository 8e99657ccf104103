// Entering and leaving a kernel.
#include "oracle/interpreter/machine.h"

void machine_enter(struct machine *machine, const struct instruction *function)
{
    while (function->op != SpvOpLabel)
        function++;
    machine->item->next = function;
}

static void run_nothing(struct machine *machine, const struct instruction *instruction)
{
    (void)machine, (void)instruction;
}

static void run_return(struct machine *machine, const struct instruction *instruction)
{
    (void)instruction;
    machine->item->has_finished = true;
}

const struct operation control_operations[] = {
    {SpvOpNop, run_nothing},   {SpvOpLine, run_nothing},  {SpvOpNoLine, run_nothing},
    {SpvOpLabel, run_nothing}, {SpvOpReturn, run_return}, {0},
};
