foreach(name read_limit kernels loading)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE perfmine_alone perfmine_library)
endforeach()
