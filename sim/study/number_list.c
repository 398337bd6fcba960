#include "sim/study/number_list.h"

#include "model/support/error.h"

#include <inttypes.h>
#include <string.h>

typedef __int128 Wide;

static bool read_number(char *text, int64_t least, int64_t greatest, int64_t *number)
{
    return g_ascii_string_to_signed(g_strstrip(text), 10, least, greatest, number, NULL);
}

static int64_t back(const GArray *numbers, guint steps)
{
    return g_array_index(numbers, int64_t, numbers->len - steps);
}

/* Goes on by "times `ratio`, plus `difference`". False unless that ends on `last` exactly. */
static bool continue_to(GArray *numbers, Wide ratio, Wide difference, int64_t last)
{
    while (back(numbers, 1) < last && numbers->len <= NUMBER_LIST_MAX) {
        const Wide next = back(numbers, 1) * ratio + difference;
        if (next > last || next <= back(numbers, 1))
            return false;
        g_array_append_vals(numbers, &(int64_t){(int64_t)next}, 1);
    }
    return back(numbers, 1) == last || numbers->len > NUMBER_LIST_MAX;
}

static bool continue_series(GArray *numbers, int64_t last)
{
    if (numbers->len < 2)
        return false;
    const int64_t before = back(numbers, 2);
    const int64_t ratio = before > 0 && back(numbers, 1) % before == 0 ? back(numbers, 1) / before : 1;
    if (ratio > 1 && numbers->len >= 3 && (Wide)back(numbers, 3) * ratio == before)
        return continue_to(numbers, ratio, 0, last);
    return continue_to(numbers, 1, (Wide)back(numbers, 1) - before, last);
}

static bool read_items(char **items, int64_t least, int64_t greatest, GArray *numbers)
{
    for (; *items != NULL; items++) {
        int64_t number = 0;
        if (strcmp(g_strstrip(*items), "...") == 0 || strcmp(*items, "\u2026") == 0) {
            if (*++items == NULL || !read_number(*items, least, greatest, &number) || !continue_series(numbers, number))
                return false;
            continue;
        }
        g_auto(GStrv) ends = g_strsplit(*items, "..", 2);
        if (ends[0] == NULL || !read_number(ends[0], least, greatest, &number))
            return false;
        g_array_append_val(numbers, number);
        if (ends[1] != NULL && (!read_number(ends[1], least, greatest, &number) || !continue_to(numbers, 1, 1, number)))
            return false;
    }
    return numbers->len > 0;
}

static void drop_repeats(GArray *numbers)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    int64_t *all = (int64_t *)numbers->data;
    guint kept = 0;
    for (guint i = 0; i < numbers->len; i++) {
        all[kept] = all[i];
        if (!g_hash_table_contains(seen, &all[kept]))
            g_hash_table_add(seen, &all[kept++]);
    }
    g_array_set_size(numbers, kept);
}

bool number_list_read(const char *option, const char *text, int64_t least, int64_t greatest, GArray *numbers,
                      GError **error)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    g_autofree char *limits =
        least > INT64_MIN ? g_strdup_printf(" from %" PRId64 " to %" PRId64, least, greatest) : g_strdup("");
    if (!read_items(items, least, greatest, numbers)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "%s takes whole numbers%s, as in 1,2,7 or 1..8 or 1,2,4,...,64, where the dots must reach the "
                    "last; not '%s'",
                    option, limits, text);
        return false;
    }
    if (numbers->len > NUMBER_LIST_MAX) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s takes at most %d numbers", option, NUMBER_LIST_MAX);
        return false;
    }
    drop_repeats(numbers);
    return true;
}
