/* C source to a draft, through libclang. */
#pragma once

#include "sim/input/import/draft.h"
#include "sim/input/import/import.h"

/* What libclang holds for the files. */
typedef struct Program Program;

Program *program_new(void);
void program_free(Program *program);

/* Fills the draft. Returns where the function that it follows is defined. */
Origin read_program(Draft *draft, Program *program, const ImportRequest *request);
