/* After a run: the exchanges that it could have done without, or with less of. */
#include "verify/shadows/shadows.h"

#include <inttypes.h>

typedef struct {
    const Verifier *verifier;
    GPtrArray *warnings;
} Warner;

G_GNUC_PRINTF(3, 4) static void warn(const Warner *warner, const Stmt *stmt, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(warner->warnings, g_strdup_printf("%s:%d: %s", warner->verifier->listing->source->name,
                                                      verifier_line(warner->verifier, stmt->span), text));
}

/* What its runs would have moved if each had kept within `limit`. */
static int64_t bytes_within(const Verifier *verifier, const Supply *supply, const ShadowShape *limit)
{
    const Instance *instance = verifier->scenario->instance;
    int64_t elements = 0;
    for (guint i = 0; i < supply->shapes->len; i++) {
        ShapeRuns runs = g_array_index(supply->shapes, ShapeRuns, i);
        shape_intersect(&runs.shape, limit);
        elements += runs.runs * shape_count_ghosts(&instance->mapping[supply->array->id], instance->ranks, &runs.shape);
    }
    return elements * (int64_t)instance->layout[supply->array->id].element_size;
}

static void keep_if_free(const Verifier *verifier, const Supply *supply, ShadowShape *narrow, const ShadowShape *more)
{
    ShadowShape wider = *narrow;
    shape_unite(&wider, more);
    if (bytes_within(verifier, supply, &wider) == bytes_within(verifier, supply, narrow))
        *narrow = wider;
}

/* What costs nothing on this grid of ranks stays, since another grid may need it. */
static ShadowShape narrowest(const Verifier *verifier, const Supply *supply)
{
    const ShadowShape *widest = &supply->widest;
    ShadowShape narrow = supply->read;
    for (int d = 0; d < supply->array->dims; d++) {
        ShadowShape more[3] = {0};
        more[0].below[d] = widest->below[d];
        more[1].above[d] = widest->above[d];
        more[2].periodic[d] = widest->periodic[d];
        for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
            keep_if_free(verifier, supply, &narrow, &more[i]);
    }
    keep_if_free(verifier, supply, &narrow, &(ShadowShape){.corners = widest->corners});
    return narrow;
}

static void warn_of_width(const Warner *warner, const Supply *supply)
{
    const Variable *array = supply->array;
    const ShadowShape narrow = narrowest(warner->verifier, supply);
    const int64_t saved =
        bytes_within(warner->verifier, supply, &supply->widest) - bytes_within(warner->verifier, supply, &narrow);
    if (saved <= 0)
        return;
    const ShadowShape usual = shape_of_faces(&warner->verifier->scenario->instance->shadow[array->id]);
    g_autoptr(GString) clauses = g_string_new(NULL);
    append_shape_clauses(clauses, &narrow, &usual, array->dims);
    warn(warner, supply->phase->stmt,
         "this exchange of %s is wider than what is read; 'exchange %s%s%s' would save %" PRId64 " bytes", array->name,
         array->name, clauses->str, supply->phase->stmt->is_async ? " async" : "", saved);
}

static void warn_of_supply(const Warner *warner, const Supply *supply)
{
    const Stmt *stmt = supply->phase->stmt;
    const char *name = supply->array->name;
    if (supply->bytes == 0) {
        warn(warner, stmt, "this exchange of %s is needless in this run: it %s, so there are 0 bytes to save", name,
             supply->runs == 0 ? "is never reached" : "moves nothing");
    } else if (!supply->is_read) {
        warn(
            warner, stmt,
            "this exchange of %s is needless in this run: no loop reads what it brings; dropping it would save %" PRId64
            " bytes",
            name, supply->bytes);
    } else if (!supply->is_needed) {
        warn(warner, stmt,
             "this exchange of %s is needless as long as the %s at line %d supplies the same values; dropping it would "
             "save %" PRId64 " bytes",
             name, supply->twin->phase->kind == PHASE_EXCHANGE ? "exchange" : "'expand'",
             verifier_line(warner->verifier, supply->twin->phase->stmt->span), supply->bytes);
    } else {
        warn_of_width(warner, supply);
    }
    if (supply->is_needed && supply->idle_runs > 0)
        warn(warner, stmt,
             "this exchange of %s is needless in %" PRId64 " of its %" PRId64
             " runs, since nothing that it brings has changed; skipping those would save %" PRId64 " bytes",
             name, supply->idle_runs, supply->runs, supply->idle_bytes);
}

static bool is_left_in_flight(const Shadows *shadows, const Phase *exchange, const Variable *array)
{
    for (guint i = 0; i < shadows->flights->len; i++) {
        const AsyncExchange *flight = shadows->flights->pdata[i];
        if (flight->phase == exchange && g_ptr_array_find(flight->unawaited, array, NULL))
            return true;
    }
    return false;
}

static void warn_of_array(const Warner *warner, const Phase *phase, guint position)
{
    const Shadows *shadows = shadows_of(warner->verifier);
    const Variable *array = stmt_listed_array(phase->stmt, position);
    gpointer has_waited = NULL;
    if (phase->kind == PHASE_EXCHANGE)
        warn_of_supply(warner, supply_for(warner->verifier, phase, array));
    if (is_left_in_flight(shadows, phase, array))
        warn(warner, phase->stmt, "the program ends without waiting for this exchange of %s", array->name);
    if (g_hash_table_lookup_extended(shadows->waits, phase->stmt->items->pdata[position], NULL, &has_waited) &&
        has_waited == NULL)
        warn(warner, phase->stmt, "no exchange of %s has ever been started when this waits for one", array->name);
}

void verifier_warn_of_waste(const Verifier *verifier, GPtrArray *warnings)
{
    const Scenario *scenario = verifier->scenario->instance->scenario;
    for (guint id = 0; id < scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(scenario, id);
        for (guint i = 0; (phase->kind == PHASE_EXCHANGE || phase->kind == PHASE_WAIT) && i < phase->stmt->items->len;
             i++)
            warn_of_array(&(Warner){verifier, warnings}, phase, i);
    }
}
