/* docs/machines.md gives each figure's source, and says which are estimates. */
#include "sim/launch/presets.h"

#include <string.h>

typedef struct {
    const char *name, *topology;
    double bandwidth, latency, overhead;
    size_t eager;
    int cores;
    double speed;
    size_t cache;
    double memory_bandwidth, host_memory_bandwidth, pack_bandwidth;
} Preset;

static const Preset presets[] = {
    {.name = "ethernet-cluster",
     .topology = "flat",
     .bandwidth = 3.063e9,
     .latency = 0.503e-6,
     .overhead = 0.187e-6,
     .eager = 8 << 10,
     .cores = 32,
     .speed = 6.3e9,
     .cache = 2560 << 10,
     .memory_bandwidth = 12e9,
     .host_memory_bandwidth = 115e9,
     .pack_bandwidth = 4e9},
    {.name = "infiniband-cluster",
     .topology = "fattree",
     .bandwidth = 12.317e9,
     .latency = 0.332e-6,
     .overhead = 0.153e-6,
     .eager = 8 << 10,
     .cores = 56,
     .speed = 6.6e9,
     .cache = 2432 << 10,
     .memory_bandwidth = 12e9,
     .host_memory_bandwidth = 210e9,
     .pack_bandwidth = 4e9},
    {.name = "slingshot-cluster",
     .topology = "dragonfly",
     .bandwidth = 25e9,
     .latency = 0.5e-6,
     .overhead = 0.15e-6,
     .eager = 16 << 10,
     .cores = 128,
     .speed = 6.75e9,
     .cache = 4 << 20,
     .memory_bandwidth = 12e9,
     .host_memory_bandwidth = 307e9,
     .pack_bandwidth = 4e9},
};

static const Preset *find_preset(const char *platform)
{
    for (size_t i = 0; i < G_N_ELEMENTS(presets); i++)
        if (strcmp(platform, presets[i].name) == 0)
            return &presets[i];
    return NULL;
}

const char *preset_topology(const char *platform)
{
    const Preset *preset = find_preset(platform);
    return preset != NULL ? preset->topology : platform;
}

void preset_fill_in(RunOptions *options)
{
    const Preset *preset = find_preset(options->platform);
    if (preset == NULL)
        return;
#define FILL_IN(field, value) \
    (options->field = options->given.field ? options->field : (value), options->given.field = true)
    FILL_IN(bandwidth, preset->bandwidth);
    FILL_IN(latency, preset->latency);
    FILL_IN(overhead, preset->overhead);
    FILL_IN(eager, preset->eager);
    FILL_IN(cores, preset->cores);
    FILL_IN(speed, preset->speed);
    FILL_IN(cache, preset->cache);
    FILL_IN(memory_bandwidth, preset->memory_bandwidth);
    FILL_IN(host_memory_bandwidth, preset->host_memory_bandwidth);
    FILL_IN(pack_bandwidth, preset->pack_bandwidth);
    FILL_IN(counted, COUNT_OPERATIONS);
    FILL_IN(network, NETWORK_LINEAR);
#undef FILL_IN
}
