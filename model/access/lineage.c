/*
 * Decides when a phase gets a family, and with which parameters. A family costs about as much as a few trips' own
 * analyses, so it waits for a few, and twice as many after each family that was of little use. Its parameters are all
 * the inputs that have changed so far. If that is too many, as where one is a stride, they are those that changed
 * lately, and the family lasts while the others keep their values.
 */
#include "model/access/walker.h"

enum { LEAST_PATIENCE = 3 };

/* A parameter may go so many times as far as its input has: wider, and sums would seem to overflow their types. */
enum { HEADROOM = 16, LEAST_REACH = 1024 };
#define MAX_SYMBOL_VALUE (INT64_C(1) << 48)

typedef struct {
    Scalar last;
    int64_t least, greatest; /* if it can be a symbol */
    bool can_be_symbol, has_changed, changed_lately;
    bool is_symbol; /* in the family; else that has it at `fixed` */
    Scalar fixed;
} InputHistory;

struct Lineage {
    const GPtrArray *inputs;
    bool has_begun, are_all_too_many;
    guint misses, patience, members;
    Family *family;  /* or NULL */
    GArray *symbols; /* InputSymbol: that family's */
    InputHistory history[];
};

Lineage *lineage_new(const GPtrArray *inputs)
{
    Lineage *lineage = g_malloc0(sizeof(Lineage) + inputs->len * sizeof(InputHistory));
    lineage->inputs = inputs;
    lineage->patience = LEAST_PATIENCE;
    lineage->symbols = g_array_new(FALSE, FALSE, sizeof(InputSymbol));
    return lineage;
}

void lineage_free(Lineage *lineage)
{
    g_clear_pointer(&lineage->family, family_unref);
    g_array_unref(lineage->symbols);
    g_free(lineage);
}

static bool has_value(const Variable *input, const Frame *frame, const Scalar *value)
{
    return memcmp(frame->base[input->id], value, element_info(input->type)->value_size) == 0;
}

static bool read_argument(const Variable *input, const Frame *frame, int64_t *argument)
{
    if (!element_is_integer(input->type))
        return false;
    *argument = element_convert(TYPE_INT64, input->type, frame->base[input->id]).int64;
    return *argument <= MAX_SYMBOL_VALUE && *argument >= MAX(element_info(input->type)->least, -MAX_SYMBOL_VALUE);
}

/* Returns whether one has changed for the first time. */
static bool note_inputs(Lineage *lineage, const Frame *frame)
{
    bool is_first_change = false;
    for (guint i = 0; i < lineage->inputs->len; i++) {
        const Variable *input = lineage->inputs->pdata[i];
        InputHistory *history = &lineage->history[i];
        const bool changed = lineage->has_begun && !has_value(input, frame, &history->last);
        is_first_change |= changed && !history->has_changed;
        history->has_changed |= changed;
        history->changed_lately = lineage->misses > 0 && (history->changed_lately || changed);
        memcpy(&history->last, frame->base[input->id], element_info(input->type)->value_size);
        int64_t argument = 0;
        history->can_be_symbol = read_argument(input, frame, &argument);
        history->least = MIN(history->least, history->can_be_symbol ? argument : 0);
        history->greatest = MAX(history->greatest, history->can_be_symbol ? argument : 0);
    }
    lineage->has_begun = true;
    return is_first_change;
}

static bool family_covers(const Lineage *lineage, const Frame *frame, int64_t *arguments)
{
    bool covers = lineage->family != NULL;
    for (guint i = 0; covers && i < lineage->inputs->len; i++)
        covers =
            lineage->history[i].is_symbol || has_value(lineage->inputs->pdata[i], frame, &lineage->history[i].fixed);
    for (guint k = 0; covers && k < lineage->symbols->len; k++) {
        const InputSymbol *symbol = &g_array_index(lineage->symbols, InputSymbol, k);
        covers = read_argument(symbol->input, frame, &arguments[k]) && arguments[k] >= symbol->lo &&
                 arguments[k] <= symbol->hi;
    }
    return covers;
}

static void choose_symbols(Lineage *lineage, bool only_recent)
{
    g_array_set_size(lineage->symbols, 0);
    for (guint i = 0; i < lineage->inputs->len; i++) {
        const Variable *input = lineage->inputs->pdata[i];
        InputHistory *history = &lineage->history[i];
        history->fixed = history->last;
        history->is_symbol = history->can_be_symbol && (only_recent ? history->changed_lately : history->has_changed);
        if (!history->is_symbol)
            continue;
        const int64_t reach = MAX(HEADROOM * MAX(history->greatest, -history->least), LEAST_REACH);
        const InputSymbol symbol = {.input = input,
                                    .lo =
                                        history->least < 0 ? (int64_t)MAX(-reach, element_info(input->type)->least) : 0,
                                    .hi = (int64_t)MIN(reach, element_info(input->type)->greatest)};
        g_array_append_val(lineage->symbols, symbol);
    }
}

static Family *try_family(Lineage *lineage, Analyzer *analyzer, const Phase *phase, const Frame *frame,
                          bool only_recent)
{
    choose_symbols(lineage, only_recent);
    return lineage->symbols->len > 0 && lineage->symbols->len <= FAMILY_MAX_SYMBOLS
               ? family_new(analyzer, phase, frame, lineage->symbols)
               : NULL;
}

static void start_family(Lineage *lineage, Analyzer *analyzer, const Phase *phase, const Frame *frame)
{
    bool has_older_changes = false;
    for (guint i = 0; i < lineage->inputs->len; i++)
        has_older_changes |= lineage->history[i].has_changed && !lineage->history[i].changed_lately;
    g_clear_pointer(&lineage->family, family_unref);
    if (has_older_changes && !lineage->are_all_too_many)
        lineage->family = try_family(lineage, analyzer, phase, frame, false);
    lineage->are_all_too_many |= has_older_changes && lineage->family == NULL;
    if (lineage->family == NULL)
        lineage->family = try_family(lineage, analyzer, phase, frame, true);
    lineage->patience *= 2;
    lineage->misses = lineage->members = 0;
}

Family *lineage_find_family(Lineage *lineage, Analyzer *analyzer, const Phase *phase, const Frame *frame,
                            int64_t *arguments)
{
    const bool needs_one_more_symbol = note_inputs(lineage, frame) && lineage->family != NULL;
    if (!family_covers(lineage, frame, arguments)) {
        if ((++lineage->misses < lineage->patience && !needs_one_more_symbol) || analyzer_failed(analyzer))
            return NULL;
        start_family(lineage, analyzer, phase, frame);
        if (!family_covers(lineage, frame, arguments))
            return NULL;
    }
    if (++lineage->members > 2 * LEAST_PATIENCE)
        lineage->patience = LEAST_PATIENCE;
    return lineage->family;
}
