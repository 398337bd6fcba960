#include "sim/report/page.h"

#include <math.h>

GString *page_begin(const char *title)
{
    GString *page = g_string_new(NULL);
    page_add(page,
             "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
             "<meta name='viewport' content='width=device-width'><title>%s</title>\n<style>\n"
             "body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 1100px;\n"
             "       margin: 24px auto; padding: 0 16px }\n"
             "h1 { font-size: 22px; overflow-wrap: anywhere } h2 { font-size: 17px; margin: 28px 0 6px }\n"
             "p { margin: 6px 0; color: #555 } svg { max-width: 100%%; height: auto }\n"
             "h3 { font-size: 15px; margin: 18px 0 6px } dt { color: #555 } dd { margin: 0; overflow-wrap: anywhere }\n"
             "dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 18px; background: #f5f5f5;\n"
             "     padding: 12px 14px } footer { margin-top: 28px; color: #777; font-size: 13px }\n"
             "td:first-child { white-space: nowrap } td { vertical-align: top }\n"
             "pre { background: #f5f5f5; padding: 10px; overflow-x: auto; font-size: 13px }\n"
             "table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; display: block;\n"
             "        overflow-x: auto; margin-bottom: 14px }\n"
             "th, td { padding: 3px 10px; text-align: left; border-bottom: 1px solid #ddd }\n"
             ".r { text-align: right; white-space: nowrap }\n"
             "</style></head><body>\n<h1>%s</h1>\n",
             title, title);
    return page;
}

char *page_end(GString *page)
{
    return g_string_free(
        g_string_append(page, "<footer>Simulated by regsim " REGSIM_VERSION ", on SimGrid.</footer></body></html>\n"),
        FALSE);
}

void page_add(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, markup);
}

void page_begin_facts(GString *page)
{
    g_string_append(page, "<dl>\n");
}

void page_fact(GString *page, const char *label, const char *text)
{
    page_add(page, "<dt>%s</dt><dd>%s</dd>\n", label, text);
}

void page_end_facts(GString *page)
{
    g_string_append(page, "</dl>\n");
}

/* A picture carries its own styles, so that it can be pasted elsewhere. */
void svg_begin(GString *page, double width, double height, const char *description)
{
    page_add(page,
             "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' viewBox='0 0 %.0f %.0f' role='img' "
             "aria-label='%s' font-family='sans-serif' font-size='12' fill='#222'>\n",
             width, height, width, height, description);
}

void svg_end(GString *page)
{
    g_string_append(page, "</svg>\n");
}

void svg_text(GString *page, double x, double y, const char *anchor, const char *text)
{
    page_add(page, "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>\n", x, y, anchor, text);
}

void svg_upright_text(GString *page, double x, double y, const char *text)
{
    page_add(page, "<text transform='translate(%.1f %.1f) rotate(-90)' text-anchor='middle'>%s</text>\n", x, y, text);
}

void svg_line(GString *page, double x1, double y1, double x2, double y2, const char *colour)
{
    page_add(page, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}

void svg_rectangle(GString *page, double x, double y, double width, double height, const char *colour, const char *tip)
{
    page_add(page, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'>", x, y, width, height, colour);
    if (tip != NULL)
        page_add(page, "<title>%s</title>", tip);
    g_string_append(page, "</rect>\n");
}

double svg_key(GString *page, double x, double y, const char *colour, const char *label)
{
    svg_rectangle(page, x, y - 11, 13, 13, colour, NULL);
    svg_text(page, x + 18, y, "start", label);
    return x + 40 + 6.6 * (double)g_utf8_strlen(label, -1);
}

double round_step(double span, int count)
{
    const double least = span / count;
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static const char *const palette[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                      "#d55e00", "#56b4e9", "#000000", "#999933"};

const char *series_colour(size_t position)
{
    return palette[position % G_N_ELEMENTS(palette)];
}

bool series_repeats(size_t position)
{
    return position >= G_N_ELEMENTS(palette);
}
