#include "sim/launch/soundness.h"

#include "sim/launch/isolate.h"

#include <simgrid/host.h>
#include <simgrid/link.h>
#include <string.h>

/* With more hosts, only the routes from the first are tried. */
enum { MAX_HOSTS_FOR_ALL_ROUTES = 256 };

static bool check_links(const Cluster *cluster, GError **error)
{
    sg_link_t *links = sg_link_list();
    const char *idle = NULL;
    for (int i = 0; idle == NULL && i < (int)sg_link_count(); i++)
        if (!(sg_link_get_bandwidth(links[i]) > 0) || sg_link_get_latency(links[i]) < 0)
            idle = sg_link_get_name(links[i]);
    free(links);
    if (idle != NULL)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "platform '%s': link '%s' needs a bandwidth above zero and a latency not below it",
                    cluster->platform, idle);
    return idle == NULL;
}

static bool needs_routes(const Cluster *cluster)
{
    for (const char *const *setting = cluster->settings; setting != NULL && *setting != NULL; setting++)
        if (strstr(*setting, "network/model:Constant") != NULL)
            return false;
    return true;
}

static void try_routes(const Cluster *cluster, const GPtrArray *used)
{
    for (guint from = 0; from < (used->len <= MAX_HOSTS_FOR_ALL_ROUTES ? used->len : 1); from++) {
        for (guint to = 0; to < used->len; to++) {
            if (to == from)
                continue;
            isolate_blame(REGSIM_ERROR_USAGE, "platform '%s' has no route from %s to %s", cluster->platform,
                          sg_host_get_name(used->pdata[from]), sg_host_get_name(used->pdata[to]));
            sg_host_get_route_latency(used->pdata[from], used->pdata[to]);
        }
    }
}

bool check_platform_soundness(const Cluster *cluster, const GPtrArray *hosts, GError **error)
{
    if (platform_is_built_in(cluster->platform))
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    for (guint rank = 0; rank < hosts->len; rank++) {
        sg_host_t host = hosts->pdata[rank];
        if (!(sg_host_get_speed(host) > 0)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "platform '%s': host '%s' needs a speed above zero",
                        cluster->platform, sg_host_get_name(host));
            return false;
        }
        if (g_hash_table_add(seen, host))
            g_ptr_array_add(used, host);
    }
    if (needs_routes(cluster))
        try_routes(cluster, used);
    return check_links(cluster, error);
}
