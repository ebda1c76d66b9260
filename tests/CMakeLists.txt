# Each test_*.c is a program; the other C files are shared by all of them.
file(GLOB test_sources CONFIGURE_DEPENDS */test_*.c)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c fuzz/*.c)
list(FILTER support_sources EXCLUDE REGEX "/entry\\.c$")

add_library(test_support STATIC ${support_sources})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC perfmine_library)

if(TARGET perfmine-mpi)
    target_compile_definitions(test_support PUBLIC MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()

if(PERFMINE_OTF2 AND OTF2_FOUND)
    set_property(SOURCE loaders/test_otf2.c PROPERTY COMPILE_DEFINITIONS PM_HAVE_OTF2)
endif()

foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support perfmine_alone)
    add_dependencies(${name} perfmine)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endforeach()

# Compiled in every build, so that it is checked like the rest.
add_library(fuzz_entry OBJECT fuzz/entry.c)
target_link_libraries(fuzz_entry PUBLIC test_support)
if(PERFMINE_FUZZ)
    add_executable(fuzz)
    target_link_libraries(fuzz PRIVATE fuzz_entry perfmine_alone)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
