#include "sim/launch/smpi_launch.h"

#include "sim/launch/isolate.h"
#include "sim/launch/jitter.h"
#include "sim/launch/placement.h"
#include "sim/launch/simgrid_log.h"
#include "sim/launch/soundness.h"
#include "sim/launch/switches.h"

#include <mpi.h>
#include <simgrid/actor.h>
#include <simgrid/barrier.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include <xbt/config.h>
#include <xbt/log.h>

#define INSTANCE "regsim"

static const char *const default_settings[] = {
    "network/model:SMPI",
    "surf/precision:1e-9",
    "smpi/simulate-computation:no", /* only flops count, so that times repeat exactly */
    "smpi/host-speed:1Gf",
    "smpi/send-is-detached-thresh:0", /* detached sends share a list with linear removal */
    "smpi/shared-malloc:local",
    "smpi/allreduce:rdb",
    "smpi/bcast:binomial_tree",
    "smpi/barrier:ompi_recursivedoubling", /* the default is linear */
    "smpi/alltoall:bruck",                 /* log P rounds, where the default takes P messages a rank */
#ifdef __SANITIZE_ADDRESS__
    "contexts/factory:thread",
    "contexts/stack-size:8192",
#else
    "contexts/stack-size:2048", /* KiB; isl runs on it too, but only touched pages cost */
#endif
};

/* SimGrid hands a rank no pointer of ours. */
static struct {
    Host host;
    RankMain rank_main;
    gpointer data;
    sg_bar_t meeting;
    int finished;
    const char *failed_host;
} launch;

double smpi_launch_clock(void)
{
    return simgrid_get_clock();
}

static double own_speed(void)
{
    return sg_host_get_speed(sg_host_self());
}

static void meet(void)
{
    sg_barrier_wait(launch.meeting);
}

static void note_host_failure(int failed, void *host)
{
    if (failed && !sg_host_is_on(host))
        launch.failed_host = sg_host_get_name(host);
}

/* By the profiling names, since a compiled program is given functions that do nothing under the usual ones. */
static void run_rank(int argc, char **argv)
{
    sg_actor_on_exit(note_host_failure, sg_host_self());
    PMPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    launch.rank_main(rank, &launch.host, launch.data);
    PMPI_Finalize();
    launch.finished++;
}

static bool check_setting(const char *setting, GError **error)
{
    /* Ranks share one planner and one checker, so they must run in turn and see the same globals. */
    if (g_regex_match_simple("contexts/nthreads|privatiz|model-check|shared-malloc", setting, 0, 0))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--cfg %s: regsim's ranks can't run that way", setting);
    else if (!g_regex_match_simple("^[^:]+:.", setting, 0, 0))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--cfg takes KEY:VALUE, not '%s'", setting);
    else
        return true;
    return false;
}

static bool start_engine(const Cluster *cluster, GError **error)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(arguments, g_strdup("regsim"));
    g_ptr_array_add(arguments, g_strdup(SIMGRID_LOG_OPTION));
    for (size_t i = 0; i < G_N_ELEMENTS(default_settings); i++)
        g_ptr_array_add(arguments, g_strconcat("--cfg=", default_settings[i], NULL));
    if (cluster->runs_program)
        g_ptr_array_add(arguments, g_strdup("--cfg=contexts/stack-size:65536"));
    for (const char *const *setting = cluster->settings; setting != NULL && *setting != NULL; setting++) {
        if (!check_setting(*setting, error))
            return false;
        g_ptr_array_add(arguments, g_strconcat("--cfg=", *setting, NULL));
    }
    int argc = (int)arguments->len;
    g_ptr_array_add(arguments, NULL);
    g_autofree char **argv = g_memdup2(arguments->pdata, arguments->len * sizeof(char *));
    isolate_blame(REGSIM_ERROR_USAGE, "SimGrid refuses a --cfg setting");
    smpi_init_options();
    simgrid_init(&argc, argv);
    return true;
}

static void load_from_memory(void (*load)(const char *path), const char *xml)
{
    const int file = memfd_create("regsim-xml", MFD_CLOEXEC);
    dprintf(file, "%s", xml);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    load(path);
    close(file);
}

static bool load_platform(const Cluster *cluster, GError **error)
{
    g_autofree char *xml = cluster_platform_xml(cluster, error);
    if (xml == NULL)
        return false;
    if (strstr(xml, "<platform") != NULL && strstr(xml, "<!DOCTYPE") == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "platform '%s' lacks the line " DOCTYPE,
                    cluster->platform);
        return false;
    }
    /* Where the files that it names, such as a host's availability, are looked for. */
    g_autofree char *folder = g_path_get_dirname(cluster->platform);
    sg_cfg_set_string("path", folder);
    isolate_blame(REGSIM_ERROR_USAGE, "SimGrid refuses platform '%s'%s", cluster->platform,
                  cluster->settings != NULL ? " with these --cfg settings" : "");
    load_from_memory(simgrid_load_platform, xml);
    return true;
}

static void deploy(const GPtrArray *hosts)
{
    g_autoptr(GString) xml = g_string_new("<?xml version='1.0'?>\n" DOCTYPE "\n"
                                          "<platform version='4.1'>\n");
    for (guint rank = 0; rank < hosts->len; rank++) {
        g_autofree char *actor = g_markup_printf_escaped("<actor host='%s' function='" INSTANCE "'>"
                                                         "<prop id='instance_id' value='" INSTANCE "'/>"
                                                         "<prop id='rank' value='%u'/></actor>\n",
                                                         sg_host_get_name(hosts->pdata[rank]), rank);
        g_string_append(xml, actor);
    }
    g_string_append(xml, "</platform>\n");
    SMPI_app_instance_register(INSTANCE, run_rank, (int)hosts->len);
    load_from_memory(simgrid_load_deployment, xml->str);
}

/* SMPI copies no message from memory that it has shared out. Its own backing is swapped for pages that cost nothing. */
static char *map_nowhere(void)
{
    const size_t size = (size_t)2 << 30;
    return mmap(SMPI_SHARED_MALLOC(size), size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

/* SimGrid's own messages go on to where standard error has gone so far. */
static void hand_over_output(const Cluster *cluster)
{
    g_autofree char *appender = g_strdup_printf("root.app:file:/proc/self/fd/%d", STDERR_FILENO);
    xbt_log_control_set(appender);
    (void)fflush(NULL);
    dup2(cluster->output, STDOUT_FILENO);
    dup2(cluster->errors, STDERR_FILENO);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
}

bool smpi_launch(const Cluster *cluster, RankMain rank_main, gpointer data, GPtrArray *warnings, bool *deadlocked,
                 GError **error)
{
    if (!start_engine(cluster, error) || !load_platform(cluster, error))
        return false;
    g_autoptr(GPtrArray) hosts = place_ranks(cluster, warnings, error);
    if (hosts == NULL)
        return false;
    isolate_blame(REGSIM_ERROR_USAGE, "SimGrid refuses a --cfg setting");
    SMPI_init();
    deploy(hosts);
    if (!check_platform_soundness(cluster, hosts, error))
        return false;
    if (cluster->jitters)
        jitter_start(cluster->jitter_seed, hosts);
    launch.host = (Host){smpi_launch_clock,
                         cluster->jitters ? jitter_compute : smpi_execute_flops,
                         own_speed,
                         meet,
                         cluster->sends_without_values ? map_nowhere() : NULL,
                         nodes_new(hosts),
                         switches_offload};
    switches_start((int)launch.host.nodes->leaders->len);
    launch.rank_main = rank_main;
    launch.data = data;
    launch.meeting = sg_barrier_init(hosts->len);

    isolate_blame(REGSIM_ERROR_NO_VERDICT, "the simulation on platform '%s' stopped", cluster->platform);
    if (cluster->shares_output)
        hand_over_output(cluster);
    simgrid_run();
    /* SimGrid ends normally however many ranks it had to kill. */
    *deadlocked = launch.finished < cluster->ranks;
    if (*deadlocked && launch.failed_host != NULL)
        isolate_finish(NULL, g_error_new(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT,
                                         "host '%s' of platform '%s' fails before its rank finishes",
                                         launch.failed_host, cluster->platform));
    return true;
}
