file(GLOB_RECURSE planted CONFIGURE_DEPENDS planted/*.c)
add_library(spirvet-test-driver MODULE ${planted}
    compute.c corruption.c fault_kinds.c faults.c icd.c journal.c kernel.c platform.c program.c
    svm.c)
target_include_directories(spirvet-test-driver SYSTEM PRIVATE ${OPENCL_INCLUDE_DIRS})
target_link_libraries(spirvet-test-driver PRIVATE spirvet_oracle)
# The worker has its own copy of some of spirvet's functions, and the two must not meet.
target_link_options(spirvet-test-driver PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(spirvet-test-driver PROPERTIES
    C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(spirvet-test-layer MODULE layer/faults.c layer/layer.c)
target_include_directories(spirvet-test-layer SYSTEM PRIVATE ${OPENCL_INCLUDE_DIRS})
target_link_libraries(spirvet-test-layer PRIVATE spirvet_oracle)
target_link_options(spirvet-test-layer PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(spirvet-test-layer PROPERTIES
    C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(SPIRVET_LIBFUZZER)
    # The same driver with edge counters, in its own code and in the interpreter that it runs.
    get_target_property(driver_sources spirvet-test-driver SOURCES)
    file(GLOB interpreter_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/oracle/interpreter/*.c)
    add_library(spirvet-counting-driver MODULE ${driver_sources} ${interpreter_sources})
    target_include_directories(spirvet-counting-driver SYSTEM PRIVATE ${OPENCL_INCLUDE_DIRS})
    target_link_libraries(spirvet-counting-driver PRIVATE spirvet_oracle)
    target_compile_options(spirvet-counting-driver PRIVATE -O0 -fsanitize=fuzzer-no-link)
    target_link_options(spirvet-counting-driver PRIVATE -Wl,--exclude-libs,ALL)
    set_target_properties(spirvet-counting-driver PROPERTIES
        C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

# Unit tests that run on this driver. Like any program that starts workers, they sit beside them.
foreach(test coordinator_test decisions_test history_test target_run_test triage_test trust_test)
    target_sources(${test} PRIVATE test_target.c)
    target_compile_definitions(${test} PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
    set_target_properties(${test} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_dependencies(${test} spirvet spirvet-test-driver)
endforeach()

add_library(spirvet-unkillable MODULE unkillable.c)
add_library(spirvet-bad-host MODULE bad_host.c)
foreach(preloaded spirvet-unkillable spirvet-bad-host)
    set_target_properties(${preloaded} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    # It is loaded before a sanitizer's run time is ready.
    target_compile_options(${preloaded} PRIVATE -fno-sanitize=all)
    target_link_options(${preloaded} PRIVATE -fno-sanitize=all)
endforeach()
