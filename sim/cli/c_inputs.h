#pragma once

/* Tells output_file.h of the C files, and of all that their #include lines name. `folders` may be NULL. */
void c_note_inputs(char *const *files, char *const *folders);
