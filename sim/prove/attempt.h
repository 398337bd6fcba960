/* One attempt at a proof, and at a refutation if that fails: with progress on a terminal, and within a time limit. */
#pragma once

#include "model/options/options.h"
#include "sim/prove/proof_report.h"

/* The report; NULL after setting `error`. `pinned` is as for proof_new. */
json_t *attempt_proof(const Scenario *scenario, const int64_t *const *pinned, const RunOptions *options,
                      GError **error);
