/* The smallest change that gives a loop the ghost cells which it lacked: on all ranks, and in all its runs so far. */
#include "verify/shadows/shadows.h"

typedef struct {
    Violation *violation;
    Shortfall shortfall;
    const Supply *widened; /* the exchange that only has to bring more; NULL if it takes another */
    ShadowShape brought;   /* by that */
} Mend;

GHashTable *mends_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* A change to an exchange's clauses holds for all its arrays, and a started one may not take in a cell being written.
 */
static bool can_widen(const ShadowHistory *history)
{
    const Supply *last = history->last_exchange;
    if (last == NULL || (last->phase->stmt->is_async && history->last_writer != NULL))
        return false;
    for (guint i = 0; i < last->phase->stmt->items->len; i++)
        if (stmt_listed_array(last->phase->stmt, i)->shadow != last->array->shadow)
            return false;
    return true;
}

static void add_run(Mend *mend, const ShadowHistory *history, const Shortfall *more)
{
    Shortfall *all = &mend->shortfall;
    const Supply *widened =
        more->is_lacking && !more->is_outdated && can_widen(history) ? history->last_exchange : NULL;
    if (more->is_lacking)
        mend->widened = !all->is_lacking || mend->widened == widened ? widened : NULL;
    if (widened != NULL)
        shape_unite(&mend->brought, &history->last_shape);
    shape_unite(&all->needed, &more->needed);
    all->is_lacking |= more->is_lacking;
    all->is_in_flight |= more->is_in_flight;
    all->is_out_of_reach |= more->is_out_of_reach;
}

static GString *next_step(GString *hint)
{
    return g_string_append(hint, hint->len > 0 ? ", and " : "");
}

static void append_widening(GString *hint, const Verifier *verifier, const Mend *mend, const Variable *array)
{
    const Stmt *exchange = mend->widened->phase->stmt;
    ShadowShape wider = mend->brought;
    shape_unite(&wider, &mend->shortfall.needed);
    ShadowShape usual = mend->brought;
    if (exchange->ghosts->below[0] == NULL) {
        const ShadowShape whole = shape_of_faces(&wider);
        shape_unite(&usual, &whole);
    }
    g_autoptr(GString) clauses = g_string_new(NULL);
    append_shape_clauses(clauses, &wider, &usual, array->dims);
    if (clauses->len > 0)
        g_string_append_printf(next_step(hint), "give the exchange at line %d '%s'",
                               verifier_line(verifier, exchange->span), clauses->str + 1);
}

/* It takes the whole shadow, since another grid of ranks may need the sides that this one doesn't. */
static void append_new_exchange(GString *hint, const Judgement *judgement, const Mend *mend, const Variable *array)
{
    const Verifier *verifier = judgement->verifier;
    const Stmt *stmt = judgement->phase->stmt;
    ShadowShape shape = shape_of_faces(&verifier->scenario->instance->shadow[array->id]);
    shape_unite(&shape, &mend->shortfall.needed);
    const ShadowShape usual = shape_of_faces(&shape);
    g_string_append_printf(next_step(hint), "put 'exchange %s", array->name);
    append_shape_clauses(hint, &shape, &usual, array->dims);
    const Phase *writer = history_of(verifier, verifier_account(verifier, array->id))->last_writer;
    if (stmt->origin != NULL && writer != NULL && writer->stmt->origin == stmt->origin &&
        writer->id < judgement->phase->id)
        g_string_append(hint, "' before this assignment, in a forall of its own");
    else
        g_string_append_printf(hint, "' before line %d", verifier_line(verifier, stmt->span));
}

static char *describe(const Judgement *judgement, const Mend *mend, const Variable *array)
{
    const Verifier *verifier = judgement->verifier;
    const Shortfall *shortfall = &mend->shortfall;
    const bool is_too_narrow = shape_is_wider(&shortfall->needed, &verifier->scenario->instance->shadow[array->id]);
    /* A shadow that is widened to make up for misplaced iterations suits one size and one number of ranks. */
    char *placing = shortfall->is_out_of_reach ? suggest_home(judgement, array)
                    : is_too_narrow            ? suggest_alignment(judgement, array)
                                               : NULL;
    if (placing != NULL)
        return placing;
    if (shortfall->is_out_of_reach)
        return g_strdup_printf("no shadow of %s can hold all that this reads: run each iteration beside its elements "
                               "with 'on', or take the shadow away to have them fetched",
                               array->name);
    GString *hint = g_string_new(NULL);
    if (shortfall->is_in_flight)
        g_string_printf(hint, "put 'wait %s' before line %d", array->name,
                        verifier_line(verifier, judgement->phase->stmt->span));
    if (is_too_narrow) {
        g_autofree char *wider = describe_wider_shadow(verifier, array, &shortfall->needed);
        g_string_append(next_step(hint), wider);
    }
    if (mend->widened != NULL)
        append_widening(hint, verifier, mend, array);
    else if (shortfall->is_lacking)
        append_new_exchange(hint, judgement, mend, array);
    return g_string_free(hint, hint->len == 0);
}

void suggest_mend(const Judgement *judgement, const Variable *array, Violation *violation, const Shortfall *shortfall)
{
    const Verifier *verifier = judgement->verifier;
    GHashTable *mends = shadows_of(verifier)->mends;
    gpointer place = GSIZE_TO_POINTER((gsize)judgement->phase->id << 32 | array->id);
    if (violation != NULL)
        g_hash_table_insert(mends, place, g_memdup2(&(Mend){.violation = violation}, sizeof(Mend)));
    Mend *mend = g_hash_table_lookup(mends, place);
    if (mend == NULL)
        return;
    add_run(mend, history_of(verifier, verifier_account(verifier, array->id)), shortfall);
    g_free(mend->violation->hint);
    mend->violation->hint = describe(judgement, mend, array);
}
