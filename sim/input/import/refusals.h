/* What can't be translated, gathered into one error. */
#pragma once

#include <glib.h>

typedef struct {
    const char *file; /* interned; NULL for no place */
    int line, column;
} Origin;

typedef struct Refusals Refusals;

Refusals *refusals_new(void);
void refusals_free(Refusals *refusals);

/* A line has each reason once, however often its function is inlined. */
void refusals_add(Refusals *refusals, Origin origin, const char *reason);
guint refusals_count(const Refusals *refusals);

/* File by file, in the order of the lines. There must be one at least. */
void refusals_set_error(Refusals *refusals, GError **error);
