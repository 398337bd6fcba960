/* The report of `regsim prove`. The text is drawn from the JSON object. */
#pragma once

#include "sim/prove/refutation.h"

json_t *proof_report_new(const Proof *proof, const Refutation *refutation, const char *const *given, int ranks);
char *proof_report_to_text(const json_t *report, bool colour);

/* As report_exit_status. */
int proof_exit_status(const json_t *report);

/* Says why the verdict is unknown, if it is. The limit fell in the proof itself, or else in the search for a run. */
void proof_report_note_time_limit(json_t *report, double seconds, bool cut_proof_short);
