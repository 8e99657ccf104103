// Gives a kernel's parameters their values, and makes the objects that they point to.
#include "case/svm.h"
#include "oracle/interpreter/memory.h"

// In the full profile, CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least the size of a long16.
enum { BUFFER_ALIGNMENT = 128 };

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

void machine_pass_arguments(struct machine *machine, const struct step *run,
                            const struct instruction *kernel)
{
    for (size_t a = 0; a < step_parameter_count(run); a++)
        pass_argument(machine, function_parameter(kernel, a), run, a);
    const struct svm_pointers pointers = svm_pointers(machine->arena, host_of(machine), run);
    for (size_t a = step_parameter_count(run); a < run->arguments.count; a++)
        pass_svm_buffer(machine, kernel, run, &pointers, a);
}
