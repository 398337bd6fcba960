#include "tests/support/script.h"

#include <string.h>

static void statement_free(gpointer data)
{
    Statement *statement = data;
    g_ptr_array_unref(statement->table);
    g_ptr_array_unref(statement->body);
    g_ptr_array_unref(statement->otherwise);
    g_free(statement);
}

Script *script_new(int ranks)
{
    Script *script = g_new(Script, 1);
    *script = (Script){.ranks = ranks,
                       .top = g_ptr_array_new(),
                       .symbols = g_ptr_array_new_with_free_func(g_free),
                       .terms = g_ptr_array_new_with_free_func(g_free),
                       .statements = g_ptr_array_new_with_free_func(statement_free)};
    return script;
}

void script_free(Script *script)
{
    g_ptr_array_unref(script->top);
    g_ptr_array_unref(script->symbols);
    g_ptr_array_unref(script->terms);
    g_ptr_array_unref(script->statements);
    g_free(script);
}

ScriptSymbol *script_add_symbol(Script *script, const char *prefix, ScriptSymbol symbol)
{
    symbol.id = script->symbols->len;
    g_snprintf(symbol.name, sizeof symbol.name, "%s%u", prefix, symbol.id);
    ScriptSymbol *added = g_memdup2(&symbol, sizeof symbol);
    g_ptr_array_add(script->symbols, added);
    return added;
}

const Term *script_add_term(Script *script, Term term)
{
    Term *added = g_memdup2(&term, sizeof term);
    g_ptr_array_add(script->terms, added);
    return added;
}

Statement *script_append(Script *script, GPtrArray *block, Statement statement)
{
    statement.table = g_ptr_array_new();
    statement.body = g_ptr_array_new();
    statement.otherwise = g_ptr_array_new();
    Statement *added = g_memdup2(&statement, sizeof statement);
    g_ptr_array_add(script->statements, added);
    g_ptr_array_add(block, added);
    return added;
}

void script_resize(Script *script, int size, int ranks)
{
    for (guint id = 0; id < script->symbols->len; id++) {
        ScriptSymbol *symbol = script->symbols->pdata[id];
        memset(symbol->onto, 0, sizeof symbol->onto);
        for (int d = 0; d < symbol->dims; d++)
            symbol->axes[d].extent += symbol->axes[d].follows_size ? size - script->size : 0;
    }
    for (guint i = 0; i < script->statements->len; i++) {
        ScriptClauses *clauses = &((Statement *)script->statements->pdata[i])->clauses;
        memset(clauses->onto, 0, sizeof clauses->onto);
    }
    script->size = size;
    script->ranks = ranks;
}

int script_symbol_size(const ScriptSymbol *symbol)
{
    int size = 1;
    for (int d = 0; d < symbol->dims; d++)
        size *= symbol->axes[d].extent;
    return size;
}

bool script_symbol_is_distributed(const ScriptSymbol *symbol)
{
    for (int d = 0; d < symbol->dims; d++)
        if (symbol->axes[d].spread != SPREAD_NONE)
            return true;
    return false;
}

static void print_term(GString *text, const char *before, const Term *term);

static void print_operand(GString *text, const char *before, const Term *term)
{
    const bool is_infix = term->kind == TERM_CHOICE || (term->kind == TERM_OPERATION && term->op <= NUMBER_OR);
    g_string_append(text, before);
    print_term(text, is_infix ? "(" : "", term);
    g_string_append(text, is_infix ? ")" : "");
}

static void print_call(GString *text, const char *name, const Term *term)
{
    g_string_append(text, name);
    print_term(text, "(", term->operands[0]);
    if (term->operands[1] != NULL)
        print_term(text, ", ", term->operands[1]);
    g_string_append_c(text, ')');
}

static void print_term(GString *text, const char *before, const Term *term)
{
    g_string_append(text, before);
    if (term == NULL) {
        g_string_append_c(text, '*');
        return;
    }
    switch (term->kind) {
    case TERM_LITERAL:
        g_string_append_printf(text, "%.*f", number_type_is_integer(term->type) ? 0 : 3, term->literal);
        break;
    case TERM_REFERENCE:
        g_string_append(text, term->symbol->name);
        for (int d = 0; d < term->symbol->dims; d++) {
            print_term(text, "[", term->operands[d]);
            g_string_append_c(text, ']');
        }
        break;
    case TERM_CHUNK_LOW:
    case TERM_CHUNK_HIGH:
        g_string_append_printf(text, "%s.%s", term->symbol->name, term->kind == TERM_CHUNK_LOW ? "lo" : "hi");
        break;
    case TERM_OPERATION:
        if (term->op > NUMBER_OR) {
            print_call(text, number_spellings[term->op], term);
        } else {
            print_operand(text, "", term->operands[0]);
            g_string_append_printf(text, " %s", number_spellings[term->op]);
            print_operand(text, " ", term->operands[1]);
        }
        break;
    case TERM_CHOICE:
        print_operand(text, "", term->operands[0]);
        print_operand(text, " ? ", term->operands[1]);
        print_operand(text, " : ", term->operands[2]);
        break;
    case TERM_CAST:
        print_call(text, number_types[term->type].name, term);
        break;
    }
}

static void print_range(GString *text, const char *before, const ScriptRange *range)
{
    g_string_append(text, before);
    if (range->index != NULL)
        g_string_append_printf(text, "%s in ", range->index->name);
    print_term(text, "", range->low);
    if (range->high != NULL)
        print_term(text, " .. ", range->high);
    if (range->high != NULL && range->step != 1)
        g_string_append_printf(text, " step %d", range->step);
}

static void print_onto(GString *text, const int *onto)
{
    for (int d = 0; d < SCRIPT_DIMS && onto[d] != 0; d++)
        g_string_append_printf(text, "%s%d", d == 0 ? " onto(" : ", ", onto[d]);
    g_string_append(text, onto[0] != 0 ? ")" : "");
}

static void print_widths(GString *text, const char *keyword, const ScriptGhosts *ghosts, int dims)
{
    for (int d = 0; ghosts->is_given && d < dims; d++)
        g_string_append_printf(text, "%s%s%d:%d%s", d == 0 ? keyword : "", d == 0 ? "(" : ", ", ghosts->below[d],
                               ghosts->above[d], d == dims - 1 ? ")" : "");
}

static void print_periodic(GString *text, const ScriptGhosts *ghosts, int dims)
{
    int wrapping = 0;
    for (int d = 0; d < dims; d++)
        wrapping += ghosts->periodic[d];
    g_string_append(text, wrapping > 0 ? " periodic" : "");
    for (int d = 0; wrapping > 0 && wrapping < dims && d < dims; d++)
        g_string_append_printf(text, "%s%d%s", d == 0 ? "(" : ", ", ghosts->periodic[d], d == dims - 1 ? ")" : "");
}

static void print_exchange(GString *text, const Statement *statement)
{
    const ScriptGhosts *ghosts = &statement->clauses.ghosts;
    g_string_append(text, statement->symbol->name);
    if (statement->partner != NULL)
        g_string_append_printf(text, ", %s", statement->partner->name);
    print_widths(text, " width", ghosts, statement->symbol->dims);
    g_string_append(text, ghosts->corners ? " corners" : "");
    print_periodic(text, ghosts, statement->symbol->dims);
    g_string_append(text, statement->clauses.is_async ? " async" : "");
}

static void print_clauses(GString *text, const ScriptClauses *clauses)
{
    print_onto(text, clauses->onto);
    if (clauses->chunk != 0)
        g_string_append_printf(text, " schedule(static, %d)", clauses->chunk);
    if (clauses->on != NULL)
        print_term(text, " on ", clauses->on);
    if (clauses->on != NULL && clauses->ghosts.is_given) {
        print_widths(text, " expand", &clauses->ghosts, clauses->on->symbol->dims);
        print_periodic(text, &clauses->ghosts, clauses->on->symbol->dims);
    }
    if (clauses->reduced != NULL)
        g_string_append_printf(text, " reduction(%s: %s)", number_spellings[clauses->reduction],
                               clauses->reduced->name);
    for (int r = 0; r < clauses->region_count; r++) {
        const ScriptRegion *region = &clauses->regions[r];
        g_string_append_printf(text, " %s %s", region->is_send ? "send" : "recv", region->array->name);
        for (int d = 0; d < region->array->dims; d++) {
            print_range(text, "[", &region->ranges[d]);
            g_string_append_c(text, ']');
        }
    }
}

static void print_distribution(GString *text, const ScriptSymbol *array)
{
    for (int d = 0; d < array->dims; d++) {
        const int spread = array->axes[d].spread;
        g_string_append(text, d == 0 ? "; distribute(" : ", ");
        if (spread > 1)
            g_string_append_printf(text, "cyclic(%d)", spread);
        else
            g_string_append(text, spread == SPREAD_BLOCK ? "block" : spread == SPREAD_NONE ? "*" : "cyclic");
    }
    g_string_append_c(text, ')');
    print_onto(text, array->onto);
    g_string_append_printf(text, " %s", array->name);
}

static void print_declaration(GString *text, const Script *script, const Statement *statement)
{
    const ScriptSymbol *symbol = statement->symbol;
    g_string_append_printf(text, "%s%s %s", number_types[symbol->type].name, symbol->colmajor ? " colmajor" : "",
                           symbol->name);
    for (const ScriptAxis *axis = symbol->axes; axis < symbol->axes + symbol->dims; axis++) {
        if (axis->follows_size)
            g_string_append_printf(text, "[%d .. %s%+d]", axis->lower, script->parameter->name,
                                   axis->lower + axis->extent - 1 - script->size);
        else if (axis->lower == 0)
            g_string_append_printf(text, "[%d]", axis->extent);
        else
            g_string_append_printf(text, "[%d .. %d]", axis->lower, axis->lower + axis->extent - 1);
    }
    if (statement->value != NULL)
        print_term(text, " = ", statement->value);
    for (guint i = 0; i < statement->table->len; i++)
        print_term(text, i == 0 ? " = {" : ", ", statement->table->pdata[i]);
    g_string_append(text, statement->table->len > 0 ? "}" : "");
    g_string_append(text, symbol->starts_unset ? " = unset" : "");
    if (script_symbol_is_distributed(symbol))
        print_distribution(text, symbol);
    print_widths(text, "; shadow", &symbol->shadow, symbol->dims);
    if (symbol->shadow.is_given)
        g_string_append_printf(text, " %s", symbol->name);
}

static void print_block(GString *text, const Script *script, const GPtrArray *block, int indent);

static void print_braces(GString *text, const Script *script, const GPtrArray *block, int indent)
{
    g_string_append(text, " {\n");
    print_block(text, script, block, indent + 2);
    g_string_append_printf(text, "%*s}", indent, "");
}

static void print_statement(GString *text, const Script *script, const Statement *statement, int indent)
{
    static const char *const keywords[] = {
        [STATEMENT_INIT] = "init ",      [STATEMENT_FOR] = "for",       [STATEMENT_WHILE] = "while",
        [STATEMENT_IF] = "if",           [STATEMENT_BREAK] = "break",   [STATEMENT_PARALLEL] = "parallel for",
        [STATEMENT_FORALL] = "forall",   [STATEMENT_MASTER] = "master", [STATEMENT_PRINT] = "print",
        [STATEMENT_BARRIER] = "barrier", [STATEMENT_WORK] = "work",     [STATEMENT_EXCHANGE] = "exchange ",
        [STATEMENT_WAIT] = "wait ",
    };
    if (keywords[statement->kind] != NULL)
        g_string_append(text, keywords[statement->kind]);
    switch (statement->kind) {
    case STATEMENT_PARAM:
        g_string_append_printf(text, "param %s = %d", statement->symbol->name, script->size);
        break;
    case STATEMENT_DECLARE:
        print_declaration(text, script, statement);
        break;
    case STATEMENT_INIT:
    case STATEMENT_ASSIGN:
    case STATEMENT_UPDATE:
        print_term(text, "", statement->left);
        g_string_append_printf(text, " %s", statement->kind == STATEMENT_UPDATE ? number_spellings[statement->op] : "");
        print_term(text, "= ", statement->value);
        break;
    case STATEMENT_SWAP:
        g_string_append_printf(text, "swap %s, %s", statement->symbol->name, statement->partner->name);
        break;
    case STATEMENT_PRINT:
    case STATEMENT_WORK:
        print_term(text, " ", statement->value);
        break;
    case STATEMENT_EXCHANGE:
    case STATEMENT_WAIT:
        print_exchange(text, statement);
        break;
    case STATEMENT_BREAK:
    case STATEMENT_BARRIER:
        break;
    case STATEMENT_FOR:
    case STATEMENT_WHILE:
    case STATEMENT_IF:
    case STATEMENT_PARALLEL:
    case STATEMENT_FORALL:
    case STATEMENT_MASTER:
        for (int r = 0; r < statement->range_count; r++)
            print_range(text, r == 0 ? " " : ", ", &statement->ranges[r]);
        print_clauses(text, &statement->clauses);
        if (statement->condition != NULL)
            print_term(text, statement->kind == STATEMENT_FORALL ? " where " : " ", statement->condition);
        print_braces(text, script, statement->body, indent);
        if (statement->otherwise->len > 0)
            print_braces(g_string_append(text, " else"), script, statement->otherwise, indent);
    }
}

static void print_block(GString *text, const Script *script, const GPtrArray *block, int indent)
{
    for (guint i = 0; i < block->len; i++) {
        g_string_append_printf(text, "%*s", indent, "");
        print_statement(text, script, block->pdata[i], indent);
        g_string_append_c(text, '\n');
    }
}

char *script_to_text(const Script *script)
{
    GString *text = g_string_new(NULL);
    print_block(text, script, script->top, 0);
    return g_string_free(text, FALSE);
}
