/* The functions that keep a position, a table or their result from one call to the next. */
#include "sim/input/api/private/private.h"

#include <search.h>
#include <string.h>
#include <time.h>

PRIVATE char *strtok(char *text, const char *separators)
{
    static char *rest;
    return strtok_r(text, separators, &rest);
}

static struct hsearch_data table;

PRIVATE int hcreate(size_t size)
{
    return hcreate_r(size, &table);
}

PRIVATE ENTRY *hsearch(ENTRY entry, ACTION action)
{
    ENTRY *found = NULL;
    hsearch_r(entry, action, &found, &table);
    return found;
}

PRIVATE void hdestroy(void)
{
    hdestroy_r(&table);
}

static struct tm date;
static char date_text[sizeof "Thu Jan  1 00:00:00 1970\n"];

PRIVATE struct tm *gmtime(const time_t *moment)
{
    return gmtime_r(moment, &date);
}

PRIVATE struct tm *localtime(const time_t *moment)
{
    tzset();
    return localtime_r(moment, &date);
}

PRIVATE char *asctime(const struct tm *parts)
{
    return asctime_r(parts, date_text);
}

PRIVATE char *ctime(const time_t *moment)
{
    tzset();
    return ctime_r(moment, date_text);
}
