/*
 * The one table of options. A row gives a field of RunOptions, and the option's parsing, help, completion, sweep axis
 * and place in the report. sim/options/option.h explains the columns, and is the only reader of all but the first two.
 */
#pragma once

#include "model/events/collective.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Beyond this, Linux's default limit on a process's mappings is near. */
enum { CLUSTER_MAX_RANKS = 16384 };

/* Each is in the order of its row's choices. */
typedef enum { PROTOCOL_AUTO, PROTOCOL_STEP, PROTOCOL_STEP_FULL } Protocol;
typedef enum { REGIONS_EXACT, REGIONS_BOX, REGIONS_INSPECT } RegionMode;
typedef enum { COUNT_FLOPS, COUNT_OPERATIONS } Counted;
typedef enum { NETWORK_SMPI, NETWORK_LINEAR, NETWORK_OTHER /* from settings, without a name */ } NetworkModel;
typedef enum { ALLTOALL_DIRECT, ALLTOALL_PAIRWISE, ALLTOALL_BRUCK } AllToAll;
typedef enum { SCALING_AUTO, SCALING_STRONG, SCALING_WEAK } Scaling;

/* OPTION(field, kind, columns), in the order of --help. REWORDED offers a field to other commands in other words. */
// clang-format off
#define OPTION_TABLE(OPTION, REWORDED)                                                                                 \
    OPTION(shown_ranks, TEXT, .name = "rank", .value = "LIST", .commands = IN_EXPLAIN,                                 \
           .help = "The ranks to show, as 0,5 or 8..15 (default 0..7)")                                                \
    /* A study's own. */                                                                                               \
    OPTION(junit, PATH, .name = "junit", .value = "FILE", .commands = IN_TEST,                                         \
           .help = "Write the results as JUnit XML")                                                                   \
    OPTION(baseline, PATH, .name = "baseline", .value = "FILE", .commands = IN_TEST,                                   \
           .help = "Fail a run whose time, bytes or messages have grown since that file")                              \
    OPTION(tolerance, TEXT, .name = "tolerance", .value = "PERCENT", .commands = IN_TEST, .usual = "1%",               \
           .help = "By how much they may grow (default 1%)")                                                           \
    OPTION(updates_baseline, FLAG, .name = "update-baseline", .commands = IN_TEST,                                     \
           .help = "Write the figures of the runs that pass to the baseline")                                          \
    REWORDED(as_json, FLAG, .name = "json", .commands = IN_TEST, .help = "Print the results as one line of JSON")      \
    REWORDED(as_json, FLAG, .name = "json", .commands = IN_SWEEP,                                                      \
             .help = "Print each run's report as one line of JSON")                                                    \
    OPTION(csv, PATH, .name = "csv", .value = "FILE", .commands = IN_SWEEP, .help = "Write the table as CSV")          \
    REWORDED(html, PATH, .name = "html", .value = "FILE", .commands = IN_SWEEP,                                        \
             .help = "Write the curves and the tables")                                                                \
    OPTION(scaling, CHOICE(Scaling), .name = "scaling", .value = "S", .commands = IN_SWEEP,                            \
           .choices = NAMES("auto", "strong", "weak"),                                                                 \
           .help = "strong, weak, or auto (default): weak if the work grows with P")                                   \
    OPTION(extrapolate, TEXT, .name = "extrapolate", .value = "LIST", .commands = IN_SWEEP,                            \
           .help = "Add rows for these numbers of ranks, from laws fitted to the runs")                                \
    OPTION(resume, PATH, .name = "resume", .value = "FILE", .commands = IN_SWEEP,                                      \
           .help = "Keep finished runs here, and skip those that it has")                                              \
    OPTION(shard, TEXT, .name = "shard", .value = "I/N", .commands = IN_SWEEP,                                         \
           .help = "Make only the I-th of N parts of the runs")                                                        \
    OPTION(output, PATH, .name = "output", .letter = 'o', .value = "FILE", .commands = IN_TUNE,                        \
           .help = "Write the best scenario there")                                                                    \
    REWORDED(as_json, FLAG, .name = "json", .commands = IN_TUNE, .help = "Print the result as one line of JSON")       \
    OPTION(jobs, COUNT, .name = "jobs", .letter = 'j', .value = "N", .commands = IN_STUDIES, .usual = "1",             \
           .most = 256, .help = "Runs to make side by side (default 1)")                                               \
    OPTION(time_limit, WALL_SECONDS, .name = "time-limit", .value = "S", .commands = IN_STUDIES,                       \
           .help = "Wall seconds for each run; 0 for no limit")                                                        \
    REWORDED(time_limit, WALL_SECONDS, .name = "time-limit", .value = "S", .commands = IN_SINGLE_RUNS | IN_PROVE,      \
             .help = "Give up after so many wall seconds; 0 for no limit (default)")                                   \
    /* With 0 ranks or no platform, a run takes the scenario's own, or else the default. */                            \
    OPTION(ranks, COUNT, .name = "ranks", .letter = 'n', .value = "N", .commands = IN_SINGLE_RUNS,                     \
           .heading = "The problem",                                                                                   \
           .help = "Number of ranks (default 4)")                                                                      \
    OPTION(rank_lists, TEXTS, .name = "ranks", .letter = 'n', .value = "LIST", .commands = IN_STUDIES,                 \
           .help = "Numbers of ranks, as 1,2,7 or 1..8 or 1,2,4,...,1024")                                             \
    REWORDED(ranks, COUNT, .name = "ranks", .letter = 'n', .value = "N", .commands = IN_PROVE,                         \
             .help = "Prove it for this number of ranks only")                                                         \
    OPTION(definitions, TEXTS, .name = "define", .letter = 'D', .value = "NAME=VALUE",                                 \
           .commands = IN_SIMULATIONS | IN_REAL_RUN, .only_for = FOR_SCENARIOS, .help = "Set a parameter")             \
    REWORDED(definitions, TEXTS, .name = "define", .letter = 'D', .value = "NAME=VALUE", .commands = IN_PROVE,         \
             .help = "Fix a parameter")                                                                                \
    REWORDED(definitions, TEXTS, .name = "define", .letter = 'D', .value = "NAME=LIST", .commands = IN_STUDIES,        \
             .only_for = FOR_PROGRAMS, .help = "The values of {NAME} in the program's arguments")                      \
    OPTION(from, TEXT, .name = "from", .value = "LINE[@K]", .commands = IN_SIMULATIONS, .report = "window.from",       \
           .heading = "Timing only a part",                                                                            \
           .help = "Count time and traffic from the K-th start of the construct at [FILE:]LINE")                       \
    OPTION(to, TEXT, .name = "to", .value = "LINE", .commands = IN_SIMULATIONS, .report = "window.to",                 \
           .help = "Count them up to the last end of the construct there")                                             \
    OPTION(platform, PATH, .name = "platform", .letter = 'p', .value = "X", .commands = IN_SIMULATIONS,                \
           .heading = "The machine",                                                                                   \
           .is_axis = true, .report = "platform",                                                                      \
           .choices = NAMES("flat", "fattree", "torus", "dragonfly", "ethernet-cluster", "infiniband-cluster",         \
                            "slingshot-cluster"),                                                                      \
           .help = "flat (default), fattree, torus, dragonfly, a preset such as infiniband-cluster, or SimGrid XML")   \
    OPTION(bandwidth, BANDWIDTH, .name = "bandwidth", .value = "B", .commands = IN_SIMULATIONS, .is_axis = true,       \
           .report = "machine.bandwidth", .help = "Of a built-in platform's links (default 12.5GBps)")                 \
    OPTION(latency, SECONDS, .name = "latency", .value = "L", .commands = IN_SIMULATIONS, .is_axis = true,             \
           .report = "machine.latency", .help = "Of its links (default 1us)")                                          \
    OPTION(speed, SPEED, .name = "speed", .value = "S", .commands = IN_SIMULATIONS, .is_axis = true,                   \
           .report = "machine.speed", .help = "Of its cores (default 10Gf)")                                           \
    OPTION(cores, COUNT, .name = "cores", .value = "N", .commands = IN_SIMULATIONS, .is_axis = true,                   \
           .report = "machine.cores", .help = "In each of its hosts (default 1)")                                      \
    OPTION(hostfile, PATH, .name = "hostfile", .value = "FILE", .commands = IN_SIMULATIONS,                            \
           .help = "Place the ranks: a 'host' or 'host:count' per line")                                               \
    OPTION(settings, TEXTS, .name = "cfg", .value = "KEY:VALUE", .commands = IN_SIMULATIONS,                           \
           .help = "Pass a setting to SimGrid")                                                                        \
    OPTION(memory_bandwidth, BANDWIDTH, .name = "memory-bandwidth", .value = "B", .commands = IN_SIMULATIONS,          \
           .heading = "Costs beyond flops and links, which a preset or a calibrated platform sets",                    \
           .is_axis = true, .report = "machine.memory_bandwidth",                                                      \
           .help = "Of each rank, such as 10GBps (default: memory takes no time)")                                     \
    OPTION(host_memory_bandwidth, BANDWIDTH, .name = "host-memory-bandwidth", .value = "B",                            \
           .commands = IN_SIMULATIONS, .is_axis = true, .report = "machine.host_memory_bandwidth",                     \
           .help = "Shared by the ranks of a host (default: no limit)")                                                \
    OPTION(cache, BYTES, .name = "cache", .value = "BYTES", .commands = IN_SIMULATIONS, .is_axis = true,               \
           .report = "machine.cache", .help = "Of each rank: a working set that fits takes no memory time")            \
    OPTION(counted, CHOICE(Counted), .name = "count", .value = "WHAT", .commands = IN_SIMULATIONS, .is_axis = true,    \
           .report = "machine.count", .choices = NAMES("flops", "operations"),                                         \
           .help = "flops (default), or operations: also conditions, subscripts, loads and stores")                    \
    OPTION(overhead, SECONDS, .name = "overhead", .value = "T", .commands = IN_SIMULATIONS, .is_axis = true,           \
           .report = "machine.overhead", .help = "Processor time for a message, at each end (default 0s)")             \
    OPTION(eager, BYTES, .name = "eager", .value = "BYTES", .commands = IN_SIMULATIONS, .is_axis = true,               \
           .report = "machine.eager", .help = "Smaller messages leave without waiting for the receiver (default 0)")   \
    OPTION(pack_bandwidth, BANDWIDTH, .name = "pack-bandwidth", .value = "B", .commands = IN_SIMULATIONS,              \
           .is_axis = true, .report = "machine.pack_bandwidth",                                                        \
           .help = "Of packing what isn't contiguous, snapshots and merges (default: no time)")                        \
    OPTION(network, CHOICE(NetworkModel), .name = "network", .value = "MODEL", .commands = IN_SIMULATIONS,             \
           .is_axis = true, .report = "machine.network", .choices = NAMES("smpi", "linear"),                           \
           .help = "smpi (default), or linear: latency plus size over bandwidth, with sharing")                        \
    OPTION(overlaps, FLAG, .name = "overlap", .commands = IN_SIMULATIONS | IN_REAL_RUN, .only_for = FOR_SCENARIOS,     \
           .heading = "How the ranks communicate",                                                                     \
           .is_axis = true, .report = "overlap", .help = "Compute what needs nothing remote while messages travel")    \
    OPTION(protocol, CHOICE(Protocol), .name = "protocol", .value = "P", .commands = IN_SIMULATIONS | IN_REAL_RUN,     \
           .only_for = FOR_SCENARIOS, .is_axis = true, .report = "protocol",                                           \
           .choices = NAMES("auto", "step", "step-full"),                                                              \
           .help = "auto (default), step, or step-full to send every write to every rank")                             \
    OPTION(regions, CHOICE(RegionMode), .name = "regions", .value = "R", .commands = IN_SIMULATIONS | IN_REAL_RUN,     \
           .only_for = FOR_SCENARIOS, .is_axis = true, .report = "regions",                                            \
           .choices = NAMES("exact", "box", "inspect"),                                                                \
           .help = "exact (default), box to widen each chunk's regions, or inspect to follow changing indices")        \
    OPTION(passes, SUBSET, .name = "opt", .value = "LIST", .commands = IN_SIMULATIONS | IN_REAL_RUN,                   \
           .only_for = FOR_SCENARIOS, .is_axis = true, .report = "opt", .choices = pass_names, .usual = "all",         \
           .help = "commopt's passes: all (default), none, or some, such as fuse+hoist")                               \
    OPTION(collectives, CHOICE(CollectivePath), .name = "collectives", .value = "MODE",                                \
           .commands = IN_SIMULATIONS | IN_REAL_RUN, .is_axis = true, .report = "collectives",                         \
           .choices = collective_path_names, .help = "flat (default), two-level, or offload to the network")           \
    OPTION(alltoall, CHOICE(AllToAll), .name = "alltoall", .value = "HOW", .commands = IN_SIMULATIONS | IN_REAL_RUN,   \
           .is_axis = true, .report = "alltoall", .choices = NAMES("direct", "pairwise", "bruck"),                     \
           .help = "direct (default), pairwise or bruck: the rounds of an all-to-all")                                 \
    /* Once all leaders have arrived, the network takes latency + bytes * byte_time. Each preset is a line */          \
    /* through two published allreduce times on 128 hosts; docs/collectives.md gives the sources. */                   \
    OPTION(offload_preset, CHOICE(unsigned), .name = "offload-preset", .value = "NAME", .commands = IN_SIMULATIONS,    \
           .heading = "With --collectives offload",                                                                    \
           .is_axis = true, .choices = NAMES("sharp-2016", "sharp-3.3"), .usual = "sharp-2016",                        \
           .presets = NAMES("offload-latency=2.807e-6s offload-byte-time=2.850e-9s offload-limit=4096",                \
                            "offload-latency=8.422e-6s offload-byte-time=0.980e-9s offload-limit=2048"),               \
           .help = "sharp-2016 (default) or sharp-3.3: sets the next four")                                            \
    OPTION(offload_latency, SECONDS, .name = "offload-latency", .value = "T", .commands = IN_SIMULATIONS,              \
           .is_axis = true, .report = "offload.latency", .help = "Of an offloaded collective (default 2.807us)")       \
    OPTION(offload_byte_time, SECONDS, .name = "offload-byte-time", .value = "T", .commands = IN_SIMULATIONS,          \
           .is_axis = true, .report = "offload.byte_time", .help = "What each byte adds to that (default 2.85ns)")     \
    OPTION(offload_limit, BYTES, .name = "offload-limit", .value = "BYTES", .commands = IN_SIMULATIONS,                \
           .is_axis = true, .report = "offload.limit", .help = "The largest that is offloaded (default 4KiB)")         \
    OPTION(offload_nodes, COUNT, .name = "offload-nodes", .value = "N", .commands = IN_SIMULATIONS, .usual = "4",      \
           .is_axis = true, .report = "offload.nodes",                                                                 \
           .help = "The fewest hosts that offload is used for (default 4)")                                            \
    OPTION(without_values, FLAG, .name = "no-values", .commands = IN_SIMULATIONS, .only_for = FOR_SCENARIOS,           \
           .heading = "What is computed and checked",                                                                  \
           .help = "Leave out all array data but what subscripts and conditions need")                                 \
    OPTION(trips, TEXTS, .name = "trips", .value = "LINE=N", .commands = IN_SIMULATIONS, .only_for = FOR_SCENARIOS,    \
           .help = "With --no-values: the trips of a loop that ends on computed data")                                 \
    OPTION(unchecked, FLAG, .name = "no-verify", .commands = IN_SIMULATIONS | IN_REAL_RUN, .help = "Make no checks")   \
    OPTION(injection, CHOICE(unsigned), .name = "inject", .value = "FAULT", .commands = IN_SIMULATIONS,                \
           .is_axis = true, .report = "inject", .choices = injection_names,                                            \
           .help = "Break the runtime on purpose, as with drop-message; an unknown name lists them")                   \
    OPTION(jitter, SEED, .name = "jitter", .value = "SEED", .commands = IN_SIMULATIONS, .is_axis = true,               \
           .report = "jitter", .help = "Perturb the ranks' speeds and the messages' timing")                           \
    OPTION(dump_folder, PATH, .name = "dump", .value = "DIR", .commands = IN_SINGLE_RUNS | IN_REAL_RUN,                \
           .only_for = FOR_SCENARIOS, .help = "Write each variable's final value as DIR/NAME.npy")                     \
    OPTION(lists_final_values, FLAG, .name = "final-values", .commands = IN_SINGLE_RUNS, .only_for = FOR_SCENARIOS,    \
           .help = "With --json: add the final values that 'expect same' names")                                       \
    OPTION(times_work, FLAG, .name = "time-work", .commands = IN_SIMULATIONS, .only_for = FOR_PROGRAMS,                \
           .help = "Count the processor time that the program takes here")                                             \
    OPTION(sequential_time, WALL_SECONDS, .name = "sequential-time", .value = "S", .commands = IN_SIMULATIONS,         \
           .only_for = FOR_PROGRAMS, .help = "Scale an OpenMP program's work so that one rank takes S")                \
    OPTION(allows_dead_writes, FLAG, .name = "allow-dead-writes", .commands = IN_SIMULATIONS,                          \
           .only_for = FOR_PROGRAMS, .help = "Take writes outside SEND to be of values that nothing reads")            \
    OPTION(as_json, FLAG, .name = "json", .commands = IN_SINGLE_RUNS | IN_PROVE | IN_REAL_RUN,                         \
           .heading = "Output",                                                                                        \
           .help = "Print the report as one line of JSON")                                                             \
    OPTION(html, PATH, .name = "html", .value = "FILE", .commands = IN_SINGLE_RUNS,                                    \
           .help = "Write the report with pictures")                                                                   \
    OPTION(trace, PATH, .name = "trace", .value = "FILE", .commands = IN_SINGLE_RUNS, .help = "Write a Paje trace")    \
    OPTION(tool, PATH, .name = "tool", .value = "LIB", .commands = IN_SINGLE_RUNS, .help = "Load a GASP tool")         \
    OPTION(in_gdb, FLAG, .name = "gdb", .commands = IN_SINGLE_RUNS, .help = "Start in gdb, with regsim's commands")
// clang-format on

/* A field's type, by its kind. Quantities are in seconds, bytes and flops. */
#define OPTION_TYPE_FLAG bool
#define OPTION_TYPE_TEXT const char *
#define OPTION_TYPE_PATH const char *
#define OPTION_TYPE_TEXTS const char *const * /* NULL, or NULL-terminated */
#define OPTION_TYPE_COUNT int
#define OPTION_TYPE_SEED guint32
#define OPTION_TYPE_CHOICE(type) type
#define OPTION_TYPE_SUBSET unsigned /* a bit for each choice */
#define OPTION_TYPE_SECONDS double
#define OPTION_TYPE_WALL_SECONDS double
#define OPTION_TYPE_BANDWIDTH double
#define OPTION_TYPE_SPEED double
#define OPTION_TYPE_BYTES size_t

#define OPTION_FIELD(field, kind, ...) OPTION_TYPE_##kind field;
#define OPTION_IS_GIVEN(field, ...) bool field;
#define OPTION_NOTHING(...)

/* An option that is left out is its row's `usual`, or else zero. Owns nothing. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): the order is that of --help
    OPTION_TABLE(OPTION_FIELD, OPTION_NOTHING)

    /* Whether the user gave it. */
    struct {
        OPTION_TABLE(OPTION_IS_GIVEN, OPTION_NOTHING)
    } given;

    /* The rest are set by code. */
    const GArray *explained_ranks;      /* int64_t; NULL for no explanation, empty for the first few */
    const struct FineCosts *fine_costs; /* from the platform's file; or NULL */
    FILE *trace_file;                   /* stands in for `trace` until the run is over */
    unsigned reckless_passes;           /* these go ahead even where that is illegal */
    bool announces_needs;
    bool traces;          /* announce data-dependent accesses, for a checker */
    bool collects_result; /* bring every variable's final value to rank 0, once the program is over */
} RunOptions;
