/* Under `regsim exec`, regsim's own functions take the place of these. */
#include "include/pupc.h"

#include <glib.h>

unsigned int pupc_create_event(G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *description)
{
    return 0;
}

void pupc_event_start(G_GNUC_UNUSED unsigned int tag, ...)
{
}

void pupc_event_end(G_GNUC_UNUSED unsigned int tag, ...)
{
}

void pupc_event_atomic(G_GNUC_UNUSED unsigned int tag, ...)
{
}

int pupc_control(G_GNUC_UNUSED int on)
{
    return 0;
}
