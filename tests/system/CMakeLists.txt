add_subdirectory(../driver driver)

function(add_system_test topic)
    add_test(NAME system.${topic}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(system.${topic} PROPERTIES TIMEOUT 600 LABELS system ${ARGN})
endfunction()

foreach(topic bad_input bare_modules campaign corpus debug hostile_text minimize mismatches
        outcomes processes skips targets)
    add_system_test(${topic})
endforeach()
set(compiler ${CMAKE_C_COMPILER})
if(SPIRVET_SANITIZE)
    string(APPEND compiler " -fsanitize=address,undefined -fno-sanitize=vptr")
endif()
add_system_test(export ENVIRONMENT "SPIRVET_TEST_COMPILER=${compiler}")
if(SPIRVET_LIBFUZZER)
    add_system_test(libfuzzer)
endif()
add_system_test(real_drivers LABELS real-drivers SKIP_RETURN_CODE 77)
add_system_test(real_drivers_source LABELS real-drivers SKIP_RETURN_CODE 77)
