# `cpack` makes one tarball, and a .deb for each program, so that only perfmine-mpi brings MPI with it.
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "perfmine maintainers <maintainers@users.noreply.perfmine.example>"
    CACHE STRING "The maintainer that a .deb names")
set(CPACK_PACKAGE_VENDOR "perfmine maintainers")
set(CPACK_PACKAGE_FILE_NAME perfmine-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_PRIORITY optional)

set(CPACK_DEBIAN_PERFMINE_PACKAGE_NAME perfmine)
set(CPACK_DEBIAN_PERFMINE_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
set(CPACK_DEBIAN_PERFMINE_PACKAGE_SUGGESTS "graphviz, perfmine-mpi")
set(CPACK_DEBIAN_PERFMINE_DESCRIPTION
    "perfmine reads tables of timings, the outputs of jobs, and the profiles and
traces of TAU, Score-P, Caliper, HPCToolkit, perf and others. It says what to
fix first, and gives speedup, cost, models and clusters of threads as tables,
charts and a web page.")

set(CPACK_DEBIAN_PERFMINE-MPI_PACKAGE_NAME perfmine-mpi)
set(CPACK_DEBIAN_PERFMINE-MPI_PACKAGE_DEPENDS "perfmine (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_PERFMINE-MPI_PACKAGE_RECOMMENDS mpi-default-bin)
set(CPACK_DEBIAN_PERFMINE-MPI_DESCRIPTION
    "perfmine-mpi is perfmine as an MPI program. It spreads the analysis of a
very large run over several machines.")

include(CPack)
