#include "sim/launch/soundness.h"

#include "sim/launch/isolate.h"
#include "sim/launch/platform.h"

#include <simgrid/host.h>
#include <simgrid/link.h>

static bool check_links(const Cluster *cluster, GError **error)
{
    sg_link_t *links = sg_link_list();
    const char *idle = NULL, *backwards = NULL;
    for (size_t i = sg_link_count(); i-- > 0;) {
        idle = sg_link_get_bandwidth(links[i]) > 0 ? idle : sg_link_get_name(links[i]);
        backwards = sg_link_get_latency(links[i]) < 0 ? sg_link_get_name(links[i]) : backwards;
    }
    free(links);
    if (idle != NULL)
        isolate_suspect(SIMGRID_STALLED, "link '%s' needs a bandwidth above zero", idle);
    if (backwards != NULL)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "platform '%s': link '%s' has a latency below zero",
                    cluster->options->platform, backwards);
    return backwards == NULL;
}

static void suspect_linkless_hosts(const PlatformOutline *outline, const GPtrArray *hosts)
{
    g_autoptr(GHashTable) first_of_zone = g_hash_table_new(NULL, NULL);
    for (guint rank = 0; rank < hosts->len; rank++) {
        sg_host_t host = hosts->pdata[rank];
        LinklessZone *zone = g_hash_table_lookup(outline->linkless_hosts, sg_host_get_name(host));
        sg_host_t first = g_hash_table_lookup(first_of_zone, zone);
        if (first != NULL && first != host) {
            isolate_suspect(SIMGRID_NO_ROUTE, "it has no route from %s to %s, since zone '%s' %s",
                            sg_host_get_name(first), sg_host_get_name(host), zone->name, zone->reason);
            return;
        }
        if (zone != NULL)
            g_hash_table_insert(first_of_zone, zone, host);
    }
}

bool check_platform_soundness(const Cluster *cluster, const PlatformOutline *outline, const GPtrArray *hosts,
                              GError **error)
{
    if (platform_is_built_in(cluster->options->platform))
        return true;
    for (guint rank = 0; rank < hosts->len; rank++) {
        if (!(sg_host_get_speed(hosts->pdata[rank]) > 0)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "platform '%s': host '%s' needs a speed above zero",
                        cluster->options->platform, sg_host_get_name(hosts->pdata[rank]));
            return false;
        }
    }
    suspect_linkless_hosts(outline, hosts);
    return check_links(cluster, error);
}
