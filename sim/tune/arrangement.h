/* A way to lay a scenario's work and arrays out on the ranks, and the edits that give it. */
#pragma once

#include "model/scenario/scenario.h"
#include "sim/tune/editor.h"

enum { ARRANGEMENT_MAX_DIMS = 3 };

typedef enum {
    PLACED_AS_WRITTEN,
    PLACED_BY_LOOPS,  /* each loop's own ranges lie on the grid */
    PLACED_BY_OWNERS, /* the arrays do, and iterations run on their owners */
    PLACEMENT_COUNT
} WorkPlacement;

/* All zeros is the scenario as it is written. */
typedef struct {
    WorkPlacement placement;
    int grid[ARRANGEMENT_MAX_DIMS];
    int block; /* of a cyclic dealing; 0 for one block for each rank */
    int only;  /* the one `distribute` to change, from 1; 0 for all */
    bool is_tiled;
    int tile[ARRANGEMENT_MAX_DIMS]; /* of pipelines; 0 for a rank's whole extent */
} Arrangement;

/* What there is to choose in a scenario. */
typedef struct {
    int dims[PLACEMENT_COUNT];       /* of the grid; 0 where that placement doesn't apply */
    int array_dims;                  /* of the arrays that PLACED_BY_OWNERS distributes */
    int distributions;               /* statements for such arrays */
    int pipeline_dims;               /* 0 if there is no pipeline */
    bool keeps_blocks[BOX_MAX_DIMS]; /* by dimension of those arrays: it may have ghost cells, which only `block` has */
    bool is_uneven;                  /* bounds move, or iterations differ in cost: cyclic dealing may pay */
} Choices;

Choices choices_of(const Scenario *scenario);

/* As "6 x 6 x 6 grid", or "distribute(cyclic, *)". Empty for one that changes nothing. */
char *arrangement_text(const Arrangement *arrangement, const Choices *choices);

/* The result may not parse, or be wrong: a run has to tell. False if it would map arrays that no loop follows. */
bool arrangement_apply(const Arrangement *arrangement, const Choices *choices, const Scenario *scenario,
                       Editor *editor);
