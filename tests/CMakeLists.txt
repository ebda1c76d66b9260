# Each folder with files test_*.c is one program, and each such file one suite, which CTest calls FOLDER/NAME.
file(GLOB suite_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.c)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c fuzz/*.c)
list(FILTER support_sources EXCLUDE REGEX "/entry\\.c$")

# Tests spend their time in the product, so they are quicker to build than to optimise.
add_compile_options(-O1)

add_library(test_support STATIC ${support_sources})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_support PUBLIC perfmine_library)

if(TARGET perfmine-mpi)
    target_compile_definitions(test_support PUBLIC MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()

if(PERFMINE_OTF2 AND OTF2_FOUND)
    set_property(SOURCE loaders/test_otf2.c PROPERTY COMPILE_DEFINITIONS PM_HAVE_OTF2)
endif()

foreach(source ${suite_sources})
    string(REGEX MATCH "^(.+)/test_(.+)\\.c$" matched ${source})
    set(program test_${CMAKE_MATCH_1})
    set(suite ${CMAKE_MATCH_1}/${CMAKE_MATCH_2})
    if(NOT TARGET ${program})
        add_executable(${program})
        target_link_libraries(${program} PRIVATE test_support perfmine_alone)
        add_dependencies(${program} perfmine)
    endif()
    target_sources(${program} PRIVATE ${source})
    add_test(NAME ${suite} COMMAND ${program} ${CMAKE_MATCH_2})
    # A short history of each allocation saves time under the sanitizers.
    set_tests_properties(${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT
                         "OPENBLAS_NUM_THREADS=1;ASAN_OPTIONS=malloc_context_size=3")
endforeach()
if(TARGET perfmine-mpi)
    add_dependencies(test_system perfmine-mpi)
endif()

# Compiled in every build, so that it is checked like the rest.
add_library(fuzz_entry OBJECT fuzz/entry.c)
target_link_libraries(fuzz_entry PUBLIC test_support)
if(PERFMINE_FUZZ)
    add_executable(fuzz)
    target_link_libraries(fuzz PRIVATE fuzz_entry perfmine_alone)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
