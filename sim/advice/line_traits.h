/* What advice has to know of each line beyond its costs: what kind of construct it is, and what its messages look like.
 */
#pragma once

#include "sim/record/window.h"

typedef struct {
    const Site *site; /* of its construct, if it has one */
    bool has_construct;
    ConstructKind construct;
    bool must_wait;                          /* it has interlaced writes, or elements that an inspector listed */
    int working_ranks;                       /* that spent time computing */
    double runs;                             /* stretches of computing, over all ranks */
    double exchanges;                        /* in which a rank received anything, over all ranks */
    double messages, bytes, neighbour_bytes; /* received; the last from the ranks before and after */
    GHashTable *arrays;                      /* id -> what it received of that */
    Piece largest;                           /* of the boxes received; without dimensions if there was none */
    guint8 *has_worked;                      /* by rank */
} LineTraits;

typedef struct Traits Traits;

/* Borrows `listing`. */
Traits *traits_new(const Listing *listing);
void traits_free(Traits *traits);

/* Needs the details. Advice takes only proportions from these, so tentative moments count too. */
void traits_record(Traits *traits, const Moment *moment);

/* LineTraits, in the order in which the lines first ran. */
const GPtrArray *traits_by_line(const Traits *traits);

double line_traits_bytes(const LineTraits *line, guint array);

/* Those of an array that it received. An observed program's has no known end, so that is judged by what has moved. */
Box line_traits_bounds(const LineTraits *line, const Listing *listing, guint array);
