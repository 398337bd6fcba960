#pragma once

#include "model/eval/frame.h"

/* Writes each top-level variable as FOLDER/NAME.npy, whole or not at all. */
bool dump_variables(const Instance *instance, const Frame *frame, const char *folder, GError **error);

/* Says early if there can be no such folder. It may be NULL. */
bool dump_make_folder(const char *folder, GError **error);

/* NULL for a variable that is not dumped. */
char *dump_path(const char *folder, const Variable *variable);
