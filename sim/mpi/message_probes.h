/* Messages between a rank and the probe's `peer`, which does the same. They take twice `size` bytes of its memory. */
#pragma once

#include "sim/mpi/sampling.h"

/*
 * Both send `size` bytes at once, as in a halo exchange. Each writes its message first and reads the other's
 * afterwards, since data that stay in both caches would travel faster than a program's do.
 */
void exchange_once(const Probe *probe);

/* That writing and reading alone. */
void touch_messages(const Probe *probe);

/* Both send so many messages of 8 bytes at once. */
enum { BURST_MESSAGES = 32 };
void exchange_burst(const Probe *probe);

/* On both. The fewest bytes, up to `size`, at which a send waits for its receive. `sends` is true on one. */
size_t find_eager_limit(const Probe *probe, bool sends);
