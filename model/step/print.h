/* The planner's objects as text, a line for each part: for the validators' messages, tests and a debugger. */
#pragma once

#include "model/step/planner.h"

/* Each returns a new string. */
char *region_table_describe(const RegionTable *table);
char *directory_describe(const Directory *directory);
char *fetch_plan_describe(const FetchPlan *plan);
char *write_plan_describe(const WritePlan *plan);
