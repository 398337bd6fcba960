/* Between `exchange ... async` and `wait`, nobody may touch the cells that are being sent. */
#include "verify/sets/hull_index.h"
#include "verify/shadows/shadows.h"

void flight_start(const Judgement *judgement)
{
    const Verifier *verifier = judgement->verifier;
    const Stmt *exchange = judgement->phase->stmt;
    AsyncExchange *flight = g_new(AsyncExchange, 1);
    *flight = (AsyncExchange){.phase = judgement->phase,
                              .start = g_rc_box_acquire(judgement->record),
                              .accounts = g_ptr_array_copy(verifier->accounts, NULL, NULL),
                              .unawaited = g_ptr_array_new()};
    for (guint i = 0; i < exchange->items->len; i++)
        g_ptr_array_add(flight->unawaited, (gpointer)stmt_listed_array(exchange, i));
    g_ptr_array_add(shadows_of(verifier)->flights, flight);
}

void flight_free(AsyncExchange *flight)
{
    step_record_unref(flight->start);
    g_ptr_array_unref(flight->accounts);
    g_ptr_array_unref(flight->unawaited);
    g_free(flight);
}

/* The array as the exchange named it; NULL unless it has yet to be waited for. */
static const Variable *unawaited_in(const AsyncExchange *flight, const Account *account)
{
    for (guint i = 0; i < flight->unawaited->len; i++) {
        const Variable *array = flight->unawaited->pdata[i];
        if (flight->accounts->pdata[array->id] == account)
            return array;
    }
    return NULL;
}

static bool is_awaited_by(const Verifier *verifier, const AsyncExchange *flight, const Stmt *wait)
{
    for (guint i = 0; i < wait->items->len; i++)
        if (unawaited_in(flight, verifier_account(verifier, stmt_listed_array(wait, i)->id)) != NULL)
            return true;
    return false;
}

/* Those that nothing waited for land once the program is over. */
AsyncExchange *flight_landing(const Judgement *judgement)
{
    const GPtrArray *flights = shadows_of(judgement->verifier)->flights;
    const Phase *phase = judgement->phase;
    for (guint i = 0; i < flights->len && (phase == NULL || phase->kind == PHASE_WAIT); i++) {
        AsyncExchange *flight = flights->pdata[i];
        if (!flight->has_landed && (phase == NULL || is_awaited_by(judgement->verifier, flight, phase->stmt)))
            return flight;
    }
    return NULL;
}

void follow_wait(const Judgement *judgement)
{
    const Shadows *shadows = shadows_of(judgement->verifier);
    const Stmt *wait = judgement->phase->stmt;
    for (guint i = 0; i < wait->items->len; i++) {
        const Account *account = verifier_account(judgement->verifier, stmt_listed_array(wait, i)->id);
        bool has_waited = g_hash_table_lookup(shadows->waits, wait->items->pdata[i]) != NULL;
        for (guint k = shadows->flights->len; k-- > 0;) {
            AsyncExchange *flight = shadows->flights->pdata[k];
            has_waited |= g_ptr_array_remove(flight->unawaited, (gpointer)unawaited_in(flight, account));
            if (flight->unawaited->len == 0)
                g_ptr_array_remove_index(shadows->flights, k);
        }
        g_hash_table_insert(shadows->waits, wait->items->pdata[i], GINT_TO_POINTER(has_waited));
    }
}

ElementSet *ghosts_in_flight(const Verifier *verifier, const Account *account, int rank, const ElementSet *set,
                             const Phase **exchange)
{
    const GPtrArray *flights = shadows_of(verifier)->flights;
    ElementSet *coming = NULL;
    for (guint i = 0; i < flights->len; i++) {
        const AsyncExchange *flight = flights->pdata[i];
        const Variable *array = unawaited_in(flight, account);
        const Entry *entry = flight->start->entries[rank];
        for (guint k = 0; array != NULL && k < entry_note_count(entry); k++) {
            const Note *note = entry_note(entry, k);
            g_autoptr(ElementSet) common =
                note->kind == EVENT_NEED && note->array->id == array->id ? set_intersect(set, note->set) : NULL;
            set_grow(&coming, common);
            *exchange = common != NULL ? flight->phase : *exchange;
        }
    }
    return coming;
}

/* Lists the notes of all ranks' coming ghost cells in `cells`. */
static HullIndex *index_cells(const AsyncExchange *flight, const Variable *array, GPtrArray *cells)
{
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    FOR_BUSY_RANKS (rank, flight->start) {
        const Entry *entry = flight->start->entries[rank];
        for (guint i = 0; i < entry_note_count(entry); i++) {
            const Note *note = entry_note(entry, i);
            if (note->kind != EVENT_NEED || note->array->id != array->id)
                continue;
            g_ptr_array_add(cells, (gpointer)note);
            g_ptr_array_add(hulls, &note->set->hull);
        }
    }
    return hull_index_new((const Box *const *)hulls->pdata, hulls->len);
}

static void report_write_in_flight(const Judgement *judgement, const Variable *array, const AsyncExchange *flight,
                                   int rank, const ElementSet *common)
{
    const Verifier *verifier = judgement->verifier;
    Violation *violation = judgement_violation(judgement, VIOLATION_RACE, listed(verifier, array), rank);
    if (violation == NULL)
        return;
    const Point element = set_first(common);
    const Witness witness = witness_of_element(judgement, array, NULL, rank, &element, true);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, witness_span(judgement, &witness), "rank %d writes %s, which is being sent", rank, name);
    g_autofree char *started = g_strdup_printf("the exchange at line %d has started, and has not been waited for",
                                               verifier_line(verifier, flight->phase->stmt->span));
    note_witness(judgement, violation, &witness, started);
    violation->hint = g_strdup_printf("put 'wait %s' before line %d", array->name,
                                      verifier_line(verifier, judgement->phase->stmt->span));
}

static void check_flight(const Judgement *judgement, const Variable *array, const GPtrArray *written,
                         const AsyncExchange *flight)
{
    const Variable *named = unawaited_in(flight, verifier_account(judgement->verifier, array->id));
    if (named == NULL)
        return;
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(HullIndex) index = index_cells(flight, named, cells);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint rank = 0; rank < written->len; rank++) {
        const ElementSet *set = written->pdata[rank];
        if (set == NULL)
            continue;
        hull_index_search(index, &set->hull, found);
        for (guint i = 0; i < found->len; i++) {
            const Note *coming = cells->pdata[g_array_index(found, guint, i)];
            g_autoptr(ElementSet) common = set_intersect(set, coming->set);
            if (common != NULL)
                report_write_in_flight(judgement, array, flight, (int)rank, common);
        }
    }
}

void check_writes_in_flight(const Judgement *judgement, const Variable *array, const GPtrArray *written)
{
    const GPtrArray *flights = shadows_of(judgement->verifier)->flights;
    for (guint i = 0; i < flights->len; i++)
        check_flight(judgement, array, written, flights->pdata[i]);
}
