#include "sim/report/cause_bars.h"

#include "sim/report/page.h"
#include "sim/report/path_words.h"
#include "sim/report/words.h"

#include <math.h>

enum { WIDTH = 1060, TOP = 28, PITCH = 22, RIGHT = 90, LONGEST_LABEL = 56 };

static double draw_bar(GString *page, const json_t *report, double x, double y, double per_second)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const double seconds = path_seconds(report, cause);
        g_autofree char *name = cause_words(cause);
        g_autofree char *time = words_seconds(seconds);
        g_autofree char *tip = g_strdup_printf("%s: %s", name, time);
        if (seconds > 0)
            svg_rectangle(page, x, y, seconds * per_second, PITCH - 5, cause_colour(cause), tip);
        x += seconds * per_second;
    }
    return x;
}

static void draw_key(GString *page, const CauseBar *bars, guint count, double x)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        bool is_seen = false;
        for (guint i = 0; i < count; i++)
            is_seen |= path_seconds(bars[i].report, cause) > real_of(bars[i].report, "simulated_time") / 1000;
        g_autofree char *name = cause_words(cause);
        x = is_seen ? svg_key(page, x, 14, cause_colour(cause), name) : x;
    }
}

void draw_cause_bars(GString *page, const CauseBar *bars, guint count, gboolean shows_shares)
{
    double longest = 0;
    double left = 0;
    for (guint i = 0; i < count; i++) {
        longest = fmax(longest, real_of(bars[i].report, "simulated_time"));
        left = fmax(left, 10 + 7 * (double)MIN(g_utf8_strlen(bars[i].label, -1), LONGEST_LABEL));
    }
    if (longest == 0)
        return;
    svg_begin(page, WIDTH, TOP + PITCH * count + 4, "The critical path by cause");
    draw_key(page, bars, count, left);
    for (guint i = 0; i < count; i++) {
        const double seconds = real_of(bars[i].report, "simulated_time");
        const double y = TOP + PITCH * i;
        const double end = draw_bar(page, bars[i].report, left, y,
                                    (WIDTH - RIGHT - left) / (shows_shares && seconds > 0 ? seconds : longest));
        g_autofree char *time = words_seconds(seconds);
        svg_text(page, left - 8, y + 13, "end", bars[i].label);
        svg_text(page, end + 6, y + 13, "start", time);
    }
    svg_end(page);
}
