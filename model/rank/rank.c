/* One rank's way through the phases. */
#include "model/rank/rank.h"

#include "model/step/shadows.h"

Outcome rank_evaluate(Rank *rank, const Phase *phase, const Share *share, const Observer *observer)
{
    const Prologue *prologue = rank->execution->prologue;
    return prologue != NULL && rank->course.replayed < prologue_length(prologue)
               ? prologue_replay(prologue, rank->course.replayed++, &rank->cursor)
               : cursor_evaluate(&rank->cursor, phase, share, observer);
}

void rank_swap(Rank *rank, const Variable *a, const Variable *b)
{
    frame_swap(rank->frame, a, b);
    step_swap(rank->arrays[a->id], rank->arrays[b->id]);
}

static void run_other_phase(Rank *rank, const Phase *phase)
{
    rank_announce(rank, (Event){EVENT_PHASE_BEGIN, .work = {.phase = phase}});
    if (phase->kind == PHASE_BARRIER || phase->kind == PHASE_EXCHANGE || phase->kind == PHASE_WAIT)
        attendee_note_everyone(rank->attendee);
    switch (phase->kind) {
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_PARALLEL:
        run_construct(rank, phase);
        return;
    case PHASE_SWAP:
        rank_swap(rank, phase->stmt->target->variable, phase->stmt->value->variable);
        break;
    case PHASE_BARRIER:
        step_barrier(rank->step);
        break;
    case PHASE_EXCHANGE:
        run_exchange(rank, phase->stmt);
        break;
    case PHASE_WAIT:
        run_wait(rank, phase->stmt);
        break;
    case PHASE_FORALL:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        g_assert_not_reached();
    }
    rank_announce_work_end(rank, (WorkEvent){.phase = phase});
}

static void run_local(Rank *rank, const Phase *phase)
{
    const Outcome outcome = rank_evaluate(rank, phase, NULL, NULL);
    rank_count_flops(rank, phase, outcome.flops);
    rank->fault = outcome.fault;
    /* Other ranks would run into the same limit while this one took its time. */
    if (outcome.fault.kind != FAULT_LIMIT)
        arrears_charge(rank, phase, (Portion){NULL, 0}, &outcome);
    if (rank_has_fault(rank))
        rank_announce_work_end(rank, (WorkEvent){0});
}

static bool is_in_outer_loop(const Rank *rank, const Phase *phase)
{
    return rank->course.outer_loop != NULL && phase->id < rank->course.outer_loop->jump;
}

static void announce_construct(const Rank *rank, const Phase *phase)
{
    ConstructEvent construct = {.kind = construct_of(phase), .phase = phase};
    if (is_in_outer_loop(rank, phase)) {
        const int64_t counted = *frame_control(rank->frame, rank->course.outer_loop->trips);
        construct.trips = rank->course.outer_trips;
        construct.trip =
            1 + (rank->course.outer_loop->stmt->kind == STMT_FOR ? rank->course.outer_trips - counted : counted);
    }
    rank_announce(rank, (Event){EVENT_CONSTRUCT_BEGIN, .construct = construct});
}

/* The first of a group of fused foralls runs them all. */
static void run_phase(Rank *rank, const Phase *phase)
{
    const CommForall *forall = rank->execution->commopt->foralls->pdata[phase->id];
    if (forall != NULL && member_at(forall, 0) != forall)
        return;
    announce_construct(rank, phase);
    if (phase->is_local)
        run_local(rank, phase);
    else if (forall != NULL)
        run_forall(rank, forall);
    else
        run_other_phase(rank, phase);
    if (!rank_has_fault(rank))
        rank_announce(rank, (Event){.kind = EVENT_CONSTRUCT_END});
}

void rank_visit(Rank *rank, const Visit *visit)
{
    announce_construct(rank, visit->relations->phase);
    run_construct_as_visitor(rank, visit);
    if (!rank_has_fault(rank))
        rank_announce(rank, (Event){.kind = EVENT_CONSTRUCT_END});
    rank->course.position++;
}

static void run_hoisted(Rank *rank)
{
    const Phase *entered = rank->course.entered;
    if (entered == NULL || rank->cursor.next != loop_body_start(entered))
        return;
    const GPtrArray *operations = rank->execution->commopt->sites[entered->id].operations;
    for (guint i = 0; i < operations->len && !rank_has_fault(rank); i++) {
        attendee_note_everyone(rank->attendee);
        run_operation(rank, operations->pdata[i]);
        step_flush(rank->step);
    }
    rank->course.entered = NULL;
}

/* NULL at the end, or after setting the rank's fault. */
static const Phase *next_phase(Rank *rank)
{
    const Phase *phase = cursor_step(&rank->cursor, &rank->fault);
    if (phase != NULL && phase->kind == PHASE_LOOP_ENTER && !is_in_outer_loop(rank, phase)) {
        rank->course.outer_loop = phase;
        rank->course.outer_trips = *frame_control(rank->frame, phase->trips);
    }
    Scout *scout = rank->execution->scout;
    const bool is_doomed = phase != NULL && phase->kind == PHASE_LOOP_REPEAT && scout != NULL &&
                           !scout_lets_repeat(scout, phase, rank->frame, &rank->fault);
    return is_doomed ? NULL : phase;
}

static void run_phases(Rank *rank)
{
    while (!rank_has_fault(rank)) {
        const GPtrArray *frees = rank->execution->commopt->sites[rank->cursor.next].frees;
        for (guint i = 0; i < frees->len; i++)
            free_result(rank, frees->pdata[i]);
        const Phase *phase = next_phase(rank);
        if (phase == NULL) {
            if (rank_has_fault(rank))
                rank_announce_work_end(rank, (WorkEvent){0});
            else
                arrears_settle_all(rank);
            return;
        }
        if (phase_is_control(phase))
            rank->course.entered = phase->kind == PHASE_LOOP_ENTER ? phase : NULL;
        else
            run_phase(rank, phase);
        run_hoisted(rank);
        rank->course.position++;
        if (!rank_has_fault(rank))
            itinerary_go_on(rank, phase);
    }
}

/* One variable at a time, which bounds the buffers. This is no part of the program, so no fault is injected here. */
static void collect_result(const Rank *rank)
{
    const Instance *instance = rank->execution->instance;
    rank->host->meet();
    rank->execution->planner->seams = &step_sound_seams;
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        if (rank->arrays[id] != NULL && rank->frame->base[id] != NULL) {
            step_request_on_master(rank->step, rank->arrays[id]);
            step_flush(rank->step);
        }
    }
}

static void register_arrays(const Rank *rank)
{
    const Instance *instance = rank->execution->instance;
    for (guint id = 0; id < instance->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(instance->scenario, id);
        if (variable->is_tracked)
            rank->arrays[id] =
                step_register(rank->step, id, rank->frame->base[id], &instance->layout[id], variable->type);
        if (variable->distribution != NULL)
            step_distribute(rank->step, rank->arrays[id], &instance->mapping[id]);
    }
}

bool execution_run_rank(Execution *execution, const Host *host, Frame *frame)
{
    const Scenario *scenario = execution->instance->scenario;
    const GPtrArray *operations = execution->commopt->operations;
    g_autofree StepArray **arrays = g_new0(StepArray *, scenario->variables->len);
    g_autofree OpResult *results = g_new0(OpResult, operations->len);
    g_autofree WorkRecord *arrears = g_new0(WorkRecord, scenario->phases->len);
    Attendee attendee = execution->itinerary != NULL ? itinerary_attendee(execution->itinerary) : (Attendee){0};
    Rank rank = {.execution = execution,
                 .host = host,
                 .frame = frame,
                 .cursor = {scenario, execution->evaluator, frame, 0},
                 .step = step_new(execution->planner, execution->events, host),
                 .attendee = execution->itinerary != NULL ? &attendee : NULL,
                 .arrays = arrays,
                 .results = results,
                 .arrears = arrears};
    register_arrays(&rank);
    step_attend(rank.step, rank.attendee);
    run_phases(&rank);
    for (guint id = 0; id < operations->len; id++)
        free_result(&rank, operations->pdata[id]);
    /* SMPI aborts on a message to a rank that has gone, so one that has failed waits to be stopped. */
    if (rank_has_fault(&rank)) {
        host->meet();
    } else {
        rank_announce(&rank, (Event){EVENT_FINISH, .time = host->now()});
        step_await_ghosts(rank.step, NULL);
    }
    if (!rank_has_fault(&rank) && execution->options.collects_result)
        collect_result(&rank);
    step_free(rank.step);
    return !rank_has_fault(&rank);
}
