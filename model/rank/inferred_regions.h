/* The regions of one variable that a list of portions touches: from the relations, or by inspection where those are
 * inexact. */
#pragma once

#include "model/rank/execution.h"

typedef struct {
    Execution *execution;
    const Relations *relations;
    const Frame *frame;
    const Portion *portions;
    guint count;
} Inference;

/* A region for each portion, as region_list_new makes. */
GPtrArray *infer_regions(const Inference *inference, const Variable *variable, FootprintKind kind);
