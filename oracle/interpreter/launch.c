// Runs a launch: for each build the constants and variables, and for each run the arguments and
// then the work-groups.
#include "case/original_source.h"
#include "case/svm.h"
#include "oracle/interpreter/memory.h"
#include "oracle/interpreter/ranges.h"
#include "oracle/printf/printout.h"

// In the full profile, CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least the size of a long16.
enum { BUFFER_ALIGNMENT = 128 };

static bool options_relax_floats(const char *options)
{
    static const char *const relaxing[] = {"-cl-fast-relaxed-math",
                                           "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only",
                                           "-cl-no-signed-zero",
                                           "-cl-mad-enable",
                                           "-cl-denorms-are-zero",
                                           "-cl-single-precision-constant"};
    for (size_t i = 0; options && i < COUNT_OF(relaxing); i++)
        if (strstr(options, relaxing[i]))
            return true;
    return false;
}

// Those of one kernel, or with 0 the loosest of all.
static void adopt_float_modes(struct machine *machine, uint32_t kernel)
{
    const struct instruction *first = machine->test->module.code.items;
    struct arena arena = {0};
    struct word_table is_strict = {0};
    machine->has_relaxed_floats = machine->has_relaxed_options;
    // Entry points and their modes come before all types.
    for (const struct instruction *next = first; !is_type_declaration(next->op); next++) {
        if (next->op != SpvOpExecutionMode || (kernel && next->operands[0] != kernel))
            continue;
        if (next->operands[1] == SpvExecutionModeContractionOff)
            *word_table_at(&arena, &is_strict, &next->operands[0], 1) = true;
        machine->has_relaxed_floats |= next->operands[1] == SpvExecutionModeRoundingModeRTZ ||
                                       next->operands[1] == SpvExecutionModeDenormFlushToZero;
    }
    machine->may_contract = kernel && !word_table_get(&is_strict, &kernel, 1);
    for (const struct instruction *next = first; !kernel && !is_type_declaration(next->op); next++)
        machine->may_contract |=
            next->op == SpvOpEntryPoint && !word_table_get(&is_strict, &next->operands[1], 1);
    arena_free(&arena);
}

// A driver may refuse to build such a module even if the call is never reached.
static void refuse_imported_calls(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    for (size_t i = 0; i < module->code.count; i++) {
        const struct instruction *call = machine->current = &module->code.items[i];
        if (call->op == SpvOpFunctionCall && module_is_imported(module, call->operands[0]))
            machine_unsupported(machine, "the function is imported from another module");
    }
}

// The Environment's "Kernels" makes such a function one kernel, and does not say by which name.
static void refuse_second_name(struct machine *machine, uint32_t kernel)
{
    size_t names = 0;
    for (const struct instruction *next = machine->test->module.code.items;
         !is_type_declaration(next->op); next++) {
        machine->current = next;
        if (next->op == SpvOpEntryPoint && next->operands[1] == kernel && ++names > 1)
            machine_unsupported(machine, "drivers need not know one function by two kernel names");
    }
}

// OpenCL 2.2 ran these kernels by itself. Other versions need not.
static void refuse_initializers(struct machine *machine)
{
    for (const struct instruction *next = machine->test->module.code.items;
         !is_type_declaration(next->op); next++) {
        machine->current = next;
        if (next->op == SpvOpExecutionMode && (next->operands[1] == SpvExecutionModeInitializer ||
                                               next->operands[1] == SpvExecutionModeFinalizer))
            machine_unsupported(machine,
                                "drivers need not run a module's initializer or finalizer");
    }
}

static void load_program(struct machine *machine)
{
    const struct module *module = &machine->test->module;
    // No object has the number 0.
    APPEND(machine->arena, machine->objects, (struct object){.state = OBJECT_GONE});
    refuse_imported_calls(machine);
    refuse_initializers(machine);
    loops_find(machine);
    // Constants serve every kernel.
    adopt_float_modes(machine, 0);
    for (const struct instruction *next = module->code.items; next->op != SpvOpFunction; next++) {
        // Something opaque stops the reference only if a kernel uses it.
        const struct type *type = next->type ? machine->test->types[next->type] : NULL;
        if (type && (type->has_layout || type_is_event(type)))
            machine_execute(machine, next);
    }
}

// The case whose types lay out the arguments.
static const struct test_case *host_of(const struct machine *machine)
{
    return machine->host ? machine->host : machine->test;
}

static struct traced_argument trace_argument(struct machine *machine, const struct step *run,
                                             size_t index)
{
    const struct argument *argument = &run->arguments.items[index];
    const struct type *type = case_argument_type(host_of(machine), run, index);
    struct reference *reference = machine->reference;
    struct arena *arena = machine->reference_arena;
    const size_t traced_count = reference->arguments.count;
    const struct traced_argument *last =
        traced_count ? &reference->arguments.items[traced_count - 1] : NULL;
    const struct bytes bytes = argument_bytes(machine->arena, argument, type);
    const struct traced_argument traced = {
        .step = machine->step,
        .argument = index,
        .name = argument_name(arena, host_of(machine), run, index),
        .type = type,
        .is_buffer = argument->kind == ARGUMENT_BUFFER,
        .size = bytes.size,
        .first_tag = last ? last->first_tag + (byte_tag)last->size
                          : TAG_FIRST_ORIGIN + 2 * machine->test->module.bound,
        .bytes = arena_copy(arena, bytes.data, bytes.size),
        .tags = NEW(arena, byte_tag, bytes.size)};
    tag_leaves(traced.tags, type, bytes.size / type->size, traced.first_tag, true);
    APPEND(arena, reference->arguments, traced);
    return traced;
}

static void hold_argument(struct machine *machine, struct object *object,
                          const struct traced_argument *traced)
{
    object->bytes = traced->bytes;
    object->tags = traced->tags;
    object->size = traced->size;
    if (machine->recorder)
        object->writers = machine->recorder->trace.writers.items[traced->argument] =
            NEW(machine->reference_arena, uint32_t, traced->size);
}

static void pass_argument(struct machine *machine, const struct instruction *parameter,
                          const struct step *run, size_t index)
{
    const struct argument *argument = &run->arguments.items[index];
    machine->current = parameter;
    const struct type *declared = parameter_type(machine->test, parameter);
    const struct type *type =
        machine->host ? case_argument_type(machine->host, run, index) : declared;
    const char *name = arena_format(machine->arena, "argument %zu", index);
    struct value *value = machine_result(machine, parameter);
    const struct decoration *promise =
        machine_decoration(machine, parameter, SpvDecorationAlignment);
    struct object object = {.name = name,
                            .storage = value->type->storage,
                            .alignment = MAX(type->alignment, declared->alignment)};
    if (argument->kind == ARGUMENT_LOCAL) {
        object = object_new(machine, name, object.storage, type, argument->count);
        object.alignment = MAX(object.alignment, declared->alignment);
    } else {
        const struct traced_argument traced = trace_argument(machine, run, index);
        if (value->type->kind != TYPE_POINTER) {
            value_put(machine, value, 0, &(struct value){type, traced.bytes, traced.tags});
            return;
        }
        hold_argument(machine, &object, &traced);
    }
    if (argument->kind == ARGUMENT_BUFFER)
        object.alignment = BUFFER_ALIGNMENT;
    const bool asks_more = promise && promise->value > object.alignment;
    if (asks_more && argument->kind == ARGUMENT_BUFFER)
        machine_undefined(machine, "no buffer is promised an alignment of %u", promise->value);
    if (asks_more && argument->kind == ARGUMENT_LOCAL)
        machine_unsupported(machine, "drivers need not align %s beyond its type", name);
    object.is_sized_by_launch = argument->kind != ARGUMENT_VALUE;
    object.is_read_only = object.storage == SpvStorageClassUniformConstant;
    // The compiler may assume both, whatever the kernel does with the pointer.
    memory_rely_on_alignment(machine, &object,
                             MAX(declared->alignment, promise ? promise->value : 0));
    machine_add_object(machine, object, value);
}

// Makes an SVM buffer, and puts its addresses in the structs that have been passed.
static void pass_svm_buffer(struct machine *machine, const struct instruction *kernel,
                            const struct step *run, const struct svm_pointers *pointers,
                            size_t index)
{
    const struct traced_argument traced = trace_argument(machine, run, index);
    struct object object = {.name = arena_strdup(machine->arena, traced.name),
                            .storage = SpvStorageClassCrossWorkgroup,
                            .alignment = BUFFER_ALIGNMENT,
                            .is_sized_by_launch = true};
    hold_argument(machine, &object, &traced);
    const uint32_t number = (uint32_t)machine->objects.count;
    machine_add_object(machine, object, NULL);
    for (const struct svm_pointer *at = pointers->items; at < pointers->items + pointers->count;
         at++) {
        if (at->leaf->target != index)
            continue;
        const struct value *parameter =
            &machine->globals[function_parameter(kernel, at->argument)->id];
        struct value member = *parameter;
        struct pointer by_value;
        if (parameter->type->kind == TYPE_POINTER &&
            pointer_decode(machine, value_lane(parameter, 0), parameter->type->bits, &by_value)) {
            member.bytes = machine->objects.items[by_value.object].bytes;
            member.tags = machine->objects.items[by_value.object].tags;
        }
        member = (struct value){at->type, member.bytes + at->offset, member.tags + at->offset};
        const struct pointer pointer = {.object = number,
                                        .is_generic = at->type->storage == SpvStorageClassGeneric,
                                        .offset = (int64_t)(at->leaf->bits * traced.type->size)};
        value_set_lane(&member, 0, pointer_encode(pointer));
    }
}

static void run_kernel(struct machine *machine, const struct step *run)
{
    const struct original_source *source = machine->test->source;
    if (source && source->no_module)
        machine_unsupported(machine, "%s", source->no_module);
    machine->executed = 0;
    machine->item = NULL;
    if (machine->recorder)
        recorder_start(machine, run->arguments.count);
    if (machine->objects.count == 0)
        load_program(machine);
    const struct instruction *kernel = module_kernel(&machine->test->module, run->kernel);
    refuse_second_name(machine, kernel->id);
    adopt_float_modes(machine, kernel->id);

    const size_t first_argument = machine->objects.count;
    const size_t local_variables = machine->local_objects.count;
    for (size_t a = 0; a < step_parameter_count(run); a++)
        pass_argument(machine, function_parameter(kernel, a), run, a);
    const struct svm_pointers pointers = svm_pointers(machine->arena, host_of(machine), run);
    for (size_t a = step_parameter_count(run); a < run->arguments.count; a++)
        pass_svm_buffer(machine, kernel, run, &pointers, a);
    const size_t argument_end = machine->objects.count;
    machine_run_groups(machine, run, kernel);
    for (size_t o = first_argument; o < argument_end; o++)
        machine->objects.items[o].state = OBJECT_GONE;
    machine->local_objects.count = local_variables;
}

void machine_start(struct machine *machine, struct arena *arena, const struct test_case *test,
                   size_t build)
{
    const char *options = test->launch.steps.items[build].options;
    *machine = (struct machine){.arena = arena,
                                .test = test,
                                .step = build,
                                .has_relaxed_options = options_relax_floats(options)};
    machine->sets = set_index_new(arena, &test->launch, build);
    machine_prepare(machine);
}

void machine_run(struct machine *machine, const struct step *run)
{
    if (setjmp(machine->stopped) == 0)
        run_kernel(machine, run);
}

static void machine_load(struct machine *machine)
{
    if (machine->objects.count == 0 && setjmp(machine->stopped) == 0)
        load_program(machine);
}

static bool has_global_variables(const struct module *module)
{
    for (const struct instruction *next = module->code.items; next->op != SpvOpFunction; next++)
        if (next->op == SpvOpVariable && next->operands[0] == SpvStorageClassCrossWorkgroup)
            return true;
    return false;
}

// A program-scope variable lives as long as its program, and nothing says whether a build starts
// it afresh. So a byte is known only if it is the same either way.
static void blur_variables(struct machine *rebuilt, struct machine *before)
{
    machine_load(before);
    if (rebuilt->reference->status == REFERENCE_FINISHED)
        machine_load(rebuilt);
    for (size_t o = 0;
         rebuilt->reference->status == REFERENCE_FINISHED && o < rebuilt->objects.count; o++) {
        const struct object *now = &rebuilt->objects.items[o];
        const struct object *old = &before->objects.items[o];
        if (now->storage != SpvStorageClassCrossWorkgroup || now->is_read_only)
            continue;
        for (size_t at = 0; at < now->size; at++)
            if (now->bytes[at] != old->bytes[at] ||
                (now->tags[at] != old->tags[at] &&
                 !(tag_is_known(now->tags[at]) && tag_is_known(old->tags[at]))))
                now->tags[at] = TAG_UNSPECIFIED;
    }
}

static struct reference run_pass(struct arena *arena, const struct test_case *test,
                                 struct device_ways ways, struct contention *contention,
                                 struct recorder *recorder, size_t step_limit)
{
    struct reference reference = {
        .status = REFERENCE_FINISHED, .reason = "", .is_embedded = ways.is_embedded};
    // Each program has its own constants and variables.
    struct arena scratches[MAX_PROGRAMS] = {0};
    struct machine machines[MAX_PROGRAMS] = {0};
    for (size_t s = 0; s < test->launch.steps.count && reference.status == REFERENCE_FINISHED;
         s++) {
        const struct step *step = &test->launch.steps.items[s];
        struct machine *machine = &machines[step->program];
        if (step->kind == STEP_BUILD) {
            struct machine before = *machine;
            struct arena old_scratch = scratches[step->program];
            before.arena = &old_scratch;
            scratches[step->program] = (struct arena){0};
            machine_start(machine, &scratches[step->program], test, s);
            machine->reference = &reference;
            machine->reference_arena = arena;
            machine->last_read = recorder ? recorder->last_read : NULL;
            machine->contention = contention;
            machine->step_limit = step_limit;
            machine->host = ways.host;
            machine->is_embedded = ways.is_embedded;
            if (before.test && has_global_variables(&test->module))
                blur_variables(machine, &before);
            arena_free(&old_scratch);
        }
        machine->step = s;
        machine->recorder = recorder && recorder->trace.step == s ? recorder : NULL;
        if (ways.choices)
            machine->run_choice = ways.choices[s];
        if (step->kind == STEP_RUN)
            machine_run(machine, step);
        reference.steps = MAX(reference.steps, machine->executed);
    }
    for (size_t p = 0; p < MAX_PROGRAMS; p++)
        arena_free(&scratches[p]);
    for (size_t a = 0; a < reference.arguments.count; a++)
        reference.arguments.items[a].ranges = reference.ranges;
    true_values_forget();
    return reference;
}

static struct reference run_passes(struct arena *arena, const struct test_case *test,
                                   struct device_ways ways, struct recorder *recorder,
                                   size_t step_limit)
{
    struct contention contention = {.is_contended = NEW(arena, bool, test->module.bound)};
    struct reference reference;
    do {
        contention.has_grown = false;
        reference = run_pass(arena, test, ways, &contention, recorder, step_limit);
    } while (contention.has_grown && reference.status == REFERENCE_FINISHED);
    return reference;
}

static void forget_run(struct arena *arena, struct reference *reference, size_t step, bool prints)
{
    for (size_t a = 0; a < reference->arguments.count; a++) {
        const struct traced_argument *buffer = &reference->arguments.items[a];
        for (size_t at = 0; buffer->step == step && buffer->is_buffer && at < buffer->size; at++)
            buffer->tags[at] = TAG_UNSPECIFIED;
    }
    const struct printout unknown = {
        .step = step, .follows_sub_groups = true, .earlier = reference->printout};
    if (prints)
        reference->printout = arena_copy(arena, &unknown, sizeof unknown);
}

// A kernel that branches on its sub-group ids cannot run until the driver's choice is known. If it
// finishes for one choice, its results are left open until the verdict follows the driver's.
static struct reference run_launch(struct arena *arena, const struct test_case *test,
                                   struct device_ways ways, struct recorder *recorder,
                                   size_t step_limit)
{
    enum { SAMPLE_SIZE = 4 };
    const struct reference plain = run_passes(arena, test, ways, recorder, step_limit);
    if (plain.status != REFERENCE_UNSUPPORTED || plain.may_be_launch ||
        plain.sub_group_runs.count == 0 || ways.choices || recorder ||
        has_global_variables(&test->module))
        return plain;
    struct sub_groups *choices = NEW(arena, struct sub_groups, test->launch.steps.count);
    for (size_t s = 0; s < test->launch.steps.count; s++)
        choices[s].size = SAMPLE_SIZE;
    ways.choices = choices;
    struct reference sample = run_passes(arena, test, ways, NULL, step_limit);
    if (sample.status != REFERENCE_FINISHED)
        return plain;
    for (size_t r = 0; r < sample.sub_group_runs.count; r++)
        forget_run(arena, &sample, sample.sub_group_runs.items[r], module_prints(&test->module));
    sample.stored_ids.count = 0;
    sample.may_overrun_sub_group = true;
    return sample;
}

struct reference reference_follow(struct arena *arena, const struct test_case *test,
                                  struct device_ways ways)
{
    return run_launch(arena, test, ways, NULL, 0);
}

struct reference reference_run(struct arena *arena, const struct test_case *test)
{
    return run_launch(arena, test, (struct device_ways){0}, NULL, 0);
}

struct reference reference_run_edited(struct arena *arena, const struct test_case *test,
                                      size_t steps)
{
    enum { GROWTH = 4, SPARE_STEPS = 100 * 1000 };
    return run_launch(arena, test, (struct device_ways){0}, NULL, GROWTH * steps + SPARE_STEPS);
}

const uint8_t **reference_values(struct arena *arena, const struct test_case *test)
{
    struct recorder recorder = {.last_read = NEW(arena, uint8_t *, test->module.bound),
                                .trace.step = SIZE_MAX};
    run_launch(arena, test, (struct device_ways){0}, &recorder, 0);
    return (const uint8_t **)recorder.last_read;
}

const struct trace *reference_trace(struct arena *arena, const struct test_case *test, size_t step)
{
    struct recorder *recorder = NEW(arena, struct recorder, 1);
    recorder->trace.step = step;
    return run_launch(arena, test, (struct device_ways){0}, recorder, 0).status ==
                   REFERENCE_FINISHED
               ? &recorder->trace
               : NULL;
}
