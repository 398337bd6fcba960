/* A timer records the intervals between a rank's events, in microseconds. Both languages call these by one name. */
#include "model/step/api/api.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct {
    int64_t started;
    GString *intervals; /* as they are written */
} Timer;

static Timer *timer_of(ApiCall call, const size_t *handle)
{
    if (*handle == 0)
        api_refuse(call, "this comes before STEP_TIMER_INIT, or after STEP_TIMER_FINALIZE");
    return (Timer *)*handle;
}

static void end_interval(Timer *timer)
{
    g_string_append_printf(timer->intervals, "%" PRId64 " %" PRId64 " ", timer->started, api_microseconds());
}

void step_timer_init_(size_t *handle)
{
    Timer *timer = g_new(Timer, 1);
    *timer = (Timer){.intervals = g_string_new(NULL), .started = api_microseconds()};
    *handle = (size_t)timer;
}

void step_timer_event_(const size_t *handle)
{
    Timer *timer = timer_of(THIS_CALL, handle);
    end_interval(timer);
    timer->started = api_microseconds();
}

void step_timer_dump_(const size_t *handle, const char *name, const STEP_ARG *number, STEP_ARG name_length)
{
    Timer *timer = timer_of(THIS_CALL, handle);
    end_interval(timer);
    g_autofree char *path = g_strdup_printf("%.*s%d", name_length, name, *number);
    FILE *file = fopen(path, "ae");
    if (file == NULL || fprintf(file, "%s\n", timer->intervals->str) < 0 || fclose(file) != 0)
        api_refuse(THIS_CALL, "cannot write '%s': %s", path, g_strerror(errno));
    timer->started = api_microseconds();
}

void step_timer_reset_(const size_t *handle)
{
    Timer *timer = timer_of(THIS_CALL, handle);
    g_string_truncate(timer->intervals, 0);
    timer->started = api_microseconds();
}

void step_timer_finalize_(size_t *handle)
{
    Timer *timer = timer_of(THIS_CALL, handle);
    g_string_free(timer->intervals, TRUE);
    g_free(timer);
    *handle = 0;
}
