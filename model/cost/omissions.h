/* Warnings about costs that are off, and would be large. */
#pragma once

#include "model/cost/cost.h"

/* Once all ranks have finished. */
void cost_warn_of_omissions(const CostModel *model, GPtrArray *warnings);
