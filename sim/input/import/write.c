#include "sim/input/import/writer.h"

#include "sim/input/import/arithmetic.h"

#include <string.h>

void put_line(const Writer *writer, const Origin *origin, const char *line)
{
    const int indentation = *line != '\0' ? 2 * writer->depth : 0;
    g_ptr_array_add(writer->lines, (gpointer)draft_text(writer->draft, "%*s%s", indentation, "", line));
    g_ptr_array_add(writer->origins, (gpointer)origin);
}

void put_gap(const Writer *writer, const Origin *origin)
{
    if (*(const char *)writer->lines->pdata[writer->lines->len - 1] != '\0')
        put_line(writer, origin, "");
}

/* A file's name may hold a line break, which would end the comment. */
static const char *commented(Draft *draft, const char *code, const char *comment)
{
    char *line = draft_own(draft, g_strdup_printf("%s%s# %s", code, *code != '\0' ? "  " : "", comment));
    for (char *c = line; *c != '\0'; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return line;
}

/* The comment is one that c_lines.h reads back. */
static void put_statement(const Writer *writer, const Node *node, const char *code)
{
    Draft *draft = writer->draft;
    const char *file = strcmp(node->origin.file, writer->main_file) == 0
                           ? ""
                           : draft_own(draft, g_path_get_basename(node->origin.file));
    put_line(writer, &node->origin,
             commented(draft, code,
                       draft_text(draft, "%s%sline %d%s%s", file, *file != '\0' ? ", " : "", node->origin.line,
                                  node->comment != NULL ? ": " : "", node->comment != NULL ? node->comment : "")));
}

const char *exact_text(const Writer *writer, const CTerm *term)
{
    return write_term(writer->draft, arithmetic_exact(writer->draft, term));
}

const char *stored_text(const Writer *writer, const CTerm *term)
{
    return write_term(writer->draft, arithmetic_stored(writer->draft, term));
}

static void write_block(Writer *writer, const Block *block, const Node *home, bool declares);

static void write_inner(Writer *writer, const Block *block, const Node *node)
{
    writer->depth++;
    write_block(writer, block, node, node_is_loop(node, NULL));
    writer->depth--;
}

static const char *assignment_text(const Writer *writer, const Node *node, bool declares)
{
    Draft *draft = writer->draft;
    const CTerm *target = arithmetic_exact(draft, node->target), *value = arithmetic_stored(draft, node->value);
    const OperatorInfo *info = operator_info(value->op);
    if (node->is_compound && info->form == FORM_INFIX && info->result != RESULT_TRUTH &&
        term_equal(value->operand[0], target))
        return draft_text(draft, "%s %s= %s", write_term(draft, target), info->spelling,
                          write_term(draft, value->operand[1]));
    return draft_text(draft, "%s = %s", declares ? declaration_text(writer, target->symbol) : write_term(draft, target),
                      write_term(draft, value));
}

static const char *range_text(const Writer *writer, const Node *loop)
{
    return draft_text(writer->draft, "%s in %s .. %s%s%s", loop->index->name, stored_text(writer, loop->first),
                      stored_text(writer, loop->last), term_is(loop->step, 1) ? "" : " step ",
                      term_is(loop->step, 1) ? "" : stored_text(writer, loop->step));
}

static void write_loop(Writer *writer, const Node *loop)
{
    Draft *draft = writer->draft;
    const Node *inner = loop;
    const char *head = loop->kind == NODE_WHILE ? draft_text(draft, "while %s", exact_text(writer, loop->value))
                                                : draft_text(draft, "%sfor %s", loop->is_parallel ? "parallel " : "",
                                                             range_text(writer, loop));
    while (inner->is_collapsed && !block_last(inner->body)->is_parallel) {
        inner = block_last(inner->body);
        head = draft_text(draft, "%s, %s", head, range_text(writer, inner));
    }
    if (loop->chunk != NULL)
        head = draft_text(draft, "%s schedule(static, %s)", head, stored_text(writer, loop->chunk));
    for (guint i = 0; i < loop->reductions->len; i++) {
        const ReducedSymbol *reduced = loop->reductions->pdata[i];
        if (node_find(loop, node_mentions, reduced->symbol) != NULL)
            head = draft_text(draft, "%s reduction(%s: %s)", head, reduced->op, reduced->symbol->name);
    }
    put_statement(writer, loop, draft_text(draft, "%s {", head));
    write_inner(writer, inner->body, inner);
    put_line(writer, &loop->origin, "}");
}

static void write_if(Writer *writer, const Node *node, const char *lead)
{
    put_statement(writer, node, draft_text(writer->draft, "%sif %s {", lead, exact_text(writer, node->value)));
    write_inner(writer, node->body, node);
    if (node->otherwise->len == 1 && block_last(node->otherwise)->kind == NODE_IF) {
        write_if(writer, block_last(node->otherwise), "} else ");
        return;
    }
    if (node->otherwise->len > 0) {
        put_line(writer, &node->origin, "} else {");
        write_inner(writer, node->otherwise, node);
    }
    put_line(writer, &node->origin, "}");
}

static const char *print_text(const Writer *writer, const Node *node)
{
    Draft *draft = writer->draft;
    const char *text = "print";
    for (guint i = 0; i < node->items->len; i++)
        text = draft_text(draft, "%s%s %s", text, i > 0 ? "," : "", exact_text(writer, node->items->pdata[i]));
    return text;
}

static void write_node(Writer *writer, const Node *node, bool declares)
{
    switch (node->kind) {
    case NODE_FOR:
    case NODE_WHILE:
        write_loop(writer, node);
        break;
    case NODE_IF:
        write_if(writer, node, "");
        break;
    case NODE_MASTER:
        put_statement(writer, node, "master {");
        write_inner(writer, node->body, node);
        put_line(writer, &node->origin, "}");
        break;
    case NODE_ASSIGN:
        put_statement(writer, node, assignment_text(writer, node, declares));
        break;
    case NODE_SWAP:
        put_statement(writer, node,
                      draft_text(writer->draft, "swap %s, %s", node->target->symbol->name, node->value->symbol->name));
        break;
    case NODE_PRINT:
        put_statement(writer, node, print_text(writer, node));
        break;
    case NODE_BREAK:
        put_statement(writer, node, "break");
        break;
    case NODE_BARRIER:
        put_statement(writer, node, "barrier");
        break;
    case NODE_JUMP:
    case NODE_REGION:
    case NODE_NOTE:
        put_statement(writer, node, ""); /* only its comment, if it has one */
        break;
    }
}

/* A variable is declared just before the first statement that uses it. Returns whether that statement does it. */
static bool declare_for(const Writer *writer, const Node *node, const Node *home)
{
    bool is_merged = false;
    for (guint i = 0; i < writer->draft->symbols->len; i++) {
        const Symbol *symbol = writer->draft->symbols->pdata[i];
        if (symbol->kind != SYMBOL_VARIABLE || symbol_home(symbol) != home ||
            g_ptr_array_find(writer->declared, symbol, NULL) || node_find(node, node_mentions, symbol) == NULL)
            continue;
        if (node->kind == NODE_ASSIGN && symbol->dims == 0 && !node_reads(node, symbol))
            is_merged = true;
        else
            write_variable(writer, symbol);
    }
    return is_merged;
}

static void write_block(Writer *writer, const Block *block, const Node *home, bool declares)
{
    for (guint i = 0; i < block->len; i++) {
        const Node *node = block->pdata[i];
        writer->draft->at = node->origin;
        if (home == NULL && i > 0 && (node->body->len > 0 || ((const Node *)block->pdata[i - 1])->body->len > 0))
            put_gap(writer, &node->origin);
        write_node(writer, node, declares && declare_for(writer, node, home));
    }
}

const char *write_scenario(Draft *draft, const char *title, GPtrArray *origins)
{
    Writer writer = {.draft = draft,
                     .lines = draft_list(draft),
                     .origins = origins,
                     .declared = draft_list(draft),
                     .main_file = draft->at.file,
                     .depth = 0};
    put_line(&writer, &draft->at, commented(draft, "", title));
    write_head(&writer);
    write_block(&writer, draft->body, NULL, true);
    put_line(&writer, &draft->at, "");
    g_ptr_array_add(writer.lines, NULL);
    return draft_own(draft, g_strjoinv("\n", (char **)writer.lines->pdata));
}
