// Mesa's drm-shims for freedreno and asahi each accept one call and leave its result unwritten, so
// that no kernel can be launched. Preloaded before the shim, this writes those two results. It is
// for these two shims only: another driver gives other meanings to the same request numbers.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>

// From the kernel's drm.h and msm_drm.h, which few systems have installed.
enum {
    DRM_REQUEST_TYPE = 'd',
    MSM_SUBMITQUEUE_QUERY = 0x4c,
    MSM_QUERY_FAULTS = 0,
    SYNCOBJ_HANDLE_TO_FD = 0xc1,
};

struct queue_query {
    uint64_t result_address;
    uint32_t queue, parameter, result_size, padding;
};

// Newer kernels have more members after these.
struct sync_export {
    uint32_t handle, flags;
    int32_t file;
};

// freedreno takes a count of faults that changes for a lost device.
static void report_no_faults(const struct queue_query *query)
{
    if (query->parameter == MSM_QUERY_FAULTS && query->result_address)
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        memset((void *)(uintptr_t)query->result_address, 0, query->result_size);
}

// asahi makes each fence from such a file. /dev/null is always ready, like a signalled fence.
static int export_signalled_fence(struct sync_export *request)
{
    if (request->file < 0)
        request->file = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return request->file < 0 ? -1 : 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    int (*shim_ioctl)(int, unsigned long, ...);
    *(void **)&shim_ioctl = dlsym(RTLD_NEXT, "ioctl");
    const int result = shim_ioctl(file, request, argument);
    if (result != 0 || _IOC_TYPE(request) != DRM_REQUEST_TYPE)
        return result;
    if (_IOC_NR(request) == SYNCOBJ_HANDLE_TO_FD)
        return export_signalled_fence(argument);
    if (_IOC_NR(request) == MSM_SUBMITQUEUE_QUERY &&
        _IOC_SIZE(request) == sizeof(struct queue_query))
        report_no_faults(argument);
    return 0;
}
