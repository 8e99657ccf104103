cmake_minimum_required(VERSION 3.21)
project(spirvet VERSION 0.2.0 LANGUAGES C
    DESCRIPTION "fuzzer for how OpenCL drivers consume SPIR-V")

option(SPIRVET_WERROR "Treat warnings as errors" OFF)
option(SPIRVET_SANITIZE "Build with ASan and UBSan" OFF)
option(SPIRVET_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(SPIRVET_LIBFUZZER "Build spirvet-libfuzzer; needs clang" OFF)
option(SPIRVET_TESTS "Build the tests; needs cmocka" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# No build type by default: optimised, but with the assertions that guard the verdicts.
if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2 -g)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
if(SPIRVET_WERROR)
    add_compile_options(-Werror)
endif()
if(SPIRVET_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
        -O1 -g1 -fno-omit-frame-pointer -DARENA_BLOCK_SIZE=0)
    add_link_options(-fsanitize=address,undefined)
endif()
if(SPIRVET_SANITIZE_THREADS)
    add_compile_options(-fsanitize=thread -O1 -g1)
    add_link_options(-fsanitize=thread)
endif()
add_compile_definitions(_GNU_SOURCE SPIRVET_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SPIRV_TOOLS REQUIRED IMPORTED_TARGET SPIRV-Tools)
pkg_check_modules(SPIRV_HEADERS REQUIRED IMPORTED_TARGET SPIRV-Headers)
pkg_check_modules(OPENCL REQUIRED IMPORTED_TARGET OpenCL)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)

# One library for each folder, with every C file below it. Each may use only those that it names.
function(add_folder folder)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "WITHOUT" "USES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.c)
    if(arg_WITHOUT)
        list(FILTER sources EXCLUDE REGEX ${arg_WITHOUT})
    endif()
    add_library(spirvet_${folder} STATIC ${sources})
    target_link_libraries(spirvet_${folder} PUBLIC ${arg_USES})
endfunction()

add_folder(support USES Threads::Threads PkgConfig::XXHASH)
add_folder(case WITHOUT /write_tables.c USES spirvet_support PkgConfig::SPIRV_TOOLS PkgConfig::SPIRV_HEADERS stdc++ m)
add_folder(generators USES spirvet_case)
add_folder(oracle USES spirvet_case PkgConfig::MPFR)
add_folder(runner WITHOUT "/(worker|child|programs)/" USES spirvet_oracle PkgConfig::INIH PkgConfig::LIBDW)
add_folder(corpus USES spirvet_runner PkgConfig::JANSSON PkgConfig::PCRE2)
add_folder(fuzzers WITHOUT /libfuzzer_target.c USES spirvet_corpus spirvet_generators)
add_folder(cli WITHOUT /main.c USES spirvet_fuzzers)

find_path(SPIRV_GRAMMAR_FOLDER spirv.core.grammar.json REQUIRED
    HINTS ${SPIRV_HEADERS_INCLUDEDIR} PATH_SUFFIXES spirv/unified1)
set(grammars spirv.core.grammar.json extinst.opencl.std.100.grammar.json)
list(TRANSFORM grammars PREPEND ${SPIRV_GRAMMAR_FOLDER}/)
add_executable(write-tables case/grammar/write_tables.c)
target_link_libraries(write-tables PRIVATE PkgConfig::JANSSON)
add_custom_command(OUTPUT grammar_tables.c DEPENDS write-tables ${grammars} VERBATIM
    COMMAND write-tables ${grammars} > grammar_tables.c)
target_sources(spirvet_case PRIVATE ${PROJECT_BINARY_DIR}/grammar_tables.c)

file(GLOB page_assets CONFIGURE_DEPENDS corpus/report/html/*)
add_custom_command(OUTPUT page_assets.c DEPENDS ${page_assets} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_assets.c -P ${PROJECT_SOURCE_DIR}/corpus/report/html/embed.cmake)
target_sources(spirvet_corpus PRIVATE ${PROJECT_BINARY_DIR}/page_assets.c)

file(GLOB worker_sources CONFIGURE_DEPENDS runner/opencl/worker/*.c)
set(child_sources runner/child/crash_stack.c runner/child/memory_limit.c)
add_executable(spirvet-worker ${worker_sources} ${child_sources} runner/opencl/protocol.c runner/opencl/device.c runner/edges.c)
# For instrumented drivers.
target_link_options(spirvet-worker PRIVATE LINKER:--export-dynamic-symbol=__sanitizer_cov_*
    LINKER:--export-dynamic-symbol=__sancov_lowest_stack
    LINKER:--export-dynamic-symbol=__ubsan_default_options)
target_link_libraries(spirvet-worker
    PRIVATE spirvet_support PkgConfig::OPENCL PkgConfig::SPIRV_HEADERS ${CMAKE_DL_LIBS})

add_executable(spirvet-watchdog runner/command/programs/watchdog.c runner/child/memory_limit.c
    runner/opencl/protocol.c)
target_link_libraries(spirvet-watchdog PRIVATE spirvet_support)
# It is loaded into other people's programs, which have no sanitizer's run time.
add_library(spirvet-stack MODULE runner/command/programs/preloaded_stack.c ${child_sources})
target_link_libraries(spirvet-stack PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(spirvet-stack PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_options(spirvet-stack PRIVATE -fno-sanitize=all)
target_link_options(spirvet-stack PRIVATE -fno-sanitize=all)
add_dependencies(spirvet-worker spirvet-watchdog spirvet-stack)

add_executable(spirvet cli/main.c)
target_link_libraries(spirvet PRIVATE spirvet_cli)
add_dependencies(spirvet spirvet-worker)

if(SPIRVET_LIBFUZZER)
    if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
        message(FATAL_ERROR "SPIRVET_LIBFUZZER needs clang: add -DCMAKE_C_COMPILER=clang")
    endif()
    # Only its own copy of the generators is instrumented; other feedback is in extra counters.
    get_target_property(generator_sources spirvet_generators SOURCES)
    add_executable(spirvet-libfuzzer fuzzers/libfuzzer_target.c ${generator_sources})
    target_compile_options(spirvet-libfuzzer PRIVATE -fsanitize=fuzzer)
    target_link_options(spirvet-libfuzzer PRIVATE -fsanitize=fuzzer)
    target_link_libraries(spirvet-libfuzzer PRIVATE spirvet_fuzzers)
    add_dependencies(spirvet-libfuzzer spirvet-worker)
endif()

add_subdirectory(packaging)
add_subdirectory(scripts/preload)

if(SPIRVET_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
