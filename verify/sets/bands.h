/*
 * Sets of points in plain integers, one coordinate after another. The first coordinate is cut into bands, and all its
 * values in one band share one set of the remaining coordinates. A band may instead repeat a pattern, which is again a
 * list of bands. So a box, a cyclic or block-cyclic part and a chequerboard each take a few bands whatever their size,
 * a triangle takes one for each row, and no set takes more than it has runs. No operation costs more than listing the
 * runs of its operands would.
 *
 * Equal lists are one object. The empty set is NULL. Arguments are borrowed, and results are new references.
 */
#pragma once

#include "model/polyhedra/scan.h"
#include "verify/sets/runs.h"

typedef struct BandStore BandStore;
typedef struct Bands Bands;

/*
 * Without a period, each of lo..hi goes on with `inner`. With one, x goes on as x mod period does in the pattern
 * `inner`, whose own periods divide this one. Then lo and hi are members, and at least a period apart.
 */
typedef struct {
    int64_t lo, hi, period;
    const Bands *inner;
} Band;

/* What a point leads to once all its coordinates are taken. In a set it is 0; a map of several sets tells them apart.
 */
typedef guint BandLabel;

struct Bands {
    BandStore *store;
    guint64 id; /* never reused */
    guint references, hash;
    int dims; /* with none it is one point, which has a label and no bands */
    BandLabel label;
    guint count;
    guint pieces;            /* the convex parts that isl would need; saturates */
    uint64_t width, size;    /* values of the first coordinate; points, modulo 2^64 */
    size_t bytes;            /* roughly, with all that it refers to */
    const Bands *only_inner; /* if all values of the first coordinate go on alike */
    Range *hull;             /* for each coordinate; the step of a single value is 0 */
    Band band[];             /* ascending and disjoint */
};

/* The values in lo..hi that lie less than `length` past `phase` plus a multiple of `period`. */
typedef struct {
    int64_t lo, hi, phase, length, period;
} Comb;

/* bands.c */
BandStore *band_store_new(void);
void band_store_free(BandStore *store);

/* Whether a list was longer than RUNS_MAX. It was cut short, so nothing since can be trusted. */
bool band_store_failed(const BandStore *store);

Bands *bands_ref(const Bands *bands);
void bands_unref(Bands *bands);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bands, bands_unref)

/* An empty list of Bands, which owns them. */
GPtrArray *bands_list_new(void);

/* bands_combine.c. Where both have a point, it keeps its label in `a`. */
Bands *bands_combine(SetOperation operation, const Bands *a, const Bands *b);
Bands *bands_unite_all(const Bands *const *list, guint count);

/* Whether two of them have a point in common. */
bool bands_overlap(const Bands *const *list, guint count);

/* bands_labels.c */
typedef struct {
    BandLabel label;
    Bands *bands;
} LabelledBands;

Bands *bands_with_label(const Bands *bands, BandLabel label);

/* The set of the points with each label (LabelledBands), by ascending label. */
GArray *bands_by_label(const Bands *bands);

/* bands_shapes.c. The coordinates are an array's subscripts, starting with the one that varies slowest in `layout`. */
Bands *bands_of_boxes(BandStore *store, const Layout *layout, const Box *boxes, guint count);
Bands *bands_of_combs(BandStore *store, const Layout *layout, const Comb *by_subscript);
Bands *bands_of_share(BandStore *store, const Layout *layout, const Share *share);

/* Of normalised runs. */
Bands *bands_of_runs(BandStore *store, const Layout *layout, const GArray *runs);

/* These need a set that is not empty. */
bool bands_may_meet(const Bands *bands, const Layout *layout, const Box *box); /* true if it is not soon seen */
Box bands_hull(const Bands *bands, const Layout *layout);
__isl_give isl_set *bands_to_isl(const Bands *bands, const Layout *layout, isl_ctx *isl);

/* Visits disjoint boxes that make it up. False if stopped. */
bool bands_visit_boxes(const Bands *bands, const Layout *layout, BoxVisitor visit, gpointer data);
