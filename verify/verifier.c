/* Takes each step from the journal once all ranks have made it, and hands it to a judge. */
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

Verifier *verifier_new_empty(const Instance *instance, isl_ctx *isl, guint variables, Judge judge)
{
    Verifier *verifier = g_new(Verifier, 1);
    *verifier =
        (Verifier){.judge = judge,
                   .instance = instance,
                   .sets = set_pool_new(isl, SET_MEMO_BYTES + (size_t)instance->ranks * SET_MEMO_BYTES_PER_RANK),
                   .spaces = g_new0(const SetSpace *, variables),
                   .accounts = g_new0(Account *, variables),
                   .buffers = buffers_new(),
                   .fused = fused_list_new(),
                   .states = g_new0(RankState, (size_t)instance->ranks),
                   .minimum_bytes = g_new0(int64_t, variables),
                   .violations = violations_new()};
    return verifier;
}

void verifier_track(Verifier *verifier, guint id)
{
    const Instance *instance = verifier->instance;
    verifier->spaces[id] = set_pool_space(verifier->sets, &instance->layout[id]);
    verifier->accounts[id] = initial_account(verifier->spaces[id], &instance->mapping[id], instance->ranks);
}

void verifier_free(Verifier *verifier)
{
    for (guint id = 0; id < verifier->instance->scenario->variables->len; id++)
        g_clear_pointer(&verifier->accounts[id], account_free);
    for (guint id = 0; verifier->cleared != NULL && id < verifier->instance->scenario->phases->len; id++)
        g_clear_pointer(&verifier->cleared[id].live_in, live_in_free);
    g_clear_pointer(&verifier->spot_checker, spot_checker_free);
    journal_free(verifier->journal);
    g_clear_pointer(&verifier->overlapped, g_ptr_array_unref);
    buffers_free(verifier->buffers);
    g_ptr_array_unref(verifier->fused);
    g_clear_pointer(&verifier->open_writes, g_hash_table_unref);
    set_pool_free(verifier->sets);
    g_clear_pointer(&verifier->own_isl, isl_ctx_free);
    g_clear_pointer(&verifier->reference, reference_free);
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

void verifier_give_up(Verifier *verifier, Span span, const char *why)
{
    stop_on_fault(&(Judgement){.verifier = verifier}, &(Fault){.kind = FAULT_LIMIT, .span = span, .message = why}, -1);
}

Judgement judgement_of(Verifier *verifier, const GPtrArray *entries)
{
    return (Judgement){.verifier = verifier,
                       .phase = ((const Entry *)entries->pdata[0])->phase,
                       .ranks = (int)entries->len,
                       .entries = (const Entry *const *)entries->pdata};
}

void stop_if_too_intricate(const Judgement *judgement)
{
    Verifier *verifier = judgement->verifier;
    if (!set_pool_failed(verifier->sets))
        return;
    verifier->stopped = verifier->error != NULL;
    verifier_give_up(verifier, judgement_span(judgement, NULL), ANALYZER_FAILURE);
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
        verifier->judge(verifier, entries);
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
