# The Debian package that cpack makes.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The spirvet project")
set(CPACK_PACKAGE_DESCRIPTION
"spirvet generates legal SPIR-V modules of kinds that compilers seldom emit,
runs them on every installed OpenCL driver, checks the results against a
reference interpreter, and shrinks each failure to a small file that replays.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Not recommended, since apt would then pick a driver, and the one under test may be in no package.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, clang, llvm-spirv")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/permissions.cmake)
include(CPack)
