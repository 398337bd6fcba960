#include "sim/launch/platform.h"

#include "model/support/text_file.h"
#include "sim/launch/presets.h"

#include <math.h>
#include <string.h>

/* Returns the <cluster> attributes of a network for at least `*hosts`, and sets that to how many it has. */
typedef char *(*Topology)(int *hosts);

static int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

static int root_up(int value, int degree)
{
    int root = 1;
    while (pow(root, degree) < value)
        root++;
    return root;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other topologies round it up
static char *flat(G_GNUC_UNUSED int *hosts)
{
    return g_strdup("");
}

/* Two levels with full bisection bandwidth. */
static char *fat_tree(int *hosts)
{
    const int radix = root_up(*hosts, 2);
    const int leaves = divide_up(*hosts, radix);
    *hosts = radix * leaves;
    return g_strdup_printf("topology='FAT_TREE' topo_parameters='2;%d,%d;1,%d;1,1'", radix, leaves, radix);
}

/* Three dimensions, as near a cube as will do. SimGrid refuses rings of one host. */
static char *torus(int *hosts)
{
    const int x = MAX(2, root_up(*hosts, 3));
    const int y = MAX(2, root_up(divide_up(*hosts, x), 2));
    const int z = MAX(2, divide_up(*hosts, x * y));
    *hosts = x * y * z;
    return g_strdup_printf("topology='TORUS' topo_parameters='%d,%d,%d'", x, y, z);
}

/* SimGrid reaches group g through router g of a chassis, so a chassis needs as many routers as there are groups. */
static char *dragonfly(int *hosts)
{
    enum { CHASSIS = 2, HOSTS_PER_ROUTER = 4 };
    const int groups = root_up(divide_up(*hosts, CHASSIS * HOSTS_PER_ROUTER), 2);
    *hosts = groups * CHASSIS * groups * HOSTS_PER_ROUTER;
    return g_strdup_printf("topology='DRAGONFLY' topo_parameters='%d,4;%d,3;%d,1;%d'", groups, CHASSIS, groups,
                           HOSTS_PER_ROUTER);
}

static Topology find_topology(const char *name)
{
    static const struct {
        const char *name;
        Topology build;
    } topologies[] = {{"flat", flat}, {"fattree", fat_tree}, {"torus", torus}, {"dragonfly", dragonfly}};
    for (size_t i = 0; i < G_N_ELEMENTS(topologies); i++)
        if (strcmp(preset_topology(name), topologies[i].name) == 0)
            return topologies[i].build;
    return NULL;
}

bool platform_is_built_in(const char *platform)
{
    return find_topology(platform) != NULL;
}

bool platform_is_compiled(const char *platform)
{
    return g_str_has_suffix(platform, ".so") && g_file_test(platform, G_FILE_TEST_IS_REGULAR);
}

void platform_fill_in(RunOptions *options)
{
    if (!platform_is_built_in(options->platform))
        return;
    preset_fill_in(options);
    options->speed = options->given.speed ? options->speed : 10e9;
    options->bandwidth = options->given.bandwidth ? options->bandwidth : 12.5e9;
    options->latency = options->given.latency ? options->latency : 1e-6;
    options->cores = MAX(options->cores, 1);
}

static char *built_in_xml(RunOptions machine, Topology topology)
{
    platform_fill_in(&machine);
    int hosts = divide_up(machine.ranks, MIN(machine.cores, machine.ranks));
    g_autofree char *network = topology(&hosts);
    g_autofree char *attributes =
        g_strdup_printf("speed='%.17gf' bw='%.17gBps' lat='%.17gs'", machine.speed, machine.bandwidth, machine.latency);
    return g_strdup_printf("<?xml version='1.0'?>\n" DOCTYPE "\n"
                           "<platform version='4.1'><zone id='world' routing='Full'>\n"
                           "<cluster id='cluster' prefix='node-' suffix='' radical='0-%d' core='%d' %s %s\n"
                           "         loopback_bw='50GBps' loopback_lat='100ns'/>\n"
                           "</zone></platform>\n",
                           hosts - 1, machine.cores, attributes, network);
}

static char *read_xml(const char *path, GError **error)
{
    g_autofree char *xml = text_file_read(path, "platform", error);
    if (xml == NULL || strstr(xml, "<platform") == NULL || strstr(xml, "<!DOCTYPE") != NULL)
        return g_steal_pointer(&xml);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "platform '%s' lacks the line " DOCTYPE, path);
    return NULL;
}

char *platform_xml(const RunOptions *options, GError **error)
{
    const Topology topology = find_topology(options->platform);
    if (topology != NULL)
        return built_in_xml(*options, topology);
    if (strpbrk(options->platform, "./") == NULL && !g_file_test(options->platform, G_FILE_TEST_EXISTS))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "there is no platform '%s'; give flat, fattree, torus, dragonfly, ethernet-cluster, "
                    "infiniband-cluster, slingshot-cluster or a SimGrid XML file",
                    options->platform);
    else if (options->given.bandwidth || options->given.latency || options->given.cores)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "--bandwidth, --latency and --cores apply to built-in platforms, not to '%s'", options->platform);
    else
        return platform_is_compiled(options->platform) ? g_strdup("") : read_xml(options->platform, error);
    return NULL;
}
