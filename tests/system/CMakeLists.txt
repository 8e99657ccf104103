add_subdirectory(../driver driver)

# Each TOPIC.sh is the test system.TOPIC.
file(GLOB topics CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.sh)
list(TRANSFORM topics REPLACE "\\.sh$" "")
list(REMOVE_ITEM topics lib)
if(NOT SPIRVET_LIBFUZZER)
    list(REMOVE_ITEM topics libfuzzer guided)
endif()
foreach(topic ${topics})
    add_test(NAME system.${topic}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(system.${topic} PROPERTIES TIMEOUT 600 LABELS system)
    # scripts/test runs these in one of its builds only.
    if(topic MATCHES "^(real_drivers.*|html|slurm)$")
        set_tests_properties(system.${topic} PROPERTIES LABELS real-drivers SKIP_RETURN_CODE 77)
    elseif(topic STREQUAL causes)
        set_tests_properties(system.${topic} PROPERTIES LABELS long COST 1000)
    endif()
endforeach()

set(compiler ${CMAKE_C_COMPILER})
if(SPIRVET_SANITIZE)
    string(APPEND compiler " -fsanitize=address,undefined -fno-sanitize=vptr")
    if(CMAKE_C_COMPILER_ID MATCHES Clang)
        string(APPEND compiler " -fno-sanitize=function")
    endif()
endif()
set_tests_properties(system.export PROPERTIES ENVIRONMENT "SPIRVET_TEST_COMPILER=${compiler}")
