# Reading <glib.h> takes a quarter of the time that a build does. gcc takes it ready-made from this folder where that
# fits the flags, and like any other compiler or tool reads the header itself where not.
set(folder ${PROJECT_BINARY_DIR}/precompiled)
find_file(GLIB_HEADER glib.h PATHS ${GLIB_INCLUDE_DIRS} REQUIRED)
file(MAKE_DIRECTORY ${folder})
string(TOUPPER ${CMAKE_BUILD_TYPE} configuration)
separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${configuration}}")
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options INCLUDE REGEX "^-f")
get_target_property(definitions PkgConfig::GLIB INTERFACE_COMPILE_DEFINITIONS)
list(TRANSFORM definitions PREPEND -D)
list(TRANSFORM GLIB_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
file(CONFIGURE OUTPUT ${folder}/glib_first.h CONTENT "#include <glib.h>\n")
add_custom_command(OUTPUT ${folder}/glib_first.h.gch DEPENDS ${GLIB_HEADER}
                   COMMAND ${CMAKE_C_COMPILER} ${flags} ${options} -fPIC -std=gnu11 -D_GNU_SOURCE ${definitions}
                           ${includes} -x c-header ${folder}/glib_first.h -o ${folder}/glib_first.h.gch)
add_custom_target(precompile_glib DEPENDS ${folder}/glib_first.h.gch)
add_dependencies(PkgConfig::GLIB precompile_glib)
# By its bare name, since clang would take the gcc file beside a path for one of its own.
target_compile_options(PkgConfig::GLIB INTERFACE -fPIC -I${folder} "SHELL:-include glib_first.h")
