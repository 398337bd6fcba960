#include "sim/launch/simgrid_log.h"

#include <glib.h>
#include <string.h>

static char *first_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* In order, these take what SimGrid tells a C++ programmer to what a user can act on. */
static const struct {
    const char *pattern, *replacement;
} rewordings[] = {
    {".*(?:Network|Host)FailureException.*", "a link or a host fails while it is in use"},
    {"^Uncaught exception [\\w:]+(?: by [^:]*)?: ", ""},
    {"\\n(?:Existing config keys:|Backtrace|  -> |Current backtrace).*", ""},
    /* The platform is read from a copy in memory, whose name means nothing to the user. */
    {"(?:Parse error at )?/proc/self/fd/\\d+:(\\d+)", "line \\1"},
    {"\\*{3,} ?| \\(0x[0-9a-f]+\\)| Did you (?:call|use) \\S+\\(\\).*", ""},
    {"(?<=[^\\s.:?!])\\s*\\n\\s*(?=\\S)", ". "},
    {"\\s*\\n\\s*", " "},
    {"tools/simgrid_update_xml.pl", "simgrid_update_xml"},
    {" This program is installed automatically with SimGrid.*", ""},
    {".*(?:send data|No route|Bad gateways for route) from '?(.*?)'? to '?(.*?)'?(?:\\.| but there is no connecting "
     "path.*)?$",
     "it has no route from \\1 to \\2"},
    {"^There can't be route in an Empty zone.*", "it has no route between two hosts, in a zone with routing=\"None\""},
    {"^(?:unordered_)?map::at$|^_Map_base::at$|^vector::_M_range_check.*",
     "it names a host, link, zone or gateway that it doesn't define"},
};

char *simgrid_log_cause(const char *log, SimgridEnd *end)
{
    *end = SIMGRID_OTHER_END;
    char *cause = first_match("^\\[(?:CRITICAL|ERROR)\\] (.*?)\\s*(?:^\\[[A-Z]+\\] |\\z)", log);
    for (size_t i = 0; cause != NULL && i < G_N_ELEMENTS(rewordings); i++) {
        g_autofree char *before = cause;
        g_autoptr(GRegex) regex = g_regex_new(rewordings[i].pattern, G_REGEX_DOTALL, 0, NULL);
        cause = g_regex_replace(regex, before, -1, 0, rewordings[i].replacement, 0, NULL);
    }
    if (cause != NULL &&
        g_regex_match_simple("^it has no route|^The route from|Vivaldi coordinates|^StarZone", cause, 0, 0))
        *end = SIMGRID_NO_ROUTE;
    if (cause != NULL && strstr(cause, "The Impossible Did Happen") != NULL)
        *end = SIMGRID_STALLED;
    return cause;
}
