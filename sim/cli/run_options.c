#include "sim/cli/run_options.h"

#include "sim/cli/cli.h"

#include <math.h>
#include <string.h>

void run_options_clear(RunOptions *options)
{
    char *const texts[] = {options->ranks,   options->platform, options->bandwidth,        options->latency,
                           options->speed,   options->cores,    options->hostfile,         options->protocol,
                           options->regions, options->opt,      options->memory_bandwidth, options->inject,
                           options->jitter,  options->dump};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(options->definitions);
    g_strfreev(options->settings);
    g_strfreev(options->trips);
}

GArray *run_options_entries(RunOptions *options)
{
    const GOptionEntry entries[] = {
        {"ranks", 'n', 0, G_OPTION_ARG_STRING, &options->ranks, "Number of ranks (default 4)", "N"},
        {"define", 'D', 0, G_OPTION_ARG_STRING_ARRAY, &options->definitions, "Set a parameter", "NAME=VALUE"},
        {"platform", 'p', 0, G_OPTION_ARG_FILENAME, &options->platform,
         "flat (default), fattree, torus, dragonfly or a SimGrid XML file", "X"},
        {"bandwidth", 0, 0, G_OPTION_ARG_STRING, &options->bandwidth,
         "Of a built-in platform's links (default 12.5GBps)", "B"},
        {"latency", 0, 0, G_OPTION_ARG_STRING, &options->latency, "Of its links (default 1us)", "L"},
        {"speed", 0, 0, G_OPTION_ARG_STRING, &options->speed, "Of its cores (default 10Gf)", "S"},
        {"cores", 0, 0, G_OPTION_ARG_STRING, &options->cores, "In each of its hosts (default 1)", "N"},
        {"memory-bandwidth", 0, 0, G_OPTION_ARG_STRING, &options->memory_bandwidth,
         "Of each rank, such as 10GBps (default: memory takes no time)", "B"},
        {"overlap", 0, 0, G_OPTION_ARG_NONE, &options->overlap,
         "Compute what needs nothing remote while messages travel", NULL},
        {"hostfile", 0, 0, G_OPTION_ARG_FILENAME, &options->hostfile,
         "Place the ranks: a 'host' or 'host:count' per line", "FILE"},
        {"cfg", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->settings, "Pass a setting to SimGrid", "KEY:VALUE"},
        {"protocol", 0, 0, G_OPTION_ARG_STRING, &options->protocol,
         "auto (default), step, or step-full to send every write to every rank", "P"},
        {"regions", 0, 0, G_OPTION_ARG_STRING, &options->regions,
         "exact (default), or box to widen each chunk's regions", "R"},
        {"opt", 0, 0, G_OPTION_ARG_STRING, &options->opt,
         "commopt's passes: all (default), none, or a list such as fuse,hoist", "LIST"},
        {"no-values", 0, 0, G_OPTION_ARG_NONE, &options->no_values,
         "Leave out all array data but what subscripts and conditions need", NULL},
        {"trips", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->trips,
         "With --no-values: the trips of a loop that ends on computed data", "LINE=N"},
        {"no-verify", 0, 0, G_OPTION_ARG_NONE, &options->no_verify, "Make no checks", NULL},
        {"inject", 0, 0, G_OPTION_ARG_STRING, &options->inject,
         "Break the runtime on purpose, as with drop-message; an unknown name lists them", "FAULT"},
        {"jitter", 0, 0, G_OPTION_ARG_STRING, &options->jitter, "Perturb the ranks' speeds and the messages' timing",
         "SEED"},
        {"dump", 0, 0, G_OPTION_ARG_FILENAME, &options->dump, "Write each variable's final value as DIR/NAME.npy",
         "DIR"},
    };
    return g_array_append_vals(g_array_new(TRUE, TRUE, sizeof(GOptionEntry)), entries, G_N_ELEMENTS(entries));
}

void run_options_add(RunOptions *options, const char *const *names, GOptionContext *context)
{
    g_autoptr(GArray) entries = run_options_entries(options);
    for (guint i = entries->len; names != NULL && i-- > 0;)
        if (!g_strv_contains(names, g_array_index(entries, GOptionEntry, i).long_name))
            g_array_remove_index(entries, i);
    g_option_context_add_main_entries(context, (const GOptionEntry *)entries->data, NULL);
}

/* GLib would read these as groups of flags. */
static GStrv separate_short_options(char **arguments)
{
    g_autoptr(GStrvBuilder) separate = g_strv_builder_new();
    for (; *arguments != NULL; arguments++) {
        const char *argument = *arguments;
        if (strlen(argument) > 2 && argument[0] == '-' && strchr("nDpj", argument[1]) != NULL)
            g_strv_builder_add_many(separate, (const char[]){'-', argument[1], '\0'}, argument + 2, NULL);
        else
            g_strv_builder_add(separate, argument);
    }
    return g_strv_builder_end(separate);
}

/* GLib would take "--no-verify=false" for "--no-verify". */
bool run_options_parse(GOptionContext *context, char **given, const char *flags, GError **error)
{
    g_autofree char *with_value = g_strdup_printf("^--(%s)=", flags);
    g_auto(GStrv) arguments = separate_short_options(given);
    for (char **argument = arguments; *argument != NULL; argument++) {
        if (g_regex_match_simple(with_value, *argument, G_REGEX_RAW, 0)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%.*s takes no value; give it or leave it out",
                        (int)strcspn(*argument, "="), *argument);
            return false;
        }
    }
    return g_option_context_parse_strv(context, &arguments, error);
}

static bool read_count(const char *option, const char *text, int *count, GError **error)
{
    guint64 value = 0;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 1, CLUSTER_MAX_RANKS, &value, NULL)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s takes a whole number from 1 to %d, not '%s'", option,
                    CLUSTER_MAX_RANKS, text);
        return false;
    }
    *count = (int)value;
    return true;
}

static bool read_passes(const char *text, unsigned *passes, GError **error)
{
    *passes = text == NULL || strcmp(text, "all") == 0 ? ALL_PASSES : 0;
    if (*passes != 0 || strcmp(text, "none") == 0)
        return true;
    g_auto(GStrv) names = g_strsplit_set(*text != '\0' ? text : ",", ",+", -1);
    for (char **name = names; *name != NULL; name++) {
        unsigned pass = 0;
        if (!cli_read_choice("--opt takes all, none, or a list in which each name is", g_strstrip(*name), pass_names,
                             &pass, error))
            return false;
        *passes |= 1U << pass;
    }
    return true;
}

/* In SimGrid's units. */
static bool read_bandwidth(const char *text, double *bytes_a_second, GError **error)
{
    static const char prefixes[] = "kMGTPE";
    char *unit = NULL;
    *bytes_a_second = text != NULL ? g_ascii_strtod(text, &unit) : 0;
    if (text == NULL)
        return true;
    if (!(*bytes_a_second > 0 && *bytes_a_second < 1e30) ||
        !g_regex_match_simple("^([kMGTPE]?|[KMGTPE]i)[Bb]ps$", unit, G_REGEX_DOLLAR_ENDONLY, 0)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "--memory-bandwidth takes a positive number with a unit, such as 10GBps, not '%s'", text);
        return false;
    }
    const char *prefix = strchr(prefixes, *unit == 'K' ? 'k' : *unit);
    *bytes_a_second *= pow(unit[1] == 'i' ? 1024 : 1000, prefix != NULL ? (double)(prefix - prefixes + 1) : 0);
    *bytes_a_second /= g_str_has_suffix(unit, "bps") ? 8 : 1;
    return true;
}

static bool read_jitter(const char *text, Cluster *cluster, GError **error)
{
    guint64 seed = 0;
    cluster->jitters = text != NULL;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &seed, NULL)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--jitter takes a whole number from 0 to %u, not '%s'",
                    G_MAXUINT32, text);
        return false;
    }
    cluster->jitter_seed = (guint32)seed;
    return true;
}

bool run_options_to_request(const RunOptions *options, RunRequest *request, GError **error)
{
    *request = (RunRequest){.definitions = (const char *const *)options->definitions,
                            .cluster = {.platform = options->platform,
                                        .bandwidth = options->bandwidth,
                                        .latency = options->latency,
                                        .speed = options->speed,
                                        .hostfile = options->hostfile,
                                        .settings = (const char *const *)options->settings},
                            .without_values = options->no_values,
                            .overlaps = options->overlap,
                            .unchecked = options->no_verify,
                            .dump_folder = options->dump};
    if (options->no_values ? options->dump != NULL : options->trips != NULL) {
        g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                            options->no_values ? "--dump needs values, so it can't go with --no-values"
                                               : "--trips goes with --no-values; with values, the data decide");
        return false;
    }
    return read_count("-n", options->ranks, &request->cluster.ranks, error) &&
           read_count("--cores", options->cores, &request->cluster.cores, error) &&
           cli_read_choice("--protocol takes", options->protocol, protocol_names, &request->protocol, error) &&
           cli_read_choice("--regions takes", options->regions, region_mode_names, &request->regions, error) &&
           read_passes(options->opt, &request->passes, error) &&
           cli_read_choice("--inject takes", options->inject, injection_names, &request->injection, error) &&
           read_jitter(options->jitter, &request->cluster, error) &&
           read_bandwidth(options->memory_bandwidth, &request->memory_bandwidth, error);
}

Scenario *run_options_load(const RunOptions *options, const char *path, GError **error)
{
    g_autoptr(GArray) fixed = g_array_new(FALSE, FALSE, sizeof(FixedTrips));
    for (char **given = options->trips; given != NULL && *given != NULL; given++) {
        g_auto(GStrv) parts = g_strsplit(*given, "=", 2);
        gint64 line = 0;
        gint64 trips = 0;
        if (g_strv_length(parts) != 2 || !g_ascii_string_to_signed(parts[0], 10, 1, G_MAXINT, &line, NULL) ||
            !g_ascii_string_to_signed(parts[1], 10, 0, G_MAXINT, &trips, NULL)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--trips takes LINE=N, such as 7=100, not '%s'",
                        *given);
            return NULL;
        }
        g_array_append_vals(fixed, &(FixedTrips){.line = (int)line, .trips = trips}, 1);
    }
    return scenario_load(path, fixed, error);
}
