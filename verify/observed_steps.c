/* Judges the steps of an OpenMP program, from the bytes that its ranks were seen to read and write. */
#include "verify/checks/compiled.h"

enum { WAITS_LISTED = 8 };

static int line_of(const Judgement *judgement)
{
    return verifier_line(judgement->verifier, judgement_span(judgement, NULL)) ?: -1;
}

static void write_everywhere(const Judgement *judgement, const Note *note)
{
    account_write_everywhere(verifier_account(judgement->verifier, note->array->id), note->set, line_of(judgement));
}

static void check_read(const Judgement *judgement, const Note *note, int rank)
{
    g_autofree char *name = NULL;
    Violation *violation = note->role == TOUCH_READ ? check_current(judgement, note, rank, &name) : NULL;
    if (violation != NULL)
        violation_say(violation, judgement_span(judgement, NULL),
                      "rank %d reads byte %" G_GINT64_FORMAT " of %s, which is out of date there", rank,
                      layout_offset(&note->array->layout, &violation->element), note->array->name);
}

/* Rank 0 tells of what all ranks do alike. */
static void record_common(const Judgement *judgement, EventKind kind, TouchRole role)
{
    for (guint i = 0; i < entry_note_count(judgement->entries[0]); i++) {
        const Note *note = entry_note(judgement->entries[0], i);
        if (note->kind == kind && (kind != EVENT_TOUCH || note->role == role))
            write_everywhere(judgement, note);
    }
}

static void record_writes(const Judgement *judgement)
{
    g_autoptr(GHashTable) by_array = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (int rank = 0; rank < judgement->ranks; rank++) {
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++) {
            const Note *note = entry_note(judgement->entries[rank], i);
            if (note->kind != EVENT_TOUCH || note->role != TOUCH_WRITTEN)
                continue;
            Account *account = verifier_account(judgement->verifier, note->array->id);
            if (!g_hash_table_contains(by_array, account))
                g_hash_table_insert(by_array, account, set_list_new(judgement->ranks));
            ((GPtrArray *)g_hash_table_lookup(by_array, account))->pdata[rank] = set_ref(note->set);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_array);
    for (gpointer account, written; g_hash_table_iter_next(&each, &account, &written);)
        account_write(account, written, NULL, NULL, line_of(judgement));
}

static void judge(Verifier *verifier, StepRecord *record)
{
    const Judgement judgement = judgement_of(verifier, record);
    const EventKind kind = judgement.entries[0]->closed_by;
    record_common(&judgement, EVENT_TOUCH, TOUCH_FRESH);
    if (kind == EVENT_EXCHANGE_END)
        check_exchange(&judgement);
    check_notes(&judgement, EVENT_TOUCH, check_read);
    record_writes(&judgement);
    record_common(&judgement, EVENT_TOUCH, TOUCH_REPLICATED);
    record_common(&judgement, EVENT_REDUCTION_END, TOUCH_REPLICATED);
    verifier->complete = kind == EVENT_FINISH;
    stop_if_too_intricate(&judgement);
}

Verifier *verifier_new_for_observed(const Listing *listing)
{
    static const Judge observations = {.step = judge, .free_state = (GDestroyNotify)isl_ctx_free};
    isl_ctx *isl = compiled_isl_new();
    return verifier_new_empty(listing, listing->ranks, isl, &observations, isl);
}

/* With its file, if that is not the one that the message points into. */
static char *describe_line(const Source *source, const Site *site, const Site *pointed_at)
{
    const char *file = source_file(source, site->span);
    return g_str_equal(file, source_file(source, pointed_at->span))
               ? g_strdup_printf("line %d", source_line(source, site->span))
               : g_strdup_printf("%s:%d", file, source_line(source, site->span));
}

static const char *race_hint(const ObservedRace *race)
{
    if (race->array->layout.bounds.dims == 0)
        return "make it private if each thread needs its own; else use a reduction, atomic, critical or a barrier";
    return race->earlier.is_write && race->later.is_write
               ? "give each element to one thread, or use a reduction, atomic or critical"
               : "put a barrier between the two, or write to another array than is read";
}

void verifier_report_race(Verifier *verifier, const ObservedRace *race)
{
    const guint ids[] = {race->earlier.site->id + 1, race->later.site->id + 1};
    gconstpointer lines = GSIZE_TO_POINTER((gsize)MAX(ids[0], ids[1]) << 32 | MIN(ids[0], ids[1]));
    Violation *violation = violations_add(verifier->violations, VIOLATION_RACE, race->array, lines, race->later.rank);
    if (violation == NULL)
        return;
    const Source *source = verifier->listing->source;
    g_autofree char *other_line = describe_line(source, race->earlier.site, race->later.site);
    g_autofree char *other_text = source_line_text(source, race->earlier.site->span);
    violation->has_element = true;
    violation->element = race->element;
    violation_say(violation, race->later.site->statement, "rank %d %s %s, and rank %d %s it at %s, in no fixed order",
                  race->later.rank, race->later.is_write ? "writes" : "reads", race->element_name, race->earlier.rank,
                  race->earlier.is_write ? "writes" : "reads", other_line);
    if (race->earlier.site != race->later.site)
        violation_note(violation, "%s is `%s`", other_line, other_text);
    violation->hint = g_strdup(race_hint(race));
}

void verifier_report_waiting(Verifier *verifier, int rank, const Site *site, const char *what)
{
    if (!violations_include(verifier->violations, VIOLATION_DEADLOCK, NULL)) {
        violation_say(violations_add(verifier->violations, VIOLATION_DEADLOCK, NULL, NULL, rank), site->statement,
                      "rank %d waits for ever %s", rank, what);
        return;
    }
    Violation *violation = verifier->violations->pdata[verifier->violations->len - 1];
    if (violation->notes->len < WAITS_LISTED)
        violation_note(violation, "at %s:%d, rank %d waits %s", source_file(verifier->listing->source, site->span),
                       verifier_line(verifier, site->span), rank, what);
}
