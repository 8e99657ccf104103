// What a device can take, and whether a case stays within that.
#pragma once

#include "case/case.h"

// The bits of cl_device_atomic_capabilities.
enum {
    ORDER_RELAXED = 1,
    ORDER_ACQUIRE_RELEASE = 2,
    ORDER_SEQUENTIAL = 4,
    SCOPE_WORK_ITEM = 8,
    SCOPE_WORK_GROUP = 16,
    SCOPE_DEVICE = 32,
    SCOPE_ALL_DEVICES = 64,
};

struct device_limits {
    uint32_t il_versions; // bit N for SPIR-V 1.N
    uint32_t address_bits;
    bool has_int64, has_half, has_double, has_generic_pointers;
    bool has_svm;        // buffers of shared virtual memory, with addresses as wide as the host's
    bool can_specialize; // clSetProgramSpecializationConstant came with OpenCL 2.2
    bool has_opencl_c;
    bool lacks_linker;
    bool has_subgroups, has_work_group_functions;
    bool has_partial_groups; // non-uniform work-groups
    bool can_round_division; // it takes -cl-fp32-correctly-rounded-divide-sqrt
    bool is_lowered;         // the device gets OpenCL C, so its support for SPIR-V does not matter
    const char *extensions; // OpenCL's, and what is named of SPIR-V's, its instruction sets and its
                            // capabilities; or NULL
    const char *lacking;    // of a tool: capabilities that every device has; or NULL
    uint64_t parameter_bytes;
    uint64_t work_group_items;
    uint64_t local_bytes;
    uint64_t constant_bytes;
    uint64_t constant_arguments;
    uint64_t printf_bytes;                            // 0 if there is no limit
    uint64_t buffer_alignment;                        // in bytes; 0 if the device does not say
    uint64_t global_variable_bytes;                   // of one program-scope variable
    uint64_t atomic_capabilities, fence_capabilities; // 0 on OpenCL 1.2, which has its own rules
    bool is_embedded;
    // The float widths, of 16 | 32 | 64, whose results the reference cannot predict.
    uint32_t loose_arithmetic, loose_conversions;
};

bool device_names(const struct device_limits *limits, const char *extension);
bool device_lacks(const struct device_limits *limits, const char *capability);
bool device_has_int64_atomics(const struct device_limits *limits);
// Collectives of sub-groups on 8 and 16 bits, and broadcasts of vectors.
bool device_has_more_sub_group_types(const struct device_limits *limits);
// For a capability that non_uniform_extension() knows.
bool device_has_non_uniform(const struct device_limits *limits, uint32_t capability);
// The name of something that another module must define, or NULL.
const char *module_first_import(const struct module *module);
// The same for one instruction: NULL unless another module must define it.
const char *import_name(const struct module *module, const struct instruction *definition);
// It is only built, and has imports. So its builds are calls of clCompileProgram alone.
bool case_only_compiles(const struct test_case *test);
bool device_refuses_debug_info(const struct module *module, const struct device_limits *limits);
// The case itself, or one without the debug information that the device does not take.
const struct test_case *case_for_device(struct arena *arena, const struct test_case *test,
                                        const struct device_limits *limits);
// Why the device cannot take the case, or NULL if it can.
const char *case_unfit_reason(struct arena *arena, const struct test_case *test,
                              const struct device_limits *limits);
// What the case needs beyond what the device reports, or NULL. Drivers usually cope with these, and
// compilers emit them, so the case runs; but it may fail. `buffer_alignment` is what it relies on.
const char *case_excess(struct arena *arena, const struct test_case *test,
                        const struct device_limits *limits, size_t buffer_alignment);
// "1.0 1.1 1.2", or "none".
const char *il_versions_write(struct arena *arena, uint32_t il_versions);
