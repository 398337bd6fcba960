#include "sim/record/collective_log.h"

#include "sim/record/c_line.h"

#include <string.h>

typedef struct {
    guint32 row, kind, array, path, fallback;
} CollectiveKey;

typedef struct {
    int64_t entries; /* of all ranks */
    int64_t calls, translations;
    size_t largest;
    double seconds; /* summed over the ranks */
} Calls;

typedef struct {
    CollectiveKey key;
    Span span;
    Calls sums[SUMS_COUNT];
} Row;

struct CollectiveLog {
    const Listing *listing;
    GTree *rows;
    Row **waiting; /* by rank */
};

static gint compare_keys(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    const int rows_apart = (int)((const CollectiveKey *)a)->row - (int)((const CollectiveKey *)b)->row;
    return rows_apart != 0 ? rows_apart : memcmp(a, b, sizeof(CollectiveKey));
}

CollectiveLog *collective_log_new(const Listing *listing)
{
    CollectiveLog *log = g_new(CollectiveLog, 1);
    *log = (CollectiveLog){listing, g_tree_new_full(compare_keys, NULL, NULL, g_free),
                           g_new0(Row *, (size_t)listing->ranks)};
    return log;
}

void collective_log_free(CollectiveLog *log)
{
    g_tree_unref(log->rows);
    g_free(log->waiting);
    g_free(log);
}

static Row *row_for(const CollectiveLog *log, const WaitEvent *wait, Span span)
{
    const Collective *collective = wait->collective;
    const CollectiveKey key = {(guint32)source_row(log->listing->source, span), collective->kind, wait->array,
                               collective->path, collective->fallback};
    Row *row = g_tree_lookup(log->rows, &key);
    if (row == NULL) {
        row = g_memdup2(&(Row){.key = key, .span = span}, sizeof(Row));
        g_tree_insert(log->rows, &row->key, row);
    }
    return row;
}

void collective_log_record(CollectiveLog *log, const Moment *moment)
{
    const Event *event = moment->event;
    Row *row = g_steal_pointer(&log->waiting[event->rank]);
    if (row != NULL)
        row->sums[moment->sums].seconds += moment->past.end - moment->past.start;
    if (event->kind != EVENT_WAIT || event->wait.collective == NULL)
        return;
    row = log->waiting[event->rank] = row_for(log, &event->wait, moment->past.site->span);
    Calls *sums = &row->sums[moment->sums];
    sums->entries++;
    sums->calls += event->rank == 0;
    sums->translations += event->rank == 0 && event->wait.collective->has_new_layout;
    sums->largest = MAX(sums->largest, event->wait.collective->bytes);
}

void collective_log_confirm(const CollectiveLog *log)
{
    for (GTreeNode *node = g_tree_node_first(log->rows); node != NULL; node = g_tree_node_next(node)) {
        Calls *kept = &((Row *)g_tree_node_value(node))->sums[SUMS_KEPT];
        Calls *tentative = &((Row *)g_tree_node_value(node))->sums[SUMS_TENTATIVE];
        kept->entries += tentative->entries;
        kept->calls += tentative->calls;
        kept->translations += tentative->translations;
        kept->largest = MAX(kept->largest, tentative->largest);
        kept->seconds += tentative->seconds;
        *tentative = (Calls){0};
    }
}

json_t *collective_log_describe(const CollectiveLog *log)
{
    static const char *const kinds[] = {
        [COLLECTIVE_REDUCTION] = "reduction", [COLLECTIVE_BROADCAST] = "broadcast", [COLLECTIVE_BARRIER] = "barrier"};
    static const char *const fallbacks[] = {
        [FALLBACK_NONE] = NULL,       [FALLBACK_TYPE] = "type", [FALLBACK_OPERATION] = "operation",
        [FALLBACK_LAYOUT] = "layout", [FALLBACK_SIZE] = "size", [FALLBACK_NODES] = "nodes"};
    const Listing *listing = log->listing;
    json_t *rows = json_array();
    for (GTreeNode *node = g_tree_node_first(log->rows); node != NULL; node = g_tree_node_next(node)) {
        const Row *row = g_tree_node_value(node);
        const Calls *sums = &row->sums[SUMS_KEPT];
        if (sums->entries == 0)
            continue;
        const char *array = row->key.kind != COLLECTIVE_BARRIER ? listing_array(listing, row->key.array)->name : NULL;
        json_t *value = json_pack(
            "{si ss ss? ss ss? sI sI sI sf}", "line", source_line(listing->source, row->span), "kind",
            kinds[row->key.kind], "array", array, "path", collective_path_names[row->key.path], "fallback",
            fallbacks[row->key.fallback], "calls", (json_int_t)sums->calls, "largest_bytes", (json_int_t)sums->largest,
            "translations", (json_int_t)sums->translations, "time", sums->seconds / log->listing->ranks);
        json_array_append_new(rows, c_line_add(value, listing->source, row->span));
    }
    return rows;
}
