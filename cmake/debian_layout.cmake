# CPack runs this on the staged files. Debian's zsh does not look in site-functions, and its manual pages are packed.
if(NOT CPACK_GENERATOR STREQUAL DEB)
    return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}/perfmine/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
execute_process(COMMAND gzip -9n ${share}/man/man1/perfmine.1 COMMAND_ERROR_IS_FATAL ANY)

set(link ${CPACK_TEMPORARY_DIRECTORY}/perfmine-mpi/usr/share/man/man1/perfmine-mpi.1)
if(IS_SYMLINK ${link})
    file(REMOVE ${link})
    file(CREATE_LINK perfmine.1.gz ${link}.gz SYMBOLIC)
endif()
