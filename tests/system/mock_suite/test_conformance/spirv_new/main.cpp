// Runs the test that its argument names on the first device, with modules from spirv_bin/.
#include "testBase.h"

#include <fstream>
#include <iterator>

bool gVersionSkip = false;
static cl_uint width;

std::vector<unsigned char> readSPIRV(const char *name)
{
    std::ifstream file("spirv_bin/" + std::string(name) + ".spv" + std::to_string(width));
    return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

std::string device_text(cl_device_id device, cl_device_info name)
{
    char text[4096] = "";
    clGetDeviceInfo(device, name, sizeof text - 1, text, nullptr);
    return text;
}

int main(int argc, char **argv)
{
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof width, &width, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    return test_registry.at(argv[argc - 1])(device, context, queue);
}
