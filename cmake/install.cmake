# What `cmake --install` puts where. No file names the prefix, so an installation can be moved.
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME perfmine)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(generated ${PROJECT_BINARY_DIR}/scripts/generate)
set(bash_completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(samples ${CMAKE_INSTALL_FULL_DATADIR}/perfmine/data)

# A program remembers the folders of libraries that came from conda or a module. It is linked that way at once, as
# CMake would else pad its search path with an empty entry, which stands for the current folder.
function(install_program name)
    set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${name} COMPONENT ${name})
endfunction()

function(install_link target name folder component)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${folder} COMPONENT ${component})
endfunction()

install_program(perfmine)
install(FILES ${generated}/perfmine.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/perfmine.bash DESTINATION ${bash_completions} RENAME perfmine)
install(FILES ${generated}/perfmine.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _perfmine)

install(DIRECTORY data DESTINATION ${CMAKE_INSTALL_DATADIR}/perfmine)
file(RELATIVE_PATH samples_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${samples})
set_property(SOURCE cmd/help.c PROPERTY COMPILE_DEFINITIONS PM_SAMPLES_FROM_PROGRAM="${samples_from_program}")

# The manual is laid out as in the source tree, so that its links hold.
install(FILES README.md CHANGELOG.md cmake/copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)
file(RELATIVE_PATH samples_from_manual ${CMAKE_INSTALL_FULL_DOCDIR} ${samples})
install_link(${samples_from_manual} data ${CMAKE_INSTALL_DOCDIR} perfmine)

if(TARGET perfmine-mpi)
    install_program(perfmine-mpi)
    install_link(perfmine.1 perfmine-mpi.1 ${CMAKE_INSTALL_MANDIR}/man1 perfmine-mpi)
    install_link(perfmine perfmine-mpi ${bash_completions} perfmine-mpi)
    install(FILES cmake/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}-mpi COMPONENT perfmine-mpi)
endif()
