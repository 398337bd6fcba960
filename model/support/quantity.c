#include "model/support/quantity.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *units, *wanted;
    double least, most;
} Quantity;

static double prefix_factor(const char *unit)
{
    static const char prefixes[] = "pnum kMGTPE";
    const char *prefix = *unit != '\0' ? strchr(prefixes, *unit == 'K' ? 'k' : *unit) : NULL;
    return prefix != NULL ? pow(unit[1] == 'i' ? 1024 : 1000, (double)(prefix - strchr(prefixes, ' '))) : 1;
}

static bool read_quantity(const Quantity *quantity, const char *option, const char *text, double *value, GError **error)
{
    if (text == NULL)
        return true;
    char *unit = NULL;
    *value = g_ascii_strtod(text, &unit);
    const bool has_number = unit != text;
    unit += *unit == ' '; /* as reports print it */
    if (has_number && g_regex_match_simple(quantity->units, unit, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0)) {
        const bool is_bits = g_str_has_suffix(unit, "bps") || g_str_has_suffix(unit, "b/s");
        *value *= prefix_factor(unit) / (is_bits ? 8 : 1);
        if (*value >= quantity->least && *value <= quantity->most)
            return true;
    }
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s takes %s, not '%s'", option, quantity->wanted, text);
    return false;
}

bool quantity_read_speed(const char *option, const char *text, double *flops_a_second, GError **error)
{
    static const Quantity speed = {"^[kMGTPE]?f(lops|lop/s)?$", "a positive number with a unit, such as 10Gf", 1e-30,
                                   1e40};
    return read_quantity(&speed, option, text, flops_a_second, error);
}

bool quantity_read_bandwidth(const char *option, const char *text, double *bytes_a_second, GError **error)
{
    static const Quantity bandwidth = {"^([kMGTPE]?|[KMGTPE]i)[Bb][p/]s$",
                                       "a positive number with a unit, such as 10GBps", 1e-30, 1e40};
    return read_quantity(&bandwidth, option, text, bytes_a_second, error);
}

bool quantity_read_seconds(const char *option, const char *text, double *seconds, GError **error)
{
    static const Quantity time = {"^[munp]?s$", "a time of up to an hour with its unit, such as 2.8us", 0, 3600};
    return read_quantity(&time, option, text, seconds, error);
}

bool quantity_read_duration(const char *option, const char *text, double *seconds, GError **error)
{
    static const Quantity duration = {"^([mun]?s)?$", "seconds, or 0 for none", 0, INFINITY};
    return read_quantity(&duration, option, text, seconds, error);
}

bool quantity_read_bytes(const char *option, const char *text, size_t *bytes, GError **error)
{
    static const Quantity size = {"^(([kMGT]?|[KMGT]i)B)?$", "a number of bytes, such as 256 or 4KiB", 0, 1e18};
    double value = (double)*bytes;
    const bool is_read = read_quantity(&size, option, text, &value, error);
    *bytes = is_read ? (size_t)value : 0;
    return is_read;
}
