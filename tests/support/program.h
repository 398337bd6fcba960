/* A scenario made ready to evaluate in the test's own process. */
#pragma once

#include "model/eval/control.h"
#include "tests/support/test.h"

typedef struct {
    Scenario *scenario;
    Instance *instance;
    Image *image;
    Frame *frame;
    Evaluator *evaluator;
    Cursor cursor;
} Program;

/* Fails the test if the scenario is refused. */
Program program_from_text(const char *text, int ranks);
Program program_from_file(const char *path, int ranks);
void program_clear(Program *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Program, program_clear)

/* Runs one phase sequentially, whatever its kind. */
Outcome program_run_phase(Program *program, const Phase *phase, const Observer *observer);
