# The sanitizers add nothing to these.
if(PERFMINE_SANITIZE)
    return()
endif()

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers)

find_package(Python3 3.9 COMPONENTS Interpreter)
if(Python3_FOUND)
    add_test(NAME docs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/docs.py ${PROJECT_BINARY_DIR})
else()
    add_test(NAME docs COMMAND sh -c "echo 'skipped: Python 3.9 or later is not installed'; exit 77")
endif()
set_tests_properties(docs PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
