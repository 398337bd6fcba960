/*
 * The chain of work and messages that a run's time consists of, and the causes of each wait.
 *
 * Each rank holds the trail that led to where it is now. Its own work extends that. A message sets out once both its
 * send and its receive are posted, so a rank that has had to wait for one takes over the trail of the later of those
 * two, and adds the message's time. After a collective it takes over the trail of the last rank to have come, or in a
 * broadcast the root's if that accounts for its time. The critical path is the trail of the rank that ends last. So no
 * time on it is a late sender's: what held the sender up stands there instead.
 */
#pragma once

#include "sim/record/cause.h"
#include "sim/record/window.h"

#include <jansson.h>

typedef struct CriticalPath CriticalPath;

/* Borrows `listing`. */
CriticalPath *critical_path_new(const Listing *listing, SimulatedTime time, bool is_drawn);
void critical_path_free(CriticalPath *path);

/* Needs the details. Adds the moment's stretch to `seconds`, which is by Cause; it may move earlier time between
 * causes. */
void critical_path_record(CriticalPath *path, const Moment *moment, double *seconds);
void critical_path_confirm(CriticalPath *path);

/* By line and cause, the longest first. */
json_t *critical_path_describe(const CriticalPath *path);

/* Its rank and line at even intervals, if it is drawn. */
json_t *critical_path_draw(const CriticalPath *path);
