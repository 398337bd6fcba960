#pragma once

#include "model/import/clang/cursors.h"
#include "model/import/clang/read.h"

/* The tree of the file, with its OpenMP directives as the statements that pragmas.h describes. */
CXCursor unit_parse(Draft *draft, Unit *unit, const ImportRequest *request);

/* The user's macro, such as N in `#define N (1 << 10)`, that this constant is the whole expansion of; or NULL. */
const char *unit_macro_of(Draft *draft, const Unit *unit, CXCursor constant);
