/* Of a rank's work in a pipeline: how its tiles, messages and data-dependent accesses followed one another. */
#pragma once

#include "model/events/events.h"
#include "model/scenario/scenario.h"

/* How far the rank had come when a tile had run. */
typedef struct {
    guint notes, accesses;
} TileMark;

typedef struct {
    const Expr *reference;
    int64_t offset;
    guint indices; /* where those of its iteration start */
    bool is_write;
} LoggedAccess;

typedef struct {
    GArray *marks;    /* TileMark */
    GArray *accesses; /* LoggedAccess */
    GArray *indices;  /* int64_t */
} TileLog;

/* `*log` is made on first use. `notes` is how many the rank's entry has so far. */
void tile_log_record(TileLog **log, const Phase *pipeline, const Event *event, guint notes);
void tile_log_free(TileLog *log);
