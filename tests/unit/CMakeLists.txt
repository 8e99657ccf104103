pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(SPIRVET_CLANG clang REQUIRED DOC "The compiler that struct layouts are compared with")

add_library(unit_fixture STATIC compiler.c fixture.c outputs.c sketch.c trials.c)
target_link_libraries(unit_fixture PUBLIC spirvet_cli PkgConfig::CMOCKA)
target_compile_definitions(unit_fixture PUBLIC
    CLANG_PROGRAM="${SPIRVET_CLANG}"
    CASES_FOLDER="${PROJECT_SOURCE_DIR}/tests/system/cases"
    KERNELS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels"
    LOGS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/logs"
    REGRESSIONS_FOLDER="${PROJECT_SOURCE_DIR}/corpus/regressions"
    SEED_DIVISOR=$<IF:$<BOOL:${SPIRVET_SANITIZE}>,5,1>)

# Each TOPIC_test.c is one program, and the test unit.TOPIC.
add_custom_target(unit-tests)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
foreach(source ${sources})
    string(REPLACE _test.c "" topic ${source})
    add_executable(${topic}_test ${source})
    target_link_libraries(${topic}_test PRIVATE unit_fixture)
    add_dependencies(unit-tests ${topic}_test)
    add_test(NAME unit.${topic} COMMAND ${topic}_test)
    set_tests_properties(unit.${topic} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()
# It generates thousands of cases, and other tests do that under the sanitizers.
set_tests_properties(unit.reachability PROPERTIES LABELS "unit;long")
