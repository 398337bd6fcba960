/* Times probes on all ranks of a real MPI, in rounds, so that a disturbance falls on all of them alike. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Probe Probe;

struct Probe {
    void (*run)(const Probe *probe); /* NULL on a rank that takes no part */
    size_t size;
    int peer;
    char *memory;

    int repetitions; /* in a sample */
    GArray *seconds; /* of a run on the slowest rank, for each sample */
};

/* Keeps a copy. */
Probe *probe_add(GPtrArray *probes, Probe probe);
void probe_free(Probe *probe);

/* On all ranks, with the same list. Goes on for about that long, but makes three rounds unless they take too long. */
void probes_sample(const GPtrArray *probes, double seconds);

typedef struct {
    double median;
    double spread; /* half the distance between the quartiles, as a share of the median */
} Measurement;

Measurement probe_measurement(const Probe *probe);
