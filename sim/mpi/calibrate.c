/* regsim-mpi calibrate */
#include "sim/files/output_file.h"
#include "sim/launch/cluster.h"
#include "sim/mpi/commands.h"
#include "sim/report/words.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_BYTES = 8, LARGE_BYTES = 4 << 20, BATCHES = 21, USUAL_HOSTS = 1024 };

/* SimGrid's own factors stand for a TCP network, and would be laid over what was measured. */
#define PLATFORM                                                                                          \
    "<?xml version='1.0'?>\n" DOCTYPE "\n"                                                                \
    "<platform version='4.1'>\n"                                                                          \
    "  <config>\n"                                                                                        \
    "    <prop id='smpi/lat-factor' value='0:1'/>\n"                                                      \
    "    <prop id='smpi/bw-factor' value='0:1'/>\n"                                                       \
    "    <prop id='network/TCP-gamma' value='1e30'/>\n"                                                   \
    "    <prop id='network/crosstraffic' value='0'/>\n"                                                   \
    "  </config>\n"                                                                                       \
    "  <!-- A route has two links, so each has half the latency. The hosts' speed is not measured. -->\n" \
    "  <cluster id='cluster' prefix='node-' suffix='' radical='0-%d' speed='10Gf'\n"                      \
    "           bw='%.4gBps' lat='%.4gs' sharing_policy='SPLITDUPLEX'/>\n"                                \
    "</platform>\n"

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Half a round trip between the first and the last rank: the median over batches. */
static double one_way_seconds(char *buffer, int bytes, int trips)
{
    const bool starts = own_rank() == 0;
    const int peer = starts ? rank_count() - 1 : 0;
    double seconds[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = MPI_Wtime();
        for (int turn = 0; turn < 2 * trips; turn++) {
            if ((turn % 2 == 0) == starts)
                MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(buffer, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        seconds[batch] = (MPI_Wtime() - start) / (2 * trips);
    }
    qsort(seconds, BATCHES, sizeof *seconds, compare_times);
    return seconds[BATCHES / 2];
}

static int calibrate(const char *path, int hosts)
{
    if (own_rank() != 0 && own_rank() != rank_count() - 1)
        return 0;
    g_autofree char *buffer = memset(g_malloc(LARGE_BYTES), 1, LARGE_BYTES);
    const double latency = one_way_seconds(buffer, SMALL_BYTES, 50);
    const double large = one_way_seconds(buffer, LARGE_BYTES, 2);
    if (own_rank() != 0)
        return 0;
    if (large <= latency) {
        cli_say("no verdict", "a large message took no longer than a small one; the machine is too busy to measure");
        return EXIT_NO_VERDICT;
    }
    const double bandwidth = LARGE_BYTES / (large - latency);
    g_autofree char *platform = g_strdup_printf(PLATFORM, hosts - 1, bandwidth, latency / 2);
    g_autofree char *time = words_seconds(latency);
    g_autofree char *rate = words_bytes(bandwidth);
    g_autofree char *summary = g_strdup_printf("latency %s, bandwidth %s/s", time, rate);
    cli_say("measured", summary);
    g_autoptr(GError) error = NULL;
    if (path == NULL)
        return cli_print_result(platform, 0);
    return output_write("-o", path, platform, strlen(platform), &error) ? 0 : cli_fail(error);
}

int command_calibrate(char **arguments)
{
    g_autofree char *path = NULL;
    g_auto(GStrv) rest = NULL;
    int hosts = USUAL_HOSTS;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write the platform here (default: standard output)", "FILE"},
        {"hosts", 0, 0, G_OPTION_ARG_INT, &hosts, "Hosts in the platform (default 1024)", "N"},
        {G_OPTION_REMAINING, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, NULL},
        {0},
    };
    g_set_prgname("regsim-mpi calibrate");
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(
        context, "Measures latency and bandwidth between the first and the last rank, and writes a SimGrid platform.");
    g_autoptr(GError) error = NULL;
    if (command_line_parse_entries(context, entries, arguments, &error)) {
        const char *problem = rank_count() < 2 ? "it takes two ranks: mpirun -n 2 regsim-mpi calibrate"
                              : rest != NULL   ? "the platform's file is named with -o"
                              : hosts < 1 || hosts > CLUSTER_MAX_RANKS ? "--hosts takes a whole number from 1 to 16384"
                                                                       : NULL;
        if (problem != NULL)
            g_set_error_literal(&error, REGSIM_ERROR, REGSIM_ERROR_USAGE, problem);
        else if (own_rank() == 0)
            output_check("-o", path, &error);
    }
    const int status = agree_on_failure(error);
    return status != 0 ? status : calibrate(path, hosts);
}
