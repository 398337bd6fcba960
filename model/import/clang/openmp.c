/* Directives and their clauses, as pragmas.h encodes them. */
#include "model/import/clang/pragmas.h"
#include "model/import/clang/reader.h"
#include "model/import/passes.h"
#include "model/import/sizes.h"

#include <string.h>

typedef struct {
    Symbol *own, *shared;
    const Term *value; /* after the last iteration, if it is the counter */
} LastPrivate;

typedef struct {
    Reader *reader;
    const Node *region; /* whose threads get the private variables */
    GPtrArray *reductions, *last_privates;
    GPtrArray *borrowed; /* Symbol: firstprivate arrays, which stay shared as long as nothing writes them */
    const Term *chunk;
    int64_t collapsed;
    bool waits;
} Clauses;

static const char *words_of(Draft *draft, CXCursor mark)
{
    return cursor_string(draft, cursor_bare(draft, clang_Cursor_getArgument(mark, 0)));
}

static Binding *read_variable(Reader *reader, CXCursor item)
{
    const CXCursor name = cursor_bare(reader->draft, item);
    if (name.kind != CXCursor_DeclRefExpr)
        draft_refuse(reader->draft, "a clause can only name whole variables");
    return binding_of(reader, name);
}

/* It hides the shared one until the construct ends. */
static Binding *add_private(const Clauses *clauses, const Binding *shared)
{
    const Reader *reader = clauses->reader;
    Binding *own = binding_new(reader, reader->frame->bindings, shared->declaration);
    const Symbol *original = shared->place.symbol;
    own->place.holder = shared->place.holder != NULL ? own : NULL;
    own->place.text = shared->place.text;
    own->unusable = original == NULL && shared->place.holder == NULL ? shared->unusable : NULL;
    if (original != NULL) {
        own->place.symbol = symbol_new(reader->draft, shared->name, original->type, clauses->region);
        own->place.symbol->dims = original->dims;
        memcpy(own->place.symbol->extent, original->extent, sizeof original->extent);
    }
    return own;
}

static void read_private(Clauses *clauses, CXCursor item)
{
    add_private(clauses, read_variable(clauses->reader, item));
}

static LastPrivate *last_private_of(const Clauses *clauses, const Symbol *own)
{
    for (guint i = 0; i < clauses->last_privates->len; i++)
        if (((const LastPrivate *)clauses->last_privates->pdata[i])->own == own)
            return clauses->last_privates->pdata[i];
    return NULL;
}

static void read_first_private(Clauses *clauses, CXCursor item)
{
    Reader *reader = clauses->reader;
    Binding *shared = read_variable(reader, item);
    Symbol *original = shared->place.symbol;
    if (original != NULL && original->dims > 0) {
        g_ptr_array_add(clauses->borrowed, original);
    } else if (original != NULL) {
        Symbol *own = add_private(clauses, shared)->place.symbol;
        own->is_copy = true;
        reader_assign(reader, term_variable(reader->draft, own), term_variable(reader->draft, original));
    } else if (shared->place.holder != NULL) {
        const Place target = binding_use(reader, shared)->target;
        add_private(clauses, shared)->target = target;
    }
}

static void read_last_private(Clauses *clauses, CXCursor item)
{
    Draft *draft = clauses->reader->draft;
    const Binding *shared = read_variable(clauses->reader, item);
    Symbol *original = shared->place.symbol;
    if (original == NULL || original->dims > 0 || (original->scope == clauses->region && original->is_copy))
        draft_refuse(draft, "'%s' can only be lastprivate if it is a number, and not also firstprivate", shared->name);
    LastPrivate *last = DRAFT_NEW(draft, LastPrivate);
    *last = (LastPrivate){add_private(clauses, shared)->place.symbol, original, NULL};
    g_ptr_array_add(clauses->last_privates, last);
}

/* A scenario reduces whole arrays. What a smaller section leaves out would be shared. */
static Symbol *read_section(Reader *reader, CXCursor section)
{
    Draft *draft = reader->draft;
    const Place start = read_pointer(reader, clang_Cursor_getArgument(section, 1));
    const char *complaint = "a reduction's array section has to be the whole array";
    if (start.symbol == NULL || start.count != 1 || start.is_flat || !term_is(start.subscript[0], 0) ||
        !term_is(read_value(reader, clang_Cursor_getArgument(section, 2)), 0))
        draft_refuse(draft, "%s", complaint);
    const Term *length = size_from(draft, read_value(reader, clang_Cursor_getArgument(section, 3)));
    if (start.symbol->extent[0] == NULL)
        start.symbol->extent[0] = length;
    require_equal(reader, length, start.symbol->extent[0], complaint);
    return start.symbol;
}

static void read_reduced(const Clauses *clauses, CXCursor item, const char *op)
{
    Draft *draft = clauses->reader->draft;
    if (!g_regex_match_simple("^([-+*&|^]|&&|[|][|]|min|max)$", op, 0, 0))
        draft_refuse(draft, "the reduction '%s' can't be translated", op);
    const CXCursor bare = cursor_bare(draft, item);
    Symbol *symbol = bare.kind == CXCursor_CallExpr ? read_section(clauses->reader, bare)
                                                    : read_variable(clauses->reader, bare)->place.symbol;
    if (symbol == NULL)
        draft_refuse(draft, "only numbers and arrays of them can be reduced");
    add_reduction(draft, &(Node){.reductions = clauses->reductions}, symbol, *op == '-' ? "+" : op);
}

static void read_item(Clauses *clauses, const char *words, CXCursor item)
{
    if (strcmp(words, "private") == 0)
        read_private(clauses, item);
    else if (strcmp(words, "firstprivate") == 0)
        read_first_private(clauses, item);
    else if (strcmp(words, "lastprivate") == 0)
        read_last_private(clauses, item);
    else if (g_str_has_prefix(words, "reduction "))
        read_reduced(clauses, item, words + strlen("reduction "));
    else if (strcmp(words, "collapse") == 0)
        cursor_integer(item, &clauses->collapsed);
    else
        clauses->chunk = size_from(clauses->reader->draft, read_value(clauses->reader, item));
}

static void read_clause(Clauses *clauses, CXCursor mark)
{
    Draft *draft = clauses->reader->draft;
    const char *words = words_of(draft, mark);
    if (g_regex_match_simple("^schedule (dynamic|guided|auto|runtime)$", words, 0, 0))
        draft_note(draft, "the schedule becomes static; races are found under any schedule");
    else if (strcmp(words, "if") == 0 || strcmp(words, "num_threads") == 0)
        draft_note(draft, draft_text(draft, "left out the clause '%s': all ranks take part", words));
    else if (!g_regex_match_simple(
                 "^((first|last)?private|shared|reduction .*|schedule static|collapse|nowait|default (shared|none)|"
                 "proc_bind|simdlen|safelen|aligned)$",
                 words, 0, 0))
        draft_refuse(draft, "OpenMP's clause '%s' can't be translated", words);
    clauses->waits &= strcmp(words, "nowait") != 0;
    for (unsigned i = 1; i < (unsigned)clang_Cursor_getNumArguments(mark); i++)
        read_item(clauses, words, clang_Cursor_getArgument(mark, i));
}

/* Counts the loop that the block ends with, and those that are collapsed into it. */
static Node *count_shared_loops(const Clauses *clauses, Block *block, int64_t depth)
{
    Draft *draft = clauses->reader->draft;
    Node *loop = block_last(block);
    const Symbol *counter = loop != NULL ? count_loop(draft, block, block->len - 1, true) : NULL;
    if (counter == NULL)
        draft_refuse(draft, "this loop changes its own counter or bounds, or has bounds that can't be translated");
    LastPrivate *last = last_private_of(clauses, counter);
    if (last != NULL)
        last->value = size_sum(draft, size_from(draft, term_variable(draft, loop->index)), loop->step);
    if (depth == 1)
        return loop;
    count_shared_loops(clauses, loop->body, depth - 1);
    if (loop->body->len > 1)
        draft_refuse(draft, "collapsed loops can't have statements between them");
    loop->is_collapsed = true;
    return loop;
}

/* Ranges that depend on one another can't be tiled. Nested, they are still checked for races. */
static void nest_unless_rectangular(Draft *draft, Node *loop)
{
    bool is_rectangular = true;
    for (const Node *outer = loop; outer->is_collapsed; outer = block_last(outer->body))
        for (const Node *inner = outer; inner->is_collapsed;) {
            inner = block_last(inner->body);
            is_rectangular &= !node_reads(inner, outer->index);
        }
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
    const Origin origin = draft->at;
    read_statement(reader, statement);
    draft->at = origin;
    Node *loop = count_shared_loops(clauses, reader->block, clauses->collapsed);
    loop->is_parallel = true;
    loop->has_barrier = clauses->waits;
    loop->chunk = clauses->chunk;
    loop->reductions = clauses->reductions;
    nest_unless_rectangular(draft, loop);
    for (guint i = 0; i < clauses->last_privates->len; i++) {
        const LastPrivate *last = clauses->last_privates->pdata[i];
        assign_in_last_iteration(draft, loop, last->shared,
                                 last->value != NULL ? last->value : term_variable(draft, last->own));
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
    Draft *draft = reader->draft;
    const Origin origin = draft->at;
    const guint visible = reader->frame->bindings->len, start = reader->block->len;
    Clauses clauses = {
        reader, node_construct(reader->outer), draft_list(draft), draft_list(draft), draft_list(draft), NULL, 1, true};
    for (unsigned i = 1; i < (unsigned)clang_Cursor_getNumArguments(mark); i++)
        read_clause(&clauses, cursor_bare(draft, clang_Cursor_getArgument(mark, i)));
    if (strstr(name, "for") != NULL) {
        read_shared_loop(&clauses, statement);
    } else if (region != NULL) {
        region->reductions = clauses.reductions;
        read_statement(reader, statement);
    } else {
        read_master(&clauses, statement, strcmp(name, "single") == 0);
    }
    g_ptr_array_set_size(reader->frame->bindings, (gint)visible);
    draft->at = origin;
    for (guint i = 0; i < clauses.borrowed->len; i++)
        if (block_find(reader->block, start, node_writes, clauses.borrowed->pdata[i]) != NULL)
            draft_refuse(draft, "each thread changes its own copy of '%s', so the result depends on the threads",
                         ((const Symbol *)clauses.borrowed->pdata[i])->name);
}

/* Only its lanes could race, which is checked once its loops are counted. */
static void read_simd(Reader *reader, CXCursor mark, CXCursor statement)
{
    Draft *draft = reader->draft;
    int64_t depth = 1;
    for (unsigned i = 1; i < (unsigned)clang_Cursor_getNumArguments(mark); i++) {
        const CXCursor clause = cursor_bare(draft, clang_Cursor_getArgument(mark, i));
        if (strcmp(words_of(draft, clause), "collapse") == 0)
            cursor_integer(clang_Cursor_getArgument(clause, 1), &depth);
    }
    read_statement(reader, statement);
    Node *loop = block_last(reader->block);
    for (; depth > 0 && loop != NULL; depth--) {
        loop->is_simd = true;
        loop = loop->body->len > 1 ? loop->body->pdata[loop->body->len - 2] : NULL;
    }
}

bool read_directive(Reader *reader, CXCursor statement)
{
    Draft *draft = reader->draft;
    const Cursors parts = cursor_children(draft, statement);
    if (statement.kind != CXCursor_WhileStmt || strcmp(cursor_callee(draft, parts.at[0]), DIRECTIVE_MARK) != 0)
        return false;
    const char *name = words_of(draft, parts.at[0]);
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
    } else if (g_str_has_prefix(name, "parallel")) {
        Node *region = reader_add(reader, NODE_REGION);
        const Opened opened = reader_open(reader, region, region->body);
        read_with_clauses(reader, region, name, parts.at[0], parts.at[1]);
        reader_close(reader, &opened);
    } else {
        read_with_clauses(reader, NULL, name, parts.at[0], parts.at[1]);
    }
    return true;
}
