#pragma once

#include "sim/report/report.h"

/* The rows' warnings, as the keys of an object. Of those that differ only in their figures, the largest run's stands.
 */
json_t *sweep_warnings(const json_t *rows);
