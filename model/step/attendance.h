/*
 * Which ranks have a part in one phase. Ranks that share a process fill in one list together: they all make the same
 * calls, so each call counts on the first rank that makes it.
 */
#pragma once

#include "model/step/timetable.h"

typedef struct {
    guint64 round; /* the phase that it is of, as a position in the run */
    guint calls;
    bool is_total;    /* every rank has a part, whatever the list says */
    GArray *ranks;    /* int, each once */
    guint64 listed[]; /* by rank: one more than the last round that had it */
} Attendance;

/* One rank's way through those calls. */
typedef struct {
    Attendance *attendance;
    guint64 round;
    guint calls;
    guint64 steps; /* that it has ended or left out, in the whole run */
} Attendee;

Attendance *attendance_new(int ranks);
void attendance_free(Attendance *attendance);

/* Rank 0 answers for all, so it always attends. */
void attendance_start(Attendance *attendance, guint64 round);
void attendance_add(Attendance *attendance, int rank);

static inline bool attendance_has(const Attendance *attendance, int rank)
{
    return attendance->listed[rank] == attendance->round + 1;
}

/* Counts a call. Returns the list if this rank is to add to it, and else NULL. Like the rest, it takes NULL. */
Attendance *attendee_call(Attendee *attendee);
void attendee_note_everyone(const Attendee *attendee);
void attendee_note_regions(Attendee *attendee, const RegionTable *table);
void attendee_note_messages(Attendee *attendee, const Timetable *timetable);
void attendee_note_event(Attendee *attendee, const Event *event);
