/* One C file, with what it includes. */
#pragma once

#include "sim/input/import/clang/cursors.h"
#include "sim/input/import/import.h"

typedef struct Unit Unit;

Unit *unit_new(const char *path);
void unit_free(Unit *unit);

static inline bool is_header_name(const char *path)
{
    return g_str_has_suffix(path, ".h");
}

/* The tree of the file, with its OpenMP directives as the statements that pragmas.h describes. A null cursor
 * if it has errors, which are then listed as refusals. */
CXCursor unit_parse(Draft *draft, Unit *unit, const ImportRequest *request);

/* The user's macro, such as N in `#define N (1 << 10)`, that this constant is the whole expansion of; or NULL. */
const char *unit_macro_of(Draft *draft, const Unit *unit, CXCursor constant);
