/* The GASP tool that this process has loaded, if any, and each rank's context in it. */
#pragma once

#include "include/gasp_upc.h"
#include "model/listing/listing.h"

typedef struct {
    __typeof__(gasp_init) *init;
    __typeof__(gasp_event_notify) *notify;
    __typeof__(gasp_event_notifyVA) *notify_list;
    __typeof__(gasp_control) *control;
    __typeof__(gasp_create_event) *create_event;
} GaspTool;

typedef struct {
    const char *file;
    int line, column;
} GaspPlace;

/* Borrows `listing` and `arguments`, which the tool gets as the command line. */
bool gasp_tool_load(const char *path, const Listing *listing, char *const *arguments, double (*clock)(void),
                    GError **error);

/* Makes it that rank's turn, and starts its context if need be. NULL without a tool, or once the rank has exited. */
const GaspTool *gasp_tool_for(int rank, gasp_context_t *context);
void gasp_tool_retire(int rank);

GaspPlace gasp_tool_place(Span span);

/* Runs its destructors and exit handlers, and writes out what it has buffered. */
void gasp_tool_unload(void);
