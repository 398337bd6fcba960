#include "model/import/write.h"

#include "model/import/arithmetic.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

typedef struct {
    Draft *draft;
    GPtrArray *lines, *origins;
    GPtrArray *declared;   /* Symbol */
    const char *main_file; /* lines of others are given with their file */
    int depth;
} Writer;

static void put(const Writer *writer, const Origin *origin, const char *line)
{
    const int indentation = *line != '\0' ? 2 * writer->depth : 0;
    g_ptr_array_add(writer->lines, (gpointer)draft_text(writer->draft, "%*s%s", indentation, "", line));
    g_ptr_array_add(writer->origins, (gpointer)origin);
}

static void put_gap(const Writer *writer, const Origin *origin)
{
    if (*(const char *)writer->lines->pdata[writer->lines->len - 1] != '\0')
        put(writer, origin, "");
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

static const char *exact(const Writer *writer, const Term *term)
{
    return write_term(writer->draft, arithmetic_exact(writer->draft, term));
}

static const char *stored(const Writer *writer, const Term *term)
{
    return write_term(writer->draft, arithmetic_stored(writer->draft, term));
}

static const char *declarator(const Writer *writer, const Symbol *symbol)
{
    const char *type = symbol->type == TYPE_INT32   ? "int"
                       : symbol->type == TYPE_INT64 ? "long"
                                                    : element_info(symbol->type)->name;
    const char *text = draft_text(writer->draft, "%s %s", type, symbol->name);
    for (int d = 0; d < symbol->dims; d++)
        text = draft_text(writer->draft, "%s[%s]", text, stored(writer, symbol->extent[d]));
    g_ptr_array_add(writer->declared, (gpointer)symbol);
    return text;
}

static void write_variable(const Writer *writer, const Symbol *symbol)
{
    const char *line =
        draft_text(writer->draft, "%s%s", declarator(writer, symbol), symbol->table != NULL ? " = {" : "");
    for (guint i = 0; symbol->table != NULL && i < symbol->table->len; i++) {
        const char *value = stored(writer, symbol->table->pdata[i]);
        if (strlen(line) + strlen(value) > LINE_WIDTH) {
            put(writer, &symbol->origin, line);
            line = " ";
        }
        line = draft_text(writer->draft, "%s%s%s%s", line, g_str_has_suffix(line, "{") ? "" : " ", value,
                          i + 1 < symbol->table->len ? "," : "}");
    }
    put(writer, &symbol->origin, line);
}

/* Small, positive and different from array to array. A heavy diagonal keeps solvers away from NaN. */
static void write_input(const Writer *writer, const Symbol *array, int number)
{
    static const int strides[BOX_MAX_DIMS] = {3, 5, 2, 4, 6, 1, 3};
    Draft *draft = writer->draft;
    const char *subscripts = "", *mixed = "";
    for (int d = 0; d < array->dims; d++) {
        const char index = (char)('i' + d);
        subscripts = draft_text(draft, "%s[%c]", subscripts, index);
        mixed = draft_text(draft, "%s%d * %c + ", mixed, strides[d], index);
    }
    const bool is_real = !element_is_integer(array->type);
    const bool is_square = is_real && array->dims == 2 && term_equal(array->extent[0], array->extent[1]);
    put(writer, &array->origin,
        draft_text(draft, "init %s%s = %s(%s%d) %% %s%s", array->name, subscripts, is_real ? "(" : "", mixed, number,
                   is_real             ? "17 + 1) / 17.0"
                   : array->is_boolean ? "2"
                                       : "7 + 1",
                   is_square ? " + (i == j ? 100 : 0)" : ""));
}

static void write_parameter(const Writer *writer, const Symbol *symbol)
{
    const GPtrArray *symbols = writer->draft->symbols;
    if (symbol->kind != SYMBOL_PARAMETER || g_ptr_array_find(writer->declared, symbol, NULL))
        return;
    for (guint i = 0; i < symbols->len; i++)
        if (term_mentions(symbol->value, symbols->pdata[i]))
            write_parameter(writer, symbols->pdata[i]);
    g_ptr_array_add(writer->declared, (gpointer)symbol);
    put(writer, &symbol->origin,
        draft_text(writer->draft, "param %s = %s", symbol->name, exact(writer, symbol->value)));
}

static void write_head(const Writer *writer)
{
    const Draft *draft = writer->draft;
    for (guint i = 0; i < draft->symbols->len; i++)
        write_parameter(writer, draft->symbols->pdata[i]);
    GPtrArray *assumed = draft_list(writer->draft);
    for (guint i = 0; i < draft->assumptions->len; i++) {
        const char *line = draft_text(writer->draft, "assume %s", exact(writer, draft->assumptions->pdata[i]));
        if (!g_ptr_array_find_with_equal_func(assumed, line, g_str_equal, NULL))
            put(writer, &draft->at, line);
        g_ptr_array_add(assumed, (gpointer)line);
    }
    put_gap(writer, &draft->at);
    int inputs = 0;
    for (guint i = 0; i < draft->symbols->len; i++) {
        const Symbol *symbol = draft->symbols->pdata[i];
        if (symbol->dims > 0 && symbol_home(symbol) == NULL)
            write_variable(writer, symbol);
        if (symbol->is_input)
            write_input(writer, symbol, ++inputs);
    }
    put_gap(writer, &draft->at);
}

static void write_block(Writer *writer, const Block *block, const Node *home, bool declares);

static void write_inner(Writer *writer, const Block *block, const Node *node)
{
    writer->depth++;
    write_block(writer, block, node, node->kind == NODE_FOR || node->kind == NODE_WHILE);
    writer->depth--;
}

static const char *assignment_text(const Writer *writer, const Node *node, bool declares)
{
    Draft *draft = writer->draft;
    const Term *target = arithmetic_exact(draft, node->target), *value = arithmetic_stored(draft, node->value);
    if (node->is_compound && operator_info(value->op)->form == FORM_INFIX && term_equal(value->operand[0], target))
        return draft_text(draft, "%s %s= %s", write_term(draft, target), operator_info(value->op)->spelling,
                          write_term(draft, value->operand[1]));
    return draft_text(draft, "%s = %s", declares ? declarator(writer, target->symbol) : write_term(draft, target),
                      write_term(draft, value));
}

static const char *range_text(const Writer *writer, const Node *loop)
{
    return draft_text(writer->draft, "%s in %s .. %s%s%s", loop->index->name, stored(writer, loop->first),
                      stored(writer, loop->last), term_is(loop->step, 1) ? "" : " step ",
                      term_is(loop->step, 1) ? "" : stored(writer, loop->step));
}

static void write_loop(Writer *writer, const Node *loop)
{
    Draft *draft = writer->draft;
    const Node *inner = loop;
    const char *head = loop->kind == NODE_WHILE ? draft_text(draft, "while %s", exact(writer, loop->value))
                                                : draft_text(draft, "%sfor %s", loop->is_parallel ? "parallel " : "",
                                                             range_text(writer, loop));
    while (inner->is_collapsed && !block_last(inner->body)->is_parallel) {
        inner = block_last(inner->body);
        head = draft_text(draft, "%s, %s", head, range_text(writer, inner));
    }
    if (loop->chunk != NULL)
        head = draft_text(draft, "%s schedule(static, %s)", head, stored(writer, loop->chunk));
    for (guint i = 0; i < loop->reductions->len; i++) {
        const ReducedSymbol *reduced = loop->reductions->pdata[i];
        if (node_find(loop, node_mentions, reduced->symbol) != NULL)
            head = draft_text(draft, "%s reduction(%s: %s)", head, reduced->op, reduced->symbol->name);
    }
    const char *file = strcmp(loop->origin.file, writer->main_file) == 0
                           ? ""
                           : draft_own(draft, g_path_get_basename(loop->origin.file));
    put(writer, &loop->origin,
        commented(draft, draft_text(draft, "%s {", head),
                  draft_text(draft, "%s%sline %d%s%s", file, *file != '\0' ? ", " : "", loop->origin.line,
                             loop->comment != NULL ? ": " : "", loop->comment != NULL ? loop->comment : "")));
    write_inner(writer, inner->body, inner);
    put(writer, &loop->origin, "}");
}

static void write_if(Writer *writer, const Node *node, const char *lead)
{
    put(writer, &node->origin, draft_text(writer->draft, "%sif %s {", lead, exact(writer, node->value)));
    write_inner(writer, node->body, node);
    if (node->otherwise->len == 1 && block_last(node->otherwise)->kind == NODE_IF) {
        write_if(writer, block_last(node->otherwise), "} else ");
        return;
    }
    if (node->otherwise->len > 0) {
        put(writer, &node->origin, "} else {");
        write_inner(writer, node->otherwise, node);
    }
    put(writer, &node->origin, "}");
}

static const char *simple_text(const Writer *writer, const Node *node, bool declares)
{
    Draft *draft = writer->draft;
    if (node->kind == NODE_ASSIGN)
        return assignment_text(writer, node, declares);
    if (node->kind == NODE_SWAP)
        return draft_text(draft, "swap %s, %s", node->target->symbol->name, node->value->symbol->name);
    const char *text = node->kind == NODE_PRINT     ? "print"
                       : node->kind == NODE_BREAK   ? "break"
                       : node->kind == NODE_BARRIER ? "barrier"
                                                    : "";
    for (guint i = 0; i < node->items->len; i++)
        text = draft_text(draft, "%s%s %s", text, i > 0 ? "," : "", exact(writer, node->items->pdata[i]));
    return text;
}

static void write_node(Writer *writer, const Node *node, bool declares)
{
    if (node->kind == NODE_FOR || node->kind == NODE_WHILE) {
        write_loop(writer, node);
    } else if (node->kind == NODE_IF) {
        write_if(writer, node, "");
    } else if (node->kind == NODE_MASTER) {
        put(writer, &node->origin, "master {");
        write_inner(writer, node->body, node);
        put(writer, &node->origin, "}");
    } else {
        const char *text = simple_text(writer, node, declares);
        put(writer, &node->origin, node->comment != NULL ? commented(writer->draft, text, node->comment) : text);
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
    Writer writer = {draft, draft_list(draft), origins, draft_list(draft), draft->at.file, 0};
    put(&writer, &draft->at, commented(draft, "", title));
    write_head(&writer);
    write_block(&writer, draft->body, NULL, true);
    put(&writer, &draft->at, "");
    g_ptr_array_add(writer.lines, NULL);
    return draft_own(draft, g_strjoinv("\n", (char **)writer.lines->pdata));
}
