#include "sim/report/run_pictures.h"

#include "sim/json/json.h"
#include "sim/record/stopwatch.h"
#include "sim/report/page.h"
#include "sim/report/words.h"
#include "verify/violation.h"

#include <math.h>
#include <string.h>

enum { LEFT = 72, TOP = 30, BOTTOM = 46 };

static void label_number(GString *page, double x, double y, const char *anchor, json_int_t number)
{
    g_autofree char *text = words_number(number);
    svg_text(page, x, y, anchor, text);
}

/* Every so many groups get a label: a power of two, so that the ranks named are round too. */
static int label_interval(int groups, int labels)
{
    int interval = 1;
    while (interval * labels < groups)
        interval *= 2;
    return interval;
}

static int percentage_up_to(const json_t *row, Activity last, size_t bin)
{
    json_int_t sum = 0;
    for (Activity activity = 0; activity <= last; activity++)
        sum += json_integer_value(json_array_get(json_array_get(row, activity), bin));
    return (int)MIN(sum, 100);
}

/* Each activity is an area under a staircase, in front of the later ones that it is stacked with. */
static void draw_row(GString *page, const json_t *row, double y, double width, double height)
{
    const size_t bins = json_array_size(json_array_get(row, 0));
    page_add(page, "<g transform='translate(%d %.2f) scale(%.5f %.5f)'>", LEFT, y + height, width / (double)bins,
             -height / 100);
    for (int activity = ACTIVITY_COUNT - 1; activity >= 0; activity--) {
        page_add(page, "<path fill='%s' d='M0 0", series_colour((size_t)activity));
        for (size_t bin = 0, level = 0; bin <= bins; bin++) {
            const size_t next = bin < bins ? (size_t)percentage_up_to(row, (Activity)activity, bin) : 0;
            if (next != level)
                g_string_append_printf(page, "H%zuV%zu", bin, next);
            level = next;
        }
        g_string_append(page, "Z'/>");
    }
    g_string_append(page, "</g>\n");
}

/* Where the timeline puts a moment and a rank. */
typedef struct {
    double per_sample, per_rank;
} PathScale;

static void draw_path(GString *page, const json_t *samples, PathScale scale)
{
    g_autoptr(GString) moves = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const double y = TOP + scale.per_rank * (real_of(json_array_get(samples, i), "rank") + 0.5);
        g_string_append_printf(moves, i == 0 ? "M%.1f %.1f" : "H%.1fV%.1f", LEFT + scale.per_sample * (double)i, y);
    }
    g_string_append_printf(moves, "h%.1f", scale.per_sample);
    page_add(page,
             "<g fill='none' stroke-linejoin='round'><path stroke='#ffffff' stroke-width='3.5' d='%s'/>"
             "<path stroke='#000000' stroke-width='1.5' d='%s'/></g>\n",
             moves->str, moves->str);
}

/* The places of the lines that the path is most often at, with their "count", the most first. */
static json_t *lines_on_path(const json_t *samples)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(samples); i++) {
        json_t *sample = json_array_get(samples, i);
        size_t k = 0;
        while (k < json_array_size(lines) && !entries_share_line(json_array_get(lines, k), sample))
            k++;
        if (k == json_array_size(lines))
            json_array_append_new(lines, json_copy(sample));
        json_t *line = json_array_get(lines, k);
        json_object_set_new(line, "count", json_integer(integer_of(line, "count") + 1));
    }
    return entries_sorted_by(lines, "count");
}

/* A strip that has the path's line at each time, and its key. The colours are apart from the activities'. */
static void draw_lines_of_path(GString *page, const json_t *samples, double per_sample, double y)
{
    static const char *const colours[] = {"#332288", "#cc6677", "#88ccee", "#882255", "#ddcc77", "#aa4499", "#bbbbbb"};
    enum { OTHERS = G_N_ELEMENTS(colours) - 1 };
    g_autoptr(json_t) lines = lines_on_path(samples);
    for (size_t first = 0, end = 0; first < json_array_size(samples); first = end) {
        const json_t *sample = json_array_get(samples, first);
        while (end < json_array_size(samples) && entries_share_line(json_array_get(samples, end), sample))
            end++;
        size_t k = 0;
        while (k < OTHERS && !entries_share_line(json_array_get(lines, k), sample))
            k++;
        g_autofree char *place = words_line(sample);
        svg_rectangle(page, LEFT + per_sample * (double)first, y, per_sample * (double)(end - first) + 0.3, 14,
                      colours[k], place);
    }
    svg_text(page, LEFT - 6, y + 11, "end", "path's line");
    double key = LEFT;
    for (size_t k = 0; k < MIN(json_array_size(lines), OTHERS + 1); k++) {
        g_autofree char *place = k < OTHERS ? words_line(json_array_get(lines, k)) : g_strdup("others");
        key = svg_key(page, key, y + 76, colours[k], place);
    }
}

void draw_timeline(GString *page, const json_t *timeline, const json_t *path, int ranks)
{
    enum { WIDTH = 980, STRIP = 22, KEY = 20 };
    const double seconds = real_of(timeline, "seconds");
    const json_t *rows = json_object_get(timeline, "rows");
    const int count = (int)json_array_size(rows);
    const int per_row = (int)integer_of(timeline, "ranks_per_row");
    if (seconds == 0)
        return;
    page_add(page, "<h2>Timeline</h2>\n");
    if (per_row > 1)
        page_add(page, "<p>Each row stacks the activities of %d of the %d ranks.</p>\n", per_row, ranks);
    const double pitch = CLAMP(448 / count, 7, 32);
    const double bottom = TOP + pitch * count + STRIP;
    svg_begin(page, LEFT + WIDTH + 30, bottom + BOTTOM + KEY, "What each rank does over time");
    double key = LEFT;
    for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        key = svg_key(page, key, 16, series_colour(activity), activity_names[activity]);
    svg_line(page, key, 12, key + 13, 12, "#000000");
    svg_text(page, key + 18, 16, "start", "critical path");
    for (int row = 0; row < count; row++) {
        draw_row(page, json_array_get(rows, (size_t)row), TOP + pitch * row, WIDTH, pitch - 1);
        if (row % label_interval(count, 16) == 0)
            label_number(page, LEFT - 6, TOP + pitch * (row + 0.5) + 4, "end", (json_int_t)row * per_row);
    }
    const json_t *samples = json_object_get(path, "samples");
    const PathScale scale = {WIDTH * real_of(path, "interval") / seconds, pitch / per_row};
    if (json_array_size(samples) > 0) {
        draw_path(page, samples, scale);
        draw_lines_of_path(page, samples, scale.per_sample, bottom - STRIP + 6);
    }
    const double step = round_step(seconds, 10);
    for (int tick = 0; tick * step <= seconds; tick++) {
        const double x = LEFT + WIDTH * tick * step / seconds;
        g_autofree char *label = words_seconds(tick * step);
        svg_line(page, x, bottom, x, bottom + 5, AXIS_COLOUR);
        svg_text(page, x, bottom + 18, "middle", label);
    }
    svg_text(page, LEFT + WIDTH / 2.0, bottom + 38, "middle", "simulated time");
    svg_upright_text(page, 14, (TOP + bottom) / 2, "rank");
    svg_end(page);
}

/* From light to dark, for a share between 0 and 1. */
static char *shade(double share)
{
    return g_strdup_printf("hsl(207,75%%,%.0f%%)", 78 - 58 * share);
}

static char *name_ranks(int group, int per_group, int ranks)
{
    return per_group == 1 ? g_strdup_printf("rank %d", group)
                          : g_strdup_printf("ranks %d..%d", group * per_group, MIN((group + 1) * per_group, ranks) - 1);
}

static void draw_scale(GString *page, double x, double least, double greatest)
{
    const int steps = least < greatest ? 5 : 1;
    for (int step = 0; step < steps; step++) {
        const double share = 1 - step / 4.0;
        g_autofree char *colour = shade(share);
        g_autofree char *label = words_bytes(least * pow(greatest / least, share));
        svg_key(page, x, TOP + 12 + 20 * step, colour, label);
    }
}

void draw_matrix(GString *page, const json_t *matrix, int ranks)
{
    const json_t *cells = json_object_get(matrix, "cells");
    const int per_cell = (int)integer_of(matrix, "ranks_per_cell");
    const int side = (ranks + per_cell - 1) / per_cell;
    const double pitch = CLAMP(512 / side, 8, 56);
    const double size = pitch * side;
    if (json_array_size(cells) == 0)
        return;
    page_add(page, "<h2>Traffic between ranks</h2>\n<p>Bytes of array elements, reductions aside.");
    if (per_cell > 1)
        page_add(page, " Each cell adds up %d by %d ranks.", per_cell, per_cell);
    page_add(page, "</p>\n");
    double least = INFINITY;
    double greatest = 0;
    size_t i = 0;
    const json_t *cell = NULL;
    json_array_foreach (cells, i, cell) {
        least = fmin(least, real_of(cell, "bytes"));
        greatest = fmax(greatest, real_of(cell, "bytes"));
    }
    svg_begin(page, LEFT + size + 130, TOP + size + BOTTOM, "Bytes from each rank to each rank");
    svg_rectangle(page, LEFT, TOP, size, size, "#f3f3f3", NULL);
    json_array_foreach (cells, i, cell) {
        const double bytes = real_of(cell, "bytes");
        g_autofree char *colour = shade(least < greatest ? log(bytes / least) / log(greatest / least) : 1);
        g_autofree char *from = name_ranks((int)integer_of(cell, "from"), per_cell, ranks);
        g_autofree char *to = name_ranks((int)integer_of(cell, "to"), per_cell, ranks);
        g_autofree char *tip = g_strdup_printf("%s to %s: %.0f bytes", from, to, bytes);
        svg_rectangle(page, LEFT + pitch * real_of(cell, "to"), TOP + pitch * real_of(cell, "from"), pitch - 0.5,
                      pitch - 0.5, colour, tip);
    }
    for (int group = 0; group < side; group += label_interval(side, per_cell > 1 ? 8 : 16)) {
        label_number(page, LEFT - 6, TOP + pitch * (group + 0.5) + 4, "end", (json_int_t)group * per_cell);
        label_number(page, LEFT + pitch * (group + 0.5), TOP + size + 16, "middle", (json_int_t)group * per_cell);
    }
    svg_text(page, LEFT + size / 2, TOP + size + 36, "middle", "receiver");
    svg_upright_text(page, 14, TOP + size / 2, "sender");
    draw_scale(page, LEFT + size + 24, least, greatest);
    svg_end(page);
}

static const struct {
    Cell cell;
    const char *colour, *of_read, *of_write, *of_value; /* NULL if no cell is so */
} legend[] = {
    {CELL_BAD, "#d55e00", "needed, stale", "written, not declared", "wrong"},
    {CELL_USED, "#0072b2", "needed, held", "written", NULL},
    {CELL_BACKDROP, "#b5d9f0", "held", "declared", NULL},
    {CELL_OTHER, "#e8e8e8", "not held", "neither", "not wrong"},
};

static const char *colour_of(char cell)
{
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(legend) && (char)legend[i].cell != cell)
        i++;
    return legend[i].colour;
}

void draw_cells(GString *page, const json_t *violation, const json_t *picture)
{
    enum { PITCH = 19 };
    const char *cells = text_of(picture, "cells");
    const int columns = (int)integer_of(picture, "columns");
    const int rows = (int)strlen(cells) / columns;
    const json_int_t first_column = integer_of(picture, "first_column");
    const json_int_t first_row = integer_of(picture, "first_row");
    page_add(page, "<p>%s of %s, on rank %d. The element in the message is framed.</p>\n", text_of(picture, "window"),
             text_of(picture, "bounds"), (int)integer_of(violation, "rank"));
    svg_begin(page, LEFT + MAX(PITCH * (columns + 2), 520), TOP + PITCH * (rows + 2) + 20,
              "The array around the violation");
    double key = LEFT;
    const char *kind = text_of(violation, "kind");
    const bool is_of_values = strcmp(kind, "wrong-value") == 0 || strcmp(kind, "bad-merge") == 0;
    for (size_t i = 0; strchr(cells, CELL_BAD) != NULL && i < G_N_ELEMENTS(legend); i++) {
        const char *meaning = is_of_values                      ? legend[i].of_value
                              : strcmp(kind, "stale-read") == 0 ? legend[i].of_read
                                                                : legend[i].of_write;
        key = meaning != NULL ? svg_key(page, key, 14, legend[i].colour, meaning) : key;
    }
    const double top = TOP + PITCH;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++)
            svg_rectangle(page, LEFT + PITCH * column, top + PITCH * row, PITCH - 1, PITCH - 1,
                          colour_of(cells[row * columns + column]), NULL);
        if (json_is_true(json_object_get(picture, "has_rows")) && row % 2 == 0)
            label_number(page, LEFT - 24, top + PITCH * row + 14, "end", first_row + row);
    }
    for (int column = 0; column < columns; column += 4)
        label_number(page, LEFT + PITCH * (column + 0.5), top + PITCH * rows + 32, "middle", first_column + column);
    /* An element out of bounds is drawn just outside. */
    const double column = CLAMP(real_of(picture, "marked_column") - (double)first_column, -1, columns);
    const double row = CLAMP(real_of(picture, "marked_row") - (double)first_row, -1, rows);
    page_add(page, "<rect x='%.1f' y='%.1f' width='%d' height='%d' fill='none' stroke='#000' stroke-width='2.5'/>\n",
             LEFT + PITCH * column - 0.5, top + PITCH * row - 0.5, PITCH, PITCH);
    svg_end(page);
}
