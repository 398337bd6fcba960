/* A scenario's phases and variables as sites and arrays, under the same ids. */
#include "model/eval/instance.h"

static bool extend_to(const Stmt *stmt, gpointer end)
{
    *(guint *)end = MAX(*(guint *)end, stmt->span.end);
    return false;
}

static Site site_of(const Phase *phase)
{
    if (phase->stmt == NULL)
        return (Site){0};
    Site site = {.span = phase_span(phase), .statement = phase->stmt->span};
    stmt_visit(phase->stmt, extend_to, &site.end);
    return site;
}

Listing *instance_list(const Instance *instance)
{
    const Scenario *scenario = instance->scenario;
    Listing *listing = listing_new(scenario->source, instance->ranks);
    for (guint id = 0; id < scenario->phases->len; id++)
        listing_add_site(listing, site_of(scenario_phase(scenario, id)));
    for (guint id = 0; id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        listing_add_array(listing, (ListedArray){.name = variable->name,
                                                 .span = variable->span,
                                                 .type = variable->type,
                                                 .layout = instance->layout[id],
                                                 .is_shared = variable->role == ROLE_SHARED});
    }
    return listing;
}
