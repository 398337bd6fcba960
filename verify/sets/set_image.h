/* What a rank's iterations reach through an access. */
#pragma once

#include "model/polyhedra/enumeration.h"
#include "verify/sets/element_set.h"

typedef struct {
    guint64 owner; /* with `number`, it names the access for good */
    guint number;
    gconstpointer reference; /* the same for the access in all trips of a loop */
    isl_map *relation;       /* iteration -> element; NULL if isl could not work it out */

    /* Visits the instances of a share that the relation holds, or would hold. */
    void (*enumerate)(gpointer data, guint number, const Share *share, InstanceVisitor visit, gpointer visitor_data);
    double (*cost)(gpointer data, guint number, const Share *share); /* of that; INFINITY if it can't be done */
    gpointer data;
} ImageSource;

ElementSet *set_of_image(const SetSpace *space, const ImageSource *source, Portion portion);
