/*
 * A series' time on any number of ranks, as the sum of a law for each line and each kind of cost on its critical path.
 *
 * SimGrid's SMPI model multiplies latency and transfer by factors that jump with a message's size, which no such law
 * follows; and in any model, a message's envelope comes to matter as it shrinks. So the size of each line's messages
 * gets a law too, and those factors are taken out of the measurements and put back into the forecast.
 */
#pragma once

#include "sim/json/json.h"

typedef struct Forecast Forecast;

/* `rows` are two or more reports on more than one rank, the fewest first. Borrows them. */
Forecast *forecast_new(const json_t *const *rows, guint count);
void forecast_free(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_free)

double forecast_seconds(const Forecast *forecast, double ranks);

/* Sets "simulated_time", "time", "traffic" and "critical_path". */
void forecast_describe(const Forecast *forecast, double ranks, json_t *row);

/* Each with its "seconds" on those ranks, the longest first. */
json_t *forecast_laws(const Forecast *forecast, double ranks);
