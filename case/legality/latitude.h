// Things that spirv-val accepts, but that no specification makes a driver accept or get right.
#pragma once

#include "case/case.h"

enum { OPENCL_C_2_0 = 200000 }; // as OpSource has it

enum latitude {
    LATITUDE_IRREDUCIBLE_FLOW,
    LATITUDE_LOCAL_INITIALIZER,
    LATITUDE_BYTES_OF_BOOL,
    LATITUDE_SPEC_ID_IN_SHARED_GROUP,
    LATITUDE_SPEC_ID_IN_GROUP,
    LATITUDE_SPEC_ID_IN_1_0,
    LATITUDE_FLOAT_ATOMIC,
    LATITUDE_PARTIAL_GROUP_OF_OPENCL_C_1,
    LATITUDE_COUNT,
};

// Bit N for latitude N.
uint32_t case_latitudes(const struct test_case *test);
