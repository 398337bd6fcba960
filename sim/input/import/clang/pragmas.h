/* An OpenMP directive becomes the head of a statement, on the same lines, so that clang resolves its names and macros:
 *
 *     #pragma omp parallel for private(t) schedule(static, K) reduction(+: s[0:n])
 *     while (MARK("parallel for", MARK("private", t), MARK("schedule static", K),
 *                 MARK("reduction +", MARK("", s, 0, n))))
 */
#pragma once

#include "sim/input/import/clang/cursors.h"

#define DIRECTIVE_MARK "__regsim_omp"

/* The file's whole text. */
const char *pragmas_as_statements(Draft *draft, CXTranslationUnit unit, CXFile file);
