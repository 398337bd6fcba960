#pragma once

#include "model/polyhedra/polyhedra.h"

/* Takes a box, and returns false to stop the scan. */
typedef bool (*BoxVisitor)(const Box *box, gpointer data);

/* Visits boxes, which may overlap, that make up a bounded set. False if stopped, or if the set is too irregular. */
bool scan_boxes(__isl_keep isl_set *set, BoxVisitor visit, gpointer data);

/* The same, where a set is too irregular if more than so many runs would have to be tried. */
bool scan_boxes_within(__isl_keep isl_set *set, double runs, BoxVisitor visit, gpointer data);
