# Each NAME_fuzzer.c is the program spirvet-fuzz-NAME. They share an instrumented copy of the code
# that they test, which the linker takes before that of the libraries.
set(tested
    support/*.c case/*.c case/file/*.c case/legality/*.c case/tags/*.c oracle/*.c oracle/*/*.c
    generators/derive.c
    runner/opencl/device.c runner/opencl/protocol.c runner/opencl/replies.c
    runner/opencl/requests.c runner/edges.c runner/target_keys.c runner/targets_file.c
    corpus/baseline/expectations.c corpus/baseline/rust_regex.c corpus/minimizer/c_tokens.c
    corpus/store/decision_file.c corpus/store/load_runs.c corpus/store/observations_read.c
    cli/input/input.c cli/input/launch_search.c cli/input/mend.c cli/input/runs.c
    cli/input/source/build_options.c cli/input/source/launch_comments.c cli/input/source/lines.c)
list(TRANSFORM tested PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB tested CONFIGURE_DEPENDS ${tested})
add_library(fuzzed OBJECT harness.c mutate_json.c mutate_module.c ${tested})
target_link_libraries(fuzzed PUBLIC spirvet_cli)
# Tracing comparisons would double the time of a run.
target_compile_options(fuzzed PUBLIC -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
    -fno-sanitize-coverage=trace-cmp)
target_link_options(fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)
# An endless loop would otherwise cost the fuzzer minutes.
target_compile_definitions(fuzzed PRIVATE ARENA_BLOCK_SIZE=0 REFERENCE_STEPS=20000)

add_custom_target(input-fuzzers)
add_dependencies(input-fuzzers spirvet spirvet-test-driver)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.c)
foreach(source ${sources})
    string(REPLACE _fuzzer.c "" name ${source})
    add_executable(spirvet-fuzz-${name} ${source})
    target_link_libraries(spirvet-fuzz-${name} PRIVATE fuzzed)
    target_compile_definitions(spirvet-fuzz-${name}
        PRIVATE SYSTEM_TESTS="${PROJECT_SOURCE_DIR}/tests/system")
    add_dependencies(input-fuzzers spirvet-fuzz-${name})
    add_test(NAME fuzz.${name}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} brief ${name})
    set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz TIMEOUT 600 COST 10)
endforeach()
