#include "sim/launch/simgrid_log.h"

#include <string.h>

static char *first_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *replace(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

char *simgrid_log_cause(const char *log, RegsimError *code)
{
    g_autofree char *line = first_match("^\\[(?:CRITICAL|ERROR)\\] (.*\\S)", log);
    if (line == NULL)
        return NULL;
    if (g_regex_match_simple("no connecting path|no route", line, G_REGEX_CASELESS, 0))
        *code = REGSIM_ERROR_USAGE;

    if (strstr(line, "NetworkFailureException") != NULL || strstr(line, "HostFailureException") != NULL)
        return g_strdup("a link or a host fails while it is in use");

    /* The platform is read from a copy in memory, whose name means nothing to the user. */
    g_autofree char *bare = replace("^Uncaught exception [\\w:]+(?: by [^:]*)?: ", line, "");
    return replace("(?:Parse error at )?/proc/self/fd/\\d+:(\\d+)", bare, "line \\1");
}
