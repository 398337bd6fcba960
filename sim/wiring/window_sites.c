#include "sim/wiring/window_sites.h"

static bool is_on_line(const Source *source, const Phase *phase, const NamedLine *line)
{
    return named_line_is_at(line, source, phase_span(phase));
}

/* Fused foralls run as their first. */
static const Site *watch_site(const Execution *execution, guint id)
{
    const CommForall *forall = execution->commopt->foralls->pdata[id];
    const guint running = forall != NULL ? member_at(forall, 0)->phase->id : id;
    if (execution->itinerary != NULL)
        itinerary_watch(execution->itinerary, running);
    return listing_site(execution->instance->listing, running);
}

/* The line's first construct; without one, its first statement. */
static guint find_start(const Scenario *scenario, const NamedLine *line)
{
    guint first = G_MAXUINT;
    for (guint id = 0; id < scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(scenario, id);
        if (phase_is_control(phase) || !is_on_line(scenario->source, phase, line))
            continue;
        if (phase->kind != PHASE_SERIAL)
            return id;
        first = MIN(first, id);
    }
    return first;
}

/* One past the phases that belong to it: all that a loop or an `if` holds. */
static guint extent_of(const Scenario *scenario, const Phase *phase)
{
    guint end = phase->id + 1;
    for (guint id = end; id < scenario->phases->len; id++) {
        const Phase *later = scenario_phase(scenario, id);
        if (later->stmt->span.start != phase->stmt->span.start)
            continue;
        end = later->kind == PHASE_JUMP ? later->jump : id + 1;
    }
    const bool is_test = phase->stmt->kind == STMT_IF && phase->stmt->otherwise != NULL &&
                         phase->stmt->otherwise->span.start == phase->stmt->span.start;
    return is_test ? MAX(end, phase->jump) : end;
}

bool window_mark_scenario(Window *window, const Execution *execution, const NamedLine *from, const NamedLine *to,
                          GError **error)
{
    const Scenario *scenario = execution->instance->scenario;
    const Listing *listing = execution->instance->listing;
    if (!named_line_check(from, listing, error) || !named_line_check(to, listing, error))
        return false;
    const guint start = find_start(scenario, from);
    if (start != G_MAXUINT)
        window_mark_start(window, watch_site(execution, start));
    for (guint id = 0; id < scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(scenario, id);
        const guint end = is_on_line(scenario->source, phase, to) ? extent_of(scenario, phase) : id;
        for (guint inner = id; inner < end; inner++)
            window_mark_end(window, watch_site(execution, inner));
    }
    return true;
}
