#include "sim/launch/placement.h"

#include "model/support/text_file.h"
#include "sim/launch/platform.h"

#include <simgrid/host.h>
#include <string.h>

static void add_slots(GPtrArray *slots, sg_host_t host, guint64 count, int ranks)
{
    for (guint64 i = 0; i < count && slots->len < (guint)ranks; i++)
        g_ptr_array_add(slots, host);
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(sg_host_get_name(*(const sg_host_t *)a), sg_host_get_name(*(const sg_host_t *)b));
}

static bool fill_cores(const Cluster *cluster, GPtrArray *slots, GError **error)
{
    const size_t count = sg_host_count();
    if (count == 0) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "platform '%s' has no host", cluster->options->platform);
        return false;
    }
    sg_host_t *hosts = sg_host_list();
    qsort(hosts, count, sizeof(sg_host_t), compare_naturally);
    for (size_t i = 0; i < count; i++)
        add_slots(slots, hosts[i], (guint64)sg_host_core_count(hosts[i]), cluster->options->ranks);
    free(hosts);
    return true;
}

/* "host" or "host:slots" */
static bool read_host_line(const Cluster *cluster, char *line, guint number, GPtrArray *slots, GError **error)
{
    char *colon = strrchr(line, ':');
    guint64 count = 1;
    if (colon != NULL) {
        *colon = '\0';
        if (!g_ascii_string_to_unsigned(g_strstrip(colon + 1), 10, 0, G_MAXUINT64, &count, NULL)) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE,
                        "%s:%u: error: expected a number of ranks after ':', not '%s'", cluster->options->hostfile,
                        number, colon + 1);
            return false;
        }
    }
    sg_host_t host = sg_host_by_name(g_strstrip(line));
    if (host == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_IN_FILE, "%s:%u: error: platform '%s' has no host '%s'%s",
                    cluster->options->hostfile, number, cluster->options->platform, line,
                    platform_is_built_in(cluster->options->platform) ? "; its hosts are node-0, node-1 and so on" : "");
        return false;
    }
    add_slots(slots, host, count, cluster->options->ranks);
    return true;
}

static bool read_hostfile(const Cluster *cluster, GPtrArray *slots, GError **error)
{
    g_autofree char *text = text_file_read(cluster->options->hostfile, "hostfile", error);
    if (text == NULL)
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++) {
        *strchrnul(lines[i], '#') = '\0';
        if (*g_strstrip(lines[i]) != '\0' && !read_host_line(cluster, lines[i], i + 1, slots, error))
            return false;
    }
    if (slots->len == 0)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "hostfile '%s' names no host", cluster->options->hostfile);
    return slots->len > 0;
}

GPtrArray *place_ranks(const Cluster *cluster, GPtrArray *warnings, GError **error)
{
    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    if (!(cluster->options->hostfile != NULL ? read_hostfile : fill_cores)(cluster, hosts, error))
        return NULL;
    const guint slots = hosts->len;
    if (slots < (guint)cluster->options->ranks)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s has room for %u of the %d ranks; the rest wrap round and share hosts",
                                        cluster->options->hostfile != NULL ? cluster->options->hostfile
                                                                           : cluster->options->platform,
                                        slots, cluster->options->ranks));
    while (hosts->len < (guint)cluster->options->ranks)
        g_ptr_array_add(hosts, hosts->pdata[hosts->len - slots]);
    return g_steal_pointer(&hosts);
}
