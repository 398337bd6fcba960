#include "sim/launch/gate.h"

#include <simgrid/barrier.h>
#include <stddef.h>

void gate_pass(int ranks)
{
    static sg_bar_t gate;
    if (gate == NULL)
        gate = sg_barrier_init((unsigned)ranks);
    sg_barrier_wait(gate);
}
