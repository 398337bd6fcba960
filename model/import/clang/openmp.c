/* OpenMP's directives. */
#include "model/import/clang/clauses.h"
#include "model/import/clang/pragmas.h"
#include "model/import/passes.h"
#include "model/import/sizes.h"

#include <string.h>

/* Counts the loop that the block ends with, and those that are collapsed into it. */
static Node *count_shared_loops(const Clauses *clauses, Block *block, int64_t depth)
{
    Draft *draft = clauses->reader->draft;
    Node *loop = block_last(block);
    const Symbol *counter = loop != NULL ? count_loop(draft, block, block->len - 1, true) : NULL;
    if (counter == NULL)
        draft_refuse(draft, "this loop changes its own counter or bounds, or has bounds that can't be translated");
    Stand *last = clauses_last_private(clauses, counter);
    if (last != NULL)
        last->last_value = size_sum(draft, size_from(draft, term_variable(draft, loop->index)), loop->step);
    if (depth == 1)
        return loop;
    count_shared_loops(clauses, loop->body, depth - 1);
    if (loop->body->len > 1)
        draft_refuse(draft, "collapsed loops can't have statements between them");
    loop->is_collapsed = true;
    return loop;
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
    if (!is_rectangular && clauses->last_privates->len > 0)
        draft_refuse(draft, "'lastprivate' can't be translated where one collapsed range depends on another");
    if (!is_rectangular)
        draft_note(draft, "only the outermost of these collapsed loops is shared among the ranks");
    for (Node *inner = loop; !is_rectangular && inner->is_collapsed;) {
        inner = block_last(inner->body);
        inner->is_parallel = true;
        inner->reductions = loop->reductions;
    }
}

static void read_shared_loop(const Clauses *clauses, CXCursor statement)
{
    Reader *reader = clauses->reader;
    Draft *draft = reader->draft;
    clauses_add_counters(clauses, statement);
    read_statement(reader, statement);
    draft->at = clauses->origin;
    Node *loop = count_shared_loops(clauses, reader->block, clauses->collapsed);
    loop->is_parallel = true;
    loop->has_barrier = clauses->waits;
    loop->chunk = clauses->chunk;
    loop->reductions = clauses->reductions;
    nest_unless_rectangular(clauses, loop);
    for (guint i = 0; i < clauses->last_privates->len; i++) {
        const Stand *last = clauses->last_privates->pdata[i];
        assign_in_last_iteration(draft, loop, last->shared,
                                 last->last_value != NULL ? last->last_value : term_variable(draft, last->own));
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
        read_shared_loop(&clauses, statement);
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

/* Only its lanes could race, which is checked once its loops are counted. */
static void read_simd(Reader *reader, CXCursor mark, CXCursor statement)
{
    const Clauses clauses = clauses_open(reader, mark, true);
    if (clauses.region != NULL)
        clauses_add_counters(&clauses, statement);
    read_statement(reader, statement);
    Node *loop = block_last(reader->block);
    for (int64_t depth = 0; depth < clauses.collapsed && loop != NULL; depth++) {
        loop->is_simd = true;
        g_ptr_array_extend(loop->reductions, clauses.reductions, NULL, NULL);
        loop = loop->body->len > 1 ? loop->body->pdata[loop->body->len - 2] : NULL;
    }
    clauses_close(&clauses);
}

bool read_directive(Reader *reader, CXCursor statement)
{
    Draft *draft = reader->draft;
    const Cursors parts = cursor_children(draft, statement);
    if (statement.kind != CXCursor_WhileStmt || strcmp(cursor_callee(draft, parts.at[0]), DIRECTIVE_MARK) != 0)
        return false;
    const char *name = mark_words(draft, parts.at[0]);
    if (!g_regex_match_simple("^(parallel|(parallel )?for( simd)?|master|single|barrier|simd)$", name, 0, 0))
        draft_refuse(draft, "OpenMP's '%s' can't be translated", name);
    if (strcmp(name, "simd") == 0) {
        read_simd(reader, parts.at[0], parts.at[1]);
        return true;
    }
    const bool is_orphan = node_construct(reader->outer) == NULL && !g_str_has_prefix(name, "parallel");
    if (is_orphan)
        draft_refuse(draft, "this '%s' is not inside 'omp parallel'", name);
    if (strcmp(name, "barrier") == 0) {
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
