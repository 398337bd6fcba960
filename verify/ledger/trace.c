/* A rank runs one iteration after another, so an element's first reader and first writer decide whether it races. */
#include "verify/ledger/trace.h"

#include "model/support/bisect.h"
#include "verify/sets/runs.h"

#include <string.h>

typedef struct {
    int64_t offset;
    const Expr *reference[2]; /* by is_write; NULL if there was no such access */
    guint iteration[2];
} Touch;

enum { PAGE_ELEMENTS = 16, RECENT_PAGES = 32 };

/* Neighbouring elements, so that most accesses need no search, and sets can be compared a word at a time. */
typedef struct {
    int64_t start;
    guint16 marks[2];               /* by is_write: a bit for each element whose touch has that reference */
    guint positions[PAGE_ELEMENTS]; /* of the touches of the marked elements */
} TouchPage;

typedef struct {
    GArray *list;
    GHashTable *positions;      /* start -> position + 1; NULL while the pages are in ascending order */
    guint recent[RECENT_PAGES]; /* positions worth a look, by start */
} TouchPages;

typedef struct {
    const Variable *variable;
    const Expr *reference; /* NULL unless these are the reads of one reference of a forall */
    bool can_race;
    GArray *touches;
    TouchPages pages;
} TouchTable;

/* One run of a parallel loop; at the bottom of the stack, the phase. */
typedef struct {
    const Stmt *loop; /* NULL for a phase that is no parallel loop */
    GArray *indices;  /* of each iteration so far */
    guint iterations;
    GPtrArray *touches; /* TouchTable */
} Scope;

struct Trace {
    int rank;
    GPtrArray *scopes;
    GHashTable *races; /* Variable -> its first TracedRace */
};

static TouchPages pages_new(void)
{
    return (TouchPages){.list = g_array_new(FALSE, FALSE, sizeof(TouchPage))};
}

static void pages_clear(TouchPages *pages)
{
    g_array_unref(pages->list);
    g_clear_pointer(&pages->positions, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TouchPages, pages_clear)

static void touches_free(gpointer data)
{
    TouchTable *touches = data;
    g_array_unref(touches->touches);
    pages_clear(&touches->pages);
    g_free(touches);
}

static void scope_free(gpointer data)
{
    Scope *scope = data;
    g_array_unref(scope->indices);
    g_ptr_array_unref(scope->touches);
    g_free(scope);
}

static void push_scope(const Trace *trace, const Stmt *loop)
{
    Scope *scope = g_new(Scope, 1);
    *scope = (Scope){.loop = loop,
                     .indices = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                     .touches = g_ptr_array_new_with_free_func(touches_free)};
    g_ptr_array_add(trace->scopes, scope);
}

static Scope *innermost(const Trace *trace)
{
    return trace->scopes->pdata[trace->scopes->len - 1];
}

const Stmt *trace_loop(const Trace *trace)
{
    return ((const Scope *)trace->scopes->pdata[0])->loop;
}

Trace *trace_new(const Stmt *loop, int rank)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.rank = rank,
                     .scopes = g_ptr_array_new_with_free_func(scope_free),
                     .races = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    push_scope(trace, loop);
    return trace;
}

void trace_free(Trace *trace)
{
    g_ptr_array_unref(trace->scopes);
    g_hash_table_unref(trace->races);
    g_free(trace);
}

void trace_iteration(Trace *trace, const Stmt *loop, const int64_t *indices)
{
    if (indices == NULL) {
        if (innermost(trace)->loop == loop && trace->scopes->len > 1)
            g_ptr_array_set_size(trace->scopes, (int)trace->scopes->len - 1);
        return;
    }
    if (innermost(trace)->loop != loop)
        push_scope(trace, loop);
    g_array_append_vals(innermost(trace)->indices, indices, (guint)loop->parallel->dims);
    innermost(trace)->iterations++;
}

static Touch *touch_at(const TouchTable *touches, guint i)
{
    return &g_array_index(touches->touches, Touch, i);
}

static TouchPage *page_at(const TouchPages *pages, guint i)
{
    return &g_array_index(pages->list, TouchPage, i);
}

static int64_t page_start(int64_t offset)
{
    return offset & -(int64_t)PAGE_ELEMENTS;
}

static guint16 page_bit(int64_t offset)
{
    return (guint16)(1U << (offset - page_start(offset)));
}

/* Their count if none has that start. */
static guint page_position(const TouchPages *pages, int64_t start)
{
    const guint count = pages->list->len;
    if (pages->positions != NULL) {
        const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(pages->positions, GSIZE_TO_POINTER(start)));
        return position > 0 ? position - 1 : count;
    }
    if (count == 0 || page_at(pages, count - 1)->start < start)
        return count;
    const guint position = FIRST_WHERE(i, count, page_at(pages, i)->start >= start);
    return page_at(pages, position)->start == start ? position : count;
}

static TouchPage *find_page(const TouchPages *pages, int64_t offset)
{
    const guint position = page_position(pages, page_start(offset));
    return position < pages->list->len ? page_at(pages, position) : NULL;
}

static void add_page(TouchPages *pages, int64_t start)
{
    const guint last = pages->list->len;
    g_array_append_vals(pages->list, &(TouchPage){.start = start}, 1);
    if (pages->positions == NULL && last > 0 && page_at(pages, last - 1)->start > start)
        pages->positions = g_hash_table_new(NULL, NULL);
    for (guint i = pages->positions != NULL ? g_hash_table_size(pages->positions) : last + 1; i <= last; i++)
        g_hash_table_insert(pages->positions, GSIZE_TO_POINTER(page_at(pages, i)->start), GUINT_TO_POINTER(i + 1));
}

/* Valid until the next is added. */
static inline TouchPage *page_of(TouchPages *pages, int64_t offset)
{
    const int64_t start = page_start(offset);
    guint *recent = &pages->recent[(guint64)offset / PAGE_ELEMENTS % RECENT_PAGES];
    if (*recent >= pages->list->len || page_at(pages, *recent)->start != start)
        *recent = page_position(pages, start);
    if (*recent == pages->list->len)
        add_page(pages, start);
    return page_at(pages, *recent);
}

static guint page_touched(const TouchPage *page)
{
    return page->marks[false] | page->marks[true];
}

/* `page` is the element's, or NULL. */
static Touch *find_touch(const TouchTable *touches, const TouchPage *page, int64_t offset)
{
    const bool is_touched = page != NULL && (page_touched(page) & page_bit(offset)) != 0;
    return is_touched ? touch_at(touches, page->positions[offset - page->start]) : NULL;
}

static Touch *add_touch(const TouchTable *touches, TouchPage *page, int64_t offset)
{
    page->positions[offset - page->start] = touches->touches->len;
    g_array_append_vals(touches->touches, &(Touch){.offset = offset}, 1);
    return touch_at(touches, touches->touches->len - 1);
}

static TouchTable *find_touches(const Scope *scope, const Variable *variable, const Expr *reference)
{
    for (guint i = 0; i < scope->touches->len; i++) {
        TouchTable *touches = scope->touches->pdata[i];
        if (touches->variable == variable && touches->reference == reference)
            return touches;
    }
    return NULL;
}

static TouchTable *touches_of(const Scope *scope, const Variable *variable, const Expr *reference)
{
    TouchTable *touches = find_touches(scope, variable, reference);
    if (touches == NULL) {
        touches = g_new(TouchTable, 1);
        *touches =
            (TouchTable){.variable = variable,
                         .reference = reference,
                         .can_race = scope->loop != NULL && reference == NULL && parallel_shares(scope->loop, variable),
                         .touches = g_array_new(FALSE, FALSE, sizeof(Touch)),
                         .pages = pages_new()};
        g_ptr_array_add(scope->touches, touches);
    }
    return touches;
}

static TracedAccess access_in(const Trace *trace, const Scope *scope, const Expr *reference, bool is_write,
                              guint iteration)
{
    TracedAccess access = {.reference = reference, .is_write = is_write, .rank = trace->rank};
    const guint dims = scope->loop != NULL ? (guint)scope->loop->parallel->dims : 0;
    for (guint d = 0; d < dims && iteration > 0; d++)
        access.indices[d] = g_array_index(scope->indices, int64_t, (iteration - 1) * dims + d);
    return access;
}

static TracedAccess recorded_access(const Trace *trace, const Scope *scope, const Touch *touch, bool is_write)
{
    return access_in(trace, scope, touch->reference[is_write], is_write, touch->iteration[is_write]);
}

static void check_against_earlier(const Trace *trace, const Scope *scope, const Touch *touch, const Expr *reference,
                                  bool is_write)
{
    for (int earlier_writes = 1; earlier_writes >= !is_write; earlier_writes--) {
        if (touch->reference[earlier_writes] == NULL || touch->iteration[earlier_writes] == scope->iterations ||
            g_hash_table_contains(trace->races, reference->variable))
            continue;
        const TracedRace race = {.loop = scope->loop,
                                 .offset = touch->offset,
                                 .first = recorded_access(trace, scope, touch, earlier_writes),
                                 .second = access_in(trace, scope, reference, is_write, scope->iterations)};
        g_hash_table_insert(trace->races, (gpointer)reference->variable, g_memdup2(&race, sizeof race));
    }
}

static void note_access(const Trace *trace, const Expr *reference, int64_t offset, bool is_write)
{
    const Variable *variable = reference->variable;
    for (guint depth = 0; depth < trace->scopes->len; depth++) {
        const Scope *scope = trace->scopes->pdata[depth];
        /* A forall reads before it stores, so only its stores can race. */
        const bool reads_first = scope->loop != NULL && scope->loop->kind == STMT_FORALL && !is_write;
        TouchTable *touches = touches_of(scope, variable, reads_first ? reference : NULL);
        /* Beyond races, the phase's own scope records all that concerns other ranks: a reduction's writes too. */
        if (!touches->can_race &&
            !(depth == 0 && variable->is_tracked && (is_write || reads_first || scope->loop == NULL)))
            continue;
        TouchPage *page = page_of(&touches->pages, offset);
        Touch *touch = find_touch(touches, page, offset) ?: add_touch(touches, page, offset);
        if (touches->can_race)
            check_against_earlier(trace, scope, touch, reference, is_write);
        if (touch->reference[is_write] == NULL && touch->reference[true] == NULL) {
            touch->reference[is_write] = reference;
            touch->iteration[is_write] = scope->iterations;
            page->marks[is_write] |= page_bit(offset);
        }
    }
}

void trace_note_accesses(Trace *trace, const ElementAccess *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        note_access(trace, accesses[i].reference, accesses[i].offset, accesses[i].is_write);
}

static const GPtrArray *phase_touches(const Trace *trace)
{
    return ((const Scope *)trace->scopes->pdata[0])->touches;
}

static bool is_asked_for(const TouchTable *touches, const Variable *variable, const Expr *only)
{
    return touches->variable == variable && (only == NULL || touches->reference == NULL || touches->reference == only);
}

static void add_marked(GArray *runs, const TouchPage *page, bool written)
{
    for (guint64 marks = page->marks[written]; marks != 0;) {
        const int first = __builtin_ctzll(marks);
        const int end = first + __builtin_ctzll(~(marks >> first));
        runs_add(runs, page->start + first, page->start + end);
        marks = marks >> end << end;
    }
}

GArray *trace_offsets(const Trace *trace, const Variable *variable, const Expr *only, bool written)
{
    GArray *runs = runs_new();
    for (guint k = 0; trace != NULL && k < phase_touches(trace)->len; k++) {
        const TouchTable *touches = phase_touches(trace)->pdata[k];
        for (guint i = 0; is_asked_for(touches, variable, only) && i < touches->pages.list->len; i++)
            add_marked(runs, page_at(&touches->pages, i), written);
    }
    return runs;
}

bool trace_find(const Trace *trace, const Variable *variable, const Expr *only, int64_t offset, bool written,
                TracedAccess *access)
{
    for (guint k = 0; trace != NULL && k < phase_touches(trace)->len; k++) {
        const TouchTable *touches = phase_touches(trace)->pdata[k];
        const Touch *touch = is_asked_for(touches, variable, only)
                                 ? find_touch(touches, find_page(&touches->pages, offset), offset)
                                 : NULL;
        if (touch != NULL && touch->reference[written] != NULL) {
            *access = recorded_access(trace, trace->scopes->pdata[0], touch, written);
            return true;
        }
    }
    return false;
}

/* NULL unless its iterations could race on the variable with another rank's. */
static const TouchTable *shared_touches(const Trace *trace, const Variable *variable)
{
    const TouchTable *touches = trace != NULL ? find_touches(trace->scopes->pdata[0], variable, NULL) : NULL;
    return touches != NULL && touches->can_race ? touches : NULL;
}

/* Adds the marks to those of earlier ranks. True if one side writes an element that the other touches. */
static bool merge_marks(TouchPages *earlier, const TouchTable *touches)
{
    guint racing = 0;
    for (guint i = 0; i < touches->pages.list->len; i++) {
        const TouchPage *page = page_at(&touches->pages, i);
        TouchPage *all = page_of(earlier, page->start);
        racing |= (page->marks[true] & page_touched(all)) | (all->marks[true] & page_touched(page));
        all->marks[false] |= page->marks[false];
        all->marks[true] |= page->marks[true];
    }
    return racing != 0;
}

/* The rank's first touch that races with one of the ranks before it, of which there must be one. */
static TracedRace race_with_earlier_ranks(const Trace *const *traces, int rank, const Variable *variable)
{
    const TouchTable *touches = shared_touches(traces[rank], variable);
    for (guint i = 0; i < touches->touches->len; i++) {
        const Touch *touch = touch_at(touches, i);
        const bool writes = touch->reference[true] != NULL;
        TracedRace race = {.loop = trace_loop(traces[rank]),
                           .offset = touch->offset,
                           .second = recorded_access(traces[rank], traces[rank]->scopes->pdata[0], touch, writes)};
        for (int other = 0; other < rank; other++)
            if (trace_find(traces[other], variable, NULL, touch->offset, true, &race.first) ||
                (writes && trace_find(traces[other], variable, NULL, touch->offset, false, &race.first)))
                return race;
    }
    g_assert_not_reached();
}

bool traces_find_race(const Trace *const *traces, int count, const Variable *variable, TracedRace *race)
{
    g_auto(TouchPages) earlier = pages_new();
    for (int rank = 0; rank < count; rank++) {
        const TracedRace *own = traces[rank] != NULL ? g_hash_table_lookup(traces[rank]->races, variable) : NULL;
        const TouchTable *touches = shared_touches(traces[rank], variable);
        if (own != NULL || (touches != NULL && merge_marks(&earlier, touches))) {
            *race = own != NULL ? *own : race_with_earlier_ranks(traces, rank, variable);
            return true;
        }
    }
    return false;
}
