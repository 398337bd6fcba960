/* Files that options ask for. Each appears whole or not at all, and never in place of an input. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Says early, before any long work, if it couldn't be written. `path` may be NULL. */
bool output_check(const char *option, const char *path, GError **error);
bool output_check_scenario(const char *option, const char *path, GError **error);

/* For a file that other code will write. */
void output_note(const char *option, const char *path);

/* For a file that the command reads. `path` may be NULL. */
void output_note_input(const char *path);

/* Fails if one of the outputs so far is one of the inputs so far, by whatever name. */
bool outputs_spare_inputs(GError **error);

bool output_write(const char *option, const char *path, const char *contents, size_t size, GError **error);
