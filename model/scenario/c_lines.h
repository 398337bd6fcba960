/* The comments in which an imported scenario names the C that it came from. */
#pragma once

#include "model/scenario/source.h"

/* Ends the title, as in "# main() of heat.c, translated by regsim import". */
#define IMPORTED_BY ", translated by regsim import"

/* A SourceOrigin for each line, with a NULL file where none is known. NULL if the text has no such title. */
GArray *c_lines_read(const char *text);
