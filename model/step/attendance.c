#include "model/step/attendance.h"

Attendance *attendance_new(int ranks)
{
    Attendance *attendance = g_malloc0(sizeof(Attendance) + (size_t)ranks * sizeof(guint64));
    attendance->ranks = g_array_new(FALSE, FALSE, sizeof(int));
    attendance_start(attendance, 0);
    return attendance;
}

void attendance_free(Attendance *attendance)
{
    g_array_unref(attendance->ranks);
    g_free(attendance);
}

void attendance_start(Attendance *attendance, guint64 round)
{
    attendance->round = round;
    attendance->calls = 0;
    attendance->is_total = false;
    g_array_set_size(attendance->ranks, 0);
    attendance_add(attendance, 0);
}

void attendance_add(Attendance *attendance, int rank)
{
    if (!attendance_has(attendance, rank))
        g_array_append_val(attendance->ranks, rank);
    attendance->listed[rank] = attendance->round + 1;
}

static bool is_at_front(const Attendee *attendee)
{
    return attendee != NULL && attendee->round == attendee->attendance->round;
}

Attendance *attendee_call(Attendee *attendee)
{
    if (!is_at_front(attendee) || attendee->calls++ < attendee->attendance->calls)
        return NULL;
    attendee->attendance->calls++;
    return attendee->attendance->is_total ? NULL : attendee->attendance;
}

void attendee_note_everyone(const Attendee *attendee)
{
    if (is_at_front(attendee))
        attendee->attendance->is_total = true;
}

void attendee_note_regions(Attendee *attendee, const RegionTable *table)
{
    Attendance *attendance = attendee_call(attendee);
    if (attendance == NULL || table->is_empty)
        return;
    attendance->is_total = table->is_uniform;
    for (int i = 0; i < table->count; i++)
        if (table->regions[i]->count > 0)
            attendance_add(attendance, table->first + i);
}

void attendee_note_messages(Attendee *attendee, const Timetable *timetable)
{
    Attendance *attendance = attendee_call(attendee);
    for (guint i = 0; attendance != NULL && i < timetable->hops->len; i++) {
        attendance_add(attendance, hop_at(timetable->hops, i)->from);
        attendance_add(attendance, hop_at(timetable->hops, i)->to);
    }
}

void attendee_note_event(Attendee *attendee, const Event *event)
{
    if (attendee == NULL)
        return;
    attendee->steps += event->kind == EVENT_ABSENCE ? event->steps : event_ends_step(event->kind);
    if (event->kind == EVENT_REDUCTION_END || (event->kind == EVENT_WAIT && wait_is_collective(&event->wait)))
        attendee_note_everyone(attendee);
}
