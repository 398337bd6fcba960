/* C source to a draft, through libclang. */
#pragma once

#include "model/import/draft.h"
#include "model/import/import.h"

/* What libclang holds for one file. */
typedef struct Unit Unit;

Unit *unit_new(void);
void unit_free(Unit *unit);

/* Fills the draft. Returns where the function that it follows is defined. */
Origin read_program(Draft *draft, Unit *unit, const ImportRequest *request);
