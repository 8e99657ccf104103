#include "oracle/computed_values.h"

#include "case/grammar/grammar.h"
#include "case/tags/sites.h"

#include <inttypes.h>
#include <spirv/unified1/OpenCL.std.h>

struct derivation {
    struct words computations; // events
    const char *operation;     // if they all have the same, or else ""
    bool has_aggregate, only_resizes;
};

static const char *name_of(const struct instruction *instruction)
{
    const char *name = operation_name(site_operation(instruction));
    return name ? name : "";
}

// 0 if nothing should write the value, or the run cannot be traced.
static uint32_t find_writer(struct tracer *tracer, const struct mismatch *mismatch)
{
    const struct traced_argument *buffer = mismatch->buffer;
    if (tracer->traced_steps != buffer->step + 1) {
        tracer->traced_steps = buffer->step + 1;
        tracer->trace = reference_trace(tracer->arena, tracer->test, buffer->step);
        tracer->stores = NEW(tracer->arena, struct derivation *, tracer->test->module.code.count);
    }
    return tracer->trace && mismatch->leaf.type
               ? tracer->trace->writers.items[buffer->argument][mismatch->leaf.offset]
               : 0;
}

static struct derivation *derive(struct tracer *tracer, const struct mismatch *mismatch)
{
    const struct test_case *test = tracer->test;
    const struct event *events = tracer->trace->events.items;
    const struct slice slice =
        slice_of(tracer->arena, test, tracer->trace, mismatch->buffer->argument,
                 mismatch->leaf.offset, BY_VALUES);
    struct derivation *derivation = NEW(tracer->arena, struct derivation, 1);
    *derivation = (struct derivation){slice_computations(tracer->arena, test, &slice), "",
                                      .only_resizes = true};
    for (size_t e = 1; e < tracer->trace->events.count; e++) {
        const struct type *type = test->types[events[e].instruction->type];
        derivation->has_aggregate |= slice.holds[e] && type && type_is_aggregate(type);
    }
    for (size_t c = 0; c < derivation->computations.count; c++) {
        const struct instruction *next = events[derivation->computations.items[c]].instruction;
        if (c == 0 || !same_string(derivation->operation, name_of(next)))
            derivation->operation = c == 0 ? name_of(next) : "";
        derivation->only_resizes &= next->op == SpvOpUConvert || next->op == SpvOpSConvert;
    }
    return derivation;
}

bool tracer_finds_computation(struct tracer *tracer, const struct mismatch *mismatch,
                              const char **operation)
{
    const struct origin origin = reference_origin(tracer->test, tracer->reference,
                                                  mismatch->buffer->tags[mismatch->leaf.offset]);
    const bool has_origin = origin.argument || origin.constant;
    *operation = "";
    // Drivers have bugs of their own in these, however the value travels.
    if ((origin.argument && type_is_aggregate(origin.argument->type)) ||
        (origin.constant && is_scalar_spec_constant(origin.constant->op)))
        return false;
    const uint32_t writer = find_writer(tracer, mismatch);
    if (!writer)
        return !has_origin;
    // The first wrong value of a store speaks for all.
    struct derivation **known = &tracer->stores[tracer->trace->events.items[writer].instruction -
                                                tracer->test->module.code.items];
    const struct derivation *derivation = *known = *known ? *known : derive(tracer, mismatch);
    *operation = derivation->operation;
    // A value with an origin was only moved, but a computation may have chosen it.
    return !has_origin ||
           (derivation->computations.count > 0 && !derivation->has_aggregate &&
            !(derivation->only_resizes && origin.argument && !origin.argument->is_buffer));
}

void tracer_describe(struct tracer *tracer, struct text *text, const struct mismatch *mismatch)
{
    enum { MOST_NAMES = 8 };
    const struct words computations =
        find_writer(tracer, mismatch) ? derive(tracer, mismatch)->computations : (struct words){0};
    if (computations.count == 0)
        return;
    const struct event *events = tracer->trace->events.items;
    text_add(text, "  it comes from several instructions, of which these compute:");
    size_t names = 0;
    for (size_t c = 0; c < computations.count && names <= MOST_NAMES; c++) {
        const char *name = name_of(events[computations.items[c]].instruction);
        bool is_new = true;
        for (size_t earlier = 0; earlier < c; earlier++)
            is_new &= name != name_of(events[computations.items[earlier]].instruction);
        if (is_new)
            text_add(text, "%s %s", names ? "," : "", names < MOST_NAMES ? name : "...");
        names += is_new;
    }
    text_add(text, "\n");
    if (mismatch->is_right_alone)
        text_add(text, "  no arithmetic on its way fails in a kernel of its own\n");
}

void number_describe(struct text *text, const struct type *scalar, uint64_t bits)
{
    if (scalar->kind == TYPE_BOOL)
        text_add(text, "%s", bits ? "true" : "false");
    else if (scalar->kind == TYPE_FLOAT)
        describe_scalar(text, bits, scalar);
    else
        text_add(text, bits < 10 ? "%" PRIu64 : "0x%" PRIx64, bits);
}

static bool mixes_lanes(const struct instruction *instruction)
{
    static const uint16_t mixers[] = {SpvOpVectorShuffle,
                                      SpvOpVectorInsertDynamic,
                                      SpvOpCompositeInsert,
                                      SpvOpBitcast,
                                      OPERATION_STD + OpenCLstd_Shuffle,
                                      OPERATION_STD + OpenCLstd_Shuffle2,
                                      OPERATION_STD + OpenCLstd_Cross,
                                      OPERATION_STD + OpenCLstd_Normalize,
                                      OPERATION_STD + OpenCLstd_Fast_normalize};
    for (size_t m = 0; m < COUNT_OF(mixers); m++)
        if (site_operation(instruction) == mixers[m])
            return true;
    return false;
}

static void add_lanes(struct text *text, const struct type *type, const uint8_t *bytes,
                      size_t first, size_t count)
{
    const struct type *lane = type_lane(type);
    for (size_t l = first; l < first + count; l++) {
        text_add(text, "%s", l > first ? ", " : count > 1 ? "{" : "");
        number_describe(text, lane, load_little_endian(bytes + l * lane->size, lane->size));
    }
    text_add(text, "%s", count > 1 ? "}" : "");
}

static void add_decorations(struct text *text, const struct module *module, uint32_t id)
{

    const char *before = " with";
    for (const struct decoration *d = module->decorations[id]; d; d = d->next, before = " and") {
        const struct grammar_entry *kind = grammar_find(&grammar_decorations, d->kind);
        text_add(text, "%s %s", before, kind ? kind->name : "a decoration");
        if (d->kind == SpvDecorationFPRoundingMode && rounding_name(d->value))
            text_add(text, " %s", rounding_name(d->value));
    }
}

void event_describe(struct text *text, const struct test_case *test, const struct trace *trace,
                    uint32_t event, size_t lane)
{
    const struct instruction *instruction = trace->events.items[event].instruction;
    const struct type *result = test->types[instruction->type];
    const size_t lanes = type_lane_count(result->kind == TYPE_STRUCT ? result->members[0] : result);
    const struct type *operand_type = NULL;
    const uint32_t first = instruction->op == SpvOpExtInst ? 2 : 0;
    text_add(text, "`%s(", name_of(instruction));
    for (uint32_t o = first; o < instruction->count; o++) {
        text_add(text, "%s", o > first ? ", " : "");
        if (!instruction->is_id[o]) {
            text_add(text, "%u", instruction->operands[o]);
            continue;
        }
        const struct event *source = &trace->events.items[trace->events.items[event].sources[o]];
        const struct type *type = test->types[source->instruction->type];
        const bool has_one = type_lane_count(type) == lanes && !mixes_lanes(instruction);
        add_lanes(text, type, source->value, has_one ? lane : 0,
                  has_one ? 1 : type_lane_count(type));
        if (!operand_type || type_lane(operand_type)->kind == TYPE_BOOL)
            operand_type = type;
    }
    text_add(text, ")` on `");
    type_describe(text, operand_type ? operand_type : result);
    if (operand_type && operand_type != result && result->kind != TYPE_STRUCT &&
        type_lane(result)->kind != TYPE_BOOL) {
        text_add(text, "` to `");
        type_describe(text, result);
    }
    text_add(text, "`");
    add_decorations(text, &test->module, instruction->id);
    if (lanes > 1 && mixes_lanes(instruction))
        text_add(text, ", in lane %zu,", lane);
}
