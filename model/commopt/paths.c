#include "model/commopt/paths.h"

/* The end of the scenario is a node too. */
struct Paths {
    guint nodes;
    GPtrArray *successors, *predecessors; /* by node: arrays of guint */
    const Phase **loop;
};

static GPtrArray *edge_lists(guint nodes)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (lists->len < nodes)
        g_ptr_array_add(lists, g_array_new(FALSE, FALSE, sizeof(guint)));
    return lists;
}

static void add_edge(const Paths *paths, guint from, guint to)
{
    g_array_append_val(paths->successors->pdata[from], to);
    g_array_append_val(paths->predecessors->pdata[to], from);
}

static bool breaks_out_of(const Stmt *stmt, gpointer outer)
{
    return stmt->kind == STMT_BREAK &&
           (stmt->loop == NULL || stmt->loop->span.start < ((const Stmt *)outer)->span.start);
}

static void add_edges_from(Paths *paths, const Phase *phase)
{
    const guint id = phase->id;
    switch (phase->kind) {
    case PHASE_SERIAL:
        add_edge(paths, id, id + 1);
        if (stmt_visit(phase->stmt, breaks_out_of, (gpointer)phase->stmt))
            add_edge(paths, id, phase->jump);
        break;
    case PHASE_MASTER:
    case PHASE_FORALL:
    case PHASE_PARALLEL:
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
        add_edge(paths, id, id + 1);
        break;
    case PHASE_JUMP:
        add_edge(paths, id, phase->jump);
        break;
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        add_edge(paths, id, id + 1);
        add_edge(paths, id, phase->jump);
        break;
    }
    for (guint inner = id + 1; phase->kind == PHASE_LOOP_ENTER && inner < phase->jump; inner++)
        paths->loop[inner] = phase;
}

Paths *paths_new(const Scenario *scenario)
{
    const guint nodes = scenario->phases->len + 1;
    Paths *paths = g_new(Paths, 1);
    *paths = (Paths){nodes, edge_lists(nodes), edge_lists(nodes), g_new0(const Phase *, nodes)};
    for (guint id = 0; id < scenario->phases->len; id++)
        add_edges_from(paths, scenario_phase(scenario, id));
    return paths;
}

void paths_free(Paths *paths)
{
    g_ptr_array_unref(paths->successors);
    g_ptr_array_unref(paths->predecessors);
    g_free(paths->loop);
    g_free(paths);
}

const Phase *paths_loop_of(const Paths *paths, guint phase)
{
    return paths->loop[phase];
}

/* The nodes one step or more from `start`. A path ends at `barrier`. */
static bool *reach(const Paths *paths, const GPtrArray *edges, guint start, guint barrier)
{
    bool *reached = g_new0(bool, paths->nodes);
    g_autoptr(GArray) open = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(guint)), &start, 1);
    for (guint i = 0; i < open->len; i++) {
        const GArray *next = edges->pdata[g_array_index(open, guint, i)];
        for (guint k = 0; k < next->len; k++) {
            const guint node = g_array_index(next, guint, k);
            if (!reached[node] && node != barrier)
                g_array_append_val(open, node);
            reached[node] = true;
        }
    }
    return reached;
}

bool paths_precedes(const Paths *paths, guint earlier, guint later)
{
    if (earlier >= later || !loop_holds(paths->loop[earlier], later))
        return earlier == later;
    g_autofree bool *before = reach(paths, paths->predecessors, later, earlier);
    return earlier == 0 || !before[0];
}

bool paths_leads_to(const Paths *paths, guint earlier, guint later)
{
    g_autofree bool *after = reach(paths, paths->successors, earlier, later);
    return earlier == later || (!after[earlier] && !after[paths->nodes - 1]);
}

bool paths_always_passes(const Paths *paths, const Phase *enter, guint body, guint phase)
{
    g_autofree bool *after = reach(paths, paths->successors, body, phase);
    return body == phase || !after[enter->jump];
}

bool *paths_between(const Paths *paths, guint earlier, guint later)
{
    if (earlier == later)
        return g_new0(bool, paths->nodes);
    g_autofree bool *after = reach(paths, paths->successors, earlier, earlier);
    bool *between = reach(paths, paths->predecessors, later, earlier);
    for (guint node = 0; node < paths->nodes; node++)
        between[node] = node == earlier || (between[node] && after[node]);
    return between;
}

bool *paths_within(const Paths *paths, const Phase *enter)
{
    bool *within = g_new0(bool, paths->nodes);
    for (guint node = enter->id + 1; node < enter->jump; node++)
        within[node] = true;
    return within;
}
