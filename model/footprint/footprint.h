/* The region of one variable that a portion of a phase's iterations touches. */
#pragma once

#include "model/access/relations.h"
#include "regions/region.h"

/* A region that would take more boxes is widened to its bounding box. */
enum { FOOTPRINT_MAX_BOXES = 16384 };

typedef enum {
    FOOTPRINT_NEEDED,    /* may be read before the iteration writes it */
    FOOTPRINT_INHERITED, /* of a pipeline: may be read before any iteration writes it */
    FOOTPRINT_TOUCHED,   /* may be read or written; also of a variable that is not tracked */
    FOOTPRINT_MAY_WRITE,
    FOOTPRINT_MUST_WRITE /* never widened: it may only be too small */
} FootprintKind;

typedef struct Footprint Footprint;

/* Of the reference `only`, or of all the variable's if that is NULL. */
Footprint *footprint_new(const Relations *relations, const Variable *variable, const Expr *only, const Box *bounds,
                         FootprintKind kind);
Footprint *footprint_of_nothing(const Box *bounds);
void footprint_free(Footprint *footprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Footprint, footprint_free)

/* Footprints with one digest touch the same elements in each iteration. 0 if it is too intricate to have one. */
guint64 footprint_digest(const Footprint *footprint);

/* False if it may hold more than happens. */
bool footprint_is_exact(const Footprint *footprint);

/* Sets `widened` if it had to widen, and leaves it alone otherwise. */
Region *footprint_region(const Footprint *footprint, Portion portion, bool *widened);

/* A strided box around all that it touches within bounds. False if that is nothing. */
bool footprint_hull(const Footprint *footprint, Box *hull);

/* Appends boxes of counters that hold every iteration which may touch the box, and perhaps more. */
void footprint_append_iterations(const Footprint *footprint, const Box *box, GArray *iterations);
