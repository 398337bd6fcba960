/*
 * The part of a run whose time and traffic are reported: from the K-th start of one construct to the last end of
 * another.
 *
 * Ranks come to the start at different times. There they wait for one another, at no cost, as they would in the barrier
 * before a real timer; so what went before leaves no skew.
 *
 * Which end is the last is known only once the run is over. So whatever follows the latest end that any rank has made
 * is tentative. A recorder keeps such sums apart, adds them to the others when some rank makes another end, and drops
 * what is left.
 */
#pragma once

#include "model/step/host.h"
#include "sim/record/named_line.h"
#include "sim/record/stopwatch.h"

typedef enum { SUMS_KEPT, SUMS_TENTATIVE, SUMS_COUNT } Sums;

/* A rank's event, as the timed recorders hear it. */
typedef struct {
    const Event *event;
    Stretch past; /* since the rank's last event; times count from the start of the window */
    Sums sums;    /* where both belong */
} Moment;

typedef struct {
    void (*record)(const Moment *moment, gpointer data);
    void (*confirm)(gpointer data);   /* the tentative sums are to be kept */
    void (*opened)(gpointer data);    /* all ranks are at the start */
    void (*all_ended)(gpointer data); /* the slowest rank has made one more end */
    gpointer data;
} WindowListener;

typedef struct {
    Clock clock;
    void (*gate)(int ranks); /* returns once all ranks have called it */
    MessageTime (*message_time)(int from, int to, size_t bytes);
    MessageTime (*usual_message_time)(size_t bytes);
} SimulatedTime;

typedef struct Window Window;

/* Borrows `listing` and the lines' texts. Without either line, it is the whole run. */
Window *window_new(const Listing *listing, NamedLine from, NamedLine to, SimulatedTime time, WindowListener listener);
void window_free(Window *window);

/* A scenario's sites are marked before it runs. A compiled program's are recognised by their lines. */
void window_mark_start(Window *window, const Site *site);
void window_mark_end(Window *window, const Site *site);

/* An EventListener, which needs the details. It may let other ranks run. */
void window_listen(const Event *event, void *window);

/* When it opened, and how long it lasted. */
double window_start(const Window *window);
double window_seconds(const Window *window);

/* Fails if a line that was named is at fault: ranks that are stuck wait at the start for some that never come. */
bool window_check_stuck(const Window *window, GError **error);

/* Once the run has finished: fails unless all ranks came to both lines. */
bool window_check_finished(const Window *window, GError **error);
