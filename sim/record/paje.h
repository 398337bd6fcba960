/* A run as a Paje trace: a container for each rank, its activity and line as states, and a link for each message. */
#pragma once

#include "model/listing/listing.h"
#include "sim/record/stopwatch.h"

#include <stdio.h>

typedef struct Paje Paje;

/* Borrows `listing` and `file`. */
Paje *paje_new(const Listing *listing, Clock clock, FILE *file);
void paje_free(Paje *paje);

/* An EventListener. */
void paje_listen(const Event *event, void *paje);

/* Ends whatever is still going on, so that a run that stopped early can be read too. False if writing failed. */
bool paje_finish(Paje *paje);
