#include "verify/checks/compiled.h"

#include <isl/options.h>

enum { ISL_EFFORT = 40 * 1000 * 1000 };

isl_ctx *compiled_isl_new(void)
{
    isl_ctx *isl = isl_ctx_alloc();
    isl_options_set_on_error(isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(isl, ISL_EFFORT);
    return isl;
}

void check_notes(const Judgement *judgement, EventKind kind, NoteCheck check)
{
    for (int rank = 0; rank < judgement->ranks; rank++)
        for (guint i = 0; i < entry_note_count(judgement->entries[rank]); i++)
            if (entry_note(judgement->entries[rank], i)->kind == kind)
                check(judgement, entry_note(judgement->entries[rank], i), rank);
}

typedef struct {
    int rank;
    ElementSet *stale;
    int64_t first_reads;
} SetReading;

static void read_version(Version *version, const ElementSet *part, gpointer data)
{
    SetReading *reading = data;
    g_autoptr(ElementSet) lacking = version_lacking(version, part, array_of(reading->rank));
    set_grow(&reading->stale, lacking);
    reading->first_reads += version_note_read(version, part, reading->rank);
}

Violation *check_current(const Judgement *judgement, const Note *read, int rank, char **name)
{
    Verifier *verifier = judgement->verifier;
    const ListedArray *array = read->array;
    SetReading reading = {.rank = rank};
    account_visit(verifier_account(verifier, array->id), read->set, rank, read_version, &reading);
    g_autoptr(ElementSet) stale = reading.stale;
    g_array_index(verifier->minimum_bytes, int64_t, array->id) +=
        reading.first_reads * (int64_t)element_info(array->type)->size;
    Violation *violation = violations_include(verifier->violations, VIOLATION_RACE, array)
                               ? NULL
                               : violation_in(judgement, VIOLATION_STALE_READ, array, rank, stale, name);
    if (violation == NULL)
        return NULL;
    g_autofree char *last_write = describe_last_write(verifier, array->id, &violation->element);
    violation_note(violation, "%s", last_write);
    g_autoptr(ElementSet) held = set_subtract(read->set, stale);
    draw_violation(violation, stale->space, held, read->set, stale);
    return violation;
}
