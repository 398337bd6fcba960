#include "sim/launch/settings.h"

#include <string.h>

typedef struct {
    const char *key, *value;
    const char *yields_to; /* NULL, or a pattern for other keys that this default would defeat */
} DefaultSetting;

static const DefaultSetting default_settings[] = {
    {.key = "network/model", .value = "SMPI"},
    {.key = "surf/precision", .value = "1e-9", .yields_to = "precision/timing"},
    /* Only flops count, so that times repeat exactly. */
    {.key = "smpi/simulate-computation", .value = "no"},
    {.key = "smpi/host-speed", .value = "1Gf"},
    /* Detached sends share a list with linear removal. But eager sends and these two overheads need them. */
    {.key = "smpi/send-is-detached-thresh", .value = "0", .yields_to = "smpi/(async-small-thresh|os|or)"},
    {.key = "smpi/shared-malloc", .value = "local"},
    /* SimGrid's own choices take P steps where these take log P. */
    {.key = "smpi/allreduce", .value = "rdb", .yields_to = "smpi/coll-selector"},
    {.key = "smpi/bcast", .value = "binomial_tree", .yields_to = "smpi/coll-selector"},
    {.key = "smpi/barrier", .value = "ompi_recursivedoubling", .yields_to = "smpi/coll-selector"},
    {.key = "smpi/alltoall", .value = "bruck", .yields_to = "smpi/coll-selector"},
#ifdef __SANITIZE_ADDRESS__
    {.key = "contexts/factory", .value = "thread"},
#endif
};

/* isl runs on a rank's stack too, but only touched pages cost. */
static const char *stack_kib(const Cluster *cluster)
{
#ifdef __SANITIZE_ADDRESS__
    return cluster->runs_program ? "65536" : "8192";
#else
    return cluster->runs_program ? "65536" : "2048";
#endif
}

/* SimGrid takes several settings in one text, parted by commas or spaces. */
static bool has_setting(const char *text, const char *pattern)
{
    g_autofree char *anchored = g_strdup_printf("(^|[\\s,])(%s)", pattern);
    return g_regex_match_simple(anchored, text, G_REGEX_RAW, 0);
}

/* Ranks share one planner and one checker, so they must run in turn and see the same globals. */
static bool is_refused(const char *text)
{
#define UNLESS(values) ":(?!(?i:" values ")([\\s,]|$))"
    return has_setting(text, "contexts/nthreads" UNLESS("1")) ||
           has_setting(text, "smpi/privatization" UNLESS("no|0|off")) ||
           has_setting(text, "smpi/shared-malloc" UNLESS("local")) ||
           has_setting(text, "smpi/auto-shared-malloc-thresh" UNLESS("0")) || has_setting(text, "model-check");
#undef UNLESS
}

/* What the user asked for, in one text. */
static char *given_settings(const Cluster *cluster, const PlatformOutline *outline, GError **error)
{
    g_autoptr(GString) given = g_string_new(NULL);
    for (const char *const *setting = cluster->options->settings; setting != NULL && *setting != NULL; setting++) {
        if (is_refused(*setting)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--cfg %s: regsim's ranks can't run that way",
                        *setting);
            return NULL;
        }
        if (!g_regex_match_simple("^[^:]+:.", *setting, G_REGEX_RAW, 0)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--cfg takes KEY:VALUE, not '%s'", *setting);
            return NULL;
        }
        g_string_append_printf(given, "%s ", *setting);
    }
    g_autofree char *command_line = g_strdup(given->str);
    for (guint i = 0; i < outline->settings->len; i++) {
        const FileSetting *setting = &g_array_index(outline->settings, FileSetting, i);
        g_autofree char *key = g_regex_escape_string(setting->text, (int)strcspn(setting->text, ":") + 1);
        if (is_refused(setting->text) && !has_setting(command_line, key)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE,
                        "%s:%d: error: <config> sets %s: regsim's ranks can't run that way", cluster->options->platform,
                        setting->line, setting->text);
            return NULL;
        }
        g_string_append_printf(given, "%s ", setting->text);
    }
    return g_strdup(given->str);
}

static void add_default(GPtrArray *arguments, const char *given, const DefaultSetting *setting)
{
    g_autofree char *rivals =
        g_strdup_printf("(%s|%s):", setting->key, setting->yields_to != NULL ? setting->yields_to : setting->key);
    if (!has_setting(given, rivals))
        g_ptr_array_add(arguments, g_strdup_printf("--cfg=%s:%s", setting->key, setting->value));
}

/* "KEY:VALUE" for the options that are SimGrid's to carry out. */
static GPtrArray *settings_of_options(const RunOptions *options)
{
    static const char *const networks[][7] = {
        [NETWORK_SMPI] = {"network/model:SMPI", "network/TCP-gamma:4194304", "network/crosstraffic:1"},
        [NETWORK_LINEAR] = {"network/model:CM02", "network/TCP-gamma:0", "network/crosstraffic:0",
                            "network/latency-factor:1", "network/bandwidth-factor:1", "network/weight-S:0"},
        [NETWORK_OTHER] = {NULL}};
    GPtrArray *settings = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *setting = networks[options->network]; options->given.network && *setting != NULL; setting++)
        g_ptr_array_add(settings, g_strdup(*setting));
    static const char *const overheads[] = {"smpi/os", "smpi/ois", "smpi/or"};
    for (size_t i = 0; options->given.overhead && i < G_N_ELEMENTS(overheads); i++)
        g_ptr_array_add(settings, g_strdup_printf("%s:0:%.17g:0", overheads[i], options->overhead));
    static const char *const thresholds[] = {"smpi/async-small-thresh", "smpi/send-is-detached-thresh"};
    for (size_t i = 0; options->given.eager && i < G_N_ELEMENTS(thresholds); i++)
        g_ptr_array_add(settings, g_strdup_printf("%s:%zu", thresholds[i], MIN(options->eager, (size_t)G_MAXINT)));
    return settings;
}

static void take_value(const char *settings, const char *key, char **value)
{
    g_auto(GStrv) words = g_strsplit_set(settings, " \t\n,", -1);
    for (char **word = words; *word != NULL; word++) {
        if (g_str_has_prefix(*word, key) && (*word)[strlen(key)] == ':') {
            g_free(*value);
            *value = g_strdup(*word + strlen(key) + 1);
        }
    }
}

char *settings_value(const RunOptions *options, const PlatformOutline *outline, const char *key)
{
    char *value = NULL;
    for (guint i = 0; i < outline->settings->len; i++)
        take_value(g_array_index(outline->settings, FileSetting, i).text, key, &value);
    g_autoptr(GPtrArray) of_options = settings_of_options(options);
    for (guint i = 0; i < of_options->len; i++)
        take_value(of_options->pdata[i], key, &value);
    for (const char *const *setting = options->settings; setting != NULL && *setting != NULL; setting++)
        take_value(*setting, key, &value);
    return value;
}

GPtrArray *settings_as_arguments(const Cluster *cluster, const PlatformOutline *outline, GError **error)
{
    g_autofree char *given = given_settings(cluster, outline, error);
    if (given == NULL)
        return NULL;
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(default_settings); i++)
        add_default(arguments, given, &default_settings[i]);
    add_default(arguments, given, &(DefaultSetting){.key = "contexts/stack-size", .value = stack_kib(cluster)});
    g_autoptr(GPtrArray) of_options = settings_of_options(cluster->options);
    for (guint i = 0; i < of_options->len; i++)
        g_ptr_array_add(arguments, g_strconcat("--cfg=", of_options->pdata[i], NULL));
    for (const char *const *setting = cluster->options->settings; setting != NULL && *setting != NULL; setting++)
        g_ptr_array_add(arguments, g_strconcat("--cfg=", *setting, NULL));
    return arguments;
}

bool settings_include(const Cluster *cluster, const PlatformOutline *outline, const char *pattern)
{
    g_autoptr(GPtrArray) arguments = settings_as_arguments(cluster, outline, NULL);
    bool found = settings_choose(cluster, outline, pattern);
    for (guint i = 0; i < arguments->len; i++)
        found |= has_setting((const char *)arguments->pdata[i] + strlen("--cfg="), pattern);
    return found;
}

bool settings_choose(const Cluster *cluster, const PlatformOutline *outline, const char *pattern)
{
    g_autofree char *given = given_settings(cluster, outline, NULL);
    return has_setting(given, pattern);
}
