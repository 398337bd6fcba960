/* The text of a compiled program's source files, where they can still be read. */
#pragma once

#include <stdbool.h>

/* NULL if the file is NULL or unreadable, or has no such line. */
const char *source_file_line(const char *file, int line);

/* Whether it is a header of the compiler or the system. */
bool source_file_is_system(const char *file);
