#include "tests/support/program.h"

static Program prepare(Scenario *scenario, int ranks, GError **error)
{
    Program program = {.scenario = scenario};
    program.instance = scenario != NULL ? instance_new(scenario, ranks, NULL, error) : NULL;
    program.image = program.instance != NULL ? image_new(program.instance, error) : NULL;
    if (program.image == NULL)
        fail_msg("%s", (*error)->message);
    program.frame = frame_new(program.image, error);
    program.evaluator = evaluator_new(program.instance);
    program.cursor = (Cursor){scenario, program.evaluator, program.frame, 0};
    return program;
}

Program program_from_text(const char *text, int ranks)
{
    g_autoptr(GError) error = NULL;
    return prepare(scenario_parse("s.scn", text, &error), ranks, &error);
}

Program program_from_file(const char *path, int ranks)
{
    g_autoptr(GError) error = NULL;
    return prepare(scenario_load(path, NULL, &error), ranks, &error);
}

void program_clear(Program *program)
{
    evaluator_free(program->evaluator);
    frame_free(program->frame);
    image_free(program->image);
    instance_free(program->instance);
    scenario_free(program->scenario);
}

Outcome program_run_phase(Program *program, const Phase *phase, const Observer *observer)
{
    if (phase->kind == PHASE_SWAP)
        frame_swap(program->frame, phase->stmt->target->variable, phase->stmt->value->variable);
    if (!phase_is_evaluated(phase))
        return (Outcome){0};
    return cursor_evaluate(&program->cursor, phase, NULL, observer);
}
