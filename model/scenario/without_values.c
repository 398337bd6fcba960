#include "model/scenario/without_values.h"

#include "model/scenario/steering.h"

typedef struct {
    const bool *computed;
    Steering found;
} SteeringSearch;

/* A loop's ending comes first: what follows from it may be fine once its trips are fixed. */
static bool find_computed(const Steering *steering, gpointer data)
{
    SteeringSearch *search = data;
    if (steering->is_idle || expr_find_member(steering->expr, search->computed, true) == NULL)
        return false;
    if (search->found.expr == NULL || steering->loop != NULL)
        search->found = *steering;
    return steering->loop != NULL;
}

static void refuse(const Scenario *scenario, const SteeringSearch *search, GError **error)
{
    static const char *const things[] = {"this subscript", "this condition",      "the end of this loop",
                                         "this bound",     "this amount of work", "this clause"};
    const Steering *steering = &search->found;
    const Expr *culprit = expr_find_member(steering->expr, search->computed, true);
    if (culprit->variable->definition != NULL)
        culprit = expr_find_member(culprit->variable->definition, search->computed, true);
    g_autofree char *hint = steering->loop != NULL
                                ? g_strdup_printf("give the loop's number of trips, as in --trips %d=100",
                                                  source_line(scenario->source, steering->loop->span))
                                : g_strdup("run with values, or let it follow from parameters and 'init' alone");
    g_autofree char *message =
        g_strdup_printf("%s depends on %s, which is computed, so --no-values can't follow it\n  hint: %s",
                        things[steering->kind], culprit != NULL ? culprit->variable->name : "data", hint);
    source_set_error(scenario->source, steering->expr->span, message, error);
}

bool *steering_variables_but(const Scenario *scenario, const bool *computed)
{
    bool *needed = g_new(bool, scenario->variables->len);
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        needed[id] = variable->dims == 0 && !variable->is_written;
    }
    gather_needed(scenario->program, computed, needed);
    for (guint i = scenario->initializers->len; i-- > 0;)
        extend_needed(scenario->initializers->pdata[i], needed);
    return needed;
}

bool *steering_variables(const Scenario *scenario, GError **error)
{
    g_autofree bool *computed = computed_variables(scenario, scenario->program);
    SteeringSearch search = {.computed = computed};
    stmt_visit_steering(scenario->program, find_computed, &search);
    if (search.found.expr != NULL) {
        refuse(scenario, &search, error);
        return NULL;
    }
    return steering_variables_but(scenario, computed);
}
