#include "sim/tune/arrangement.h"

#include "model/scenario/nest.h"
#include "regions/mapping.h"

#include <string.h>

typedef struct {
    const Arrangement *arrangement;
    const Choices *choices;
    const Scenario *scenario;
    Editor *editor;
    GHashTable *arrays; /* those that get the new mapping */
} Rewriting;

static int grid_size(const Arrangement *arrangement, int d)
{
    return d < ARRANGEMENT_MAX_DIMS ? MAX(arrangement->grid[d], 1) : 1;
}

static bool is_distributed(const Arrangement *arrangement, const Choices *choices, int d)
{
    return grid_size(arrangement, d) > 1 || choices->keeps_blocks[d];
}

/* Nothing if it is the default grid, which serves any number of ranks. */
static void append_onto(GString *text, const int *sizes, int count)
{
    int ranks = 1;
    for (int d = 0; d < count; d++)
        ranks *= sizes[d];
    int usual[BOX_MAX_DIMS] = {0};
    grid_default(ranks, count, usual);
    if (memcmp(usual, sizes, (size_t)count * sizeof *sizes) == 0)
        return;
    for (int d = 0; d < count; d++)
        g_string_append_printf(text, "%s%d", d == 0 ? " onto(" : ", ", sizes[d]);
    g_string_append_c(text, ')');
}

static char *format_text(int block)
{
    return block > 1 ? g_strdup_printf("cyclic(%d)", block) : g_strdup(block == 1 ? "cyclic" : "block");
}

static void append_distribution(GString *text, const Arrangement *arrangement, const Choices *choices)
{
    g_autofree char *format = format_text(arrangement->block);
    int sizes[BOX_MAX_DIMS] = {0};
    int count = 0;
    for (int d = 0; d < choices->array_dims; d++) {
        g_string_append_printf(text, "%s%s", d == 0 ? "distribute(" : ", ",
                               is_distributed(arrangement, choices, d) ? format : "*");
        if (is_distributed(arrangement, choices, d))
            sizes[count++] = grid_size(arrangement, d);
    }
    g_string_append_c(text, ')');
    if (count > 1)
        append_onto(text, sizes, count);
}

static void append_tile(GString *text, const Arrangement *arrangement, int dims)
{
    for (int d = 0; d < dims; d++) {
        g_string_append(text, d == 0 ? " tile(" : ", ");
        if (d < ARRANGEMENT_MAX_DIMS && arrangement->tile[d] > 0)
            g_string_append_printf(text, "%d", arrangement->tile[d]);
        else
            g_string_append_c(text, '*');
    }
    g_string_append_c(text, ')');
}

char *arrangement_text(const Arrangement *arrangement, const Choices *choices)
{
    GString *text = g_string_new(NULL);
    if (arrangement->placement == PLACED_BY_LOOPS) {
        for (int d = 0; d < choices->dims[PLACED_BY_LOOPS]; d++)
            g_string_append_printf(text, "%s%d", d == 0 ? "loops on " : " x ", grid_size(arrangement, d));
        if (arrangement->block > 0)
            g_string_append_printf(text, ", schedule(static, %d)", arrangement->block);
    } else if (arrangement->placement == PLACED_BY_OWNERS) {
        append_distribution(text, arrangement, choices);
        if (arrangement->only > 0)
            g_string_append_printf(text, " for number %d", arrangement->only);
    }
    if (arrangement->is_tiled)
        append_tile(text, arrangement, choices->pipeline_dims);
    return g_strchug(g_string_free(text, FALSE));
}

static void delete_clause(Editor *editor, const Stmt *stmt, const char *keyword)
{
    const guint body = editor_token_at(editor, stmt->body->span.start);
    for (guint token = editor_token_at(editor, stmt->span.end); token < body; token = editor_closing(editor, token) + 1)
        if (editor_token_is(editor, token, keyword) && editor_token_is(editor, token + 1, "("))
            editor_delete(editor, token, editor_closing(editor, token + 1));
}

static guint last_of_header(const Editor *editor, const Stmt *stmt)
{
    return editor_token_at(editor, stmt->span.end) - 1;
}

/* The first `count` of the inner loops become ranges. */
static void split_loops(Editor *editor, const Stmt *stmt, const Stmt *const *inner, int count)
{
    for (int i = 0; i < count; i++) {
        const guint keyword = editor_token_at(editor, inner[i]->span.start);
        const guint opening = editor_token_at(editor, inner[i]->body->span.start);
        const guint closing = editor_closing(editor, opening);
        g_autofree char *range = editor_text(editor, keyword + 1, opening - 1);
        g_autofree char *added = g_strconcat(", ", range, NULL);
        editor_append(editor, last_of_header(editor, stmt), added);
        editor_delete(editor, keyword, opening);
        editor_delete(editor, closing, closing);
        if (i == count - 1)
            editor_outdent(editor, keyword, closing, editor_token_at(editor, stmt->span.start));
    }
}

static void place_by_ranges(const Rewriting *rewriting, const Stmt *stmt)
{
    const Arrangement *arrangement = rewriting->arrangement;
    const ParallelLoop *loop = stmt->parallel;
    const Stmt *inner[BOX_MAX_DIMS];
    if (loop->home != NULL ||
        loop->dims + nest_splittable_loops(stmt, inner) < rewriting->choices->dims[PLACED_BY_LOOPS])
        return;
    int dims = loop->dims;
    int sizes[BOX_MAX_DIMS] = {0};
    for (int d = 0; d < BOX_MAX_DIMS; d++) {
        sizes[d] = grid_size(arrangement, d);
        dims = sizes[d] > 1 ? MAX(dims, d + 1) : dims;
    }
    split_loops(rewriting->editor, stmt, inner, dims - loop->dims);
    delete_clause(rewriting->editor, stmt, "onto");
    delete_clause(rewriting->editor, stmt, "schedule");
    g_autoptr(GString) clauses = g_string_new(NULL);
    append_onto(clauses, sizes, dims);
    if (arrangement->block > 0)
        g_string_append_printf(clauses, " schedule(static, %d)", arrangement->block);
    editor_append(rewriting->editor, last_of_header(rewriting->editor, stmt), clauses->str);
}

/* The search for an element whose owner can run an iteration. */
typedef struct {
    const Rewriting *rewriting;
    const Stmt *stmt;
    const Stmt *inner[BOX_MAX_DIMS];
    int splittable, split;
    const Expr *home;
} OwnerSearch;

/* Stops at a variable that the iteration doesn't have from its start, even once the inner loops are split. */
static bool is_out_of_reach(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer data)
{
    OwnerSearch *search = data;
    const Variable *variable = reference->variable;
    for (int i = 0; i < search->splittable; i++) {
        if (variable == search->inner[i]->range.index) {
            search->split = MAX(search->split, i + 1);
            return false;
        }
    }
    return variable->dims > 0 || variable->span.start > search->stmt->body->span.start;
}

static bool rules_out_home(const Expr *reference, bool is_write, gpointer data)
{
    OwnerSearch *search = data;
    if (!is_write || !g_hash_table_contains(search->rewriting->arrays, reference->variable))
        return false;
    for (int d = 0; d < reference->count; d++)
        if (is_distributed(search->rewriting->arrangement, search->rewriting->choices, d) &&
            expr_visit_references(reference->operand[d], is_out_of_reach, search))
            return true;
    search->home = search->home != NULL ? search->home : reference;
    return false;
}

static void append_home(const Rewriting *rewriting, const Expr *home, GString *text)
{
    g_string_append_printf(text, " on %s", home->variable->name);
    guint opening = editor_token_at(rewriting->editor, home->span.start) + 1;
    for (int d = 0; d < home->count; d++) {
        const guint closing = editor_closing(rewriting->editor, opening);
        g_autofree char *subscript = editor_text(rewriting->editor, opening, closing);
        g_string_append(text, is_distributed(rewriting->arrangement, rewriting->choices, d) ? subscript : "[*]");
        opening = closing + 1;
    }
}

/* Whether the loop's own `on` has a subscript for each dimension that is now distributed. */
static bool keeps_home(const Rewriting *rewriting, const Expr *home)
{
    bool keeps = home != NULL;
    for (int d = 0; keeps && g_hash_table_contains(rewriting->arrays, home->variable) && d < home->count; d++)
        keeps = grid_size(rewriting->arrangement, d) == 1 || home->variable->distribution->format[d] != FORMAT_WHOLE;
    return keeps;
}

/* False if the loop has no owner to follow. */
static bool place_by_owner(const Rewriting *rewriting, const Stmt *stmt)
{
    Editor *editor = rewriting->editor;
    const Expr *old = stmt->parallel->home;
    OwnerSearch search = {.rewriting = rewriting, .stmt = stmt};
    search.splittable = nest_splittable_loops(stmt, search.inner);
    if (keeps_home(rewriting, old))
        return true;
    if (stmt_visit_references(stmt->body, rules_out_home, &search) || search.home == NULL)
        return false;
    split_loops(editor, stmt, search.inner, search.split);
    delete_clause(editor, stmt, "onto");
    delete_clause(editor, stmt, "schedule");
    if (old != NULL)
        editor_delete(editor, editor_token_at(editor, old->span.start) - 1, editor_token_at(editor, old->span.end) - 1);
    g_autoptr(GString) clause = g_string_new(NULL);
    append_home(rewriting, search.home, clause);
    editor_append(editor, last_of_header(editor, stmt), clause->str);
    return true;
}

/* A vector beside a matrix keeps its own grid, but is dealt out in the same manner. */
static void follow_format(const Rewriting *rewriting, guint first, guint last)
{
    g_autofree char *format = format_text(rewriting->arrangement->block);
    for (guint token = first; token < last; token++) {
        if (!editor_token_is(rewriting->editor, token, "block") && !editor_token_is(rewriting->editor, token, "cyclic"))
            continue;
        const bool has_size = editor_token_is(rewriting->editor, token + 1, "(");
        editor_replace(rewriting->editor, token, has_size ? editor_closing(rewriting->editor, token + 1) : token,
                       format);
    }
}

static void rewrite_distribution(const Rewriting *rewriting, const Variable *variable, bool is_chosen)
{
    Editor *editor = rewriting->editor;
    const guint first = editor_token_at(editor, variable->distribution->span.start);
    guint last = editor_closing(editor, first + 1);
    if (variable->dims != rewriting->choices->array_dims && rewriting->arrangement->only == 0)
        follow_format(rewriting, first, last);
    if (!is_chosen)
        return;
    last = variable->distribution->grid[0] != NULL ? editor_closing(editor, last + 2) : last;
    g_autoptr(GString) text = g_string_new(NULL);
    append_distribution(text, rewriting->arrangement, rewriting->choices);
    editor_replace(editor, first, last, text->str);
}

static void rewrite_distributions(const Rewriting *rewriting)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL); /* Distribution -> whether it is */
    int number = 0;
    for (guint id = 0; id < rewriting->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(rewriting->scenario, id);
        if (variable->distribution != NULL && !g_hash_table_contains(chosen, variable->distribution)) {
            const bool is_chosen = variable->dims == rewriting->choices->array_dims &&
                                   (++number == rewriting->arrangement->only || rewriting->arrangement->only == 0);
            g_hash_table_insert(chosen, (gpointer)variable->distribution, GINT_TO_POINTER(is_chosen));
            rewrite_distribution(rewriting, variable, is_chosen);
        }
        if (g_hash_table_lookup(chosen, variable->distribution) != NULL)
            g_hash_table_add(rewriting->arrays, (gpointer)variable);
    }
}

static bool is_to_distribute(const Variable *variable, const Choices *choices)
{
    return variable->is_tracked && variable->top_level && variable->dims == choices->array_dims;
}

static bool names_array(const Expr *reference, G_GNUC_UNUSED bool is_write, gpointer choices)
{
    return is_to_distribute(reference->variable, choices);
}

/* It has to come before the arrays' first use. */
static void add_distribution(const Rewriting *rewriting)
{
    const GPtrArray *items = rewriting->scenario->program->items;
    guint first = 0;
    while (first + 1 < items->len &&
           !stmt_visit_references(items->pdata[first], names_array, (gpointer)rewriting->choices))
        first++;
    const guint start = ((const Stmt *)items->pdata[first])->span.start;
    g_autoptr(GString) text = g_string_new(NULL);
    append_distribution(text, rewriting->arrangement, rewriting->choices);
    for (guint id = 0; id < rewriting->scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(rewriting->scenario, id);
        if (!is_to_distribute(variable, rewriting->choices) || variable->span.start > start)
            continue;
        g_string_append_printf(text, "%s %s", g_hash_table_size(rewriting->arrays) > 0 ? "," : "", variable->name);
        g_hash_table_add(rewriting->arrays, (gpointer)variable);
    }
    editor_insert_statement(rewriting->editor, editor_token_at(rewriting->editor, start), text->str);
}

static void set_tile(const Rewriting *rewriting, const Stmt *stmt)
{
    g_autoptr(GString) clause = g_string_new(NULL);
    append_tile(clause, rewriting->arrangement, stmt->parallel->dims);
    delete_clause(rewriting->editor, stmt, "tile");
    editor_append(rewriting->editor, editor_token_at(rewriting->editor, stmt->body->span.start) - 1, clause->str);
}

bool arrangement_apply(const Arrangement *arrangement, const Choices *choices, const Scenario *scenario, Editor *editor)
{
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    const Rewriting rewriting = {
        .arrangement = arrangement, .choices = choices, .scenario = scenario, .editor = editor, .arrays = arrays};
    if (arrangement->placement == PLACED_BY_OWNERS)
        (choices->distributions > 0 ? rewrite_distributions : add_distribution)(&rewriting);
    bool is_followed = arrangement->placement != PLACED_BY_OWNERS;
    for (guint id = 0; id < scenario->phases->len; id++) {
        const Phase *phase = scenario_phase(scenario, id);
        is_followed |= phase->kind == PHASE_FORALL;
        if (phase->kind != PHASE_PARALLEL)
            continue;
        if (arrangement->placement == PLACED_BY_LOOPS)
            place_by_ranges(&rewriting, phase->stmt);
        else if (arrangement->placement == PLACED_BY_OWNERS)
            is_followed |= place_by_owner(&rewriting, phase->stmt);
        if (arrangement->is_tiled && phase_is_pipeline(phase) &&
            MIN(phase_loop(phase)->dims, ARRANGEMENT_MAX_DIMS) == choices->pipeline_dims)
            set_tile(&rewriting, phase->stmt);
    }
    return is_followed;
}
