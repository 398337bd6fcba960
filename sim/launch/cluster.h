/* The simulated machine that a run asks for. */
#pragma once

#include "model/support/error.h"

#include <stdbool.h>

/* Beyond this, Linux's default limit on a process's mappings is near. */
enum { CLUSTER_MAX_RANKS = 16384 };

typedef struct {
    int ranks;
    const char *platform;                    /* a built-in name, or the path of a SimGrid XML file */
    const char *bandwidth, *latency, *speed; /* of a built-in platform; NULL for the default */
    int cores;                               /* likewise; 0 for the default */
    const char *hostfile;                    /* or NULL */
    const char *const *settings;             /* NULL, or a NULL-terminated list of "KEY:VALUE" */
    bool sends_without_values, jitters;
    guint32 jitter_seed;
    bool runs_program;  /* a compiled one, which gets a large stack */
    bool shares_output; /* what the ranks print goes to these two files */
    int output, errors;
} Cluster;

/* SimGrid insists on this line, but never fetches what it names. */
#define DOCTYPE "<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>"

bool platform_is_built_in(const char *platform);

/* A shared library that builds the platform through SimGrid's C++ interface. */
bool platform_is_compiled(const char *platform);

/* A built-in platform's figures, in flops, bytes and seconds. */
typedef struct {
    double speed, bandwidth, latency;
    int cores;
} Machine;

bool cluster_read_machine(const Cluster *cluster, Machine *machine, GError **error);

/* The platform as SimGrid XML; empty for a compiled one. */
char *cluster_platform_xml(const Cluster *cluster, GError **error);
