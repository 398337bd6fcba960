/* What the runtime is told of the network, so that it can choose between algorithms. */
#pragma once

#include "model/step/host.h"

/* SMPI adds this to each message. */
enum { ENVELOPE_BYTES = 16 };

/* `hosts` (sg_host_t) has one for each rank. `has_factors` says that SimGrid's SMPI model is in force, and `overhead`
 * is the processor time for a message at each end. */
void message_time_start(const GPtrArray *hosts, bool has_factors, double overhead);

/* On a typical route. */
MessageTime message_time_estimate(size_t bytes);

/* With its envelope, on the route between two ranks, which must exist. */
MessageTime message_time_between(int from, int to, size_t bytes);

/* What SimGrid's SMPI model multiplies each part by, for a message of that size. */
MessageTime message_time_factors(double bytes);
