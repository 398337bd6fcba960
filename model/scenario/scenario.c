#include "model/scenario/forall.h"
#include "model/scenario/parser.h"
#include "model/support/text_file.h"

static void predefine(Parser *parser)
{
    static const char *const metrics[METRIC_COUNT] = {"messages", "bytes", "minimum_bytes", "reduction_bytes",
                                                      "simulated_time"};
    Scenario *scenario = parser->scenario;
    parser_declare(parser, build_variable(scenario, "P", (Span){0, 0}, ROLE_PARAMETER, TYPE_INT64));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        scenario->metric[metric] = build_variable(scenario, metrics[metric], (Span){0, 0}, ROLE_CONTROL,
                                                  metric == METRIC_SIMULATED_TIME ? TYPE_DOUBLE : TYPE_INT64);
}

/* Every rank works out every rank's regions, so what they read must be the same everywhere. */
static void check_clause_reads(Parser *parser)
{
    for (guint i = 0; i < parser->clause_reads->len; i++) {
        const Expr *read = parser->clause_reads->pdata[i];
        if (read->variable->dims > 0 && read->variable->is_written)
            parser_fail(parser, read->span, "a clause may only read arrays that are never written, and '%s' is",
                        read->variable->name);
    }
}

static void check_placements(Parser *parser)
{
    for (guint i = 0; i < parser->placed_loops->len; i++) {
        const ParallelLoop *loop = parser->placed_loops->pdata[i];
        if (!has_regular_owner(loop->home, loop))
            parser_fail(parser, loop->home->span, "the subscripts of 'on' must be affine in the loop's indices");
    }
}

static bool bring_into_program(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer scenario)
{
    build_edit_variable(scenario, reference->variable)->is_aside = false;
    return false;
}

/* A default uses only earlier parameters. */
static void follow_defaults(Scenario *scenario)
{
    for (guint id = scenario->variables->len; id-- > 0;)
        if (!scenario_variable(scenario, id)->is_aside)
            expr_visit_references(scenario_variable(scenario, id)->default_value, bring_into_program, scenario);
}

static bool parse_program(Parser *parser, const GArray *fixed_trips)
{
    if (setjmp(parser->failed) != 0)
        return false;
    predefine(parser);
    parser_advance(parser);
    parser_advance(parser);
    Stmt *program = build_stmt(parser->scenario, STMT_BLOCK, (Span){0, 0});
    if (parser->token.kind == TOKEN_END)
        parser_fail(parser, parser->token.span, "the scenario is empty");
    while (parser->token.kind != TOKEN_END)
        parse_statement(parser, program);
    check_clause_reads(parser);
    check_placements(parser);
    follow_defaults(parser->scenario);
    for (guint i = 0; fixed_trips != NULL && i < fixed_trips->len; i++)
        fix_trips(parser, program, &g_array_index(fixed_trips, FixedTrips, i));
    parser->scenario->program = program;
    lower_to_phases(parser->scenario, program);
    return true;
}

static Scenario *parse(const char *name, const char *text, const GArray *fixed_trips, GError **error)
{
    g_autoptr(Scenario) scenario = build_scenario(name, text);
    g_autoptr(GHashTable) visible = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) updates = g_hash_table_new(NULL, NULL);
    Parser parser = {.scenario = scenario,
                     .visible = visible,
                     .declared = build_list(scenario),
                     .used = used,
                     .clause_reads = build_list(scenario),
                     .placed_loops = build_list(scenario),
                     .updates = updates,
                     .error = error};
    return parse_program(&parser, fixed_trips) ? g_steal_pointer(&scenario) : NULL;
}

Scenario *scenario_parse(const char *name, const char *text, GError **error)
{
    return parse(name, text, NULL, error);
}

Scenario *scenario_load(const char *path, const GArray *fixed_trips, GError **error)
{
    g_autofree char *text = text_file_read(path, "scenario", error);
    return text != NULL ? parse(path, text, fixed_trips, error) : NULL;
}

char *scenario_resolve_path(const Scenario *scenario, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(scenario->source->path);
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
}
