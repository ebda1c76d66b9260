add_executable(generate main.c values.c manual_page.c bash_completion.c zsh_completion.c)
target_link_libraries(generate PRIVATE perfmine_commands perfmine_alone)

set(outputs perfmine.1 perfmine.bash perfmine.zsh)
foreach(output ${outputs})
    add_custom_command(OUTPUT ${output} DEPENDS generate ${output}.in VERBATIM
                       COMMAND $<TARGET_FILE:generate> ${CMAKE_CURRENT_SOURCE_DIR}/${output}.in ${output})
endforeach()
add_custom_target(generated ALL DEPENDS ${outputs})
