#pragma once

#include <glib.h>

enum { TEXT_FILE_MAX_MIB = 16 };

/* A UTF-8 file without its byte-order mark, every line ending as "\n". Other bytes become U+FFFD. `what` names its role
 * in errors. */
char *text_file_read(const char *path, const char *what, GError **error);

/* All that was written to an open file, as UTF-8. */
char *text_file_in_memory(int file);

/* An environment for a child in which `path` reads as `text`, for as long as `*file` is open here. */
GStrv text_file_environment_with(const char *path, const char *text, int *file);
