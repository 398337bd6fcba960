#include "sim/record/window.h"

#include <inttypes.h>

enum { MARK_KNOWN = 1, MARK_START = 2, MARK_END = 4 };

/* A rank's way through the window. */
typedef struct {
    Stopwatch stopwatch;
    const Site *construct; /* the last outermost one that it began */
    gint64 starts;
    bool is_in_start;     /* a construct may announce its site several times */
    bool is_inside;       /* past the start that opens the window */
    bool is_in_end;       /* in the construct that --to names */
    int depth, end_depth; /* of the constructs that it is in; and of that one, or 0 */
    guint ends;
} WindowTransit;

struct Window {
    const Listing *listing;
    NamedLine from, to;
    SimulatedTime time;
    WindowListener listener;
    GByteArray *marks;       /* by site */
    WindowTransit *transits; /* by rank */
    int arrived;             /* at the start */
    double start, end;
    guint most_ends, fewest_ends;
    int at_fewest; /* how many ranks have made that many */
};

Window *window_new(const Listing *listing, NamedLine from, NamedLine to, SimulatedTime time, WindowListener listener)
{
    Window *window = g_new(Window, 1);
    *window = (Window){.listing = listing,
                       .from = from,
                       .to = to,
                       .time = time,
                       .listener = listener,
                       .marks = g_byte_array_new(),
                       .transits = g_new0(WindowTransit, (size_t)listing->ranks),
                       .at_fewest = listing->ranks};
    for (int rank = 0; rank < listing->ranks; rank++)
        window->transits[rank].is_inside = from.typed == NULL;
    return window;
}

void window_free(Window *window)
{
    g_byte_array_unref(window->marks);
    g_free(window->transits);
    g_free(window);
}

static guint8 *marks_of(const Window *window, const Site *site)
{
    while (window->marks->len <= site->id)
        g_byte_array_append(window->marks, &(guint8){0}, 1);
    return &window->marks->data[site->id];
}

void window_mark_start(Window *window, const Site *site)
{
    *marks_of(window, site) |= MARK_START;
}

void window_mark_end(Window *window, const Site *site)
{
    *marks_of(window, site) |= MARK_END;
}

static bool is_marked(const Window *window, const Site *site, guint8 mark)
{
    if (site == NULL)
        return false;
    guint8 *marks = marks_of(window, site);
    const Source *source = window->listing->source;
    if (window->listing->is_compiled && *marks == 0)
        *marks = MARK_KNOWN | (named_line_is_at(&window->from, source, site->span) ? MARK_START : 0) |
                 (named_line_is_at(&window->to, source, site->span) ? MARK_END : 0);
    return (*marks & mark) != 0;
}

/* Some of a parallel region's stretches are listed under its own line, and start nothing. */
static bool is_start_in_program(const Window *window, WindowTransit *transit, const Event *event)
{
    const bool is_region = event->kind == EVENT_CONSTRUCT_BEGIN && event->construct.kind == CONSTRUCT_PARALLEL;
    transit->is_in_start &= transit->depth > 0;
    if (transit->is_in_start || (event->kind != EVENT_PHASE_BEGIN && !is_region) ||
        !is_marked(window, event->site, MARK_START))
        return false;
    transit->is_in_start = is_region;
    return true;
}

/* An exchange that was hoisted out of a loop comes before its forall, and counts as its start. */
static bool is_start(const Window *window, WindowTransit *transit, const Event *event)
{
    if (window->listing->is_compiled)
        return is_start_in_program(window, transit, event);
    if (event->kind == EVENT_CONSTRUCT_BEGIN && transit->depth == 1)
        transit->construct = event->construct.kind != CONSTRUCT_SCHEDULE ? event->site : NULL;
    if (event->kind == EVENT_CONSTRUCT_END && transit->depth == 0 && is_marked(window, transit->construct, MARK_START))
        transit->is_in_start = false;
    if (transit->is_in_start || !is_marked(window, event->site, MARK_START))
        return false;
    return transit->is_in_start = true;
}

static void wait_for_all(Window *window)
{
    if (++window->arrived == window->listing->ranks) {
        window->end = window->start = window->time.clock();
        window->listener.opened(window->listener.data);
    }
    window->time.gate(window->listing->ranks);
}

static void count_end(Window *window, WindowTransit *transit)
{
    window->end = window->time.clock();
    if (++transit->ends > window->most_ends) {
        window->most_ends = transit->ends;
        window->listener.confirm(window->listener.data);
    }
    if (transit->ends != window->fewest_ends + 1 || --window->at_fewest > 0)
        return;
    window->fewest_ends++;
    for (int rank = 0; rank < window->listing->ranks; rank++)
        window->at_fewest += window->transits[rank].ends == window->fewest_ends;
    window->listener.all_ended(window->listener.data);
}

/* A construct lasts until the rank comes to another site; but one that holds other sites, until it is closed. */
static void follow_to_end(Window *window, WindowTransit *transit, const Event *event)
{
    const bool is_at_end = is_marked(window, event->site, MARK_END);
    const bool moves_on = event->site != NULL && transit->end_depth == 0 && (event->kind != EVENT_WORK || !is_at_end);
    if (transit->is_in_end && (moves_on || event->kind == EVENT_FINISH)) {
        transit->is_in_end = false;
        count_end(window, transit);
    }
    transit->is_in_end |= is_at_end && event->kind != EVENT_WORK;
    if (event->kind == EVENT_CONSTRUCT_BEGIN && transit->is_in_end && transit->end_depth == 0)
        transit->end_depth = transit->depth;
    if (transit->depth < transit->end_depth)
        transit->end_depth = 0;
}

void window_listen(const Event *event, void *data)
{
    Window *window = data;
    WindowTransit *transit = &window->transits[event->rank];
    transit->depth += (event->kind == EVENT_CONSTRUCT_BEGIN) - (event->kind == EVENT_CONSTRUCT_END);
    const bool opens =
        !transit->is_inside && is_start(window, transit, event) && ++transit->starts == window->from.turn;
    if (opens)
        wait_for_all(window);
    const bool has_end = window->to.typed != NULL;
    Moment moment = {.event = event,
                     .sums = has_end && transit->ends == window->most_ends ? SUMS_TENTATIVE : SUMS_KEPT};
    if (!stopwatch_advance(&transit->stopwatch, event, window->time.clock, &moment.past))
        return;
    moment.past.start -= window->start;
    moment.past.end -= window->start;
    if (opens)
        moment.past = (Stretch){0};
    transit->is_inside |= opens;
    if (transit->is_inside)
        window->listener.record(&moment, window->listener.data);
    if (transit->is_inside && has_end)
        follow_to_end(window, transit, event);
    else if (transit->is_inside)
        window->end = transit->stopwatch.current.start;
}

double window_start(const Window *window)
{
    return window->start;
}

double window_seconds(const Window *window)
{
    return window->end - window->start;
}

static bool refuse(const NamedLine *line, const char *cause, GError **error)
{
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s %s: %s", line->option, line->typed, cause);
    return false;
}

bool window_check_stuck(const Window *window, GError **error)
{
    if (!window->listing->is_compiled || window->arrived == 0 || window->arrived == window->listing->ranks)
        return true;
    return named_line_check(&window->from, window->listing, error) &&
           refuse(&window->from,
                  "some ranks never come there, and the others wait for them; choose a line that all ranks run, or "
                  "leave --from out to see whether the program fails before it",
                  error);
}

bool window_check_finished(const Window *window, GError **error)
{
    const NamedLine *from = &window->from;
    const NamedLine *to = &window->to;
    if (!named_line_check(from, window->listing, error) || !named_line_check(to, window->listing, error))
        return false;
    const gint64 starts = window->transits[0].starts;
    g_autofree char *too_few =
        g_strdup_printf("that construct starts %" PRId64 " time%s", starts, starts == 1 ? "" : "s");
    if (from->typed != NULL && window->arrived == 0)
        return refuse(from, too_few, error);
    if (to->typed != NULL && window->most_ends == 0)
        return refuse(to, from->typed != NULL ? "that construct never runs after --from" : "that construct never runs",
                      error);
    return window->fewest_ends == window->most_ends ||
           refuse(to, "some ranks run it more often than others; choose a line that all ranks run", error);
}
