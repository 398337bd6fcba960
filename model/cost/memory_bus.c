/*
 * Processor sharing. All open streams get the same rate, so one count of the bytes served to each stands for the
 * progress of them all, and they end in the order of that count. Nothing has to happen when a stream ends: the count is
 * brought up to date whenever a rank asks. SimGrid's C interface can't add a resource to a platform, or it would be
 * one.
 */
#include "model/cost/memory_bus.h"

#include <math.h>

static double rate_among(const MemoryBus *bus, guint streams)
{
    return fmin(bus->most_for_one, bus->bandwidth / streams);
}

static void advance(MemoryBus *bus, double now)
{
    while (bus->ends->len > 0) {
        const double rate = rate_among(bus, bus->ends->len);
        const double end = g_array_index(bus->ends, double, bus->ends->len - 1);
        const double ending = bus->time + (end - bus->served) / rate;
        if (ending > now) {
            bus->served += (now - bus->time) * rate;
            break;
        }
        bus->time = ending;
        bus->served = end;
        g_array_set_size(bus->ends, bus->ends->len - 1);
    }
    bus->time = now;
}

double memory_bus_open(MemoryBus *bus, double now, double bytes)
{
    if (bus->ends == NULL)
        bus->ends = g_array_new(FALSE, FALSE, sizeof(double));
    advance(bus, now);
    const double end = bus->served + bytes;
    guint at = bus->ends->len;
    while (at > 0 && g_array_index(bus->ends, double, at - 1) < end)
        at--;
    g_array_insert_val(bus->ends, at, end);
    return end;
}

double memory_bus_seconds_left(MemoryBus *bus, double now, double end)
{
    advance(bus, now);
    double seconds = 0, served = bus->served;
    for (guint streams = bus->ends->len; streams > 0 && served < end; streams--) {
        const double next = g_array_index(bus->ends, double, streams - 1);
        seconds += (next - served) / rate_among(bus, streams);
        served = next;
    }
    return seconds;
}
