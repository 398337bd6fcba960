/* Judges the steps of a scenario, with the checks in order of cause and effect. */
#include "verify/checker.h"

void stop_on_fault(const Judgement *judgement, const Fault *fault, int rank)
{
    Verifier *verifier = judgement->verifier;
    if (verifier->stopped)
        return;
    verifier->stopped = true;
    if (fault->kind == FAULT_OUT_OF_BOUNDS) {
        const Witness witness = witness_of_fault(fault, judgement->phase, rank);
        report_out_of_bounds(judgement, &witness, &fault->element);
    } else {
        fault_set_error(fault, verifier->listing->source, &verifier->error);
    }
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

static bool is_in_phase(const Entry *entry, const Entry *model)
{
    return entry->phase == model->phase && entry->inputs == model->inputs;
}

static bool ends_alike(const Entry *entry, const Entry *model)
{
    return entry->closed_by == model->closed_by && entry->closed_by != EVENT_ABSENCE;
}

static void require_of_all(const Judgement *judgement, bool (*holds)(const Entry *, const Entry *), const Entry *model)
{
    const int blank = judgement->record->blank;
    int first = blank >= 0 && !holds(judgement->entries[blank], model) ? blank : judgement->ranks;
    FOR_BUSY_RANKS (rank, judgement->record)
        if (rank < first && !holds(judgement->entries[rank], model))
            first = rank;
    if (first < judgement->ranks)
        stop_on_divergence(judgement, first);
}

static bool stop_on_ranks_fault(const Judgement *judgement)
{
    FOR_BUSY_RANKS (rank, judgement->record)
        if (judgement->entries[rank]->fault != NULL)
            stop_on_fault(judgement, judgement->entries[rank]->fault, rank);
    return judgement->verifier->stopped;
}

static bool any_fault(const Judgement *judgement)
{
    FOR_BUSY_RANKS (rank, judgement->record)
        if (judgement->entries[rank]->fault != NULL)
            return true;
    return false;
}

/* But for those that a pipeline carries, which have checks of their own. */
static void for_each_use(const Judgement *judgement, void (*check)(const Judgement *, const Variable *))
{
    for (guint i = 0; i < judgement->phase->uses->len; i++)
        if (!phase_carries(judgement->phase, phase_use(judgement->phase, i)->variable))
            check(judgement, phase_use(judgement->phase, i)->variable);
}

static bool count_iterations(Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    Fault fault;
    const bool counted =
        relations_extent(judgement->relations, verifier->scenario->evaluator,
                         reference_frame(verifier->scenario->reference), &judgement->extent, judgement->trips, &fault);
    if (!counted)
        stop_on_fault(judgement, &fault, 0);
    return counted;
}

static bool relations_hold_up(const Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    const Expr *misdescribed = spot_check(verifier->scenario->spot_checker, judgement->relations,
                                          reference_frame(verifier->scenario->reference));
    if (misdescribed != NULL && !analyzer_failed(verifier->scenario->analyzer))
        verifier_give_up(verifier, misdescribed->span,
                         "this reference does not touch what regsim's analysis says; that is a bug in regsim");
    return !verifier->stopped;
}

static void check_current(const Judgement *judgement, const Variable *variable)
{
    check_ghost_reads(judgement, variable);
    check_reads(judgement, variable);
}

/* Each rank would read what rank 0 did, up to the first element that it lacks. */
static void check_reads_like_rank_0(const Judgement *judgement)
{
    g_autofree const Entry **entries = g_new(const Entry *, (size_t)judgement->ranks);
    for (int rank = 0; rank < judgement->ranks; rank++)
        entries[rank] = judgement->entries[0];
    Judgement alike = *judgement;
    alike.entries = entries;
    for_each_use(&alike, check_unset_shared);
    for_each_use(&alike, check_reads);
    stop_on_ranks_fault(judgement);
}

/* The expanded step has all of a rank's iterations, but the trace of only the redundant ones. */
static void check_reads_and_writes(const Judgement *judgement, bool is_new)
{
    g_autoptr(GPtrArray) entries = expanded_entries(judgement);
    Judgement expanded = *judgement;
    expanded.entries = entries != NULL ? (const Entry *const *)entries->pdata : NULL;
    for_each_use(judgement, check_unset_shared);
    for (guint i = 0; i < judgement->phase->uses->len; i++) {
        const Variable *variable = phase_use(judgement->phase, i)->variable;
        if (phase_carries(judgement->phase, variable))
            continue;
        if (entries == NULL || relations_trace(judgement->relations, variable))
            check_current(judgement, variable);
        if (entries != NULL)
            check_current(&expanded, variable);
    }
    for_each_use(judgement, check_traced_races);
    if (phase_is_pipeline(judgement->phase))
        check_pipeline(judgement, is_new, any_fault(judgement));
    if (stop_on_ranks_fault(judgement))
        return;
    for_each_use(judgement, check_and_record_writes);
    if (entries != NULL)
        for_each_use(&expanded, record_redundant_writes);
}

/* A stale index can send a data-dependent access anywhere, so those are judged after the reads. */
static void check_accesses(Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    if (!count_iterations(judgement))
        return;
    if (!any_fault(judgement))
        check_partition(judgement);
    if (!relations_hold_up(judgement))
        return;
    Cleared *cleared = &verifier->scenario->cleared[judgement->phase->id];
    const bool is_new = cleared->relations != judgement->relations->id;
    if (is_new) {
        cleared->relations = judgement->relations->id;
        g_clear_pointer(&cleared->live_in, live_in_free);
        cleared->live_in = live_in_new(judgement->relations);
    }
    judgement->live_in = cleared->live_in;
    if (is_new) {
        if (!check_bounds(judgement)) {
            verifier->stopped = true;
            return;
        }
        check_affine_races(judgement);
        check_unset_private(judgement);
    }
    check_fusion(judgement);
    check_overlap(judgement);
    check_snapshots(judgement);
    if (judgement->phase->writes_no_data)
        check_reads_like_rank_0(judgement);
    else
        check_reads_and_writes(judgement, is_new);
}

static void swap_items(const GPtrArray *by_variable, const Stmt *swap)
{
    gpointer *a = &by_variable->pdata[swap->target->variable->id];
    gpointer *b = &by_variable->pdata[swap->value->variable->id];
    gpointer first = *a;
    *a = *b;
    *b = first;
}

/* Moves the reference on, and tells whether every rank is where it is. */
static bool ranks_follow_reference(Judgement *judgement, EventKind expected_end)
{
    Verifier *verifier = judgement->verifier;
    Fault fault;
    const Phase *phase = reference_advance(verifier->scenario->reference, &fault);
    if (fault.kind != FAULT_NONE) {
        stop_on_fault(judgement, &fault, 0);
        return false;
    }
    if (phase != NULL) {
        judgement->phase = phase;
        judgement->site = listing_site(verifier->listing, phase->id);
    }
    const guint64 inputs = phase != NULL ? analyzer_digest_inputs(verifier->scenario->analyzer, phase,
                                                                  reference_frame(verifier->scenario->reference))
                                         : 0;
    if ((phase == NULL) != (expected_end == EVENT_FINISH))
        stop_on_divergence(judgement, 0);
    else
        require_of_all(judgement, is_in_phase, &(Entry){.phase = phase, .inputs = inputs});
    return !verifier->stopped;
}

static void run_reference(const Judgement *judgement, UnsetWatch *watch)
{
    Fault fault;
    if (reference_run(judgement->verifier->scenario->reference, judgement->phase, unset_watch_watcher(watch), &fault))
        check_printed(judgement);
    else
        stop_on_fault(judgement, &fault, 0);
}

/* Returns what is left to check in the sequential run, or NULL. */
static UnsetWatch *judge_accesses(Judgement *judgement)
{
    const ScenarioChecks *checks = judgement->verifier->scenario;
    g_autoptr(Relations) relations =
        analyzer_relations(checks->analyzer, judgement->phase, reference_frame(checks->reference));
    judgement->relations = relations;
    if (relations != NULL)
        check_accesses(judgement);
    UnsetWatch *watch = relations != NULL ? unset_watch_new(judgement) : NULL;
    judgement->relations = NULL;
    return watch;
}

static void judge_work(Judgement *judgement)
{
    g_autoptr(UnsetWatch) watch = NULL;
    Verifier *verifier = judgement->verifier;
    const Phase *phase = verifier->scenario->last_work = judgement->phase;
    switch (phase->kind) {
    case PHASE_SERIAL:
    case PHASE_MASTER:
    case PHASE_FORALL:
    case PHASE_PARALLEL:
        watch = judge_accesses(judgement);
        break;
    case PHASE_SWAP:
        swap_items(verifier->accounts, phase->stmt);
        swap_items(verifier->scenario->unset, phase->stmt);
        break;
    case PHASE_EXCHANGE:
        follow_exchange(judgement);
        break;
    case PHASE_WAIT:
        follow_wait(judgement);
        break;
    case PHASE_BARRIER:
    case PHASE_JUMP:
    case PHASE_LOOP_ENTER:
    case PHASE_LOOP_REPEAT:
        break;
    }
    if (!verifier->stopped && !set_pool_failed(verifier->sets))
        run_reference(judgement, watch);
}

static void judge_exchange(const Judgement *judgement)
{
    if (check_shadow_messages(judgement))
        return;
    check_exchange(judgement);
    ScenarioChecks *checks = judgement->verifier->scenario;
    FOR_BUSY_RANKS (rank, judgement->record)
        if (checks->overlapped == NULL && judgement->entries[rank]->ran != NULL)
            checks->overlapped = g_rc_box_acquire(judgement->record);
}

static void judge(Verifier *verifier, StepRecord *record)
{
    const Entry *first = record->entries[0];
    Judgement judgement = judgement_of(verifier, record);
    require_of_all(&judgement, ends_alike, first);
    if (verifier->stopped)
        return;

    follow_buffers(&judgement);
    if (first->closed_by == EVENT_EXCHANGE_END)
        judge_exchange(&judgement);
    if (verifier->scenario->scattered != NULL)
        check_scatter_arrived(&judgement);
    if (first->closed_by == EVENT_REDUCTION_END)
        check_reduction(&judgement);
    else if (first->closed_by == EVENT_FINISH)
        verifier->complete = ranks_follow_reference(&judgement, EVENT_FINISH);
    else if (first->closed_by == EVENT_WORK_END && ranks_follow_reference(&judgement, EVENT_WORK_END))
        judge_work(&judgement);

    stop_if_too_intricate(&judgement);
}

/* Each owner has its own part of the result of a sparse reduction. */
static void check_kept_reduction(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    const Note *result = entry_note(judgement->entries[0], entry_note_count(judgement->entries[0]) - 1);
    g_autoptr(StepRecord) owners = result->is_sparse ? journal_take_step(verifier->scenario->owners) : NULL;
    Judgement whole = *judgement;
    if (owners != NULL) {
        whole.ranks = owners->ranks;
        whole.record = owners;
        whole.entries = owners->entries;
    }
    check_reduction(&whole);
}

/* What one rank of a real run announced: it shows the path, the printed lines and the reductions. */
static void judge_values(Verifier *verifier, StepRecord *record)
{
    Judgement judgement = judgement_of(verifier, record);
    const EventKind kind = judgement.entries[0]->closed_by;
    if (kind == EVENT_REDUCTION_END)
        check_kept_reduction(&judgement);
    else if (kind == EVENT_FINISH)
        verifier->complete = ranks_follow_reference(&judgement, kind);
    else if (ranks_follow_reference(&judgement, kind))
        run_reference(&judgement, NULL);
}

static void checks_drop_sets(gpointer data)
{
    ScenarioChecks *checks = data;
    shadows_free(checks->shadows);
    g_ptr_array_unref(checks->unset);
    g_clear_pointer(&checks->owners, journal_free);
}

static void checks_free(gpointer data)
{
    ScenarioChecks *checks = data;
    for (guint id = 0; id < checks->instance->scenario->phases->len; id++)
        g_clear_pointer(&checks->cleared[id].live_in, live_in_free);
    spot_checker_free(checks->spot_checker);
    g_clear_pointer(&checks->overlapped, step_record_unref);
    g_ptr_array_unref(checks->fused);
    reference_free(checks->reference);
    g_free(checks->cleared);
    g_free(checks);
}

static Verifier *verifier_with_reference(const Instance *instance, Evaluator *evaluator, Analyzer *analyzer,
                                         Frame *frame, const Judge *how, int ranks)
{
    const Scenario *scenario = instance->scenario;
    ScenarioChecks *checks = g_new(ScenarioChecks, 1);
    *checks = (ScenarioChecks){.instance = instance,
                               .evaluator = evaluator,
                               .analyzer = analyzer,
                               .spot_checker = spot_checker_new(instance),
                               .reference = reference_new(instance, evaluator, frame),
                               .cleared = g_new0(Cleared, scenario->phases->len),
                               .fused = fused_list_new(),
                               .shadows = shadows_new(scenario)};
    Verifier *verifier = verifier_new_empty(instance->listing, ranks, analyzer_isl(analyzer), how, checks);
    for (guint id = 0; id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->is_tracked)
            verifier_track(verifier, id, &instance->mapping[id]);
    checks->unset = unset_sets_new(verifier);
    return verifier;
}

Verifier *verifier_new(const Instance *instance, Evaluator *evaluator, Analyzer *analyzer, Frame *frame)
{
    static const Judge whole = {
        .step = judge, .merge = check_merged_values, .drop_sets = checks_drop_sets, .free_state = checks_free};
    return verifier_with_reference(instance, evaluator, analyzer, frame, &whole, instance->ranks);
}

Verifier *verifier_new_for_values(const Instance *instance, Evaluator *evaluator, Analyzer *analyzer, Frame *frame)
{
    static const Judge values_alone = {.step = judge_values, .drop_sets = checks_drop_sets, .free_state = checks_free};
    Verifier *verifier = verifier_with_reference(instance, evaluator, analyzer, frame, &values_alone, 1);
    for (guint id = 0; id < verifier->accounts->len; id++)
        g_clear_pointer(&verifier->accounts->pdata[id], account_free);
    verifier->scenario->owners = journal_new(instance->listing, instance->ranks, verifier->spaces);
    return verifier;
}

void verifier_keep(const Event *event, void *verifier)
{
    const EventKind kind = event->kind;
    if (kind == EVENT_PHASE_BEGIN || kind == EVENT_WORK_END || kind == EVENT_PRINT || kind == EVENT_REDUCTION_END ||
        kind == EVENT_FINISH)
        journal_record(((Verifier *)verifier)->journal, event);
}

void verifier_keep_owners_result(Verifier *verifier, const Event *event)
{
    journal_record(verifier->scenario->owners, event);
}
