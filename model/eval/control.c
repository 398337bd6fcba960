#include "model/eval/control.h"

enum { MAX_TRIPS_AROUND_CONSTRUCTS = 1000 * 1000 };

static bool enter_loop(Cursor *cursor, const Phase *phase, Fault *fault)
{
    Trips trips = {0, 0, 0};
    if (phase->stmt->kind == STMT_FOR) {
        if (!eval_trips(cursor->evaluator, cursor->frame, &phase->range, &trips, fault))
            return false;
        *frame_control(cursor->frame, phase->range.index) = trips.first;
        if (trips.count == 0)
            cursor->next = phase->jump;
    }
    *frame_control(cursor->frame, phase->trips) = trips.count;
    return true;
}

static bool repeat_loop(Cursor *cursor, const Phase *phase, Fault *fault)
{
    int64_t *trips = frame_control(cursor->frame, phase->trips);
    if (phase->stmt->kind == STMT_FOR) {
        if (--*trips == 0)
            return true;
        *frame_control(cursor->frame, phase->range.index) += *frame_control(cursor->frame, phase->range.step->variable);
    } else if (phase->stmt->endless) {
        return fault_set(fault, FAULT_ERROR, phase->stmt->span, ENDLESS_LOOP);
    } else if (++*trips > MAX_TRIPS_AROUND_CONSTRUCTS) {
        return fault_set(fault, FAULT_LIMIT, phase->stmt->span, "this while loop reached the limit of 1,000,000 trips");
    }
    cursor->next = phase->jump;
    return true;
}

const Phase *cursor_step(Cursor *cursor, Fault *fault)
{
    fault->kind = FAULT_NONE;
    if (cursor->next >= cursor->scenario->phases->len)
        return NULL;
    const Phase *phase = scenario_phase(cursor->scenario, cursor->next++);
    switch (phase->kind) {
    case PHASE_JUMP:
        cursor->next = phase->jump;
        break;
    case PHASE_LOOP_ENTER:
        return enter_loop(cursor, phase, fault) ? phase : NULL;
    case PHASE_LOOP_REPEAT:
        return repeat_loop(cursor, phase, fault) ? phase : NULL;
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_FORALL:
    case PHASE_PARALLEL:
    case PHASE_SWAP:
    case PHASE_BARRIER:
    case PHASE_EXCHANGE:
    case PHASE_WAIT:
        break;
    }
    return phase;
}

const Phase *cursor_advance(Cursor *cursor, Fault *fault)
{
    const Phase *phase = NULL;
    do
        phase = cursor_step(cursor, fault);
    while (phase != NULL && phase_is_control(phase));
    return phase;
}

Outcome cursor_evaluate(Cursor *cursor, const Phase *phase, const Share *share, const Observer *observer)
{
    const Outcome outcome = eval_statement(cursor->evaluator, cursor->frame, phase->stmt, share, observer);
    if (outcome.broke)
        cursor->next = phase->jump;
    return outcome;
}
