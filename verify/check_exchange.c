/* What ranks sent was current where it came from, and lands where nothing else does. Then the receivers hold it. */
#include "verify/checker.h"
#include "verify/hull_index.h"

/* Held back until the whole exchange is judged: a rank can't pass on what it is only now receiving. */
typedef struct {
    Version *version;
    ElementSet *set;
    int rank;
} Delivery;

typedef struct {
    const Judgement *judgement;
    GArray *deliveries;
    const Note *note;
    int rank;
} Arrival;

static void delivery_clear(gpointer delivery)
{
    set_unref(((Delivery *)delivery)->set);
}

static void deliver(const Arrival *arrival, Version *version, const ElementSet *part, const ElementSet *spoilt)
{
    const Delivery delivery = {version, set_subtract(part, spoilt), arrival->rank};
    g_array_append_val(arrival->deliveries, delivery);
}

/* `name` receives the first element of `set`. */
static Violation *open_violation(const Arrival *arrival, ViolationKind kind, int rank, const ElementSet *set,
                                 char **name)
{
    Violation *violation =
        set != NULL ? judgement_violation(arrival->judgement, kind, arrival->note->variable, rank) : NULL;
    if (violation != NULL) {
        const Point element = set_first(set);
        *name = violation_name_element(violation, &element);
    }
    return violation;
}

static Span span_of(const Arrival *arrival)
{
    return judgement_span(arrival->judgement, arrival->note->variable);
}

static void note_writer(Violation *violation, const Version *version)
{
    violation_note(violation, "last written by rank %d at line %d", version->writer, version->line);
}

static void receive_copy(Version *version, const ElementSet *part, gpointer data)
{
    const Arrival *arrival = data;
    const int sender = arrival->note->peer;
    g_autoptr(ElementSet) stale = version_lacking(version, part, sender);
    g_autofree char *name = NULL;
    Violation *violation = open_violation(arrival, VIOLATION_STALE_READ, sender, stale, &name);
    if (violation != NULL) {
        violation_say(violation, span_of(arrival), "rank %d sends %s to rank %d, but it is out of date there", sender,
                      name, arrival->rank);
        note_writer(violation, version);
    }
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
        g_autoptr(ElementSet) lacking = version_lacking(version, part, source);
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

static void check_overlap(Arrival *arrival, const Note *a, const Note *b)
{
    g_autoptr(ElementSet) common = set_intersect(a->set, b->set);
    g_autofree char *name = NULL;
    arrival->note = a;
    Violation *violation = open_violation(arrival, VIOLATION_BAD_MERGE, arrival->rank, common, &name);
    if (violation != NULL)
        violation_say(violation, span_of(arrival), "transfers from ranks %d and %d both land on %s of rank %d", a->peer,
                      b->peer, name, arrival->rank);
}

static void check_landings_of(Arrival *arrival, const Entry *entry, const Variable *variable)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    for (guint i = 0; i < entry_note_count(entry); i++) {
        const Note *note = entry_note(entry, i);
        if (note->variable == variable && note->set != NULL &&
            (note->kind == EVENT_RECEIVE || note->kind == EVENT_MERGE)) {
            g_ptr_array_add(notes, (gpointer)note);
            g_ptr_array_add(hulls, &note->set->hull);
        }
    }
    g_autoptr(HullIndex) index = hull_index_new((const Box *const *)hulls->pdata, hulls->len);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < notes->len; i++) {
        hull_index_search(index, hulls->pdata[i], found);
        for (guint k = 0; k < found->len; k++)
            if (g_array_index(found, guint, k) > i)
                check_overlap(arrival, notes->pdata[i], notes->pdata[g_array_index(found, guint, k)]);
    }
}

static void check_landings(Arrival *arrival, const Entry *entry)
{
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    for (guint i = 0; i < entry_note_count(entry); i++) {
        const Variable *variable = entry_note(entry, i)->variable;
        if (entry_note(entry, i)->set != NULL && !g_ptr_array_find(variables, variable, NULL)) {
            g_ptr_array_add(variables, (gpointer)variable);
            check_landings_of(arrival, entry, variable);
        }
    }
}

static GHashTable *posted_messages(const Judgement *judgement)
{
    GHashTable *posted = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int rank = 0; rank < judgement->ranks; rank++)
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++)
            if (entry_note(judgement->entries[rank], i)->kind == EVENT_SEND)
                g_hash_table_add(posted, (gpointer)&entry_note(judgement->entries[rank], i)->digest);
    return posted;
}

static void check_arrival(Arrival *arrival, GHashTable *posted)
{
    const Note *note = arrival->note;
    Account *account = arrival->judgement->verifier->accounts[note->variable->id];
    if (note->kind == EVENT_MERGE) {
        account_visit(account, note->set, -1, receive_merge, arrival);
        check_merged_values(arrival->judgement, note, arrival->rank);
    } else if (note->kind == EVENT_RECEIVE && g_hash_table_contains(posted, &note->digest)) {
        account_visit(account, note->set, -1, receive_copy, arrival);
    } else if (note->kind == EVENT_RECEIVE) {
        Violation *violation =
            judgement_violation(arrival->judgement, VIOLATION_STALE_READ, note->variable, arrival->rank);
        if (violation != NULL)
            violation_say(violation, span_of(arrival),
                          "rank %d takes a message from rank %d for other parts of %s than were sent", arrival->rank,
                          note->peer, note->variable->name);
    }
}

void check_exchange(const Judgement *judgement)
{
    g_autoptr(GHashTable) posted = posted_messages(judgement);
    g_autoptr(GArray) deliveries = g_array_new(FALSE, FALSE, sizeof(Delivery));
    g_array_set_clear_func(deliveries, delivery_clear);
    check_snapshots(judgement);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        const Entry *entry = judgement->entries[rank];
        Arrival arrival = {judgement, deliveries, NULL, rank};
        check_landings(&arrival, entry);
        for (guint i = 0; i < entry_note_count(entry); i++) {
            arrival.note = entry_note(entry, i);
            check_arrival(&arrival, posted);
        }
    }
    for (guint i = 0; i < deliveries->len; i++) {
        const Delivery *delivery = &g_array_index(deliveries, Delivery, i);
        version_deliver(delivery->version, delivery->set, delivery->rank);
    }
}
