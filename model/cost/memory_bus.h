/* A host's memory, whose bandwidth the ranks that are using it share equally. */
#pragma once

#include <glib.h>

/* Starts out with its two bandwidths, and zeros. */
typedef struct {
    double bandwidth, most_for_one;
    double time, served; /* by that time, a stream that had always been open would have had so many bytes */
    GArray *ends;        /* of the open streams, in descending order: the value of `served` at which each is done */
} MemoryBus;

/* Returns the stream's end. */
double memory_bus_open(MemoryBus *bus, double now, double bytes);

/* Until that stream is done, unless others open meanwhile. They can only delay it. */
double memory_bus_seconds_left(MemoryBus *bus, double now, double end);
