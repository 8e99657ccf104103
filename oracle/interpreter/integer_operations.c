// Integer conversions.
#include "oracle/interpreter/machine.h"

static void run_convert(struct machine *machine, const struct instruction *instruction)
{
    const struct module *module = &machine->test->module;
    if (module_decoration(module, instruction->id, SpvDecorationSaturatedConversion))
        machine_unsupported(machine, "the reference does not saturate");
    const struct value *from = machine_operand(machine, instruction, 0);
    struct value *result = machine_result(machine, instruction);
    for (size_t i = 0; i < type_lane_count(result->type); i++) {
        struct lane lane = value_lane(from, i);
        if (instruction->op == SpvOpSConvert)
            lane.bits = (uint64_t)sign_extend(lane.bits, type_lane(from->type)->bits);
        value_set_lane(result, i, lane);
    }
}

const struct operation integer_operations[] = {
    {SpvOpUConvert, run_convert},
    {SpvOpSConvert, run_convert},
    {0},
};
