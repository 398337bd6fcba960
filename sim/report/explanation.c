#include "sim/report/explanation.h"

#include "model/commopt/describe.h"
#include "sim/record/c_line.h"

static const Source *source_of(const CommProgram *program)
{
    return program->instance->scenario->source;
}

static json_t *taken_string(char *taken)
{
    g_autofree char *text = taken;
    return json_string(text);
}

static void list_reference(json_t *list, const CommProgram *program, const CommRef *ref)
{
    if (ref != NULL)
        json_array_append_new(list, json_pack("{so ss sb}", "text",
                                              taken_string(source_text(source_of(program), ref->expr->span)), "class",
                                              describe_class(ref), "stores", ref == ref->forall->left));
}

static void list_operation(json_t *list, const CommProgram *program, char *taken, const char *place, const Phase *loop)
{
    g_autofree char *text = taken;
    json_array_append_new(list, loop == NULL ? json_string(text)
                                             : json_sprintf("%s, %s the loop at line %d", text, place,
                                                            source_line(source_of(program), loop->stmt->span)));
}

/* Those between the group and the next forall. */
static void list_frees(json_t *list, const CommProgram *program, const CommForall *last)
{
    const Scenario *scenario = program->instance->scenario;
    for (guint id = last->phase->id + 1; id <= scenario->phases->len; id++) {
        const Phase *before = scenario_phase(scenario, id - 1);
        if (before != last->phase && before->kind == PHASE_FORALL)
            return;
        const GPtrArray *frees = program->sites[id].frees;
        for (guint i = 0; i < frees->len; i++) {
            g_autofree char *name = name_result(program, frees->pdata[i]);
            list_operation(list, program, g_strconcat("free ", name, NULL), "after",
                           before->kind == PHASE_LOOP_REPEAT ? before : NULL);
        }
    }
}

/* A group's operations are all listed with its first statement. */
static json_t *operations_of(const CommProgram *program, const Phase *phase)
{
    const CommForall *forall = program->foralls->pdata[phase->id];
    json_t *list = json_array();
    if (member_at(forall, 0) != forall)
        return list;
    for (int hoisted = 1; hoisted >= 0; hoisted--) {
        for (guint id = 0; id < program->operations->len; id++) {
            const CommOp *operation = program->operations->pdata[id];
            if (!operation->is_removed && operation->forall->group == forall->group &&
                (operation->site != phase->id) == hoisted)
                list_operation(list, program, describe_operation(program, operation), "before",
                               hoisted ? scenario_phase(program->instance->scenario, operation->site) : NULL);
        }
    }
    list_frees(list, program, member_at(forall, forall->group->len - 1));
    return list;
}

static json_t *forall_value(const CommProgram *lowered, const CommProgram *optimised, const Phase *phase)
{
    const CommForall *forall = optimised->foralls->pdata[phase->id];
    json_t *references = json_array();
    list_reference(references, optimised, forall->left);
    for (guint i = 0; i < forall->reads->len; i++)
        list_reference(references, optimised, forall->reads->pdata[i]);
    json_t *refusals = json_array();
    for (guint i = 0; i < optimised->refusals->len; i++)
        if (g_array_index(optimised->refusals, CommRefusal, i).forall == forall)
            json_array_append_new(refusals, json_string(g_array_index(optimised->refusals, CommRefusal, i).text));
    const Stmt *leader = member_at(forall, 0)->phase->stmt;
    return json_pack("{so so so so so}", "references", references, "lowered", operations_of(lowered, phase),
                     "optimised", operations_of(optimised, phase), "fused_with",
                     leader != phase->stmt ? json_integer(source_line(source_of(optimised), leader->body->span))
                                           : json_null(),
                     "refusals", refusals);
}

static char *statement_text(const Source *source, const Stmt *stmt)
{
    g_autofree char *head = source_text(source, stmt->span);
    if (stmt->kind != STMT_FORALL)
        return g_steal_pointer(&head);
    g_autofree char *body = stmt->body != NULL ? source_text(source, stmt->body->span) : NULL;
    return body != NULL ? g_strdup_printf("%s { %s }", head, body) : g_strdup_printf("the mask of %s", head);
}

static bool names_tracked_variable(const Phase *phase)
{
    for (guint i = 0; i < phase->uses->len; i++)
        if (phase_use(phase, i)->variable->is_tracked)
            return true;
    return false;
}

json_t *explanation_new(const Samples *samples, const CommProgram *lowered, const CommProgram *optimised)
{
    const Scenario *scenario = optimised->instance->scenario;
    json_t *entries = json_array();
    for (guint id = 0; id < scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(scenario, id);
        if (!(phase_is_evaluated(phase) || phase->kind == PHASE_EXCHANGE || phase->kind == PHASE_WAIT) ||
            (phase->kind == PHASE_SERIAL && !names_tracked_variable(phase)))
            continue;
        const Stmt *stmt = phase->stmt;

        json_t *entry = json_pack("{si so so}", "line", source_line(scenario->source, phase_span(phase)), "text",
                                  taken_string(statement_text(scenario->source, stmt)), "forall",
                                  phase->kind == PHASE_FORALL ? forall_value(lowered, optimised, phase) : json_null());
        c_line_add(entry, scenario->source, phase_span(phase));
        samples_describe(samples, phase, entry);
        json_array_append_new(entries, entry);
    }
    return entries;
}
