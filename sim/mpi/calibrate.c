/* regsim-mpi calibrate */
#include "model/options/options.h"
#include "sim/files/output_file.h"
#include "sim/mpi/calibrated_platform.h"
#include "sim/mpi/commands.h"
#include "sim/report/words.h"

#include <string.h>

enum { USUAL_HOSTS = 1024, USUAL_SECONDS = 15, MOST_SECONDS = 3600, FEWEST_TRUSTED_ROUNDS = 9 };

/* Beyond this, another calibration would give other predictions. */
#define MOST_TRUSTED_SPREAD 0.15
#define MOST_TRUSTED_SHARE_OFF_CORE 0.1

static char *words_operations(double a_second)
{
    return g_strdup_printf("%.3g billion operations a second", a_second / 1e9);
}

static double mean_spread(const Measurement *measurements, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += measurements[i].spread;
    return sum / count;
}

/* `scattered` names the figures whose spread is too large. */
static void warn_of_noise(const Sampling *sampling, const char *scattered)
{
    g_autofree char *cause = NULL;
    if (sampling->share_off_core > MOST_TRUSTED_SHARE_OFF_CORE)
        cause = g_strdup_printf("a rank was kept off its core for %.0f%% of the time", 100 * sampling->share_off_core);
    else if (*scattered != '\0')
        cause = g_strdup_printf("the spread is above %.0f%% for %s", 100 * MOST_TRUSTED_SPREAD, scattered);
    g_autofree char *warning = g_strconcat("the machine is too noisy to trust these figures: ", cause, NULL);
    if (cause != NULL)
        cli_say("warning", warning);
    else if (sampling->rounds < FEWEST_TRUSTED_ROUNDS)
        cli_say("warning", "so few rounds can't tell how noisy the machine is; give more --seconds");
}

static void report(const Calibration *found)
{
    enum { FEW = 4 };
    const RouteFigures *network = &found->network;
    const struct {
        const char *name;
        char *(*words)(double value);
        Measurement measured;
    } figures[] = {
        {"speed", words_operations, found->speed},
        {"memory bandwidth", words_rate, found->memory_bandwidth},
        {"host's memory bandwidth", words_rate, found->host_memory_bandwidth},
        {"pack bandwidth", words_rate, found->pack_bandwidth},
        {"overhead", words_seconds, found->overhead},
        {"latency", words_seconds, {network->latency, mean_spread(network->exchanges, FEW)}},
        {"bandwidth", words_rate, {network->bandwidth, mean_spread(network->exchanges + MESSAGE_SIZES - FEW, FEW)}},
    };
    g_autoptr(GString) noisy = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autofree char *value = figures[i].words(figures[i].measured.median);
        g_autofree char *line =
            g_strdup_printf("%s %s, spread %.0f%%", figures[i].name, value, 100 * figures[i].measured.spread);
        cli_say("measured", line);
        if (figures[i].measured.spread > MOST_TRUSTED_SPREAD)
            g_string_append_printf(noisy, "%s%s", noisy->len > 0 ? ", " : "", figures[i].name);
    }
    g_autofree char *cache = words_bytes((double)found->cache), *eager = words_number((json_int_t)found->eager);
    g_autofree char *rest =
        g_strdup_printf("cache %s, eager below %s bytes; rounds: %d", cache, eager, found->sampling.rounds);
    cli_say("measured", rest);

    warn_of_noise(&found->sampling, noisy->str);
    if (!found->spans_hosts)
        cli_say("note", "all ranks share a host, so the platform's links have the figures of its shared memory");
}

static int calibrate(const char *path, int hosts, double seconds)
{
    const Calibration found = calibration_measure(seconds);
    if (own_rank() != 0)
        return 0;
    report(&found);
    g_autofree char *platform = calibrated_platform(&found, hosts);
    g_autoptr(GError) error = NULL;
    if (path == NULL)
        return cli_print_result(platform, 0);
    return output_write("-o", path, platform, strlen(platform), &error) ? 0 : cli_fail(error);
}

static const char *find_problem(bool has_operands, int hosts, double seconds)
{
    if (rank_count() < 2)
        return "it takes two ranks: mpirun -n 2 regsim-mpi calibrate";
    if (has_operands)
        return "the platform's file is named with -o";
    if (hosts < 1 || hosts > CLUSTER_MAX_RANKS)
        return "--hosts takes a whole number from 1 to 16384";
    return seconds >= 0 && seconds <= MOST_SECONDS ? NULL : "--seconds takes a number from 0 to 3600";
}

int command_calibrate(char **arguments)
{
    g_autofree char *path = NULL;
    g_auto(GStrv) rest = NULL;
    int hosts = USUAL_HOSTS;
    double seconds = USUAL_SECONDS;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write the platform here (default: standard output)", "FILE"},
        {"hosts", 0, 0, G_OPTION_ARG_INT, &hosts, "Hosts in the platform (default 1024)", "N"},
        {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Measure for about this long (default 15)", "S"},
        {G_OPTION_REMAINING, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        {0},
    };
    g_set_prgname("regsim-mpi calibrate");
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context,
                                 "Measures the cores, their memory and the network, and writes a SimGrid platform.");
    g_autoptr(GError) error = NULL;
    if (command_line_parse_entries(context, entries, arguments, &error)) {
        const char *problem = find_problem(rest != NULL, hosts, seconds);
        if (problem != NULL)
            g_set_error_literal(&error, REGSIM_ERROR, REGSIM_ERROR_USAGE, problem);
        else if (own_rank() == 0)
            output_check("-o", path, &error);
    }
    const int status = agree_on_failure(error);
    return status != 0 ? status : calibrate(path, hosts, seconds);
}
