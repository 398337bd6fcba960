#include "sim/study/row_words.h"

#include "sim/report/words.h"
#include "sim/study/scaling.h"

char *row_time_words(const json_t *row)
{
    return row_has_figures(row) ? words_seconds(real_of(row, "simulated_time")) : g_strdup("-");
}

char *row_share_words(const json_t *row, const char *key)
{
    const json_t *share = json_object_get(row_sweep(row), key);
    return json_is_number(share) ? g_strdup_printf("%.0f%%", 100 * json_number_value(share)) : g_strdup("-");
}

char *row_traffic_words(const json_t *row, const char *key)
{
    return row_has_figures(row) ? words_number(integer_of(json_object_get(row, "traffic"), key)) : g_strdup("-");
}

char *row_excess_words(const json_t *row)
{
    const json_t *traffic = json_object_get(row, "traffic");
    return row_has_figures(row) && real_of(traffic, "minimum_bytes") > 0
               ? g_strdup_printf("%.2fx", real_of(traffic, "bytes") / real_of(traffic, "minimum_bytes"))
               : g_strdup("-");
}

char *row_verdict_words(const json_t *row)
{
    g_autofree char *failure = row_failure(row);
    return g_strconcat(text_of(row, "verdict"), failure != NULL ? ": " : NULL, failure, NULL);
}
