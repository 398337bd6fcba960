/*
 * Judges the steps of a compiled program. Its accesses can't be seen, so its RECV regions stand for its reads, and its
 * SEND regions, with what changed in memory, for its writes.
 */
#include "verify/checks/compiled.h"
#include "verify/sets/hull_index.h"
#include "verify/sets/set_index.h"

typedef struct {
    isl_ctx *isl;
    GHashTable *open_writes; /* ListedArray -> OpenWrite */
    bool allows_dead_writes;
} ProgramChecks;

static const ProgramChecks *checks_of(const Judgement *judgement)
{
    return judgement->verifier->state;
}

/* An array's writes since its last commit. Each list has a set for each rank. */
typedef struct {
    ArrayUse use;
    const Site *declared_at; /* NULL until the runtime has been told */
    GPtrArray *declared, *snapshots, *changed;
    GPtrArray *unseen; /* declared, but neither current nor changed when that was */
} OpenWrite;

static void open_write_free(gpointer data)
{
    OpenWrite *write = data;
    GPtrArray *const lists[] = {write->declared, write->snapshots, write->changed, write->unseen};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_free(write);
}

static void open_write(const Judgement *judgement, const ListedArray *array, ArrayUse use)
{
    const int ranks = judgement->ranks;
    OpenWrite *write = g_new(OpenWrite, 1);
    *write = (OpenWrite){.use = use,
                         .declared = set_list_new(ranks),
                         .snapshots = set_list_new(ranks),
                         .changed = set_list_new(ranks),
                         .unseen = set_list_new(ranks)};
    g_hash_table_insert(checks_of(judgement)->open_writes, (gpointer)array, write);
}

static OpenWrite *write_of(const Judgement *judgement, const ListedArray *array)
{
    return g_hash_table_lookup(checks_of(judgement)->open_writes, array);
}

static ElementSet **set_at(const GPtrArray *sets, int rank)
{
    return (ElementSet **)&sets->pdata[rank];
}

static void replace_set(const GPtrArray *sets, int rank, ElementSet *taken)
{
    set_unref(*set_at(sets, rank));
    *set_at(sets, rank) = taken;
}

static void check_change(const Judgement *judgement, const Note *change, int rank)
{
    const OpenWrite *write = write_of(judgement, change->array);
    const ElementSet *declared = write != NULL ? *set_at(write->declared, rank) : NULL;
    if (write != NULL)
        set_grow(set_at(write->changed, rank), change->set);
    const bool is_judged = change->must_be_declared && !checks_of(judgement)->allows_dead_writes;
    g_autoptr(ElementSet) outside = is_judged ? set_subtract(change->set, declared) : NULL;
    Judgement there = *judgement;
    there.site = write != NULL ? write->declared_at : change->seen_at;
    g_autofree char *name = NULL;
    Violation *violation = violation_in(&there, VIOLATION_UNDECLARED_WRITE, change->array, rank, outside, &name);
    if (violation == NULL)
        return;
    violation_say(violation, judgement_span(&there, NULL), "rank %d writes %s%s", rank, name,
                  write != NULL ? ", which is outside its SEND region" : " before this call, with no SEND region");
    note_undeclared(violation, declared, "changes", change->set, outside);
    violation->hint = g_strdup("no other rank will learn of this value; if nothing reads it, give --allow-dead-writes");
    draw_violation(violation, change->set->space, declared, change->set, outside);
}

static void check_need(const Judgement *judgement, const Note *need, int rank)
{
    g_autofree char *name = NULL;
    Violation *violation = check_current(judgement, need, rank, &name);
    if (violation == NULL)
        return;
    violation_say(violation, judgement_span(judgement, NULL),
                  "rank %d needs %s by this call, but it is out of date there", rank, name);
    violation->hint = g_strdup("after setting the RECV regions, register an exchange and flush before the work");
}

/* The elements that two ranks' sets have in common; NULL if no two do. */
static ElementSet *find_overlap(const GPtrArray *sets, int *one, int *other)
{
    if (sets_plainly_apart((const ElementSet *const *)sets->pdata, sets->len))
        return NULL;
    g_autoptr(GPtrArray) hulls = g_ptr_array_new();
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    for (int rank = 0; rank < (int)sets->len; rank++) {
        if (*set_at(sets, rank) == NULL)
            continue;
        g_ptr_array_add(hulls, &(*set_at(sets, rank))->hull);
        g_array_append_val(ranks, rank);
    }
    g_autoptr(HullIndex) index = hull_index_new((const Box *const *)hulls->pdata, hulls->len);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < hulls->len; i++) {
        hull_index_search(index, hulls->pdata[i], found);
        *one = g_array_index(ranks, int, i);
        for (guint k = 0; k < found->len; k++) {
            *other = g_array_index(ranks, int, g_array_index(found, guint, k));
            ElementSet *common = *other > *one ? set_intersect(*set_at(sets, *one), *set_at(sets, *other)) : NULL;
            if (common != NULL)
                return common;
        }
    }
    return NULL;
}

static Violation *check_apart(const Judgement *judgement, ViolationKind kind, const ListedArray *array,
                              const GPtrArray *sets, const char *doing)
{
    int one = 0;
    int other = 0;
    g_autoptr(ElementSet) common = find_overlap(sets, &one, &other);
    g_autofree char *name = NULL;
    Violation *violation = violation_in(judgement, kind, array, one, common, &name);
    if (violation != NULL)
        violation_say(violation, judgement_span(judgement, NULL), "ranks %d and %d both %s %s", one, other, doing,
                      name);
    return violation;
}

static void declare(const Judgement *judgement, const ListedArray *array)
{
    OpenWrite *write = write_of(judgement, array);
    write->declared_at = judgement->site;
    for (int rank = 0; rank < judgement->ranks; rank++) {
        ElementSet *declared = entry_noted_set(judgement->entries[rank], EVENT_MAY_WRITE, array);
        replace_set(write->declared, rank, declared);
        replace_set(write->snapshots, rank, entry_noted_set(judgement->entries[rank], EVENT_SNAPSHOT, array));
        if (write->use != ARRAY_REDUCTION)
            replace_set(write->unseen, rank,
                        account_lacking(verifier_account(judgement->verifier, array->id), declared, rank));
    }
    Violation *violation = write->use == ARRAY_SEND ? check_apart(judgement, VIOLATION_BAD_MERGE, array,
                                                                  write->declared, "have in their SEND regions")
                                                    : NULL;
    if (violation != NULL)
        violation->hint = g_strdup("regions that overlap need STEP_SET_INTERLACED_SENDREGIONS");
}

/* A rank counts as the writer of all its region, but for what it left alone while others might write or it was stale.
 */
static void commit(const Judgement *judgement, const ListedArray *array)
{
    const Verifier *verifier = judgement->verifier;
    const OpenWrite *write = write_of(judgement, array);
    Judgement there = *judgement;
    there.site = write->declared_at;
    const int line = verifier_line(verifier, there.site->statement) ?: -1;
    Account *account = verifier_account(verifier, array->id);
    if (write->use == ARRAY_REDUCTION) {
        account_write_everywhere(account, *set_at(write->declared, 0), line);
        return;
    }
    g_autoptr(GPtrArray) written = set_list_new(judgement->ranks);
    g_autoptr(GPtrArray) contested = set_list_new(judgement->ranks);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) unsure = set_union(*set_at(write->snapshots, rank), *set_at(write->unseen, rank));
        g_autoptr(ElementSet) left_alone = set_subtract(unsure, *set_at(write->changed, rank));
        *set_at(written, rank) = set_subtract(*set_at(write->declared, rank), left_alone);
        *set_at(contested, rank) = set_intersect(*set_at(write->snapshots, rank), *set_at(write->changed, rank));
    }
    check_apart(&there, VIOLATION_RACE, array, contested, "change");
    account_write(account, written, write->snapshots, NULL, line);
}

/* All ranks make the same declarations, so rank 0's speak for them. */
static void follow_declarations(const Judgement *judgement)
{
    for (guint i = 0; i < entry_note_count(judgement->entries[0]); i++) {
        const Note *note = entry_note(judgement->entries[0], i);
        if (note->kind == EVENT_ARRAY) {
            open_write(judgement, note->array, note->use);
        } else if (note->kind == EVENT_MAY_WRITE) {
            declare(judgement, note->array);
        } else if (note->kind == EVENT_COMMIT) {
            commit(judgement, note->array);
            g_hash_table_remove(checks_of(judgement)->open_writes, note->array);
        }
    }
}

static void judge(Verifier *verifier, StepRecord *record)
{
    const Judgement judgement = judgement_of(verifier, record);
    const EventKind kind = judgement.entries[0]->closed_by;
    for (int rank = 1; rank < judgement.ranks; rank++) {
        if (judgement.entries[rank]->closed_by != kind) {
            verifier_give_up(verifier, judgement_span(&judgement, NULL), "the ranks don't make the same calls here");
            return;
        }
    }

    check_notes(&judgement, EVENT_TOUCH, check_change);

    if (kind == EVENT_EXCHANGE_END)
        check_exchange(&judgement);
    else
        check_snapshots(&judgement);
    check_notes(&judgement, EVENT_NEED, check_need);
    follow_declarations(&judgement);
    verifier->complete = kind == EVENT_FINISH;
    stop_if_too_intricate(&judgement);
}

static void checks_free(gpointer data)
{
    ProgramChecks *checks = data;
    g_hash_table_unref(checks->open_writes);
    isl_ctx_free(checks->isl);
    g_free(checks);
}

Verifier *verifier_new_for_program(const Listing *listing, bool allows_dead_writes)
{
    static const Judge declarations = {.step = judge, .free_state = checks_free};
    ProgramChecks *checks = g_new(ProgramChecks, 1);
    *checks = (ProgramChecks){.isl = compiled_isl_new(),
                              .open_writes = g_hash_table_new_full(NULL, NULL, NULL, open_write_free),
                              .allows_dead_writes = allows_dead_writes};
    return verifier_new_empty(listing, listing->ranks, checks->isl, &declarations, checks);
}
