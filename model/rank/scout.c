#include "model/rank/scout.h"

#include "model/eval/recurrence.h"
#include "model/scenario/without_values.h"

/* It goes out at this trip, at four times that, and so on. Its time bounds what a loop that does end pays for it. */
enum { FIRST_OUTING = 256, SECONDS_AN_OUTING = 3 };

struct Scout {
    const Instance *instance;
    const Image *initial;
    int64_t next_outing;
    bool *steers;
    Frame *frame;
    Cursor cursor;
    GHashTable *recurrences; /* a loop's last Phase -> Recurrence */
    bool is_done;
    const Phase *doomed; /* that phase of the loop that it could not leave; or NULL */
    Fault fault;
};

Scout *scout_new(const Instance *instance, const Image *initial)
{
    Scout *scout = g_new(Scout, 1);
    *scout = (Scout){.instance = instance,
                     .initial = initial,
                     .next_outing = FIRST_OUTING,
                     .recurrences = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)recurrence_free)};
    return scout;
}

void scout_free(Scout *scout)
{
    g_clear_pointer(&scout->cursor.evaluator, evaluator_free);
    g_clear_pointer(&scout->frame, frame_free);
    g_hash_table_unref(scout->recurrences);
    g_free(scout->steers);
    g_free(scout);
}

static void set_out(Scout *scout)
{
    const Instance *instance = scout->instance;
    const Scenario *scenario = instance->scenario;
    g_autofree bool *none = g_new0(bool, scenario->variables->len);
    scout->steers = instance->has_values == NULL ? steering_variables_but(scenario, none) : NULL;
    scout->frame = frame_new(scout->initial, NULL);
    scout->is_done = scout->frame == NULL;
    scout->cursor = (Cursor){
        .scenario = scenario,
        .evaluator = evaluator_new_partial(instance, scout->steers != NULL ? scout->steers : instance->has_values),
        .frame = scout->frame};
}

static bool repeats_itself(const Scout *scout, const Phase *repeat)
{
    const int64_t trips = *frame_control(scout->frame, repeat->trips);
    if (repeat->stmt->kind != STMT_WHILE || trips % RECURRENCE_STRIDE != 0)
        return false;
    if (!g_hash_table_contains(scout->recurrences, repeat))
        g_hash_table_insert(scout->recurrences, (gpointer)repeat,
                            recurrence_new(scout->instance, scout->steers, repeat->stmt));
    return recurrence_found(g_hash_table_lookup(scout->recurrences, repeat), scout->frame, trips);
}

/* Any other fault is left for the ranks to meet. */
static void take_step(Scout *scout)
{
    const Scenario *scenario = scout->instance->scenario;
    scout->is_done = scout->cursor.next >= scenario->phases->len;
    if (scout->is_done)
        return;
    const Phase *phase = scenario_phase(scenario, scout->cursor.next);
    cursor_step(&scout->cursor, &scout->fault);
    if (phase_is_evaluated(phase))
        scout->fault = cursor_evaluate(&scout->cursor, phase, NULL, NULL).fault;
    else if (phase->kind == PHASE_SWAP)
        frame_swap(scout->frame, phase->stmt->target->variable, phase->stmt->value->variable);
    else if (phase->kind == PHASE_LOOP_REPEAT && scout->fault.kind == FAULT_NONE && repeats_itself(scout, phase))
        fault_set(&scout->fault, FAULT_LIMIT, phase->stmt->span,
                  "this while loop repeats itself, and so would reach the limit of 1,000,000 trips");
    scout->is_done = scout->fault.kind != FAULT_NONE;
    if (scout->fault.kind == FAULT_LIMIT && phase->kind == PHASE_LOOP_REPEAT)
        scout->doomed = phase;
}

static void go_out(Scout *scout)
{
    const gint64 deadline = g_get_monotonic_time() + SECONDS_AN_OUTING * G_TIME_SPAN_SECOND;
    if (scout->next_outing == FIRST_OUTING)
        set_out(scout);
    scout->next_outing *= 4;
    while (!scout->is_done && g_get_monotonic_time() < deadline)
        take_step(scout);
}

bool scout_lets_repeat(Scout *scout, const Phase *repeat, const Frame *frame, Fault *fault)
{
    const int64_t trips = *frame_control(frame, repeat->trips);
    if (repeat->stmt->kind != STMT_WHILE || trips < FIRST_OUTING)
        return true;
    if (trips >= scout->next_outing)
        go_out(scout);
    if (scout->doomed == repeat)
        *fault = scout->fault;
    return scout->doomed != repeat;
}
