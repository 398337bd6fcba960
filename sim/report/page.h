/* One self-contained HTML page, with pictures in SVG. Every string that is passed in is escaped. */
#pragma once

#include <glib.h>
#include <stdbool.h>

GString *page_begin(const char *title);
char *page_end(GString *page);

/* The format is markup, and its arguments are text. */
void page_add(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A list of labelled texts. */
void page_begin_facts(GString *page);
void page_fact(GString *page, const char *label, const char *text);
void page_end_facts(GString *page);

void svg_begin(GString *page, double width, double height, const char *description);
void svg_end(GString *page);

/* `anchor` is "start", "middle" or "end". */
void svg_text(GString *page, double x, double y, const char *anchor, const char *text);
void svg_upright_text(GString *page, double x, double y, const char *text);
void svg_line(GString *page, double x1, double y1, double x2, double y2, const char *colour);

/* `tip` may be NULL. */
void svg_rectangle(GString *page, double x, double y, double width, double height, const char *colour, const char *tip);

/* A swatch and its label. Returns where the next would start. */
double svg_key(GString *page, double x, double y, const char *colour, const char *label);

/* The 1, 2 or 5 times a power of ten that divides `span` into `count` steps at most. */
double round_step(double span, int count);

/* From a palette that colour-blind readers can tell apart. */
const char *series_colour(size_t position);
bool series_repeats(size_t position);

#define GRID_COLOUR "#dddddd"
#define AXIS_COLOUR "#555555"
