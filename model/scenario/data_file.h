/* A file of data that a scenario names. */
#pragma once

#include "model/element/text_scan.h"
#include "model/scenario/scenario.h"

/* `name` is the text of its path in the scenario. NULL, with an error there, if it can't be read. */
GMappedFile *data_file_open(const Scenario *scenario, const Expr *name, GError **error);

/* Sets an error at `name` that gives the file's line and the cause, and frees that. Returns false. */
bool data_file_refuse(const Scenario *scenario, const Expr *name, TextFlaw flaw, GError **error);
