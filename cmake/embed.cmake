# embed_texts(NAME HEADER FILE...) writes NAME.c into the build folder. It defines the array NAME, which HEADER declares,
# with the text of each file and then NULL. So the program needs no file beside it.
function(embed_texts name header)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(texts "")
    foreach(file ${ARGN})
        file(READ ${file} bytes HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" escaped ${bytes})
        string(APPEND texts "    \"${escaped}\",\n")
    endforeach()
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.c @ONLY CONTENT
         "#include \"@header@\"\n\nconst char *const @name@[] = {\n@texts@    NULL};\n")
endfunction()
