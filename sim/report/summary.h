/* What a run's text and its page both say in a few lines. */
#pragma once

#include "sim/json/json.h"

/* As "on 4 ranks, platform flat, N = 64". */
char *summary_setting(const json_t *report);

/* These two give a list of lines, each with its "text" and a "label" that is empty where a text goes on. */
json_t *summary_results(const json_t *report);

/* The machine; and of a run that passed, its critical path and its waiting. */
json_t *summary_background(const json_t *report);

/* What follows the verdict's word, as ": 2 errors". */
char *summary_verdict_remark(const json_t *report);
