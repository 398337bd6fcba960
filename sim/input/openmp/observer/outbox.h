/* The pipe to regsim. A program that was started directly has none, and its messages go nowhere. */
#pragma once

#include "sim/input/openmp/stream.h"

#include <glib.h>
#include <stdbool.h>

void outbox_open(int descriptor);
bool outbox_is_open(void);

/* Drops what is not yet sent. */
void outbox_close(void);

/* Takes the floating reference. */
void outbox_send(MessageKind kind, GVariant *message);

/* Any bytes, as a string. */
GVariant *outbox_text(const char *text);
