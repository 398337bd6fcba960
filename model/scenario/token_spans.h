#pragma once

#include "model/scenario/scenario.h"

/* The Span of each token in the text of a scenario that has been parsed, with an empty one for the end. */
GArray *scenario_token_spans(Scenario *scenario);
