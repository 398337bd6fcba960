#include "sim/launch/smpi_launch.h"

#include "sim/launch/isolate.h"
#include "sim/launch/jitter.h"
#include "sim/launch/message_time.h"
#include "sim/launch/placement.h"
#include "sim/launch/platform.h"
#include "sim/launch/settings.h"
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

/* SimGrid hands a rank no pointer of ours. */
static struct {
    Host host;
    RankMain rank_main;
    gpointer data;
    sg_bar_t meeting;
    int finished;
    double speed; /* of every core, in place of the platform's; or 0 */
    bool jitters;
    const char *platform;
    GHashTable *started_hosts;
} launch;

double smpi_launch_clock(void)
{
    return simgrid_get_clock();
}

CostModel *smpi_launch_costs(void)
{
    return launch.host.cost;
}

static double own_speed(void)
{
    return launch.speed > 0 ? launch.speed : sg_host_get_speed(sg_host_self());
}

/* SimGrid's C interface can't change a host's speed, so the flops are changed instead. */
static void compute(double flops)
{
    const double scaled = launch.speed > 0 ? flops * (sg_host_get_speed(sg_host_self()) / launch.speed) : flops;
    (launch.jitters ? jitter_compute : smpi_execute_flops)(scaled);
}

static void meet(void)
{
    sg_barrier_wait(launch.meeting);
}

static _Noreturn void end_for_failed_host(sg_host_t host)
{
    isolate_finish(NULL, g_error_new(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT,
                                     "host '%s' of platform '%s' fails before its rank finishes",
                                     sg_host_get_name(host), launch.platform));
}

static void note_host_failure(int failed, void *host)
{
    if (failed && !sg_host_is_on(host))
        end_for_failed_host(host);
}

/* By the profiling names, since a compiled program is given functions that do nothing under the usual ones. */
static void run_rank(int argc, char **argv)
{
    g_hash_table_add(launch.started_hosts, sg_host_self());
    sg_actor_on_exit(note_host_failure, sg_host_self());
    PMPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    launch.rank_main(rank, &launch.host, launch.data);
    PMPI_Finalize();
    launch.finished++;
}

static bool start_engine(const Cluster *cluster, const PlatformOutline *outline, GError **error)
{
    g_autoptr(GPtrArray) arguments = settings_as_arguments(cluster, outline, error);
    if (arguments == NULL)
        return false;
    g_ptr_array_insert(arguments, 0, g_strdup("regsim"));
    g_ptr_array_insert(arguments, 1, g_strdup(SIMGRID_LOG_OPTION));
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

/* Where the files that a platform names, such as a host's availability, are looked for. Each setting adds a folder. */
static void set_search_path(const Cluster *cluster, const PlatformOutline *outline)
{
    g_autofree char *folder = g_path_get_dirname(cluster->options->platform);
    sg_cfg_set_string("path", folder);
    for (guint i = 0; i < outline->settings->len; i++) {
        const char *setting = g_array_index(outline->settings, FileSetting, i).text;
        if (g_str_has_prefix(setting, "path:"))
            sg_cfg_set_string("path", setting + strlen("path:"));
    }
}

static void load_platform(const Cluster *cluster, const PlatformOutline *outline, const char *xml)
{
    set_search_path(cluster, outline);
    isolate_blame(REGSIM_ERROR_USAGE, "SimGrid refuses platform '%s'%s", cluster->options->platform,
                  cluster->options->settings != NULL ? " with these --cfg settings" : "");
    g_autofree char *library = g_canonicalize_filename(cluster->options->platform, NULL);
    if (platform_is_compiled(cluster->options->platform))
        simgrid_load_platform(library);
    else
        load_from_memory(simgrid_load_platform, xml);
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
    g_autofree char *xml = platform_xml(cluster->options, error);
    g_autoptr(PlatformOutline) outline =
        xml != NULL ? platform_outline_read(cluster->options->platform, xml, error) : NULL;
    if (outline == NULL || !start_engine(cluster, outline, error))
        return false;
    load_platform(cluster, outline, xml);
    g_autoptr(GPtrArray) hosts = place_ranks(cluster, warnings, error);
    if (hosts == NULL || !check_platform_soundness(cluster, outline, hosts, error))
        return false;
    if (outline->settings->len == 0)
        isolate_blame(REGSIM_ERROR_USAGE, "SimGrid refuses a --cfg setting");
    SMPI_init();
    if (outline->settings->len == 0 && cluster->options->settings == NULL)
        isolate_blame(REGSIM_ERROR_NO_VERDICT, "SimGrid can't start %u ranks", hosts->len);
    deploy(hosts);
    if (cluster->options->given.jitter)
        jitter_start(cluster->options->jitter, hosts);
    const bool has_usual_factors = cluster->options->network != NETWORK_LINEAR &&
                                   settings_include(cluster, outline, "network/model:(SMPI|IB)") &&
                                   !settings_choose(cluster, outline, "smpi/lat-factor:");
    message_time_start(hosts, has_usual_factors, cluster->options->overhead);
    const Nodes *nodes = nodes_new(hosts);
    const Core core = {.now = smpi_launch_clock,
                       .compute = compute,
                       .speed = own_speed,
                       .detached_below = (size_t)sg_cfg_get_int("smpi/send-is-detached-thresh")};
    launch.speed = platform_is_built_in(cluster->options->platform) ? 0 : cluster->options->speed;
    launch.jitters = cluster->options->given.jitter;
    launch.host = (Host){.now = smpi_launch_clock,
                         .cost = cost_model_new(cluster->options, nodes->node_of, core),
                         .meet = meet,
                         .nowhere = cluster->options->without_values ? map_nowhere() : NULL,
                         .nodes = nodes,
                         .offload = switches_offload,
                         .message_time = message_time_estimate,
                         .has_chosen_allreduce = settings_choose(cluster, outline, "smpi/(allreduce|coll-selector):")};
    switches_start((int)launch.host.nodes->leaders->len);
    launch.rank_main = rank_main;
    launch.data = data;
    launch.platform = cluster->options->platform;
    launch.started_hosts = g_hash_table_new(NULL, NULL);
    launch.meeting = sg_barrier_init(hosts->len);

    isolate_blame(REGSIM_ERROR_NO_VERDICT, "the simulation on platform '%s' stopped", cluster->options->platform);
    if (cluster->shares_output)
        hand_over_output(cluster);
    simgrid_run();
    /* SimGrid ends normally however many ranks it had to kill. */
    *deadlocked = launch.finished < cluster->options->ranks;
    for (guint rank = 0; rank < hosts->len; rank++)
        if (!g_hash_table_contains(launch.started_hosts, hosts->pdata[rank]))
            end_for_failed_host(hosts->pdata[rank]);
    return true;
}
