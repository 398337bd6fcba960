/* What ranks sent was current where it came from, and lands where nothing else does. Then the receivers hold it. */
#include "verify/checker.h"
#include "verify/sets/hull_index.h"
#include "verify/sets/set_index.h"

/* Held back until the whole exchange is judged, since every piece is traced to where it was before that. */
typedef struct {
    Version *version;
    ElementSet *set;
    Holder holder;
} Delivery;

typedef struct {
    const Judgement *judgement;
    GArray *deliveries;
    const Note *note;
    int rank;
    Holder from, to;
} Arrival;

static void delivery_clear(gpointer delivery)
{
    set_unref(((Delivery *)delivery)->set);
}

static void deliver(const Arrival *arrival, Version *version, const ElementSet *part, const ElementSet *spoilt)
{
    const Delivery delivery = {.version = version, .set = set_subtract(part, spoilt), .holder = arrival->to};
    g_array_append_val(arrival->deliveries, delivery);
}

/* `name` receives the first element of `set`. */
static Violation *open_violation(const Arrival *arrival, ViolationKind kind, int rank, const ElementSet *set,
                                 char **name)
{
    /* Once iterations race on an array, there is no one latest value to deliver. */
    const bool follows_race =
        violations_include(arrival->judgement->verifier->violations, VIOLATION_RACE, arrival->note->array);
    return follows_race ? NULL : violation_in(arrival->judgement, kind, arrival->note->array, rank, set, name);
}

static Span span_of(const Arrival *arrival)
{
    return judgement_span(arrival->judgement, arrival->note->array);
}

static void note_writer(Violation *violation, const Version *version)
{
    g_autofree char *last_write = version_describe(version);
    violation_note(violation, "%s", last_write);
}

static Violation *report_stale_source(const Arrival *arrival, const ElementSet *stale)
{
    const int sender = arrival->from.rank;
    g_autofree char *name = NULL;
    Violation *violation = open_violation(arrival, VIOLATION_STALE_READ, sender, stale, &name);
    if (violation != NULL && sender == arrival->rank)
        violation_say(violation, span_of(arrival), "rank %d copies %s, which is out of date there", sender, name);
    else if (violation != NULL)
        violation_say(violation, span_of(arrival), "rank %d sends %s to rank %d, but it is out of date there", sender,
                      name, arrival->rank);
    return violation;
}

static void receive_copy(Version *version, const ElementSet *part, gpointer data)
{
    const Arrival *arrival = data;
    g_autoptr(ElementSet) stale = version_lacking(version, part, arrival->from);
    Violation *violation = report_stale_source(arrival, stale);
    if (violation != NULL)
        note_writer(violation, version);
    deliver(arrival, version, part, stale);
}

/* A rank without the latest value does no harm to a merge if its snapshot shows that it left the element alone. */
static ElementSet *unvouched(const Version *version, const ElementSet *lacking, int rank)
{
    return set_subtract(lacking, version->snapshots != NULL ? version->snapshots->pdata[rank] : NULL);
}

static void receive_merge(Version *version, const ElementSet *part, gpointer data)
{
    const Arrival *arrival = data;
    const GArray *changes = arrival->note->changes;
    g_autoptr(ElementSet) lost = set_ref(part);
    for (guint i = 0; i <= changes->len; i++) {
        const int source = i == 0 ? arrival->note->peer : g_array_index(changes, int, i - 1);
        g_autoptr(ElementSet) lacking = version_lacking(version, part, array_of(source));
        g_autoptr(ElementSet) still_lost = lost;
        lost = set_intersect(still_lost, lacking);

        g_autoptr(ElementSet) stale = unvouched(version, lacking, source);
        g_autofree char *name = NULL;
        Violation *violation = open_violation(arrival, VIOLATION_BAD_MERGE, arrival->rank, stale, &name);
        if (violation != NULL) {
            violation_say(violation, span_of(arrival), "rank %d merges %s from rank %d, where it is out of date",
                          arrival->rank, name, source);
            note_writer(violation, version);
        }
    }
    g_autofree char *name = NULL;
    Violation *violation = open_violation(arrival, VIOLATION_BAD_MERGE, arrival->rank, lost, &name);
    if (violation != NULL) {
        violation_say(violation, span_of(arrival), "rank %d merges %s without its writer's value", arrival->rank, name);
        note_writer(violation, version);
    }
    deliver(arrival, version, part, lost);
}

static bool is_arrival(const Note *note)
{
    return note->kind == EVENT_RECEIVE || note->kind == EVENT_LOCAL_COPY || note->kind == EVENT_MERGE;
}

static void check_apart(Arrival *arrival, const Note *a, const Note *b)
{
    g_autoptr(ElementSet) common = a->buffer == b->buffer ? set_intersect(a->set, b->set) : NULL;
    g_autofree char *name = NULL;
    arrival->note = a;
    Violation *violation = open_violation(arrival, VIOLATION_BAD_MERGE, arrival->rank, common, &name);
    if (violation != NULL)
        violation_say(violation, span_of(arrival), "transfers from ranks %d and %d both land on %s of rank %d", a->peer,
                      b->peer, name, arrival->rank);
}

static void check_landings_of(Arrival *arrival, const Entry *entry, const ListedArray *array)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    for (guint i = 0; i < entry_note_count(entry); i++) {
        const Note *note = entry_note(entry, i);
        if (note->array == array && note->set != NULL && is_arrival(note)) {
            g_ptr_array_add(notes, (gpointer)note);
            g_ptr_array_add(sets, note->set);
            g_ptr_array_add(hulls, &note->set->hull);
        }
    }
    if (sets_plainly_apart((const ElementSet *const *)sets->pdata, sets->len))
        return;
    g_autoptr(HullIndex) index = hull_index_new((const Box *const *)hulls->pdata, hulls->len);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < notes->len; i++) {
        hull_index_search(index, hulls->pdata[i], found);
        for (guint k = 0; k < found->len; k++)
            if (g_array_index(found, guint, k) > i)
                check_apart(arrival, notes->pdata[i], notes->pdata[g_array_index(found, guint, k)]);
    }
}

/* Most ranks get a few messages, whose hulls are apart. */
static bool land_plainly_apart(const Entry *entry)
{
    enum { FEW_NOTES = 16 };
    bool are_apart = entry_note_count(entry) <= FEW_NOTES;
    for (guint i = 0; are_apart && i < entry_note_count(entry); i++) {
        const Note *a = entry_note(entry, i);
        for (const Note *b = a - i; a->set != NULL && b < a; b++)
            are_apart &= b->set == NULL || a->array != b->array || !hulls_may_meet(&a->set->hull, &b->set->hull);
    }
    return are_apart;
}

static void check_landings(Arrival *arrival, const Entry *entry)
{
    if (land_plainly_apart(entry))
        return;
    g_autoptr(GPtrArray) arrays = g_ptr_array_new();
    for (guint i = 0; i < entry_note_count(entry); i++) {
        const ListedArray *array = entry_note(entry, i)->array;
        if (entry_note(entry, i)->set != NULL && !g_ptr_array_find(arrays, array, NULL)) {
            g_ptr_array_add(arrays, (gpointer)array);
            check_landings_of(arrival, entry, array);
        }
    }
}

GHashTable *posted_messages(const Judgement *judgement)
{
    const StepRecord *record = judgement->sent_in != NULL ? judgement->sent_in : judgement->record;
    const Entry *const *entries = record->entries;
    GHashTable *posted = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_BUSY_RANKS (rank, record)
        for (guint i = 0; i < entry_note_count(entries[rank]); i++)
            if (entry_note(entries[rank], i)->kind == EVENT_SEND)
                g_hash_table_insert(posted, (gpointer)&entry_note(entries[rank], i)->digest,
                                    (gpointer)entry_note(entries[rank], i));
    return posted;
}

static void check_copy(Arrival *arrival, Account *account, guint source)
{
    const Buffers *buffers = arrival->judgement->verifier->buffers;
    const Note *note = arrival->note;
    arrival->from = buffers_holder(buffers, note->peer, source);
    g_autoptr(ElementSet) displaced =
        source == BUFFER_ARRAY ? buffers_displaced(buffers, note->peer, account, note->set) : NULL;
    report_stale_source(arrival, displaced);
    account_visit(account, note->set, NO_RANK, receive_copy, arrival);
}

static void check_arrival(Arrival *arrival, GHashTable *posted)
{
    const Note *note = arrival->note;
    const Verifier *verifier = arrival->judgement->verifier;
    Account *account = verifier_account(verifier, note->array->id);
    const Note *sent = note->kind == EVENT_RECEIVE ? g_hash_table_lookup(posted, &note->digest) : NULL;
    arrival->to = buffers_store(verifier->buffers, arrival->rank, note->buffer, account, note->set);
    if (note->kind == EVENT_MERGE) {
        account_visit(account, note->set, NO_RANK, receive_merge, arrival);
        if (verifier->judge->merge != NULL)
            verifier->judge->merge(arrival->judgement, note, arrival->rank);
    } else if (note->kind == EVENT_LOCAL_COPY || sent != NULL) {
        check_copy(arrival, account, sent != NULL ? sent->buffer : note->local_source);
    } else {
        Violation *violation =
            judgement_violation(arrival->judgement, VIOLATION_STALE_READ, note->array, arrival->rank);
        if (violation != NULL)
            violation_say(violation, span_of(arrival),
                          "rank %d takes a message from rank %d for other parts of %s than were sent", arrival->rank,
                          note->peer, note->array->name);
    }
}

static void report_early_forward(const Arrival *arrival)
{
    g_autofree char *name = NULL;
    Violation *violation = open_violation(arrival, VIOLATION_STALE_READ, arrival->rank, arrival->note->set, &name);
    if (violation != NULL)
        violation_say(violation, span_of(arrival), "rank %d passes %s on to rank %d before it has received it",
                      arrival->rank, name, arrival->note->peer);
}

void check_exchange(const Judgement *judgement)
{
    g_autoptr(GHashTable) posted = posted_messages(judgement);
    g_autoptr(GArray) deliveries = g_array_new(FALSE, FALSE, sizeof(Delivery));
    g_array_set_clear_func(deliveries, delivery_clear);
    check_snapshots(judgement);
    FOR_BUSY_RANKS (rank, judgement->record) {
        const Entry *entry = judgement->entries[rank];
        Arrival arrival = {.judgement = judgement, .deliveries = deliveries, .rank = rank};
        check_landings(&arrival, entry);
        for (guint i = 0; i < entry_note_count(entry); i++) {
            arrival.note = entry_note(entry, i);
            if (is_arrival(arrival.note))
                check_arrival(&arrival, posted);
            else if (arrival.note->kind == EVENT_SEND && arrival.note->set != NULL)
                report_early_forward(&arrival);
        }
    }
    for (guint i = 0; i < deliveries->len; i++) {
        const Delivery *delivery = &g_array_index(deliveries, Delivery, i);
        version_deliver(delivery->version, delivery->set, delivery->holder);
    }
}
