#include "sim/monitor/monitor.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { QUIET_SECONDS = 2, TICK_MILLISECONDS = 50, TICKS_A_DRAWING = 4 };

struct Monitor {
    Whereabouts *whereabouts;
    gint64 started;
    double time_limit;
    bool has_terminal;
    int stop_signal;
    int relay[2]; /* a pipe; -1 until it is asked for */
    GThread *thread;
    ExpiryHandler expired;
    gpointer data;
    bool is_drawn;
    bool is_amid_line; /* of the child's text, such as a prompt */
};

void whereabouts_set_file(Whereabouts *whereabouts, const char *path)
{
    const char *slash = strrchr(path, '/');
    g_strlcpy(whereabouts->file, slash != NULL ? slash + 1 : path, sizeof whereabouts->file);
}

Monitor *monitor_new(double time_limit)
{
    const bool has_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    if (!has_terminal && time_limit <= 0)
        return NULL;
    Monitor *monitor = g_new(Monitor, 1);
    *monitor = (Monitor){.whereabouts =
                             mmap(NULL, sizeof(Whereabouts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                         .started = g_get_monotonic_time(),
                         .time_limit = time_limit,
                         .has_terminal = has_terminal,
                         .stop_signal = eventfd(0, EFD_CLOEXEC),
                         .relay = {-1, -1}};
    if (monitor->whereabouts == MAP_FAILED || monitor->stop_signal < 0)
        g_error("no memory or no file left to watch the run with");
    return monitor;
}

void monitor_free(Monitor *monitor)
{
    monitor_stop(monitor);
    munmap(monitor->whereabouts, sizeof(Whereabouts));
    close(monitor->stop_signal);
    for (size_t end = 0; end < 2 && monitor->relay[end] >= 0; end++)
        close(monitor->relay[end]);
    g_free(monitor);
}

Whereabouts *monitor_whereabouts(const Monitor *monitor)
{
    return monitor->whereabouts;
}

int monitor_relay(Monitor *monitor, int file)
{
    struct stat given;
    struct stat terminal;
    const bool is_same_terminal = monitor->has_terminal && isatty(file) && fstat(file, &given) == 0 &&
                                  fstat(STDERR_FILENO, &terminal) == 0 && given.st_rdev == terminal.st_rdev;
    return is_same_terminal && (monitor->relay[1] >= 0 || pipe2(monitor->relay, O_CLOEXEC) == 0) ? monitor->relay[1]
                                                                                                 : file;
}

static const char *doing_name(Doing doing)
{
    switch (doing) {
    case DOING_SET_UP:
        break;
    case DOING_PLANNING:
        return "planning";
    case DOING_COMMUNICATION:
        return "communicating";
    case DOING_COMPUTATION:
        return "computing";
    case DOING_VERIFICATION:
        return "verifying";
    case DOING_LAST_CHECKS:
        return "checking the results";
    case DOING_PROOF:
        return "proving";
    case DOING_REFUTATION:
        return "looking for a run that fails";
    }
    return "setting up";
}

/* The work may be storing to it meanwhile, so the name may be torn. */
static char *describe(const Whereabouts *whereabouts)
{
    GString *text = g_string_new(NULL);
    const int line = whereabouts->line;
    const int64_t trip = whereabouts->trip;
    const int64_t trips = whereabouts->trips;
    if (line > 0) {
        g_autofree char *raw = g_strndup(whereabouts->file, sizeof whereabouts->file);
        g_autofree char *file = g_utf8_make_valid(raw, -1);
        for (char *letter = file; *letter != '\0'; letter++)
            *letter = g_ascii_iscntrl(*letter) ? '?' : *letter;
        g_string_append_printf(text, "line %d of %s", line, file);
        if (trip > 0)
            g_string_append_printf(text, ", trip %" PRId64, trip);
        if (trip > 0 && trips >= trip)
            g_string_append_printf(text, " of %" PRId64, trips);
        g_string_append(text, ": ");
    }
    return g_string_free(g_string_append(text, doing_name(whereabouts->doing)), FALSE);
}

char *monitor_describe_expiry(const Monitor *monitor)
{
    if (!monitor->whereabouts->is_out_of_time)
        return NULL;
    g_autofree char *where = describe(monitor->whereabouts);
    return g_strdup_printf("no answer within the time limit of %g s (%s)", monitor->time_limit, where);
}

static void erase(Monitor *monitor)
{
    if (monitor->is_drawn)
        (void)fputs("\r\033[K", stderr);
    monitor->is_drawn = false;
}

/* A job in the background keeps quiet. A line that wrapped could not be erased. */
static void draw(Monitor *monitor, double seconds)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (monitor->is_amid_line || (foreground > 0 && foreground != getpgrp()))
        return;
    g_autofree char *where = describe(monitor->whereabouts);
    g_autofree char *line = g_strdup_printf("[%d s] %s", (int)seconds, where);
    struct winsize window = {0};
    const long columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
    g_autofree char *fitting = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), columns - 1));
    (void)fprintf(stderr, "\r%s\033[K", fitting);
    monitor->is_drawn = true;
}

static void pass_on_text(Monitor *monitor)
{
    char text[4096];
    const ssize_t size = read(monitor->relay[0], text, sizeof text);
    if (size <= 0)
        return;
    erase(monitor);
    (void)fwrite(text, 1, (size_t)size, stderr);
    monitor->is_amid_line = text[size - 1] != '\n';
}

static gpointer watch(gpointer data)
{
    Monitor *monitor = data;
    for (double next_drawing = QUIET_SECONDS;;) {
        struct pollfd files[] = {{.fd = monitor->relay[0], .events = POLLIN},
                                 {.fd = monitor->stop_signal, .events = POLLIN}};
        poll(files, G_N_ELEMENTS(files), TICK_MILLISECONDS);
        if (files[0].revents & POLLIN)
            pass_on_text(monitor);
        else if (files[1].revents != 0)
            return NULL;
        if (files[1].revents != 0)
            continue;
        const double seconds = (double)(g_get_monotonic_time() - monitor->started) / G_USEC_PER_SEC;
        if (monitor->time_limit > 0 && seconds > monitor->time_limit) {
            monitor->whereabouts->is_out_of_time = true;
            monitor->expired(seconds - monitor->time_limit, monitor->data);
        }
        if (monitor->has_terminal && seconds >= next_drawing) {
            draw(monitor, seconds);
            next_drawing = seconds + TICKS_A_DRAWING * TICK_MILLISECONDS / 1e3;
        }
    }
}

void monitor_start(Monitor *monitor, ExpiryHandler expired, gpointer data)
{
    monitor->expired = expired;
    monitor->data = data;
    monitor->thread = g_thread_new("monitor", watch, monitor);
}

void monitor_stop(Monitor *monitor)
{
    if (monitor->thread == NULL)
        return;
    eventfd_write(monitor->stop_signal, 1);
    g_thread_join(g_steal_pointer(&monitor->thread));
    erase(monitor);
}
