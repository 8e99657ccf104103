# Libraries that scripts/drivers --gpu-compilers preloads into Mesa.
add_library(spirvet-libclc-path MODULE libclc_path.c)
add_library(spirvet-shim-gaps MODULE shim_gaps.c)
foreach(preloaded spirvet-libclc-path spirvet-shim-gaps)
    set_target_properties(${preloaded} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_link_libraries(${preloaded} PRIVATE ${CMAKE_DL_LIBS})
    # It is loaded before a sanitizer's run time is ready.
    target_compile_options(${preloaded} PRIVATE -fno-sanitize=all)
    target_link_options(${preloaded} PRIVATE -fno-sanitize=all)
endforeach()
