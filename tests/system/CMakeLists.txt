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
    set_tests_properties(system.${topic} PROPERTIES TIMEOUT 600 LABELS system COST 10)
    # The longest start first, so that none runs alone at the end.
    if(topic MATCHES "^(causes|farm|guided|html|install|learning|outcomes|real_drivers.*|slurm)$")
        set_tests_properties(system.${topic} PROPERTIES COST 100)
    endif()
    # scripts/test runs most in one of its builds only.
    if(topic MATCHES "^real_drivers")
        set_tests_properties(system.${topic} PROPERTIES LABELS real-drivers SKIP_RETURN_CODE 77)
    elseif(topic MATCHES "^(bad_input|export|hostile_text|minimize|printf|stored_corpora|transforms|triage)$")
        set_tests_properties(system.${topic} PROPERTIES LABELS best-sanitized)
    elseif(NOT topic MATCHES "^(guided|libfuzzer|sanitizers)$")
        set_tests_properties(system.${topic} PROPERTIES LABELS long SKIP_RETURN_CODE 77)
    endif()
endforeach()
# A browser and a cluster scheduler, which only scripts/test --all installs.
set_property(TEST system.html system.slurm APPEND PROPERTY LABELS extra-programs)

set(compiler ${CMAKE_C_COMPILER})
if(SPIRVET_SANITIZE)
    string(APPEND compiler " -fsanitize=address,undefined -fno-sanitize=vptr")
    if(CMAKE_C_COMPILER_ID MATCHES Clang)
        string(APPEND compiler " -fno-sanitize=function")
    endif()
endif()
set_tests_properties(system.export system.manual system.printf PROPERTIES ENVIRONMENT "SPIRVET_TEST_COMPILER=${compiler}")
