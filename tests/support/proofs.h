/* Proofs of scripts, with the size and the number of ranks free. A test that uses this links regsim_proof. */
#pragma once

#include "tests/support/script.h"
#include "verify/proof/proof.h"

/* The script's text, for any size from that one on. */
char *script_to_text_from_size(const Script *script, int least_size);

/* NULL for the few that would take more effort, and so many seconds. */
Proof *quick_proof(const Scenario *scenario, unsigned long effort);

/* Whether a claim of that kind is open at the script's size and ranks. */
bool proof_may_fail(const Proof *proof, ClaimKind kind, const Script *script);
