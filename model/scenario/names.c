/* Scopes, and suggestions for names that are not in them. */
#include "model/scenario/parser.h"
#include "model/support/spelling.h"

guint parser_open_scope(Parser *parser)
{
    const guint outer = parser->scope_start;
    parser->scope_start = parser->declared->len;
    return outer;
}

void parser_close_scope(Parser *parser, guint outer)
{
    while (parser->declared->len > parser->scope_start) {
        Variable *hidden = g_ptr_array_steal_index(parser->declared, parser->declared->len - 1);
        const Variable *leaving = g_ptr_array_steal_index(parser->declared, parser->declared->len - 1);
        if (hidden != NULL)
            g_hash_table_insert(parser->visible, (gpointer)hidden->name, hidden);
        else
            g_hash_table_remove(parser->visible, leaving->name);
    }
    parser->scope_start = outer;
}

static bool in_current_scope(const Parser *parser, const Variable *variable)
{
    for (guint i = parser->scope_start; i < parser->declared->len; i += 2)
        if (parser->declared->pdata[i] == variable)
            return true;
    return false;
}

void parser_declare(Parser *parser, const Variable *variable)
{
    Variable *hidden = g_hash_table_lookup(parser->visible, variable->name);
    if (hidden != NULL && hidden->id == 0)
        parser_fail(parser, variable->span, "'P' is the number of ranks, and can't be declared");
    if (hidden != NULL && in_current_scope(parser, hidden))
        parser_fail(parser, variable->span, "'%s' is already declared, at line %d", variable->name,
                    source_line(parser->scenario->source, hidden->span));
    g_ptr_array_add(parser->declared, (gpointer)variable);
    g_ptr_array_add(parser->declared, hidden);
    g_hash_table_insert(parser->visible, (gpointer)variable->name, (gpointer)variable);
}

const Variable *parser_declare_index(Parser *parser, const Token *name)
{
    if (++parser->around.loop_depth > SCENARIO_MAX_LOOP_DEPTH)
        parser_fail(parser, name->span, "loops nest at most %d deep", SCENARIO_MAX_LOOP_DEPTH);
    Variable *index = build_variable(parser->scenario, name->text, name->span, ROLE_CONTROL, TYPE_INT64);
    index->outer_index = parser->around.inner_index;
    parser->around.inner_index = index;
    parser_declare(parser, index);
    return index;
}

const char *parser_suggest(Parser *parser, const char *name, const char *const *candidates, guint count)
{
    const char *best = spelling_nearest(name, candidates, count);
    return best != NULL ? build_string(parser->scenario, g_strdup_printf("\n  hint: did you mean '%s'?", best)) : "";
}

const Variable *parser_resolve(Parser *parser, const Token *name)
{
    const Variable *variable = g_hash_table_lookup(parser->visible, name->text);
    if (variable != NULL && !parser->around.is_aside)
        build_edit_variable(parser->scenario, variable)->is_aside = false;
    if (variable != NULL)
        return variable;
    guint count = 0;
    gpointer *names = g_hash_table_get_keys_as_array(parser->visible, &count);
    const char *hint = parser_suggest(parser, name->text, (const char *const *)names, count);
    g_free(names);
    parser_fail(parser, name->span, "'%s' is not declared%s", name->text, hint);
}
