// The buffers that members of struct arguments point to. They are coarse-grained, which every
// device with shared virtual memory has, so the host reaches them only through commands.
#include "runner/opencl/worker/job.h"

static bool allocate(struct job *job, struct kernel_argument *buffer)
{
    announce(job, "clSVMAlloc");
    // The default alignment is that of the device's largest type.
    buffer->svm = clSVMAlloc(job->session->context, CL_MEM_READ_WRITE, buffer->size, 0);
    // Like malloc, it may fail and need not say why.
    if (!buffer->svm)
        send_string(job->arena, MESSAGE_REFUSAL, "clSVMAlloc gave no memory");
    return buffer->svm;
}

bool prepare_svm_buffer(struct job *job, struct kernel_argument *arguments,
                        struct kernel_argument *buffer, struct kernel_argument *earlier)
{
    if (buffer->is_kept) {
        buffer->svm = earlier->svm;
        earlier->svm = NULL;
    } else if (!allocate(job, buffer)) {
        return false;
    }
    for (uint64_t left = message_number(job->fields); left > 0; left--) {
        uint8_t *value = arguments[message_number(job->fields)].bytes;
        uint8_t *member = value + message_number(job->fields);
        const uint64_t offset = load_little_endian(member, sizeof(void *));
        store_little_endian(member, sizeof(void *), (uintptr_t)buffer->svm + offset);
    }
    return CALL(job, clEnqueueSVMMemcpy, job->session->queue, CL_TRUE, buffer->svm, buffer->bytes,
                buffer->size, 0, NULL, NULL);
}

// The kernel object keeps the list, as it does its arguments.
bool declare_svm_buffers(struct job *job, const struct kernel_object *object)
{
    LIST(void *) addresses = {0};
    bool has_new = false;
    for (size_t a = 0; a < object->count; a++) {
        if (!object->arguments[a].svm)
            continue;
        APPEND(job->arena, addresses, object->arguments[a].svm);
        has_new |= !object->arguments[a].is_kept;
    }
    return !has_new || CALL(job, clSetKernelExecInfo, object->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                            addresses.count * sizeof(void *), (const void *)addresses.items);
}

bool read_svm_buffer(struct job *job, const struct kernel_argument *buffer, void *bytes)
{
    return CALL(job, clEnqueueSVMMemcpy, job->session->queue, CL_TRUE, bytes, buffer->svm,
                buffer->size, 0, NULL, NULL);
}

void free_svm_buffers(struct job *job, const struct kernel_object *object)
{
    for (size_t a = 0; a < object->count; a++) {
        if (!object->arguments[a].svm)
            continue;
        announce(job, "clSVMFree");
        clSVMFree(job->session->context, object->arguments[a].svm);
    }
}
