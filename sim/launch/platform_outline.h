/* What regsim must know of a platform file before SimGrid loads it, or can't ask SimGrid afterwards. */
#pragma once

#include "model/support/error.h"

typedef struct {
    char *text; /* "KEY:VALUE" */
    int line;
} FileSetting;

/* A <prop> that only regsim reads. */
#define PROPERTY_PREFIX "regsim/"

typedef struct {
    char *key, *value;
    int line;
} FileProperty;

/* A zone that gives some of its hosts no link at all. */
typedef struct {
    char *name;
    const char *reason;
} LinklessZone;

typedef struct {
    GArray *settings;           /* FileSetting, from <config> */
    GArray *properties;         /* FileProperty */
    GHashTable *linkless_hosts; /* a host's name to its LinklessZone */
    GPtrArray *linkless_zones;
} PlatformOutline;

/* Refuses only what SimGrid would misread in silence. Of malformed XML, which SimGrid explains, it gives the start. */
PlatformOutline *platform_outline_read(const char *path, const char *xml, GError **error);

void platform_outline_free(PlatformOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlatformOutline, platform_outline_free)
