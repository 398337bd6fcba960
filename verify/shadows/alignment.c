/* Whether a loop's iterations lie where the blocks of an array do. If not, no width of shadow suits all sizes. */
#include "model/scenario/forall.h"
#include "verify/shadows/shadows.h"

#include <inttypes.h>

typedef struct {
    const Stmt *loop;
    const Variable *array;
    const Expr *found;
} HomeSearch;

static bool is_declared_within(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer loop)
{
    return reference->variable->span.start > ((const Stmt *)loop)->body->span.start;
}

/* Whether a clause of the loop could spell it. */
static bool is_known_in_header(const Stmt *loop, const Expr *subscript)
{
    return !expr_visit_references(subscript, is_declared_within, (gpointer)loop);
}

/* An element that the loop stores to, if one will do, and else one of the array that it reads. */
static bool find_home(const Expr *reference, bool is_write, gpointer data)
{
    HomeSearch *search = data;
    const ParallelLoop *loop = search->loop->parallel;
    bool will_do = has_regular_owner(reference, loop) && expr_uses_index(reference, loop);
    for (int d = 0; will_do && d < reference->count; d++)
        will_do = reference->variable->distribution->format[d] == FORMAT_WHOLE ||
                  is_known_in_header(search->loop, reference->operand[d]);
    if (will_do && (is_write || (search->found == NULL && reference->variable == search->array)))
        search->found = reference;
    return will_do && is_write;
}

static bool is_unplaced(const Phase *phase)
{
    return phase->kind == PHASE_PARALLEL && phase_loop(phase)->home == NULL;
}

static const Expr *likely_home(const Judgement *judgement, const Variable *array)
{
    HomeSearch search = {.loop = judgement->phase->stmt, .array = array};
    stmt_visit_references(search.loop, find_home, &search);
    return search.found;
}

static char *home_text(const Judgement *judgement, const Expr *home)
{
    GString *text = g_string_new(home->variable->name);
    for (int d = 0; d < home->count; d++) {
        g_autofree char *subscript = source_text(judgement->verifier->listing->source, home->operand[d]->span);
        g_string_append_printf(text, "[%s]",
                               is_known_in_header(judgement->phase->stmt, home->operand[d]) ? subscript : "*");
    }
    return g_string_free(text, FALSE);
}

char *suggest_home(const Judgement *judgement, const Variable *array)
{
    if (!is_unplaced(judgement->phase))
        return NULL;
    const Expr *found = likely_home(judgement, array);
    g_autofree char *home = found != NULL ? home_text(judgement, found) : g_strconcat(array->name, "[...]", NULL);
    return g_strdup_printf("give the loop 'on %s', so that each iteration runs beside its element", home);
}

static bool writes_outside_blocks(const Judgement *judgement, const Variable *array)
{
    for (int rank = 0; rank < judgement->ranks; rank++) {
        g_autoptr(ElementSet) written = all_touched(judgement, array, rank, true);
        g_autoptr(ElementSet) outside = set_subtract(written, block_of(judgement->verifier, array, rank));
        if (outside != NULL)
            return true;
    }
    return false;
}

static bool is_split_evenly(const Judgement *judgement, const Variable *array)
{
    const Expr *home = is_unplaced(judgement->phase) ? likely_home(judgement, array) : NULL;
    return home != NULL && writes_outside_blocks(judgement, home->variable);
}

/*
 * A dimension in which the loop's home is cut at other places than the array, as faces beside cells are; or -1. Arrays
 * of quite different sizes, such as a multigrid's, are meant to differ.
 */
static int dimension_cut_otherwise(const Judgement *judgement, const Variable *array)
{
    enum { NEARLY_EQUAL = 4 };
    const Expr *home = phase_loop(judgement->phase)->home;
    const Mapping *mappings = judgement->verifier->scenario->instance->mapping;
    for (int d = 0; home != NULL && home->variable->dims == array->dims && d < array->dims; d++) {
        const Mapping *own = &mappings[home->variable->id];
        const Mapping *other = &mappings[array->id];
        const Axis *a = &own->axis[d];
        const Axis *b = &other->axis[d];
        const int64_t difference = range_count(&own->bounds.range[d]) - range_count(&other->bounds.range[d]);
        if (a->parts > 1 && a->parts == b->parts && !a->cyclic && !b->cyclic && a->block != b->block &&
            ABS(difference) <= NEARLY_EQUAL)
            return d;
    }
    return -1;
}

char *describe_misalignment(const Judgement *judgement, const Variable *array)
{
    if (is_split_evenly(judgement, array))
        return g_strdup("the iterations are split evenly, and not as the blocks are");
    const int d = dimension_cut_otherwise(judgement, array);
    if (d < 0)
        return NULL;
    const Variable *home = phase_loop(judgement->phase)->home->variable;
    const Mapping *mappings = judgement->verifier->scenario->instance->mapping;
    return g_strdup_printf("%s is cut into blocks of %" PRId64 ", and %s into blocks of %" PRId64, home->name,
                           mappings[home->id].axis[d].block, array->name, mappings[array->id].axis[d].block);
}

char *suggest_alignment(const Judgement *judgement, const Variable *array)
{
    if (is_split_evenly(judgement, array))
        return suggest_home(judgement, array);
    if (dimension_cut_otherwise(judgement, array) < 0)
        return NULL;
    return g_strdup_printf("give %s and %s the same bounds, so that they are cut at the same places",
                           phase_loop(judgement->phase)->home->variable->name, array->name);
}
