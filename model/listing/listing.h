/*
 * The program under test, as checkers, recorders and tools know it: a table of the sites that ranks come to, and one of
 * the arrays that events name. A scenario's is complete before the run, with a site for each phase and an array for
 * each variable. A compiled program's grows as the run meets them.
 */
#pragma once

#include "model/element/element.h"
#include "model/scenario/source.h"
#include "regions/box.h"

typedef struct Site {
    guint id;
    Span span;      /* where a report puts its costs */
    Span statement; /* where a message points */
    guint end;      /* of all the text that it runs */
} Site;

typedef struct {
    guint id;
    const char *name;
    Span span;
    ElementType type;
    Layout layout;
    bool is_shared; /* else it is a parameter, an index or an iteration's own */
} ListedArray;

typedef struct {
    Source *source;
    int ranks;
    bool is_compiled;
    GPtrArray *sites, *arrays; /* by id */
    GStringChunk *names;
} Listing;

/* Borrows `source`. */
Listing *listing_new(Source *source, int ranks);

/* Its source holds only the lines that are quoted into it. An empty span points at the program's name. */
Listing *listing_new_compiled(const char *program, int ranks);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Each keeps a copy, under the next id. */
const Site *listing_add_site(Listing *listing, Site site);
const ListedArray *listing_add_array(Listing *listing, ListedArray array);

/* Adds a site that is one line of a compiled program. */
const Site *listing_add_line(Listing *listing, const char *file, int line, const char *text);

static inline const Site *listing_site(const Listing *listing, guint id)
{
    return listing->sites->pdata[id];
}

static inline const ListedArray *listing_array(const Listing *listing, guint id)
{
    return listing->arrays->pdata[id];
}
