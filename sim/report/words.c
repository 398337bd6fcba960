#include "sim/report/words.h"

void append_count(GString *text, json_int_t count, const char *noun)
{
    const size_t start = text->len;
    g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, count);
    for (size_t at = text->len; at > start + 3; at -= 3)
        g_string_insert_c(text, (gssize)at - 3, ',');
    g_string_append_printf(text, " %s%s", noun, count == 1 ? "" : "s");
}
