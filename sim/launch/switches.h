/* The network's part in an offloaded collective. It is a model: it takes a stated time, and loads no link. */
#pragma once

#include "model/step/host.h"

void switches_start(int nodes);

/* As Host's `offload`. */
void switches_offload(int node, char *data, OffloadedWork work, const void *argument, double seconds);
