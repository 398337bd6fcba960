#include "model/eval/graph_partition.h"

#include <fcntl.h>
#include <glib.h>
#include <metis.h>
#include <stdio.h>
#include <unistd.h>

/* As METIS needs it: each edge once from each end, and no loops. */
typedef struct {
    idx_t *start, *neighbour;
} Adjacency;

static Adjacency both_ways(const RowGraph *graph)
{
    const size_t vertices = (size_t)graph->vertices;
    idx_t *start = g_new0(idx_t, vertices + 2);
    for (int32_t v = 0; v < graph->vertices; v++) {
        start[v + 2] += graph->start[v + 1] - graph->start[v];
        for (int32_t k = graph->start[v]; k < graph->start[v + 1]; k++)
            start[graph->column[k] + 2]++;
    }
    for (size_t v = 2; v < vertices + 2; v++)
        start[v] += start[v - 1];
    idx_t *neighbour = g_new(idx_t, (size_t)start[vertices + 1] + 1);
    for (int32_t v = 0; v < graph->vertices; v++) {
        for (int32_t k = graph->start[v]; k < graph->start[v + 1]; k++) {
            neighbour[start[v + 1]++] = graph->column[k];
            neighbour[start[graph->column[k] + 1]++] = v;
        }
    }
    return (Adjacency){start, neighbour};
}

static void drop_loops_and_repeats(const Adjacency *adjacency, idx_t vertices)
{
    g_autofree idx_t *seen_from = g_new0(idx_t, (guint)vertices); /* 1 + the vertex */
    idx_t kept = 0;
    for (idx_t v = 0, k = 0; v < vertices; v++) {
        for (seen_from[v] = v + 1; k < adjacency->start[v + 1]; k++) {
            const idx_t other = adjacency->neighbour[k];
            if (seen_from[other] != v + 1)
                adjacency->neighbour[kept++] = other;
            seen_from[other] = v + 1;
        }
        adjacency->start[v + 1] = kept;
    }
}

/* Where parts are very small it complains on standard output, which belongs to the report. */
static int call_metis_quietly(const Adjacency *adjacency, idx_t vertices, idx_t parts, idx_t *part)
{
    (void)fflush(stdout);
    const int output = dup(STDOUT_FILENO);
    const int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nothing, STDOUT_FILENO);
    close(nothing);
    /* The k-way method leaves many small parts empty. */
    const bool has_small_parts = vertices / parts < 16;
    const int status = (has_small_parts ? METIS_PartGraphRecursive : METIS_PartGraphKway)(
        &vertices, &(idx_t){1}, adjacency->start, adjacency->neighbour, NULL, NULL, NULL, &parts, NULL, NULL, NULL,
        &(idx_t){0}, part);
    (void)fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    return status;
}

bool graph_partition(const RowGraph *graph, int parts, int *part)
{
    const Adjacency adjacency = both_ways(graph);
    drop_loops_and_repeats(&adjacency, graph->vertices);
    const bool is_trivial = parts == 1 || graph->vertices <= parts || adjacency.start[graph->vertices] == 0;
    g_autofree idx_t *found = g_new(idx_t, (size_t)graph->vertices);
    const bool is_done = is_trivial || call_metis_quietly(&adjacency, graph->vertices, parts, found) == METIS_OK;
    for (int32_t v = 0; is_done && v < graph->vertices; v++)
        part[v] = (int)(is_trivial ? (int64_t)v * MIN(parts, graph->vertices) / graph->vertices : found[v]);
    g_free(adjacency.start);
    g_free(adjacency.neighbour);
    return is_done;
}
