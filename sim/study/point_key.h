#pragma once

#include "sim/study/run_lists.h"

/* Saved sweeps may have either kind. The two are the same for a run whose files are all small. */
typedef enum { KEY_BY_CONTENTS, KEY_BY_DATE_OF_LARGE_FILES } KeyKind;

/* A digest of all that decides a run: its options, and the files that it reads. `scenario` is NULL for a program. */
char *point_key(const RunPoint *point, const Scenario *scenario, KeyKind kind);
