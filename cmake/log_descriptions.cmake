# Embeds the descriptions of applications' logs as pm_log_builtin_texts, in the file ${log_descriptions_source}.
file(GLOB log_descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/loaders/formats/log/descriptions/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${log_descriptions})

set(texts "")
foreach(description ${log_descriptions})
    file(READ ${description} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped ${bytes})
    string(APPEND texts "    \"${escaped}\",\n")
endforeach()

set(log_descriptions_source ${PROJECT_BINARY_DIR}/log_descriptions.c)
file(CONFIGURE OUTPUT ${log_descriptions_source} @ONLY CONTENT
     "#include \"loaders/formats/log/catalog.h\"\n\nconst char *const pm_log_builtin_texts[] = {\n@texts@    NULL};\n")
