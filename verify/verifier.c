/* Takes each step from the journal once all ranks have made it, and runs the checks in order of cause and effect. */
#include "verify/checker.h"

/* Enough to remember a few phases of a stencil. */
enum { SET_MEMO_BYTES = 48 << 20, SET_MEMO_BYTES_PER_RANK = 32 << 10 };

static Account *initial_account(const SetSpace *space, const Mapping *mapping, int ranks)
{
    g_autoptr(GPtrArray) owned = mapping->is_distributed ? set_list_new(ranks) : NULL;
    for (int rank = 0; owned != NULL && rank < ranks; rank++) {
        const Share part = mapping_part(mapping, rank);
        owned->pdata[rank] = set_of_part(space, &part);
    }
    return account_new(space, owned);
}

Verifier *verifier_new(const Instance *instance, Evaluator *evaluator, Analyzer *analyzer, Frame *frame)
{
    const Scenario *scenario = instance->scenario;
    Verifier *verifier = g_new(Verifier, 1);
    *verifier = (Verifier){.instance = instance,
                           .evaluator = evaluator,
                           .analyzer = analyzer,
                           .reference = reference_new(instance, evaluator, frame),
                           .sets = set_pool_new(analyzer_isl(analyzer),
                                                SET_MEMO_BYTES + (size_t)instance->ranks * SET_MEMO_BYTES_PER_RANK),
                           .spaces = g_new0(const SetSpace *, scenario->variables->len),
                           .accounts = g_new0(Account *, scenario->variables->len),
                           .buffers = buffers_new(),
                           .cleared = g_new0(Cleared, scenario->phases->len),
                           .fused = fused_list_new(),
                           .states = g_new0(RankState, (size_t)instance->ranks),
                           .minimum_bytes = g_new0(int64_t, scenario->variables->len),
                           .violations = violations_new()};
    for (guint id = 0; id < scenario->variables->len; id++) {
        if (!scenario_variable(scenario, id)->is_tracked)
            continue;
        verifier->spaces[id] = set_pool_space(verifier->sets, &instance->layout[id]);
        verifier->accounts[id] = initial_account(verifier->spaces[id], &instance->mapping[id], instance->ranks);
    }
    verifier->journal = journal_new(scenario, instance->ranks, verifier->spaces);
    return verifier;
}

void verifier_free(Verifier *verifier)
{
    for (guint id = 0; id < verifier->instance->scenario->variables->len; id++)
        g_clear_pointer(&verifier->accounts[id], account_free);
    journal_free(verifier->journal);
    g_clear_pointer(&verifier->overlapped, g_ptr_array_unref);
    buffers_free(verifier->buffers);
    g_ptr_array_unref(verifier->fused);
    set_pool_free(verifier->sets);
    reference_free(verifier->reference);
    g_ptr_array_unref(verifier->violations);
    g_clear_error(&verifier->error);
    g_free(verifier->spaces);
    g_free(verifier->accounts);
    g_free(verifier->cleared);
    g_free(verifier->minimum_bytes);
    g_free(verifier->states);
    g_free(verifier);
}

int verifier_line(const Verifier *verifier, Span span)
{
    return source_line(verifier->instance->scenario->source, span);
}

Span judgement_span(const Judgement *judgement, const Variable *variable)
{
    return judgement->phase != NULL ? judgement->phase->stmt->span : variable != NULL ? variable->span : (Span){0, 0};
}

Violation *judgement_violation(const Judgement *judgement, ViolationKind kind, const Variable *variable, int rank)
{
    Verifier *verifier = judgement->verifier;
    return set_pool_failed(verifier->sets)
               ? NULL
               : violations_add(verifier->violations, kind, variable, judgement->phase, rank);
}

static void stop_on_fault(const Judgement *judgement, const Fault *fault, int rank)
{
    Verifier *verifier = judgement->verifier;
    if (verifier->stopped)
        return;
    verifier->stopped = true;
    if (fault->kind == FAULT_OUT_OF_BOUNDS) {
        const Witness witness = witness_of_fault(fault, judgement->phase, rank);
        report_out_of_bounds(judgement, &witness, &fault->element);
    } else {
        fault_set_error(fault, verifier->instance->scenario->source, &verifier->error);
    }
}

void verifier_give_up(Verifier *verifier, Span span, const char *why)
{
    stop_on_fault(&(Judgement){.verifier = verifier}, &(Fault){.kind = FAULT_LIMIT, .span = span, .message = why}, -1);
}

/* After a violation that is only an effect, and not worth a report. */
static void stop_on_divergence(const Judgement *judgement, int rank)
{
    judgement->verifier->stopped = true;
    if (judgement->verifier->violations->len > 0)
        return;
    Violation *violation = judgement_violation(judgement, VIOLATION_WRONG_VALUE, NULL, rank);
    if (violation != NULL)
        violation_say(violation, judgement_span(judgement, NULL),
                      "rank %d takes another path here than sequential execution", rank);
}

static bool stop_on_ranks_fault(const Judgement *judgement)
{
    for (int rank = 0; rank < judgement->ranks; rank++)
        if (judgement->entries[rank]->fault != NULL)
            stop_on_fault(judgement, judgement->entries[rank]->fault, rank);
    return judgement->verifier->stopped;
}

static bool any_fault(const Judgement *judgement)
{
    for (int rank = 0; rank < judgement->ranks; rank++)
        if (judgement->entries[rank]->fault != NULL)
            return true;
    return false;
}

static void for_each_use(const Judgement *judgement, void (*check)(const Judgement *, const Variable *))
{
    for (guint i = 0; i < judgement->phase->uses->len; i++)
        check(judgement, phase_use(judgement->phase, i)->variable);
}

static bool count_iterations(Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    Fault fault;
    const bool counted =
        relations_extent(judgement->relations, verifier->evaluator, reference_frame(verifier->reference),
                         &judgement->extent, judgement->trips, &fault);
    if (!counted)
        stop_on_fault(judgement, &fault, 0);
    return counted;
}

/* A stale index can send a data-dependent access anywhere, so those are judged after the reads. */
static void check_accesses(Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    if (!count_iterations(judgement))
        return;
    if (!any_fault(judgement))
        check_partition(judgement);
    if (verifier->cleared[judgement->phase->id].relations != judgement->relations->id) {
        verifier->cleared[judgement->phase->id].relations = judgement->relations->id;
        if (!check_bounds(judgement)) {
            verifier->stopped = true;
            return;
        }
        check_affine_races(judgement);
    }
    check_fusion(judgement);
    check_overlap(judgement);
    check_snapshots(judgement);
    for_each_use(judgement, check_reads);
    for_each_use(judgement, check_traced_races);
    if (!stop_on_ranks_fault(judgement))
        for_each_use(judgement, check_and_record_writes);
}

static void swap_accounts(const Verifier *verifier, const Stmt *swap)
{
    Account **a = &verifier->accounts[swap->target->variable->id];
    Account **b = &verifier->accounts[swap->value->variable->id];
    Account *first = *a;
    *a = *b;
    *b = first;
}

/* Moves the reference on, and tells whether every rank is where it is. */
static bool ranks_follow_reference(Judgement *judgement, EventKind expected_end)
{
    Verifier *verifier = judgement->verifier;
    Fault fault;
    const Phase *phase = reference_advance(verifier->reference, &fault);
    if (fault.kind != FAULT_NONE) {
        stop_on_fault(judgement, &fault, 0);
        return false;
    }
    if (phase != NULL)
        judgement->phase = phase;
    const guint64 inputs =
        phase != NULL ? analyzer_digest_inputs(verifier->analyzer, phase, reference_frame(verifier->reference)) : 0;
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Entry *entry = judgement->entries[rank];
        if (entry->phase != phase || entry->inputs != inputs || (phase == NULL) != (expected_end == EVENT_FINISH)) {
            stop_on_divergence(judgement, rank);
            return false;
        }
    }
    return true;
}

static void judge_work(Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    const Phase *phase = verifier->last_work = judgement->phase;
    if (phase->kind == PHASE_SWAP) {
        swap_accounts(verifier, phase->stmt);
    } else if (phase->kind != PHASE_BARRIER) {
        g_autoptr(Relations) relations =
            analyzer_relations(verifier->analyzer, phase, reference_frame(verifier->reference));
        judgement->relations = relations;
        if (relations != NULL)
            check_accesses(judgement);
        judgement->relations = NULL;
    }
    Fault fault;
    if (verifier->stopped || set_pool_failed(verifier->sets))
        return;
    if (reference_run(verifier->reference, phase, &fault))
        check_printed(judgement);
    else
        stop_on_fault(judgement, &fault, 0);
}

static void judge_exchange(const Judgement *judgement, GPtrArray *entries)
{
    check_exchange(judgement);
    for (int rank = 0; rank < judgement->ranks && judgement->verifier->overlapped == NULL; rank++)
        if (judgement->entries[rank]->ran != NULL)
            judgement->verifier->overlapped = g_ptr_array_ref(entries);
}

static void judge(Verifier *verifier, GPtrArray *entries)
{
    const Entry *first = entries->pdata[0];
    Judgement judgement = {.verifier = verifier,
                           .phase = first->phase,
                           .ranks = (int)entries->len,
                           .entries = (const Entry *const *)entries->pdata};
    for (int rank = 1; rank < judgement.ranks && !verifier->stopped; rank++)
        if (judgement.entries[rank]->closed_by != first->closed_by)
            stop_on_divergence(&judgement, rank);
    if (verifier->stopped)
        return;

    follow_buffers(&judgement);
    if (first->closed_by == EVENT_EXCHANGE_END)
        judge_exchange(&judgement, entries);
    if (verifier->scattered != NULL)
        check_scatter_arrived(&judgement);
    if (first->closed_by == EVENT_REDUCTION_END)
        check_reduction(&judgement);
    else if (first->closed_by == EVENT_FINISH)
        verifier->complete = ranks_follow_reference(&judgement, EVENT_FINISH);
    else if (first->closed_by == EVENT_WORK_END && ranks_follow_reference(&judgement, EVENT_WORK_END))
        judge_work(&judgement);

    if (set_pool_failed(verifier->sets)) {
        verifier->stopped = verifier->error != NULL;
        verifier_give_up(verifier, judgement_span(&judgement, NULL), ANALYZER_FAILURE);
    }
}

static void follow_rank(RankState *state, const Event *event)
{
    if (event->kind == EVENT_PHASE_BEGIN)
        state->phase = event->work.phase;
    if (event->kind == EVENT_WAIT)
        state->wait = event->wait;
    state->waiting = event->kind == EVENT_WAIT;
    state->finished |= event->kind == EVENT_FINISH;
}

void verifier_listen(const Event *event, void *data)
{
    Verifier *verifier = data;
    if (verifier->stopped)
        return;
    follow_rank(&verifier->states[event->rank], event);
    journal_record(verifier->journal, event);
    g_autoptr(GPtrArray) entries = journal_take_step(verifier->journal);
    if (entries != NULL)
        judge(verifier, entries);
}

bool verifier_has_stopped(const Verifier *verifier)
{
    return verifier->stopped;
}

const GError *verifier_error(const Verifier *verifier)
{
    return verifier->error;
}

bool verifier_is_complete(const Verifier *verifier)
{
    return verifier->complete && !verifier->stopped;
}

const GPtrArray *verifier_violations(const Verifier *verifier)
{
    return verifier->violations;
}

int64_t verifier_minimum_bytes(const Verifier *verifier)
{
    int64_t bytes = 0;
    for (guint id = 0; id < verifier->instance->scenario->variables->len; id++)
        bytes += verifier->minimum_bytes[id];
    return bytes;
}

const int64_t *verifier_minimum_bytes_by_variable(const Verifier *verifier)
{
    return verifier->minimum_bytes;
}
