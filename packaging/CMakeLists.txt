# What is installed, and where.
#
# spirvet looks for all that it needs in the folder of its own executable. So the programs stay
# together, and relative links lead there from bin and from there to the data. No prefix is built in.
include(GNUInstallDirs)
set(programs ${CMAKE_INSTALL_LIBEXECDIR}/spirvet)
set(data ${CMAKE_INSTALL_DATADIR}/spirvet)
set(regressions ${PROJECT_SOURCE_DIR}/corpus/regressions)
set(slurm_script ${PROJECT_SOURCE_DIR}/fuzzers/farm/spirvet.sbatch)

# The build folder has the same data, so that every command works there too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/spirvet-data)
file(CREATE_LINK ${regressions} ${PROJECT_BINARY_DIR}/spirvet-data/regressions SYMBOLIC)
file(CREATE_LINK ${slurm_script} ${PROJECT_BINARY_DIR}/spirvet-data/spirvet.sbatch SYMBOLIC)

function(install_link folder name target)
    cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from)
    cmake_path(ABSOLUTE_PATH target BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE to)
    file(RELATIVE_PATH way ${from} ${to})
    file(CREATE_LINK ${way} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

install(TARGETS spirvet spirvet-worker spirvet-watchdog spirvet-stack DESTINATION ${programs})
if(SPIRVET_LIBFUZZER)
    install(TARGETS spirvet-libfuzzer DESTINATION ${programs})
endif()
install_link(${CMAKE_INSTALL_BINDIR} spirvet ${programs}/spirvet)
install_link(${programs} spirvet-data ${data})
install(DIRECTORY ${regressions} DESTINATION ${data})
install(PROGRAMS ${slurm_script} DESTINATION ${data})

add_custom_command(OUTPUT spirvet.1.gz DEPENDS spirvet write-manual manual-end.1 VERBATIM
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-manual $<TARGET_FILE:spirvet> > spirvet.1
    COMMAND gzip -9nf spirvet.1)
add_custom_target(manual ALL DEPENDS spirvet.1.gz)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spirvet.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME spirvet
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ../README.md ../LICENSE copyright TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

include(deb.cmake)
