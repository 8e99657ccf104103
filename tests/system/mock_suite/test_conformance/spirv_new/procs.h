// The few names of a test harness that exported tests use.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <vector>

enum { TEST_PASS = 0, TEST_FAIL = 1, TEST_SKIPPED_ITSELF = 77 };

using clProgramWrapper = cl_program;
using clKernelWrapper = cl_kernel;
using clMemWrapper = cl_mem;
using test_function = int(cl_device_id, cl_context, cl_command_queue);

inline std::map<std::string, test_function *> test_registry;
inline const bool gCoreILProgram = true;
inline const bool gHasLong = true;
inline const bool gIsEmbedded = false;

std::vector<unsigned char> readSPIRV(const char *name);
std::string device_text(cl_device_id device, cl_device_info name);

#define log_error printf
#define log_info printf
#define OutputBuildLog(program, device) puts("the build failed")
#define get_device_il_version_string(device) device_text(device, CL_DEVICE_IL_VERSION)
#define test_error(error, message)                                                                 \
    if (error)                                                                                     \
    return puts(message), TEST_FAIL
#define is_extension_available(device, name)                                                       \
    (device_text(device, CL_DEVICE_EXTENSIONS).find(name) != std::string::npos)
#define REGISTER_TEST(name)                                                                        \
    static test_function test_##name;                                                              \
    static const auto entry_##name = test_registry.emplace(#name, test_##name);                    \
    static int test_##name([[maybe_unused]] cl_device_id device,                                   \
                           [[maybe_unused]] cl_context context,                                    \
                           [[maybe_unused]] cl_command_queue queue)
#define REGISTER_TEST_VERSION(name, version) REGISTER_TEST(name)
