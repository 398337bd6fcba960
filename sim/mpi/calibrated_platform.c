#include "sim/mpi/calibrated_platform.h"

#include "sim/launch/message_time.h"
#include "sim/launch/platform.h"

#include <math.h>

static G_GNUC_PRINTF(3, 4) void add_property(GString *xml, const char *key, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *value = g_strdup_vprintf(format, values);
    va_end(values);
    g_string_append_printf(xml, "    <prop id='%s' value='%s'/>\n", key, value);
}

static double bytes_on_wire(int size)
{
    return (double)(SMALLEST_MESSAGE << size) + ENVELOPE_BYTES;
}

typedef struct {
    double latency, bandwidth;
} SizeFactors;

/*
 * Between two measured sizes, a message's time follows the line through their times. A line that is too flat or too
 * steep for a link and a latency, as at a change of protocol, is turned about its middle until it isn't. Beyond the
 * largest size the bandwidth stays as it is there.
 */
static SizeFactors factors_above(const Calibration *found, int size)
{
    const RouteFigures *route = &found->network;
    const int next = MIN(size + 1, MESSAGE_SIZES - 1);
    const double low = route->exchanges[size].median, high = route->exchanges[next].median;
    const double middle_bytes = (bytes_on_wire(size) + bytes_on_wire(next)) / 2;
    const double middle_seconds = (low + high) / 2 - 2 * found->overhead.median;
    const double slope = next > size ? (high - low) / (bytes_on_wire(next) - bytes_on_wire(size)) : INFINITY;
    const double steepest = (middle_seconds - route->latency / 2) / middle_bytes;
    const double byte_seconds = fmin(fmax(slope, 1 / route->bandwidth), steepest);
    return (SizeFactors){.latency = (middle_seconds - byte_seconds * middle_bytes) / route->latency,
                         .bandwidth = 1 / (byte_seconds * route->bandwidth)};
}

static void add_factors(GString *xml, const Calibration *found)
{
    g_autoptr(GString) latencies = g_string_new(NULL);
    g_autoptr(GString) bandwidths = g_string_new(NULL);
    for (int size = 0; size < MESSAGE_SIZES; size++) {
        const SizeFactors factors = factors_above(found, size);
        const double above = size > 0 ? bytes_on_wire(size) : 0;
        g_string_append_printf(latencies, "%s%.0f:%.4g", size > 0 ? ";" : "", above, factors.latency);
        g_string_append_printf(bandwidths, "%s%.0f:%.4g", size > 0 ? ";" : "", above, factors.bandwidth);
    }
    add_property(xml, "smpi/lat-factor", "%s", latencies->str);
    add_property(xml, "smpi/bw-factor", "%s", bandwidths->str);
}

/* SimGrid's own corrections stand for a TCP network, and would be laid over what was measured. */
static void add_settings(GString *xml, const Calibration *found)
{
    add_factors(xml, found);
    add_property(xml, "network/TCP-gamma", "1e30");
    add_property(xml, "network/crosstraffic", "0");
    static const char *const overheads[] = {"smpi/os", "smpi/ois", "smpi/or"};
    for (size_t i = 0; i < G_N_ELEMENTS(overheads); i++)
        add_property(xml, overheads[i], "0:%.4g:0", found->overhead.median);
    add_property(xml, "smpi/async-small-thresh", "%zu", found->eager);
    add_property(xml, "smpi/send-is-detached-thresh", "%zu", found->eager);
}

static void add_costs(GString *xml, const Calibration *found)
{
    const FineCosts *fine = &found->fine;
    add_property(xml, "regsim/count", "operations");
    add_property(xml, "regsim/division-operations", "%.3g", fine->weights.division);
    add_property(xml, "regsim/integer-division-operations", "%.3g", fine->weights.integer_division);
    add_property(xml, "regsim/loop-operations", "%.3g", fine->weights.loop);
    add_property(xml, "regsim/function-operations", "%.3g", fine->weights.function);
    add_property(xml, "regsim/chain-operations", "%.3g", fine->weights.chain);
    add_property(xml, "regsim/stride-operations", "%.3g", fine->weights.stride);
    add_property(xml, "regsim/memory-bandwidth", "%.4gBps", found->memory_bandwidth.median);
    add_property(xml, "regsim/host-memory-bandwidth", "%.4gBps", found->host_memory_bandwidth.median);
    add_property(xml, "regsim/cache", "%zuKiB", found->cache >> 10);
    g_autoptr(GString) misses = g_string_new(NULL);
    for (unsigned i = 0; i < fine->miss_count; i++)
        g_string_append_printf(misses, "%s%.0fKiB:%.3g", i > 0 ? ";" : "", fine->misses[i].working_set / 1024,
                               fine->misses[i].share);
    add_property(xml, "regsim/cache-misses", "%s", misses->str);
    add_property(xml, "regsim/unhidden-share", "%.3g", fine->unhidden_share);
    add_property(xml, "regsim/scatter-factor", "%.3g", fine->scatter_factor);
    add_property(xml, "regsim/pack-bandwidth", "%.4gBps", found->pack_bandwidth.median);
    add_property(xml, "regsim/pack-run-time", "%.3gs", fine->pack_run_seconds);
}

static void add_measurements(GString *xml, const Calibration *found)
{
    g_string_append(xml, "  <!-- Exchanges: bytes each way, median seconds, and spread.\n");
    for (int size = 0; size < MESSAGE_SIZES; size++)
        g_string_append_printf(xml, "    %8d  %.3e  %.0f%%\n", SMALLEST_MESSAGE << size,
                               found->network.exchanges[size].median, 100 * found->network.exchanges[size].spread);
    g_string_append(xml, "  -->\n");
}

char *calibrated_platform(const Calibration *found, int hosts)
{
    GString *xml = g_string_new("<?xml version='1.0'?>\n" DOCTYPE "\n<platform version='4.1'>\n  <config>\n");
    add_settings(xml, found);
    g_string_append_printf(xml,
                           "  </config>\n"
                           "  <!-- A route has two links, so each has half the latency. -->\n"
                           "  <cluster id='cluster' prefix='node-' suffix='' radical='0-%d' core='%d' speed='%.4gf'\n"
                           "           bw='%.4gBps' lat='%.4gs' sharing_policy='SPLITDUPLEX'\n"
                           "           loopback_bw='%.4gBps' loopback_lat='%.4gs'>\n",
                           hosts - 1, found->cores, found->speed.median, found->network.bandwidth,
                           found->network.latency / 2, found->loopback.bandwidth, found->loopback.latency);
    add_costs(xml, found);
    g_string_append(xml, "  </cluster>\n");
    add_measurements(xml, found);
    return g_string_free(g_string_append(xml, "</platform>\n"), FALSE);
}
