#include "sim/launch/platform_costs.h"

#include "model/support/quantity.h"
#include "sim/launch/platform.h"
#include "sim/launch/settings.h"

#include <string.h>

static bool refuse(const char *key, const char *wanted, const char *text, GError **error)
{
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s takes %s, not '%s'", key, wanted, text);
    return false;
}

static bool is_number_within(const char *text, double least, double most, double *number)
{
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && *number >= least && *number <= most;
}

static bool read_weight(const char *key, const char *text, double *weight, GError **error)
{
    return is_number_within(text, 0, 1e6, weight) || refuse(key, "a number of operations", text, error);
}

static bool read_share(const char *key, const char *text, double *share, GError **error)
{
    return is_number_within(text, 0, 1, share) || refuse(key, "a number from 0 to 1", text, error);
}

static bool read_factor(const char *key, const char *text, double *factor, GError **error)
{
    return is_number_within(text, 1, 1e6, factor) || refuse(key, "a factor of 1 or more", text, error);
}

static bool read_count(const char *key, const char *text, Counted *counted, GError **error)
{
    *counted = strcmp(text, "operations") == 0 ? COUNT_OPERATIONS : COUNT_FLOPS;
    return *counted == COUNT_OPERATIONS || strcmp(text, "flops") == 0 ||
           refuse(key, "flops or operations", text, error);
}

static bool read_misses(const char *key, const char *text, FineCosts *fine, GError **error)
{
    g_auto(GStrv) points = g_strsplit(text, ";", -1);
    bool is_sound = g_strv_length(points) <= MISS_CURVE_POINTS;
    size_t below = 0;
    for (fine->miss_count = 0; is_sound && points[fine->miss_count] != NULL; fine->miss_count++) {
        g_auto(GStrv) parts = g_strsplit(points[fine->miss_count], ":", -1);
        MissPoint *point = &fine->misses[fine->miss_count];
        size_t bytes = 0;
        is_sound = g_strv_length(parts) == 2 && quantity_read_bytes(key, g_strstrip(parts[0]), &bytes, NULL) &&
                   bytes > below && is_number_within(g_strstrip(parts[1]), 0, 1, &point->share);
        point->working_set = (double)bytes;
        below = bytes;
    }
    return is_sound ||
           refuse(key, "up to 24 ascending sizes with shares from 0 to 1, such as 2MiB:0.4;32MiB:1", text, error);
}

static bool read_property(const FileProperty *property, RunOptions *stated, FineCosts *fine, GError **error)
{
    const char *key = property->key, *text = property->value;
    const char *name = key + strlen(PROPERTY_PREFIX);
    const struct {
        const char *name;
        bool (*read)(const char *key, const char *text, double *value, GError **error);
        double *value;
    } figures[] = {{"memory-bandwidth", quantity_read_bandwidth, &stated->memory_bandwidth},
                   {"host-memory-bandwidth", quantity_read_bandwidth, &stated->host_memory_bandwidth},
                   {"pack-bandwidth", quantity_read_bandwidth, &stated->pack_bandwidth},
                   {"unhidden-share", read_share, &fine->unhidden_share},
                   {"scatter-factor", read_factor, &fine->scatter_factor},
                   {"pack-run-time", quantity_read_seconds, &fine->pack_run_seconds},
                   {"division-operations", read_weight, &fine->weights.division},
                   {"integer-division-operations", read_weight, &fine->weights.integer_division},
                   {"loop-operations", read_weight, &fine->weights.loop},
                   {"function-operations", read_weight, &fine->weights.function},
                   {"chain-operations", read_weight, &fine->weights.chain},
                   {"stride-operations", read_weight, &fine->weights.stride}};
    g_autoptr(GString) names = g_string_new("count, cache, cache-misses");
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        if (strcmp(name, figures[i].name) == 0)
            return figures[i].read(key, text, figures[i].value, error);
        g_string_append_printf(names, ", %s", figures[i].name);
    }
    if (strcmp(name, "count") == 0)
        return read_count(key, text, &stated->counted, error);
    if (strcmp(name, "cache") == 0)
        return stated->given.cache = quantity_read_bytes(key, text, &stated->cache, error);
    if (strcmp(name, "cache-misses") == 0)
        return read_misses(key, text, fine, error);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                "there is no property '%s'; " PROPERTY_PREFIX " goes on with one of %s. Overheads, the eager limit and "
                "the network's model are SimGrid's own settings, for <config>",
                key, names->str);
    return false;
}

/* `firsts` has each key's first property. */
static bool check_agreement(GHashTable *firsts, const FileProperty *property, GError **error)
{
    const FileProperty *first = g_hash_table_lookup(firsts, property->key);
    if (first == NULL)
        g_hash_table_insert(firsts, property->key, (gpointer)property);
    if (first == NULL || strcmp(first->value, property->value) == 0)
        return true;
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s holds for all hosts, and line %d has set it to '%s'",
                property->key, first->line, first->value);
    return false;
}

static bool read_properties(const char *path, const GArray *properties, RunOptions *stated, FineCosts *fine,
                            GError **error)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < properties->len; i++) {
        const FileProperty *property = &g_array_index(properties, FileProperty, i);
        g_autoptr(GError) failure = NULL;
        if (!check_agreement(firsts, property, &failure) || !read_property(property, stated, fine, &failure)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE, "%s:%d: error: %s", path, property->line,
                        failure->message);
            return false;
        }
    }
    return true;
}

/* An option also displaces the finer figures that were measured with the one that it replaces. */
static void take_stated(RunOptions *options, const RunOptions *stated, FineCosts *fine)
{
    if (options->given.cache)
        fine->miss_count = 0;
    else
        options->cache = stated->cache;
    options->given.cache |= stated->given.cache;
    if (options->given.pack_bandwidth)
        fine->pack_run_seconds = 0;
    else
        options->pack_bandwidth = stated->pack_bandwidth;
    if (!options->given.memory_bandwidth)
        options->memory_bandwidth = stated->memory_bandwidth;
    if (!options->given.host_memory_bandwidth)
        options->host_memory_bandwidth = stated->host_memory_bandwidth;
    if (!options->given.counted)
        options->counted = stated->counted;
    options->fine_costs = fine;
}

static NetworkModel network_in_force(const RunOptions *options, const PlatformOutline *outline)
{
    g_autofree char *model = settings_value(options, outline, "network/model");
    g_autofree char *window = settings_value(options, outline, "network/TCP-gamma");
    g_autofree char *crosstraffic = settings_value(options, outline, "network/crosstraffic");
    g_autofree char *latency_factors = settings_value(options, outline, "smpi/lat-factor");
    g_autofree char *bandwidth_factors = settings_value(options, outline, "smpi/bw-factor");
    if (model == NULL || strcmp(model, "SMPI") == 0)
        return latency_factors == NULL && bandwidth_factors == NULL ? NETWORK_SMPI : NETWORK_OTHER;
    const double gamma = window != NULL ? g_ascii_strtod(window, NULL) : 1;
    return strcmp(model, "CM02") == 0 && (gamma == 0 || gamma >= 1e18) && crosstraffic != NULL &&
                   g_strv_contains((const char *const[]){"0", "no", "off", "false", NULL}, crosstraffic)
               ? NETWORK_LINEAR
               : NETWORK_OTHER;
}

/* SimGrid's overheads are lists of "SIZE:TIME:TIME_A_BYTE". This is the first one's time. */
static double overhead_in_force(const RunOptions *options, const PlatformOutline *outline)
{
    static const char *const keys[] = {"smpi/ois", "smpi/os", "smpi/or"};
    double seconds = 0;
    for (size_t i = 0; seconds == 0 && i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *list = settings_value(options, outline, keys[i]);
        g_auto(GStrv) parts = g_strsplit_set(list != NULL ? list : "", ":;", 3);
        if (g_strv_length(parts) > 1 && !is_number_within(parts[1], 0, G_MAXDOUBLE, &seconds) &&
            !quantity_read_seconds(keys[i], parts[1], &seconds, NULL))
            seconds = 0;
    }
    return seconds;
}

/* One that is given stays, since it is what SimGrid will be told. */
static void note_settings(RunOptions *options, const PlatformOutline *outline)
{
    g_autofree char *eager = settings_value(options, outline, "smpi/async-small-thresh");
    if (!options->given.eager && eager != NULL)
        options->eager = (size_t)MAX(g_ascii_strtoll(eager, NULL, 0), 0);
    if (!options->given.overhead)
        options->overhead = overhead_in_force(options, outline);
    if (!options->given.network)
        options->network = network_in_force(options, outline);
}

bool platform_settle_costs(RunOptions *options, FineCosts *fine, GError **error)
{
    platform_fill_in(options);
    g_autofree char *xml = platform_xml(options, error);
    g_autoptr(PlatformOutline) outline = xml != NULL ? platform_outline_read(options->platform, xml, error) : NULL;
    RunOptions stated = {0};
    *fine = (FineCosts){0};
    if (outline == NULL || !read_properties(options->platform, outline->properties, &stated, fine, error))
        return false;
    if (outline->properties->len > 0)
        take_stated(options, &stated, fine);
    note_settings(options, outline);
    return true;
}
