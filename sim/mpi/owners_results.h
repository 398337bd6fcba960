/* A sparse reduction leaves each owner a part of the result. Rank 0's verifier gets them all after the run. */
#pragma once

#include "verify/verifier.h"

typedef struct OwnersResults OwnersResults;

OwnersResults *owners_results_new(const Instance *instance);
void owners_results_free(OwnersResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnersResults, owners_results_free)

/* An EventListener. */
void owners_results_listen(const Event *event, void *results);

/* For all ranks. `verifier` is rank 0's. */
void owners_results_hand_over(const OwnersResults *results, Verifier *verifier);
