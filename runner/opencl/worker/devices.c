// Finds the devices, describes them, and opens one.
#include "runner/opencl/worker/queries.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <unistd.h>

static const char *platform_string(struct arena *arena, cl_platform_id platform,
                                   cl_platform_info query)
{
    size_t size = 0;
    if (clGetPlatformInfo(platform, query, 0, NULL, &size) != CL_SUCCESS)
        return "";
    char *string = NEW(arena, char, size + 1);
    clGetPlatformInfo(platform, query, size, string, NULL);
    return string;
}

struct build_id_search {
    const char *library;
    struct text *id;
};

static int find_build_id(struct dl_phdr_info *object, size_t size, void *user_data)
{
    (void)size;
    const struct build_id_search *search = user_data;
    if (!same_string(object->dlpi_name, search->library))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): ELF gives addresses as integers
        const uint8_t *notes = (const uint8_t *)(object->dlpi_addr + segment->p_vaddr);
        ElfW(Nhdr) note;
        for (size_t at = 0; segment->p_type == PT_NOTE && at + sizeof note <= segment->p_memsz;) {
            memcpy(&note, notes + at, sizeof note);
            const size_t contents = at + sizeof note + ((note.n_namesz + 3) & ~3U);
            if (note.n_type == NT_GNU_BUILD_ID)
                text_add_hex(search->id, (struct bytes){notes + contents, note.n_descsz});
            at = contents + ((note.n_descsz + 3) & ~3U);
        }
    }
    if (search->id->length == 0)
        text_add(search->id, "%016" PRIx64, library_fingerprint(object));
    return 1;
}

// cl_khr_icd: every object begins with the address of its driver's table of functions, and the
// second of those is clGetPlatformInfo. Where the loader keeps the table (ICD 2), the driver's own
// may be blank.
static void identify_library(struct arena *arena, cl_platform_id platform, struct device *device)
{
    void *const *functions = *(void *const *const *)platform;
    Dl_info found = {0};
    const void *inside = functions[1] ? functions[1] : (const void *)functions;
    device->library = dladdr(inside, &found) && found.dli_fname ? found.dli_fname : "";
    struct text id = text_new(arena);
    if (*device->library)
        dl_iterate_phdr(find_build_id, &(struct build_id_search){device->library, &id});
    device->build_id = id.data;
}

static void describe(struct arena *arena, cl_platform_id platform, cl_device_id id)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const cl_device_type type = device_number(id, CL_DEVICE_TYPE, sizeof type);
    struct device device = {.platform = platform_string(arena, platform, CL_PLATFORM_NAME),
                            .vendor = platform_string(arena, platform, CL_PLATFORM_VENDOR),
                            .name = device_string(arena, id, CL_DEVICE_NAME),
                            .version = device_string(arena, id, CL_DEVICE_VERSION),
                            .driver_version = device_string(arena, id, CL_DRIVER_VERSION),
                            .host = host,
                            .unusable = unusable_reason(arena, id),
                            .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
                            .limits = query_limits(arena, id)};
    identify_library(arena, platform, &device);
    struct text message = message_new(arena, MESSAGE_DEVICE);
    device_write(&message, &device);
    send_message(&message);
}

static void open_session(struct arena *arena, struct session *session)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)session->platform, 0};
    cl_int status = CL_SUCCESS;
    session->context = clCreateContext(properties, 1, &session->device, NULL, NULL, &status);
    if (session->context)
        session->queue = clCreateCommandQueue(session->context, session->device, 0, &status);
    if (!session->queue)
        send_string(arena, MESSAGE_REFUSAL,
                    arena_format(arena, "%s gave error %d",
                                 session->context ? "clCreateCommandQueue" : "clCreateContext",
                                 status));

    // Before OpenCL 2.1 the core function's slot in the driver's table may be empty.
    session->create_program = clCreateProgramWithIL;
    if (device_version(arena, session->device) < 21) {
        const void *function =
            clGetExtensionFunctionAddressForPlatform(session->platform, "clCreateProgramWithILKHR");
        memcpy((void *)&session->create_program, (const void *)&function, sizeof function);
    }
}

void open_devices(struct arena *arena, uint64_t wanted, struct session *session)
{
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(0, NULL, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    cl_platform_id *platforms = NEW(arena, cl_platform_id, platform_count);
    if (platform_count > 0)
        clGetPlatformIDs(platform_count, platforms, NULL);

    uint64_t index = 0;
    for (cl_uint p = 0; p < platform_count; p++) {
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS ||
            count == 0) {
            send_string(arena, MESSAGE_EMPTY_PLATFORM,
                        platform_string(arena, platforms[p], CL_PLATFORM_NAME));
            continue;
        }
        cl_device_id *devices = NEW(arena, cl_device_id, count);
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, count, devices, NULL);
        for (cl_uint d = 0; d < count; d++) {
            describe(arena, platforms[p], devices[d]);
            if (index++ == wanted)
                *session = (struct session){.platform = platforms[p], .device = devices[d]};
        }
    }
    if (session->device)
        open_session(arena, session);
    else if (wanted != NO_DEVICE)
        send_string(arena, MESSAGE_REFUSAL, "the device is gone");
}
