/* Takes each step from the journal once all ranks have made it, and hands it to a judge. */
#include "verify/checker.h"

/* Enough to remember a few phases of a stencil. */
enum { SET_MEMO_BYTES = 48 << 20, SET_MEMO_BYTES_PER_RANK = 32 << 10, SET_MEMO_BYTES_PER_PIECE = 512 };

static ElementSet *owned_by(const SetSpace *space, const Mapping *mapping, int rank)
{
    set_pool_widen(space->pool, (size_t)mapping_piece_count(mapping, rank) * SET_MEMO_BYTES_PER_PIECE);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)set_unref);
    for (int64_t i = 0; i < mapping_piece_count(mapping, rank); i++) {
        const Share piece = mapping_piece(mapping, rank, i);
        g_ptr_array_add(pieces, set_of_part(space, &piece));
    }
    return set_union_of((const ElementSet *const *)pieces->pdata, pieces->len);
}

static Account *initial_account(const SetSpace *space, const Mapping *mapping, int ranks)
{
    g_autoptr(GPtrArray) owned = mapping != NULL && mapping->is_distributed ? set_list_new(ranks) : NULL;
    for (int rank = 0; owned != NULL && rank < ranks; rank++)
        owned->pdata[rank] = owned_by(space, mapping, rank);
    return account_new(space, owned);
}

static void cover_listing(const Verifier *verifier)
{
    const guint count = verifier->listing->arrays->len;
    g_ptr_array_set_size(verifier->spaces, (int)count);
    g_ptr_array_set_size(verifier->accounts, (int)count);
    g_array_set_size(verifier->minimum_bytes, count);
}

Verifier *verifier_new_empty(const Listing *listing, int ranks, isl_ctx *isl, const Judge *judge, gpointer state)
{
    Verifier *verifier = g_new(Verifier, 1);
    *verifier = (Verifier){.judge = judge,
                           .state = state,
                           .listing = listing,
                           .sets = set_pool_new(isl, SET_MEMO_BYTES + (size_t)listing->ranks * SET_MEMO_BYTES_PER_RANK),
                           .spaces = g_ptr_array_new(),
                           .accounts = g_ptr_array_new(),
                           .minimum_bytes = g_array_new(FALSE, TRUE, sizeof(int64_t)),
                           .buffers = buffers_new(),
                           .states = g_new0(RankState, (size_t)listing->ranks),
                           .violations = violations_new()};
    verifier->journal = journal_new(listing, ranks, verifier->spaces);
    cover_listing(verifier);
    return verifier;
}

void verifier_track(Verifier *verifier, guint id, const Mapping *mapping)
{
    const SetSpace *space = set_pool_space(verifier->sets, &listing_array(verifier->listing, id)->layout);
    verifier->spaces->pdata[id] = (gpointer)space;
    verifier->accounts->pdata[id] = initial_account(space, mapping, verifier->listing->ranks);
}

static void track_new_arrays(Verifier *verifier)
{
    const guint first = verifier->accounts->len;
    cover_listing(verifier);
    for (guint id = first; id < verifier->accounts->len; id++)
        verifier_track(verifier, id, NULL);
}

void verifier_free(Verifier *verifier)
{
    for (guint id = 0; id < verifier->accounts->len; id++)
        g_clear_pointer(&verifier->accounts->pdata[id], account_free);
    journal_free(verifier->journal);
    buffers_free(verifier->buffers);
    if (verifier->judge->drop_sets != NULL)
        verifier->judge->drop_sets(verifier->state);
    set_pool_free(verifier->sets);
    verifier->judge->free_state(verifier->state);
    g_ptr_array_unref(verifier->violations);
    g_clear_error(&verifier->error);
    g_ptr_array_unref(verifier->spaces);
    g_ptr_array_unref(verifier->accounts);
    g_array_unref(verifier->minimum_bytes);
    g_free(verifier->states);
    g_free(verifier);
}

int verifier_line(const Verifier *verifier, Span span)
{
    return source_line(verifier->listing->source, span);
}

Span judgement_span(const Judgement *judgement, const ListedArray *array)
{
    return judgement->site != NULL ? judgement->site->statement : array != NULL ? array->span : (Span){0, 0};
}

Violation *judgement_violation(const Judgement *judgement, ViolationKind kind, const ListedArray *array, int rank)
{
    Verifier *verifier = judgement->verifier;
    return set_pool_failed(verifier->sets) ? NULL
                                           : violations_add(verifier->violations, kind, array, judgement->site, rank);
}

Violation *violation_in(const Judgement *judgement, ViolationKind kind, const ListedArray *array, int rank,
                        const ElementSet *set, char **name)
{
    Violation *violation = set != NULL ? judgement_violation(judgement, kind, array, rank) : NULL;
    if (violation != NULL) {
        const Point element = set_first(set);
        *name = violation_name_element(violation, &element);
    }
    return violation;
}

void verifier_give_up(Verifier *verifier, Span span, const char *why)
{
    if (!verifier->stopped)
        fault_set_error(&(Fault){.kind = FAULT_LIMIT, .span = span, .message = why}, verifier->listing->source,
                        &verifier->error);
    verifier->stopped = true;
}

Judgement judgement_of(Verifier *verifier, StepRecord *record)
{
    const Entry *first = record->entries[0];
    return (Judgement){.verifier = verifier,
                       .site = first->phase != NULL ? listing_site(verifier->listing, first->phase->id) : first->site,
                       .phase = first->phase,
                       .ranks = record->ranks,
                       .record = record,
                       .entries = record->entries};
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
        state->site = event->site;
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
    if (verifier->accounts->len < verifier->listing->arrays->len)
        track_new_arrays(verifier);
    follow_rank(&verifier->states[event->rank], event);
    journal_record(verifier->journal, event);
    if (event->kind != EVENT_ACCESS && event->kind != EVENT_ITERATION)
        verifier_catch_up(verifier);
}

void verifier_catch_up(Verifier *verifier)
{
    while (!verifier->stopped) {
        g_autoptr(StepRecord) record = journal_take_step(verifier->journal);
        if (record == NULL)
            return;
        verifier->judge->step(verifier, record);
    }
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
    for (guint id = 0; id < verifier->minimum_bytes->len; id++)
        bytes += g_array_index(verifier->minimum_bytes, int64_t, id);
    return bytes;
}

const GArray *verifier_minimum_bytes_by_array(const Verifier *verifier)
{
    return verifier->minimum_bytes;
}
