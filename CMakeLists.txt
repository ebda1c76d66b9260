cmake_minimum_required(VERSION 3.18)
project(perfmine VERSION 0.2.0 LANGUAGES C DESCRIPTION "mine the performance data of parallel programs")

option(PERFMINE_MPI "Build perfmine-mpi too, if MPI is found" ON)
option(PERFMINE_OTF2 "Read OTF2 traces, if libotf2 is found" ON)
option(PERFMINE_XLSX "Write Excel workbooks, if libxlsxwriter is found" ON)
option(PERFMINE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(PERFMINE_FUZZ "Instrument for libFuzzer; needs clang" OFF)
option(PERFMINE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(GSL 2.5 REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.56)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl>=2.1)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.26)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(MUPARSER REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

# Some builds of OpenBLAS contain LAPACKE; Debian's leaves it to a library of its own.
include(CheckFunctionExists)
set(CMAKE_REQUIRED_LIBRARIES ${OPENBLAS_LINK_LIBRARIES})
check_function_exists(LAPACKE_dsytrd OPENBLAS_HAS_LAPACKE)
unset(CMAKE_REQUIRED_LIBRARIES)
if(NOT OPENBLAS_HAS_LAPACKE)
    find_library(LAPACKE_LIBRARY lapacke REQUIRED)
endif()

add_compile_definitions(_GNU_SOURCE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56
                        GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56)
# No fused multiply-add, so that results do not depend on the compiler's choices.
add_compile_options(-fno-math-errno -fno-trapping-math -ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wformat=2
                    -Wno-format-nonliteral -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings)
if(PERFMINE_WERROR)
    add_compile_options(-Werror)
endif()
if(PERFMINE_SANITIZE)
    # -O1 compiles in half the time, and hides less from the sanitizers.
    add_compile_options(-O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    # The tests start thousands of processes, which a static runtime at a fixed address makes a fifth quicker.
    add_link_options(-fsanitize=address,undefined -no-pie "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()
if(PERFMINE_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Every file of these folders is built, so a new format or command needs no line here.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS core/*.c loaders/*.c store/*.c stats/*.c mining/*.c plots/*.c)
list(FILTER library_sources EXCLUDE REGEX "/core/parallel/processes_[a-z]+\\.c$")
# otf2.c says so if there is no libotf2; the other files of its folder need the library.
file(GLOB otf2_sources CONFIGURE_DEPENDS loaders/formats/otf2/*.c)
list(FILTER otf2_sources EXCLUDE REGEX "/otf2\\.c$")
list(REMOVE_ITEM library_sources ${otf2_sources})
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cmd/*.c)
list(FILTER command_sources EXCLUDE REGEX "/cmd/(main|version)\\.c$")

include(cmake/embed.cmake)
file(GLOB log_descriptions CONFIGURE_DEPENDS loaders/formats/log/descriptions/*.ini)
embed_texts(pm_log_builtin_texts loaders/formats/log/catalog.h ${log_descriptions})
embed_texts(pm_report_assets cmd/report/assets.h ${PROJECT_SOURCE_DIR}/cmd/report/page.css ${PROJECT_SOURCE_DIR}/cmd/report/page.js)

add_library(perfmine_library STATIC ${library_sources} ${PROJECT_BINARY_DIR}/pm_log_builtin_texts.c)
target_include_directories(perfmine_library PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(perfmine_library SYSTEM PUBLIC ${GSL_INCLUDE_DIRS})
# GSL::gsl would bring gslcblas, which is many times slower than OpenBLAS.
target_link_libraries(perfmine_library PUBLIC PkgConfig::OPENBLAS ${LAPACKE_LIBRARY} ${GSL_LIBRARY}
                      PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::MUPARSER PkgConfig::SQLITE PkgConfig::ZLIB
                      PkgConfig::EXPAT PkgConfig::ARCHIVE PkgConfig::YAJL PkgConfig::NETTLE OpenMP::OpenMP_C m)

# Only in this build, since clang-tidy reads the commands of the other and cannot use gcc's compiled headers.
if(PERFMINE_SANITIZE)
    target_precompile_headers(perfmine_library PUBLIC <glib.h>)
endif()

if(PERFMINE_OTF2)
    pkg_check_modules(OTF2 IMPORTED_TARGET otf2>=3.0)
endif()
if(PERFMINE_OTF2 AND OTF2_FOUND)
    target_sources(perfmine_library PRIVATE ${otf2_sources})
    target_link_libraries(perfmine_library PUBLIC PkgConfig::OTF2)
    set_property(SOURCE loaders/formats/otf2/otf2.c cmd/version.c PROPERTY COMPILE_DEFINITIONS PM_HAVE_OTF2)
endif()

add_library(perfmine_commands OBJECT ${command_sources} ${PROJECT_BINARY_DIR}/pm_report_assets.c)
target_compile_definitions(perfmine_commands PUBLIC PM_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfmine_commands PUBLIC perfmine_library)

if(PERFMINE_XLSX)
    pkg_check_modules(XLSX IMPORTED_TARGET xlsxwriter)
endif()
if(PERFMINE_XLSX AND XLSX_FOUND)
    target_link_libraries(perfmine_commands PUBLIC PkgConfig::XLSX)
    set_property(SOURCE cmd/output/workbook.c cmd/version.c APPEND PROPERTY COMPILE_DEFINITIONS PM_HAVE_XLSX)
endif()

add_library(perfmine_alone OBJECT core/parallel/processes_alone.c)
target_link_libraries(perfmine_alone PUBLIC perfmine_library)

add_executable(perfmine cmd/main.c cmd/version.c)
target_link_libraries(perfmine PRIVATE perfmine_commands perfmine_alone)

# The same objects, with MPI behind core/parallel/processes.h.
if(PERFMINE_MPI)
    find_package(MPI COMPONENTS C)
endif()
if(PERFMINE_MPI AND MPI_C_FOUND)
    add_executable(perfmine-mpi cmd/main.c cmd/version.c core/parallel/processes_mpi.c)
    target_compile_definitions(perfmine-mpi PRIVATE PM_HAVE_MPI)
    target_link_libraries(perfmine-mpi PRIVATE perfmine_commands MPI::MPI_C)
endif()

add_subdirectory(scripts/generate)
include(cmake/install.cmake)
include(cmake/packages.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    add_dependencies(test_system generated)
    add_subdirectory(scripts/bench)
    add_subdirectory(scripts/checks)
endif()
