/*
 * A chain of stretches of time without gaps, from the start of a run to some moment. Trails share their beginnings, so
 * one is handed from rank to rank at no cost. Every so many legs a trail is folded into sums by site and cause, so that
 * memory doesn't grow with the run. NULL is the empty trail.
 */
#pragma once

#include "model/listing/listing.h"
#include "sim/record/cause.h"

typedef struct Trail Trail;

/* A stretch that starts where the trail ends. */
typedef struct {
    const Site *site;
    Cause cause;
    int rank;
    double end;
} Leg;

typedef struct {
    const Site *site;
    Cause cause;
    double seconds;
} TrailSum;

typedef struct {
    GArray *sums;    /* TrailSum */
    GArray *samples; /* Leg: the one at the middle of each interval; NULL unless they are kept */
    double interval;
} TrailSummary;

Trail *trail_ref(Trail *trail);
void trail_unref(Trail *trail);
double trail_end(const Trail *trail);

/* Takes the trail. A leg that ends no later than it adds nothing. */
Trail *trail_extend(Trail *trail, Leg leg, bool keeps_samples);

/* Borrowed from the trail, which must not be empty. */
const TrailSummary *trail_summarise(Trail *trail, bool keeps_samples);
