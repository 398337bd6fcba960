#include "sim/input/import/clang/clauses.h"

#include "sim/input/import/passes.h"
#include "sim/input/import/sizes.h"

#include <string.h>

const char *mark_words(Draft *draft, CXCursor mark)
{
    return cursor_string(draft, cursor_bare(draft, clang_Cursor_getArgument(mark, 0)));
}

static NameBinding *read_variable(Reader *reader, CXCursor item)
{
    const CXCursor name = cursor_bare(reader->draft, item);
    if (name.kind != CXCursor_DeclRefExpr)
        draft_refuse(reader->draft, "a clause can only name whole variables");
    return binding_of(reader, name);
}

/* It hides the shared one until the construct ends. */
static NameBinding *add_private(const Clauses *clauses, const NameBinding *shared)
{
    const Reader *reader = clauses->reader;
    NameBinding *own = binding_new(reader, reader->frame->bindings, shared->declaration);
    const Symbol *original = shared->place.symbol;
    own->place.holder = shared->place.holder != NULL ? own : NULL;
    own->place.text = shared->place.text;
    own->unusable = original == NULL && shared->place.holder == NULL ? shared->unusable : NULL;
    own->is_refused = own->unusable != NULL && shared->is_refused;
    if (original != NULL) {
        own->place.symbol = symbol_copy(reader->draft, original, clauses->region);
        own->place.symbol->name = shared->name;
    }
    return own;
}

static void read_private(Clauses *clauses, CXCursor item)
{
    add_private(clauses, read_variable(clauses->reader, item));
}

Stand *clauses_last_private(const Clauses *clauses, const Symbol *own)
{
    for (guint i = 0; i < clauses->last_privates->len; i++)
        if (((const Stand *)clauses->last_privates->pdata[i])->own == own)
            return clauses->last_privates->pdata[i];
    return NULL;
}

static void read_first_private(Clauses *clauses, CXCursor item)
{
    Reader *reader = clauses->reader;
    NameBinding *shared = read_variable(reader, item);
    Symbol *original = shared->place.symbol;
    if (g_ptr_array_find(clauses->kept, original, NULL))
        return;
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

static Stand *add_last_private(const Clauses *clauses, const NameBinding *shared)
{
    Stand *last = DRAFT_NEW(clauses->reader->draft, Stand);
    *last = (Stand){.own = add_private(clauses, shared)->place.symbol, .shared = shared->place.symbol};
    g_ptr_array_add(clauses->last_privates, last);
    return last;
}

static void read_last_private(Clauses *clauses, CXCursor item)
{
    Draft *draft = clauses->reader->draft;
    const NameBinding *shared = read_variable(clauses->reader, item);
    Symbol *original = shared->place.symbol;
    if (clauses->is_serial) {
        if (original != NULL)
            g_ptr_array_add(clauses->kept, original);
        return;
    }
    if (original == NULL || original->dims > 0 || (original->scope == clauses->region && original->is_copy))
        draft_refuse(draft, "'%s' can only be lastprivate if it is a number, and not also firstprivate", shared->name);
    add_last_private(clauses, shared);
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
    const CTerm *length = size_from(draft, read_value(reader, clang_Cursor_getArgument(section, 3)));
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

    /* Only the name in the clause stands for the thread's copy; a pointer or a called function reaches the original. */
    const NameBinding *shared =
        read_variable(clauses->reader, bare.kind == CXCursor_CallExpr ? clang_Cursor_getArgument(bare, 1) : bare);
    NameBinding *own = add_private(clauses, shared);
    if (own->place.symbol == NULL)
        own->target = place_at_start(clauses->reader, symbol_copy(draft, symbol, clauses->region));
    Stand *stand = DRAFT_NEW(draft, Stand);
    *stand = (Stand){.own = own->place.symbol != NULL ? own->place.symbol : own->target.symbol, .shared = symbol};
    g_ptr_array_add(clauses->reduced, stand);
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

static void read_clause(Reader *reader, CXCursor mark, gpointer data)
{
    Clauses *clauses = data;
    Draft *draft = reader->draft;
    const char *words = mark_words(draft, mark);
    if (g_regex_match_simple("^schedule (dynamic|guided|auto|runtime)$", words, 0, 0))
        draft_note(draft, "the schedule becomes static; races are found under any schedule");
    else if (strcmp(words, "if") == 0 || strcmp(words, "num_threads") == 0)
        draft_note(draft, draft_text(draft, "left out the clause '%s': all ranks take part", words));
    else if (!g_regex_match_simple(
                 "^((first|last)?private|shared|reduction .*|schedule static|collapse|nowait|default (shared|none)|"
                 "proc_bind|simdlen|safelen|aligned)$",
                 words, 0, 0))
        draft_refuse(draft, "OpenMP's clause '%s' can't be translated", words);
    clauses->is_static |= strcmp(words, "schedule static") == 0;
    clauses->waits &= strcmp(words, "nowait") != 0;
    for (unsigned i = 1; i < (unsigned)clang_Cursor_getNumArguments(mark); i++)
        read_item(clauses, words, clang_Cursor_getArgument(mark, i));
}

Clauses clauses_open(Reader *reader, CXCursor mark, bool is_serial)
{
    Draft *draft = reader->draft;
    Clauses clauses = {.reader = reader,
                       .origin = draft->at,
                       .region = node_construct(reader->outer),
                       .visible = reader->frame->bindings->len,
                       .start = reader->block->len,
                       .reductions = draft_list(draft),
                       .reduced = draft_list(draft),
                       .last_privates = draft_list(draft),
                       .borrowed = draft_list(draft),
                       .collapsed = 1,
                       .waits = true,
                       .is_serial = is_serial,
                       .kept = draft_list(draft)};
    /* What a serial construct keeps has to be known before firstprivate would hide it. */
    for (int round = 0; round < 2; round++)
        for (unsigned i = 1; i < (unsigned)clang_Cursor_getNumArguments(mark); i++) {
            const CXCursor clause = cursor_bare(draft, clang_Cursor_getArgument(mark, i));
            if ((is_serial && strcmp(mark_words(draft, clause), "lastprivate") == 0) == (round == 0))
                reader_attempt(reader, read_clause, clause, &clauses);
        }
    return clauses;
}

static void add_counter(const Clauses *clauses, const NameBinding *counter, bool is_simd)
{
    Symbol *symbol = counter->place.symbol;
    guint position = 0;
    const bool is_named =
        g_ptr_array_find(clauses->reader->frame->bindings, counter, &position) && position >= clauses->visible;
    if (clauses_last_private(clauses, symbol) != NULL)
        return;
    if (symbol != NULL && ((is_simd && !is_named) || g_ptr_array_find(clauses->kept, symbol, NULL)))
        add_last_private(clauses, counter)->is_implied = symbol->is_bookkeeping = true;
    else
        add_private(clauses, counter);
}

void clauses_add_counters(const Clauses *clauses, CXCursor loop, bool is_simd)
{
    Reader *reader = clauses->reader;
    Draft *draft = reader->draft;
    for (int64_t depth = 0; depth < clauses->collapsed && loop.kind == CXCursor_ForStmt; depth++) {
        const CXCursor start = cursor_children(draft, loop).at[0];
        const NameBinding *counter = cursor_is_binary(start, CXBinaryOperator_Assign)
                                         ? read_variable(reader, cursor_children(draft, start).at[0])
                                         : NULL;
        if (counter != NULL)
            add_counter(clauses, counter, is_simd);
        do
            loop = cursor_last_child(draft, loop);
        while (loop.kind == CXCursor_CompoundStmt);
    }
}

static bool reduce_shared(const Node *node, gconstpointer data)
{
    const Stand *stand = data;
    ReducedSymbol *reduced = (ReducedSymbol *)find_reduction(node, stand->own);
    if (reduced != NULL)
        reduced->symbol = stand->shared;
    return false;
}

void clauses_close(const Clauses *clauses)
{
    const Reader *reader = clauses->reader;
    Draft *draft = reader->draft;
    g_ptr_array_set_size(reader->frame->bindings, (gint)clauses->visible);
    draft->at = clauses->origin;
    for (guint i = 0; i < clauses->borrowed->len; i++)
        if (block_find(reader->block, clauses->start, node_writes, clauses->borrowed->pdata[i]) != NULL)
            draft_object(draft, "each thread changes its own copy of '%s', so the result depends on the threads",
                         ((const Symbol *)clauses->borrowed->pdata[i])->name);
    for (guint i = 0; i < clauses->reduced->len; i++) {
        const Stand *stand = clauses->reduced->pdata[i];
        const Node *bypass = block_find(reader->block, clauses->start, node_mentions, stand->shared);
        if (bypass != NULL) {
            draft->at = bypass->origin;
            draft_object(draft, "this reaches the shared '%s', and not the reduction's copy; that is a race",
                         stand->shared->name);
        }
        block_rewrite(draft, reader->block, clauses->start, term_substitute,
                      &(Substitution){stand->own, term_variable(draft, stand->shared)});
        block_find(reader->block, clauses->start, reduce_shared, stand);
    }
}
