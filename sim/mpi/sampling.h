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
    bool is_local; /* it waits for no other rank, so the time that its rank was off the core can be left out */

    int repetitions;             /* in a sample */
    GArray *seconds, *disturbed; /* of a run on the slowest rank; the second has the samples that lost a core */
};

/* Keeps a copy. */
Probe *probe_add(GPtrArray *probes, Probe probe);
void probe_free(Probe *probe);

typedef struct {
    int rounds;
    double share_off_core; /* of the time of local probes, on the rank that lost most */
} Sampling;

/* On all ranks, with the same list. Goes on for about that long, and for one round at least. */
Sampling probes_sample(const GPtrArray *probes, double seconds);

typedef struct {
    double median;
    double spread; /* half the distance between the quartiles, as a share of the median */
} Measurement;

/* Of the undisturbed samples, if there are any. */
Measurement probe_measurement(const Probe *probe);
