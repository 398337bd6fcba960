/* Warnings about costs that are off, and would be large. */
#pragma once

#include "model/cost/cost.h"

#define OMISSION_WARNING "the time may be far too low: "

/* Once all ranks have finished. The warnings of a time that is too low start so. */
void cost_warn_of_omissions(const CostModel *model, GPtrArray *warnings);
