#include "sim/record/pictures.h"

#include "model/polyhedra/polyhedra.h"

#include <math.h>
#include <string.h>

enum { TIMELINE_ROWS = 64, TIMELINE_BINS = 1024, MATRIX_SIDE = 64 };

typedef struct {
    double bin_seconds;
    double start, end; /* of what it holds */
    double busy[TIMELINE_ROWS][TIMELINE_BINS][ACTIVITY_COUNT];
    int64_t bytes[MATRIX_SIDE][MATRIX_SIDE];
} Canvas;

struct Pictures {
    const Listing *listing;
    int ranks_per_row, ranks_per_cell;
    Canvas canvases[SUMS_COUNT];
};

Pictures *pictures_new(const Listing *listing)
{
    Pictures *pictures = g_new0(Pictures, 1);
    pictures->listing = listing;
    pictures->ranks_per_row = (listing->ranks + TIMELINE_ROWS - 1) / TIMELINE_ROWS;
    pictures->ranks_per_cell = (listing->ranks + MATRIX_SIDE - 1) / MATRIX_SIDE;
    for (Sums sums = 0; sums < SUMS_COUNT; sums++)
        pictures->canvases[sums].bin_seconds = 1e-12;
    return pictures;
}

void pictures_free(Pictures *pictures)
{
    g_free(pictures);
}

static void extend_to(Canvas *canvas, double end)
{
    canvas->end = MAX(canvas->end, end);
    while (end >= canvas->bin_seconds * TIMELINE_BINS) {
        canvas->bin_seconds *= 2;
        for (int row = 0; row < TIMELINE_ROWS; row++) {
            double(*bins)[ACTIVITY_COUNT] = canvas->busy[row];
            for (size_t bin = 0; bin < TIMELINE_BINS; bin++)
                for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
                    bins[bin][activity] =
                        bin < TIMELINE_BINS / 2 ? bins[2 * bin][activity] + bins[2 * bin + 1][activity] : 0;
        }
    }
}

static void add_stretch(Canvas *canvas, int row, const Stretch *stretch)
{
    extend_to(canvas, stretch->end);
    canvas->start = MIN(canvas->start, stretch->start);
    const double width = canvas->bin_seconds;
    for (int bin = (int)(stretch->start / width); bin * width < stretch->end; bin++)
        canvas->busy[row][bin][stretch->activity] +=
            fmin(stretch->end, (bin + 1) * width) - fmax(stretch->start, bin * width);
}

void pictures_record(Pictures *pictures, const Moment *moment)
{
    const Event *event = moment->event;
    Canvas *canvas = &pictures->canvases[moment->sums];
    if (moment->past.end > moment->past.start)
        add_stretch(canvas, event->rank / pictures->ranks_per_row, &moment->past);
    if (event->kind == EVENT_SEND)
        canvas->bytes[event->rank / pictures->ranks_per_cell][event->message.peer / pictures->ranks_per_cell] +=
            (int64_t)event->message.bytes;
}

void pictures_confirm(Pictures *pictures)
{
    Canvas *kept = &pictures->canvases[SUMS_KEPT];
    Canvas *tentative = &pictures->canvases[SUMS_TENTATIVE];
    extend_to(kept, tentative->end);
    extend_to(tentative, kept->end);
    const double width = kept->bin_seconds;
    for (int row = 0; row < TIMELINE_ROWS; row++) {
        for (int bin = (int)(tentative->start / width); bin * width < tentative->end; bin++) {
            for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
                kept->busy[row][bin][activity] += tentative->busy[row][bin][activity];
                tentative->busy[row][bin][activity] = 0;
            }
        }
    }
    tentative->start = tentative->end;
    for (int from = 0; from < MATRIX_SIDE; from++)
        for (int to = 0; to < MATRIX_SIDE; to++)
            kept->bytes[from][to] += tentative->bytes[from][to];
    memset(tentative->bytes, 0, sizeof tentative->bytes);
}

/* For each row and activity, the percentage of each bin. */
static json_t *timeline_value(const Pictures *pictures)
{
    const Canvas *canvas = &pictures->canvases[SUMS_KEPT];
    const int ranks = pictures->listing->ranks;
    const int bins = (int)ceil(canvas->end / canvas->bin_seconds);
    json_t *rows = json_array();
    for (int row = 0; row * pictures->ranks_per_row < ranks; row++) {
        const int members = MIN(pictures->ranks_per_row, ranks - row * pictures->ranks_per_row);
        json_t *activities = json_array();
        for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
            json_t *shares = json_array();
            for (int bin = 0; bin < bins; bin++)
                json_array_append_new(shares, json_integer(lround(100 * canvas->busy[row][bin][activity] /
                                                                  (members * canvas->bin_seconds))));
            json_array_append_new(activities, shares);
        }
        json_array_append_new(rows, activities);
    }
    return json_pack("{sf si so}", "seconds", bins * canvas->bin_seconds, "ranks_per_row", pictures->ranks_per_row,
                     "rows", rows);
}

static json_t *matrix_value(const Pictures *pictures)
{
    const Canvas *canvas = &pictures->canvases[SUMS_KEPT];
    json_t *cells = json_array();
    for (int from = 0; from < MATRIX_SIDE; from++)
        for (int to = 0; to < MATRIX_SIDE; to++)
            if (canvas->bytes[from][to] > 0)
                json_array_append_new(cells, json_pack("{si si sI}", "from", from, "to", to, "bytes",
                                                       (json_int_t)canvas->bytes[from][to]));
    return json_pack("{si so}", "ranks_per_cell", pictures->ranks_per_cell, "cells", cells);
}

static json_t *violation_value(const Violation *violation)
{
    const ListedArray *array = violation->array;
    if (!violation->has_element || array == NULL || array->layout.bounds.dims == 0)
        return json_null();
    const Box *bounds = &array->layout.bounds;
    const Box window = violation_window(violation, bounds);
    const int column = bounds->dims - 1;
    const int row = MAX(column - 1, 0);
    g_autofree char *blank = g_strnfill((gsize)box_volume(&window), CELL_OTHER);
    g_autofree char *shown = box_describe(array->name, &window);
    g_autofree char *whole = box_describe(array->name, bounds);
    return json_pack("{ss ss ss sb sI sI sI sI sI}", "window", shown, "bounds", whole, "cells",
                     violation->cells != NULL ? violation->cells : blank, "has_rows", column > 0, "columns",
                     (json_int_t)range_count(&window.range[column]), "first_column",
                     (json_int_t)window.range[column].lo, "first_row", (json_int_t)window.range[row].lo,
                     "marked_column", (json_int_t)violation->element.at[column], "marked_row",
                     (json_int_t)(column > 0 ? violation->element.at[row] : window.range[row].lo));
}

json_t *pictures_describe(const Pictures *pictures, const GPtrArray *violations)
{
    json_t *drawn = json_array();
    for (guint i = 0; violations != NULL && i < violations->len; i++)
        json_array_append_new(drawn, violation_value(violations->pdata[i]));
    return json_pack("{so so so}", "timeline", timeline_value(pictures), "matrix", matrix_value(pictures), "violations",
                     drawn);
}
