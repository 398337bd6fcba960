#include "sim/input/import/writer.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

const char *declaration_text(const Writer *writer, const Symbol *symbol)
{
    const char *type = symbol->type == TYPE_INT32   ? "int"
                       : symbol->type == TYPE_INT64 ? "long"
                                                    : element_info(symbol->type)->name;
    const char *text = draft_text(writer->draft, "%s %s", type, symbol->name);
    for (int d = 0; d < symbol->dims; d++)
        text = draft_text(writer->draft, "%s[%s]", text, stored_text(writer, symbol->extent[d]));
    g_ptr_array_add(writer->declared, (gpointer)symbol);
    return text;
}

void write_variable(const Writer *writer, const Symbol *symbol)
{
    const char *line =
        draft_text(writer->draft, "%s%s", declaration_text(writer, symbol), symbol->table != NULL ? " = {" : "");
    for (guint i = 0; symbol->table != NULL && i < symbol->table->len; i++) {
        const char *value = stored_text(writer, symbol->table->pdata[i]);
        if (strlen(line) + strlen(value) > LINE_WIDTH) {
            put_line(writer, &symbol->origin, line);
            line = " ";
        }
        line = draft_text(writer->draft, "%s%s%s%s", line, g_str_has_suffix(line, "{") ? "" : " ", value,
                          i + 1 < symbol->table->len ? "," : "}");
    }
    put_line(writer, &symbol->origin, line);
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
    put_line(writer, &array->origin,
             draft_text(draft, "init %s%s = %s(%s%d) %% %s%s", array->name, subscripts, is_real ? "(" : "", mixed,
                        number,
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
    put_line(writer, &symbol->origin,
             draft_text(writer->draft, "param %s = %s", symbol->name, exact_text(writer, symbol->value)));
}

void write_head(const Writer *writer)
{
    const Draft *draft = writer->draft;
    for (guint i = 0; i < draft->symbols->len; i++)
        write_parameter(writer, draft->symbols->pdata[i]);
    GPtrArray *assumed = draft_list(writer->draft);
    for (guint i = 0; i < draft->assumptions->len; i++) {
        const char *line = draft_text(writer->draft, "assume %s", exact_text(writer, draft->assumptions->pdata[i]));
        if (!g_ptr_array_find_with_equal_func(assumed, line, g_str_equal, NULL))
            put_line(writer, &draft->at, line);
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
