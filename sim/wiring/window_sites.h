#pragma once

#include "model/rank/execution.h"
#include "sim/record/window.h"

/* Marks where a scenario's window starts and ends. Fails if a line has no construct. */
bool window_mark_scenario(Window *window, const Execution *execution, const NamedLine *from, const NamedLine *to,
                          GError **error);
