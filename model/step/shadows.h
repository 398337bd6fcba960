/*
 * Distributed arrays whose ghost cells the program refreshes itself. Such an exchange moves what it names from the
 * owners, needed or not, straight and in one message for each peer.
 */
#pragma once

#include "model/step/step.h"

typedef struct {
    StepArray *array;
    RegionTable *regions; /* each rank's ghost cells */
} StepGhosts;

/* `ghosts` is an array of StepGhosts. Owners first fetch what others wrote of the elements that they are to send. */
void step_exchange_ghosts(Step *step, const GArray *ghosts);

/* The same, but it returns once the messages are posted. It announces each piece that is coming as needed. */
void step_start_ghosts(Step *step, const GArray *ghosts);

/* Completes, oldest first, the started exchanges that bring ghost cells of the array; all of them if that is NULL. */
void step_await_ghosts(Step *step, const StepArray *array);

/*
 * Like step_declare_reduction, but each rank accumulates into a region of its own. What lies outside its block then
 * goes to the owners, who alone have the result.
 */
void step_declare_contributions(Step *step, StepArray *array, ReduceOp op, const RegionTable *regions);
