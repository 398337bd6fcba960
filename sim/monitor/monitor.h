/*
 * Watches a run or a proof from a thread of its own: after two seconds it shows on a terminal how far that has come,
 * and it says when a time limit has passed. The work only stores its whereabouts, so it shows even where it is stuck.
 */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef enum {
    DOING_SET_UP,
    DOING_PLANNING,
    DOING_COMMUNICATION,
    DOING_COMPUTATION,
    DOING_VERIFICATION,
    DOING_LAST_CHECKS,
    DOING_PROOF,
    DOING_REFUTATION
} Doing;

/* In memory that a child process shares. */
typedef struct {
    volatile Doing doing;
    volatile int line;            /* 0 if none */
    volatile int64_t trip, trips; /* each 0 if unknown */
    char file[64];
    atomic_bool is_out_of_time;
} Whereabouts;

/* Keeps the last part of the path. */
void whereabouts_set_file(Whereabouts *whereabouts, const char *path);

typedef struct Monitor Monitor;

/* `time_limit` is in wall seconds from now, or 0. NULL if there is neither a limit nor a terminal. */
Monitor *monitor_new(double time_limit);
void monitor_free(Monitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Monitor, monitor_free)

Whereabouts *monitor_whereabouts(const Monitor *monitor);

/* The file that a child should write to in place of this one, so that its text and the progress don't mix. */
int monitor_relay(Monitor *monitor, int file);

/* The thread calls `expired` again and again once the limit has passed. Start it after any fork. */
typedef void (*ExpiryHandler)(double seconds_late, gpointer data);
void monitor_start(Monitor *monitor, ExpiryHandler expired, gpointer data);

/* Ends the thread, and clears its line. */
void monitor_stop(Monitor *monitor);

/* "no answer within the time limit of 5 s (line 7 of heat.scn, trip 3 of 10: computing)"; NULL if that has not passed.
 */
char *monitor_describe_expiry(const Monitor *monitor);
