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

typedef struct {
    const Variable *variable;
    const Expr *reference; /* NULL unless these are the reads of one reference of a forall */
    GArray *touches;
    GHashTable *positions; /* offset -> position + 1; NULL while the touches are in ascending order */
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

static void touches_free(gpointer data)
{
    TouchTable *touches = data;
    g_array_unref(touches->touches);
    g_clear_pointer(&touches->positions, g_hash_table_unref);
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

/* A loop that goes up an array mostly asks for one of the last few. */
static Touch *find_in_order(const TouchTable *touches, int64_t offset)
{
    enum { RECENT = 4 };
    const guint count = touches->touches->len;
    const guint first = count > RECENT && touch_at(touches, count - RECENT)->offset <= offset ? count - RECENT : 0;
    const guint position = first + FIRST_WHERE(i, count - first, touch_at(touches, first + i)->offset >= offset);
    return position < count && touch_at(touches, position)->offset == offset ? touch_at(touches, position) : NULL;
}

static Touch *find_touch(const TouchTable *touches, int64_t offset)
{
    if (touches->positions == NULL)
        return find_in_order(touches, offset);
    const guint position = GPOINTER_TO_UINT(g_hash_table_lookup(touches->positions, GSIZE_TO_POINTER(offset)));
    return position > 0 ? touch_at(touches, position - 1) : NULL;
}

static Touch *add_touch(TouchTable *touches, int64_t offset)
{
    const guint last = touches->touches->len;
    g_array_append_vals(touches->touches, &(Touch){.offset = offset}, 1);
    if (touches->positions == NULL && last > 0 && touch_at(touches, last - 1)->offset > offset)
        touches->positions = g_hash_table_new(NULL, NULL);
    for (guint i = touches->positions != NULL ? g_hash_table_size(touches->positions) : last + 1; i <= last; i++)
        g_hash_table_insert(touches->positions, GSIZE_TO_POINTER(touch_at(touches, i)->offset),
                            GUINT_TO_POINTER(i + 1));
    return touch_at(touches, last);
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

static Touch *touch_of(const Scope *scope, const Variable *variable, const Expr *reference, int64_t offset)
{
    TouchTable *touches = find_touches(scope, variable, reference);
    if (touches == NULL) {
        touches = g_new(TouchTable, 1);
        *touches = (TouchTable){.variable = variable,
                                .reference = reference,
                                .touches = g_array_new(FALSE, FALSE, sizeof(Touch)),
                                .positions = NULL};
        g_ptr_array_add(scope->touches, touches);
    }
    return find_touch(touches, offset) ?: add_touch(touches, offset);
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

void trace_note_access(Trace *trace, const Expr *reference, int64_t offset, bool is_write)
{
    const Variable *variable = reference->variable;
    for (guint depth = 0; depth < trace->scopes->len; depth++) {
        const Scope *scope = trace->scopes->pdata[depth];
        /* A forall reads before it stores, so only its stores can race. */
        const bool reads_first = scope->loop != NULL && scope->loop->kind == STMT_FORALL && !is_write;
        const bool can_race = scope->loop != NULL && !reads_first && parallel_shares(scope->loop, variable);
        /* Beyond races, the phase's own scope records all that concerns other ranks: a reduction's writes too. */
        if (!can_race && !(depth == 0 && variable->is_tracked && (is_write || reads_first || scope->loop == NULL)))
            continue;
        Touch *touch = touch_of(scope, variable, reads_first ? reference : NULL, offset);
        if (can_race)
            check_against_earlier(trace, scope, touch, reference, is_write);
        if (touch->reference[is_write] == NULL && touch->reference[true] == NULL) {
            touch->reference[is_write] = reference;
            touch->iteration[is_write] = scope->iterations;
        }
    }
}

static const GPtrArray *phase_touches(const Trace *trace)
{
    return ((const Scope *)trace->scopes->pdata[0])->touches;
}

static bool is_asked_for(const TouchTable *touches, const Variable *variable, const Expr *only)
{
    return touches->variable == variable && (only == NULL || touches->reference == NULL || touches->reference == only);
}

GArray *trace_offsets(const Trace *trace, const Variable *variable, const Expr *only, bool written)
{
    GArray *runs = runs_new();
    for (guint k = 0; trace != NULL && k < phase_touches(trace)->len; k++) {
        const TouchTable *touches = phase_touches(trace)->pdata[k];
        for (guint i = 0; is_asked_for(touches, variable, only) && i < touches->touches->len; i++) {
            const Touch *touch = touch_at(touches, i);
            if (touch->reference[written] != NULL)
                runs_add(runs, touch->offset, touch->offset + 1);
        }
    }
    return runs;
}

bool trace_find(const Trace *trace, const Variable *variable, const Expr *only, int64_t offset, bool written,
                TracedAccess *access)
{
    for (guint k = 0; trace != NULL && k < phase_touches(trace)->len; k++) {
        const TouchTable *touches = phase_touches(trace)->pdata[k];
        const Touch *touch = is_asked_for(touches, variable, only) ? find_touch(touches, offset) : NULL;
        if (touch != NULL && touch->reference[written] != NULL) {
            *access = recorded_access(trace, trace->scopes->pdata[0], touch, written);
            return true;
        }
    }
    return false;
}

/* `earlier` maps an offset to a rank before this one that touched it. No two such ranks race, so one speaks for all. */
static bool find_race_with_earlier_ranks(const Trace *trace, const Variable *variable, GHashTable *earlier,
                                         TracedRace *race)
{
    const Scope *scope = trace != NULL ? trace->scopes->pdata[0] : NULL;
    const TouchTable *touches = scope != NULL ? find_touches(scope, variable, NULL) : NULL;
    if (touches == NULL || scope->loop == NULL || !parallel_shares(scope->loop, variable))
        return false;
    for (guint i = 0; i < touches->touches->len; i++) {
        const Touch *touch = touch_at(touches, i);
        const bool writes = touch->reference[true] != NULL;
        const Trace *other = g_hash_table_lookup(earlier, GSIZE_TO_POINTER(touch->offset));
        if (other == NULL) {
            g_hash_table_insert(earlier, GSIZE_TO_POINTER(touch->offset), (gpointer)trace);
        } else if (trace_find(other, variable, NULL, touch->offset, true, &race->first) ||
                   (writes && trace_find(other, variable, NULL, touch->offset, false, &race->first))) {
            *race = (TracedRace){.loop = scope->loop,
                                 .offset = touch->offset,
                                 .first = race->first,
                                 .second = recorded_access(trace, scope, touch, writes)};
            return true;
        }
    }
    return false;
}

bool traces_find_race(const Trace *const *traces, int count, const Variable *variable, TracedRace *race)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (int rank = 0; rank < count; rank++) {
        const TracedRace *own = traces[rank] != NULL ? g_hash_table_lookup(traces[rank]->races, variable) : NULL;
        if (own != NULL)
            *race = *own;
        if (own != NULL || find_race_with_earlier_ranks(traces[rank], variable, earlier, race))
            return true;
    }
    return false;
}
