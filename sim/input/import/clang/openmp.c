/* OpenMP's directives. */
#include "sim/input/import/clang/clauses.h"
#include "sim/input/import/clang/pragmas.h"
#include "sim/input/import/passes.h"
#include "sim/input/import/sizes.h"

#include <string.h>

/* Counts the loop that the block ends with, and those that are collapsed into it. */
static Node *count_shared_loops(const Clauses *clauses, Block *block, int64_t depth)
{
    Draft *draft = clauses->reader->draft;
    Node *loop = block_last(block);
    const Symbol *counter = loop != NULL ? count_loop(draft, block, block->len - 1, true) : NULL;
    if (counter == NULL && loop != NULL && loop->has_gap)
        draft_abandon(draft);
    if (counter == NULL)
        draft_refuse(draft, "this loop changes its own counter or bounds, or has bounds that can't be translated");
    Stand *last = clauses_last_private(clauses, counter);
    if (last != NULL) {
        last->last_value = size_sum(draft, size_from(draft, term_variable(draft, loop->index)), loop->step);
        last->loop = loop;
    }
    if (depth == 1)
        return loop;
    count_shared_loops(clauses, loop->body, depth - 1);
    if (loop->body->len > 1)
        draft_refuse(draft, "collapsed loops can't have statements between them");
    loop->is_collapsed = true;
    return loop;
}

static const CTerm *unknown_last_value(Draft *draft)
{
    return term_worded(draft, TERM_UNKNOWN, TYPE_INT64, "the last value of a counter whose range changes");
}

/* Ranges that depend on one another can't be tiled. Nested, they are still checked for races. */
static void nest_unless_rectangular(const Clauses *clauses, Node *loop)
{
    Draft *draft = clauses->reader->draft;
    bool is_rectangular = true;
    for (const Node *outer = loop; outer->is_collapsed; outer = block_last(outer->body))
        for (const Node *inner = outer; inner->is_collapsed;) {
            inner = block_last(inner->body);
            is_rectangular &= !node_reads(inner, outer->index);
        }
    for (guint i = 0; !is_rectangular && i < clauses->last_privates->len; i++) {
        Stand *last = clauses->last_privates->pdata[i];
        if (!last->is_implied)
            draft_refuse(draft, "'lastprivate' can't be translated where one collapsed range depends on another");
        last->last_value = unknown_last_value(draft);
    }
    if (!is_rectangular)
        draft_note(draft, "only the outermost of these collapsed loops is shared among the ranks");
    for (Node *inner = loop; !is_rectangular && inner->is_collapsed;) {
        inner = block_last(inner->body);
        inner->is_parallel = true;
        inner->reductions = loop->reductions;
    }
}

static Node *read_counted_loop(const Clauses *clauses, CXCursor statement, bool is_simd)
{
    Reader *reader = clauses->reader;
    clauses_add_counters(clauses, statement, is_simd);
    const guint length = reader->block->len;
    read_statement(reader, statement);
    if (reader->block->len == length && reader->draft->has_gap)
        draft_abandon(reader->draft);
    reader->draft->at = clauses->origin;
    return count_shared_loops(clauses, reader->block, clauses->collapsed);
}

static void read_shared_loop(const Clauses *clauses, CXCursor statement, bool is_simd)
{
    Reader *reader = clauses->reader;
    Draft *draft = reader->draft;
    Node *loop = read_counted_loop(clauses, statement, is_simd);
    loop->is_parallel = true;
    loop->has_barrier = clauses->waits;
    loop->chunk = clauses->chunk;
    loop->is_static = clauses->is_static && !is_simd; /* OpenMP promises nothing for a simd loop */
    loop->reductions = clauses->reductions;
    nest_unless_rectangular(clauses, loop);
    for (guint i = 0; i < clauses->last_privates->len; i++) {
        const Stand *last = clauses->last_privates->pdata[i];
        assign_in_last_iteration(draft, loop, last->shared,
                                 last->last_value != NULL ? last->last_value : term_variable(draft, last->own))
            ->is_optional = last->is_implied;
    }
}

static void read_master(const Clauses *clauses, CXCursor statement, bool is_single)
{
    Node *master = reader_add(clauses->reader, NODE_MASTER);
    master->is_single = is_single;
    master->has_barrier = is_single && clauses->waits;
    const Opened opened = reader_open(clauses->reader, master, master->body);
    read_statement(clauses->reader, statement);
    reader_close(clauses->reader, &opened);
}

static void read_with_clauses(Reader *reader, Node *region, const char *name, CXCursor mark, CXCursor statement)
{
    const Clauses clauses = clauses_open(reader, mark, false);
    if (strstr(name, "for") != NULL) {
        read_shared_loop(&clauses, statement, strstr(name, "simd") != NULL);
    } else if (region != NULL) {
        region->reductions = clauses.reductions;
        read_statement(reader, statement);
    } else {
        read_master(&clauses, statement, strcmp(name, "single") == 0);
    }
    clauses_close(&clauses);
}

static void read_region(Reader *reader, const char *name, CXCursor mark, CXCursor statement)
{
    SwapScope *outer = swaps_open(reader);
    Node *region = reader_add(reader, NODE_REGION);
    const Opened opened = reader_open(reader, region, region->body);
    read_with_clauses(reader, region, name, mark, statement);
    reader_close(reader, &opened);
    swaps_close(reader, outer, NULL);
    reader->unawaited_swap = NULL;
}

/* first + trips * step, if the nest leaves the range as it is. */
static const CTerm *counter_after(Draft *draft, const Node *nest, const Node *loop)
{
    const CTerm *span = size_sum(draft, size_difference(draft, loop->last, loop->first), loop->step);
    if (term_mentions(span, nest->index) || block_changes(nest->body, 0, span))
        return unknown_last_value(draft);
    const CTerm *trips =
        term_operation(draft, OP_MAX, TYPE_INT64, size_quotient(draft, span, loop->step), size_number(draft, 0));
    return size_sum(draft, loop->first, size_product(draft, trips, loop->step));
}

static bool reads_elsewhere(const Node *node, gconstpointer symbol)
{
    return node_reads(node, symbol) && !node_writes(node, symbol);
}

/* A serial loop updates the variable itself, and not a partial result. Only pure accumulation can't tell. */
static void check_reductions_only_accumulate(const Clauses *clauses, const Node *loop)
{
    Draft *draft = clauses->reader->draft;
    for (guint i = 0; i < clauses->reduced->len && !loop->has_gap; i++) {
        const Stand *stand = clauses->reduced->pdata[i];
        const char *op = find_reduction(&(Node){.reductions = clauses->reductions}, stand->shared)->op;
        const bool is_logical = strcmp(op, "&&") == 0 || strcmp(op, "||") == 0;
        const bool accumulates = is_logical ? node_find(loop, reads_elsewhere, stand->own) == NULL
                                            : g_strcmp0(reduction_operator(draft, loop->body, stand->own), op) == 0;
        if (!accumulates && node_find(loop, node_mentions, stand->own) != NULL)
            draft_object(draft, "the reduction variable '%s' may only be updated with '%s'", stand->shared->name, op);
    }
}

/* Only the lanes of a simd loop could race, which is checked later. */
static void read_serial_loop(const Clauses *clauses, CXCursor statement, bool is_simd)
{
    Reader *reader = clauses->reader;
    Draft *draft = reader->draft;
    Node *nest = read_counted_loop(clauses, statement, is_simd);
    for (Node *loop = nest; loop != NULL;) {
        Node *inner = loop->is_collapsed ? block_last(loop->body) : NULL;
        loop->is_collapsed = false;
        loop->is_simd = is_simd;
        if (is_simd)
            g_ptr_array_extend(loop->reductions, clauses->reductions, NULL, NULL);
        loop = inner;
    }
    if (!is_simd)
        check_reductions_only_accumulate(clauses, nest);
    draft->at = clauses->origin;
    for (guint i = 0; i < clauses->last_privates->len; i++) {
        const Stand *last = clauses->last_privates->pdata[i];
        if (last->loop != NULL)
            reader_assign(reader, term_variable(draft, last->shared), counter_after(draft, nest, last->loop))
                ->is_optional = true;
    }
}

/* A simd loop, or a directive outside any region, whose team is the one thread that meets it. */
static void read_for_one_thread(Reader *reader, const char *name, CXCursor mark, CXCursor statement)
{
    const Clauses clauses = clauses_open(reader, mark, true);
    if (strstr(name, "for") != NULL || strcmp(name, "simd") == 0)
        read_serial_loop(&clauses, statement, strstr(name, "simd") != NULL);
    else
        read_statement(reader, statement);
    clauses_close(&clauses);
}

/* NULL if it is no directive. */
static const char *directive_name(Draft *draft, CXCursor mark)
{
    return strcmp(cursor_callee(draft, mark), DIRECTIVE_MARK) == 0 ? mark_words(draft, mark) : NULL;
}

static void refuse_directive(Reader *reader, const char *name, CXCursor statement)
{
    draft_object(reader->draft, "OpenMP's '%s' can't be translated", name);
    read_for_refusals(reader, statement);
}

bool read_directive(Reader *reader, CXCursor statement)
{
    Draft *draft = reader->draft;
    const Cursors parts = cursor_children(draft, statement);
    const char *name = statement.kind == CXCursor_WhileStmt ? directive_name(draft, parts.at[0]) : NULL;
    if (name == NULL)
        return false;
    const bool is_orphan = node_construct(reader->outer) == NULL && !g_str_has_prefix(name, "parallel");
    if (!g_regex_match_simple("^(parallel|(parallel )?for( simd)?|master|single|barrier|simd)$", name, 0, 0)) {
        refuse_directive(reader, name, parts.at[1]);
    } else if (is_orphan || strcmp(name, "simd") == 0) {
        /* Read as serial, it would hide the races that it has when the caller is in a region. */
        if (!reader->is_whole_program && strcmp(name, "simd") != 0)
            draft_object(draft, "this '%s' is not inside 'omp parallel'; follow the function that has the region",
                         name);
        read_for_one_thread(reader, name, parts.at[0], parts.at[1]);
    } else if (strcmp(name, "barrier") == 0) {
        reader_add(reader, NODE_BARRIER)->has_barrier = true;
        if (!reader->control->is_branch)
            reader->unawaited_swap = NULL;
    } else if (g_str_has_prefix(name, "parallel")) {
        read_region(reader, name, parts.at[0], parts.at[1]);
    } else {
        read_with_clauses(reader, NULL, name, parts.at[0], parts.at[1]);
    }
    return true;
}

typedef struct {
    const Reader *reader;
    GHashTable *entered; /* the functions, by their interned USRs */
} RegionSearch;

static enum CXChildVisitResult find_region(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    const RegionSearch *search = data;
    Draft *draft = search->reader->draft;
    if (cursor.kind != CXCursor_CallExpr)
        return CXChildVisit_Recurse;
    const char *name = directive_name(draft, cursor);
    if (name != NULL)
        return strstr(name, "parallel") != NULL ? CXChildVisit_Break : CXChildVisit_Continue;
    const CXCursor function = program_definition(search->reader->program, clang_getCursorReferenced(cursor));
    const bool is_new =
        function.kind == CXCursor_FunctionDecl &&
        g_hash_table_add(search->entered, (gpointer)g_intern_string(string_taken(draft, clang_getCursorUSR(function))));
    return is_new && clang_visitChildren(function, find_region, data) != 0 ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool leads_to_region(const Reader *reader, CXCursor code)
{
    RegionSearch search = {.reader = reader, .entered = draft_table(reader->draft)};
    return find_region(code, code, &search) == CXChildVisit_Break ||
           clang_visitChildren(code, find_region, &search) != 0;
}
