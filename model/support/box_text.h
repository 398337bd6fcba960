#pragma once

#include "regions/box.h"

/* As "A[0..9][3]". */
char *box_describe(const char *name, const Box *box);
char *point_describe(const char *name, int dims, const Point *point);
