// Coarse-grained shared virtual memory. The host gets addresses with no memory behind them, so it
// must use commands. A kernel reaches only the buffers that its object lists.
#include "case/svm.h"
#include "tests/driver/faults.h"

// Allocation N is at `first_address` plus N times `spacing`, where no process has memory.
static const uint64_t first_address = UINT64_C(0x5a) << 56;
static const uint64_t spacing = UINT64_C(1) << 32;

static struct arena allocations_arena;
static LIST(cl_mem) allocations; // NULL once freed

static cl_mem *allocation_at(uintptr_t address)
{
    const uint64_t number = (address - first_address) / spacing;
    cl_mem *slot = number < allocations.count ? &allocations.items[number] : NULL;
    return slot && *slot && address % spacing <= (*slot)->size ? slot : NULL;
}

void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, unsigned alignment)
{
    (void)context, (void)flags, (void)alignment;
    if (faults_at("clSVMAlloc", NULL) != CL_SUCCESS)
        return NULL;
    struct arena arena = {0};
    cl_mem buffer = NEW(&arena, struct _cl_mem, 1);
    uint8_t *bytes = NEW(&arena, uint8_t, size);
    *buffer = (struct _cl_mem){&dispatch_table, arena, bytes, size};
    APPEND(&allocations_arena, allocations, buffer);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is there
    return (void *)(uintptr_t)(first_address + (allocations.count - 1) * spacing);
}

void free_svm(cl_context context, void *address)
{
    (void)context;
    cl_mem *slot = allocation_at((uintptr_t)address);
    struct arena arena = (*slot)->arena;
    arena_free(&arena);
    *slot = NULL;
    while (allocations.count > 0 && !allocations.items[allocations.count - 1])
        allocations.count--;
}

cl_int copy_svm(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)queue, (void)blocks, (void)wait_count, (void)waits, (void)event;
    const cl_mem *target = allocation_at((uintptr_t)to);
    const cl_mem *source = allocation_at((uintptr_t)from);
    if ((target && size > (*target)->size) || (source && size > (*source)->size))
        return CL_INVALID_VALUE;
    memcpy(target ? (*target)->bytes : to, source ? (*source)->bytes : from, size);
    return faults_at("clEnqueueSVMMemcpy", NULL);
}

cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    if (name != CL_KERNEL_EXEC_INFO_SVM_PTRS || size == 0 || size % sizeof(void *) != 0)
        return CL_INVALID_VALUE;
    struct call call = {
        .name = "clSetKernelExecInfo", .program = kernel->program, .kernel = kernel};
    if (faults_strike(&call) != CL_SUCCESS || call.is_ignored)
        return call.status;
    kernel->svm_list.items = arena_copy(&kernel->program->arena, value, size);
    kernel->svm_list.count = size / sizeof(void *);
    return CL_SUCCESS;
}

static cl_mem listed_buffer(const struct _cl_kernel *kernel, uintptr_t address)
{
    const cl_mem *slot = allocation_at(address);
    for (size_t i = 0; slot && i < kernel->svm_list.count; i++)
        if (allocation_at(kernel->svm_list.items[i]) == slot)
            return *slot;
    return NULL;
}

struct binder {
    struct arena *arena;
    cl_kernel kernel;
    struct step *run;
};

static void bind_value(const struct binder *binder, struct tree *value, const struct type *type)
{
    for (size_t i = 0; type_holds(type, TYPE_POINTER) && i < type->count; i++)
        bind_value(binder, &value->children.items[i], type_child(type, i));
    cl_mem buffer = svm_can_point(type) ? listed_buffer(binder->kernel, value->bits) : NULL;
    if (!buffer || value->bits % spacing % type->element->size != 0)
        return;
    struct step *run = binder->run;
    size_t index = step_parameter_count(run);
    while (index < run->arguments.count && binder->kernel->buffers[index] != buffer)
        index++;
    if (index == run->arguments.count) {
        struct argument argument = {.kind = ARGUMENT_BUFFER, .is_svm = true};
        load_buffer(binder->arena, buffer, type->element, &argument);
        APPEND(binder->arena, run->arguments, argument);
        binder->kernel->buffers[index] = buffer;
    }
    *value = (struct tree){.target = index, .bits = value->bits % spacing / type->element->size};
}

void bind_svm_buffers(struct arena *arena, cl_kernel kernel, const struct test_case *test,
                      struct step *run)
{
    const struct binder binder = {arena, kernel, run};
    for (size_t a = 0; kernel->svm_list.count > 0 && a < kernel->run.arguments.count; a++) {
        if (run->arguments.items[a].kind != ARGUMENT_VALUE)
            continue;
        struct tree value = tree_copy(arena, &run->arguments.items[a].value);
        bind_value(&binder, &value, case_argument_type(test, run, a));
        run->arguments.items[a].value = value;
    }
}
