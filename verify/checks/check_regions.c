/* A phase's work against the account: what it reads is current, and what it writes is what the runtime expects. */
#include "verify/checker.h"

typedef struct {
    const Judgement *judgement;
    Account *account;
    Holder holder;
    ElementSet *stale;
    const Expr *culprit; /* the first reference to read a stale element, where references are told apart */
    int64_t first_reads;
} VariableReading;

static void read_version(Version *version, const ElementSet *part, gpointer data)
{
    VariableReading *reading = data;
    g_autoptr(ElementSet) lacking = version_lacking(version, part, reading->holder);
    if (reading->culprit == NULL)
        set_grow(&reading->stale, lacking);
    reading->first_reads += version_note_read(version, part, reading->holder.rank);
}

static void read_set(const ElementSet *set, const Expr *reference, gpointer data)
{
    VariableReading *reading = data;
    const Buffers *buffers = reading->judgement->verifier->buffers;
    const int rank = reading->holder.rank;
    reading->holder = buffers_holder(buffers, rank, entry_buffer_of(reading->judgement->entries[rank], reference));
    const bool in_array = reading->holder.buffer == BUFFER_ARRAY;
    account_visit(reading->account, set, in_array ? rank : NO_RANK, read_version, reading);
    if (reading->culprit != NULL)
        return;
    g_autoptr(ElementSet) displaced = in_array ? buffers_displaced(buffers, rank, reading->account, set) : NULL;
    set_grow(&reading->stale, displaced);
    reading->culprit = reading->stale != NULL ? reference : NULL;
}

static void report_stale_read(const Judgement *judgement, const Variable *variable, const VariableReading *reading)
{
    const int rank = reading->holder.rank;
    const ElementSet *stale = reading->stale;
    Violation *violation =
        judgement_violation(judgement, VIOLATION_STALE_READ, listed(judgement->verifier, variable), rank);
    if (violation == NULL)
        return;
    const Point element = set_first(stale);
    const Witness witness = witness_of_element(judgement, variable, reading->culprit, rank, &element, false);
    g_autofree char *name = violation_name_element(violation, &element);
    violation_say(violation, witness_span(judgement, &witness), "rank %d reads %s, which is out of date %s", rank, name,
                  entry_buffer_of(judgement->entries[rank], reading->culprit) != BUFFER_ARRAY ? "in its temporary"
                                                                                              : "there");
    g_autofree char *last_write = describe_last_write(judgement->verifier, variable->id, &element);
    note_witness(judgement, violation, &witness, last_write);

    g_autoptr(ElementSet) read = all_touched(judgement, variable, rank, false);
    note_lacking(violation, read, stale);
    violation->hint = suggest_region(judgement, variable, CLAUSE_RECV, rank);

    g_autoptr(ElementSet) window = picture_window_set(violation, stale->space);
    g_autoptr(ElementSet) lacking = account_lacking(reading->account, window, rank);
    g_autoptr(ElementSet) current = set_subtract(window, lacking);
    draw_violation(violation, stale->space, current, read, stale);
}

/* For what the runtime itself relies on: `doing` completes "rank 0 ... A[3]". */
static void require_current(const Judgement *judgement, ViolationKind kind, const Note *note, int rank,
                            const char *doing)
{
    g_autoptr(ElementSet) stale =
        account_lacking(verifier_account(judgement->verifier, note->array->id), note->set, rank);
    g_autofree char *name = NULL;
    Violation *violation = violation_in(judgement, kind, note->array, rank, stale, &name);
    if (violation == NULL)
        return;
    g_autofree char *last_write = describe_last_write(judgement->verifier, note->array->id, &violation->element);
    violation_say(violation, judgement_span(judgement, note->array), "rank %d %s %s, which is out of date there", rank,
                  doing, name);
    violation_note(violation, "%s", last_write);
}

void check_snapshots(const Judgement *judgement)
{
    FOR_BUSY_RANKS (rank, judgement->record) {
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++) {
            const Note *note = entry_note(judgement->entries[rank], i);
            if (note->kind == EVENT_SNAPSHOT)
                require_current(judgement, VIOLATION_BAD_MERGE, note, rank,
                                "will tell its writes apart by a snapshot of");
            else if (note->kind == EVENT_REDUCTION_SEED)
                require_current(judgement, VIOLATION_STALE_READ, note, rank, "starts a reduction from");
        }
    }
}

static void check_reads_of(const Judgement *judgement, const Variable *variable, int rank)
{
    Verifier *verifier = judgement->verifier;
    VariableReading reading = {
        .judgement = judgement, .account = verifier_account(verifier, variable->id), .holder = array_of(rank)};
    visit_touched(judgement, variable, rank, false, read_set, &reading);
    g_autoptr(ElementSet) stale = reading.stale;
    g_array_index(verifier->minimum_bytes, int64_t, variable->id) +=
        reading.first_reads * (int64_t)element_info(variable->type)->size;
    /* Once iterations race on a variable, there is no one latest value to lack. */
    if (stale != NULL && !violations_include(verifier->violations, VIOLATION_RACE, listed(verifier, variable)))
        report_stale_read(judgement, variable, &reading);
}

void check_reads(const Judgement *judgement, const Variable *variable)
{
    if (!variable->is_tracked)
        return;
    if (judgement->phase->writes_no_data || is_read_by_every_rank(judgement, variable)) {
        for (int rank = 0; rank < judgement->ranks; rank++)
            check_reads_of(judgement, variable, rank);
    } else {
        FOR_BUSY_RANKS (rank, judgement->record)
            check_reads_of(judgement, variable, rank);
    }
}

static void check_declared(const Judgement *judgement, const Variable *variable, int rank, const ElementSet *written)
{
    g_autoptr(ElementSet) declared =
        entry_noted_set(judgement->entries[rank], EVENT_MAY_WRITE, listed(judgement->verifier, variable));
    g_autoptr(ElementSet) outside = set_subtract(written, declared);
    g_autofree char *name = NULL;
    Violation *violation = violation_in(judgement, VIOLATION_UNDECLARED_WRITE, listed(judgement->verifier, variable),
                                        rank, outside, &name);
    if (violation == NULL)
        return;
    const Witness witness = witness_of_element(judgement, variable, NULL, rank, &violation->element, true);
    violation_say(violation, witness_span(judgement, &witness), "rank %d writes %s, which is outside its send region",
                  rank, name);
    note_witness(judgement, violation, &witness, "no other rank will learn of this value");
    note_undeclared(violation, declared, "writes", written, outside);
    violation->hint = suggest_region(judgement, variable, CLAUSE_SEND, rank);
    draw_violation(violation, written->space, declared, written, outside);
}

int line_of_writes(const Judgement *judgement, const Variable *variable)
{
    int line = 0;
    for (guint i = 0; i < judgement->relations->accesses->len; i++) {
        const Access *access = relations_access(judgement->relations, i);
        if (access->reference->variable != variable || !access->is_write)
            continue;
        const int own = verifier_line(judgement->verifier, access->reference->span);
        if (line != 0 && line != own)
            return verifier_line(judgement->verifier, judgement->phase->stmt->span);
        line = own;
    }
    return line;
}

/* NULL if no rank took one. */
static GPtrArray *snapshots_of(const Judgement *judgement, const Variable *variable)
{
    GPtrArray *snapshots = NULL;
    FOR_BUSY_RANKS (rank, judgement->record) {
        ElementSet *snapshot =
            entry_noted_set(judgement->entries[rank], EVENT_SNAPSHOT, listed(judgement->verifier, variable));
        if (snapshot != NULL && snapshots == NULL)
            snapshots = set_list_new(judgement->ranks);
        if (snapshot != NULL)
            snapshots->pdata[rank] = snapshot;
    }
    return snapshots;
}

void check_and_record_writes(const Judgement *judgement, const Variable *variable)
{
    const int line = variable->is_tracked ? line_of_writes(judgement, variable) : 0;
    if (line == 0 || (variable->shadow != NULL && check_shadowed_writes(judgement, variable)))
        return;
    if (is_reduced_sparsely(judgement, variable)) {
        GPtrArray *contributions = set_list_new(judgement->ranks);
        for (int rank = 0; rank < judgement->ranks; rank++) {
            contributions->pdata[rank] = all_touched(judgement, variable, rank, true);
            check_declared(judgement, variable, rank, contributions->pdata[rank]);
        }
        expect_contributions(judgement, variable, contributions);
        return;
    }
    Verifier *verifier = judgement->verifier;
    Account *account = verifier_account(verifier, variable->id);
    if (phase_is_replicated(judgement->phase)) {
        g_autoptr(ElementSet) everywhere = all_touched(judgement, variable, 0, true);
        for (int rank = 0; rank < judgement->ranks; rank++)
            buffers_store(verifier->buffers, rank, BUFFER_ARRAY, account, everywhere);
        account_write_everywhere(account, everywhere, line);
        return;
    }
    const Expr *left = judgement->phase->kind == PHASE_FORALL ? judgement->phase->stmt->body->target : NULL;
    g_autoptr(GPtrArray) written = set_list_new(judgement->ranks);
    g_autofree Holder *holders = g_new(Holder, (size_t)judgement->ranks);
    FOR_BUSY_RANKS (rank, judgement->record) {
        const guint buffer = entry_buffer_of(judgement->entries[rank], left);
        written->pdata[rank] = all_touched(judgement, variable, rank, true);
        holders[rank] = buffers_store(verifier->buffers, rank, buffer, account, written->pdata[rank]);
        if (buffer == BUFFER_ARRAY)
            check_declared(judgement, variable, rank, written->pdata[rank]);
        else
            verifier->scenario->scattered = judgement->phase;
    }
    /* Each rank's partial result counts as a version too, which only the end of the reduction makes current. */
    g_autoptr(GPtrArray) snapshots = snapshots_of(judgement, variable);
    account_write(account, written, snapshots, holders, line);
}
