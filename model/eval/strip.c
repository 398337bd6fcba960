/* Decides whether the trips of a loop may run side by side: they may if none touches what another writes. */
#include "model/eval/machine.h"

static bool breaks_strips(const Stmt *stmt, G_GNUC_UNUSED gpointer data)
{
    switch (stmt->kind) {
    case STMT_ASSIGN:
        /* A scalar that is declared in a strip lies in its lanes, where no observer sees it. */
        return stmt->target->variable->role == ROLE_CONTROL || (stmt->declares && stmt->target->variable->starts_unset);
    case STMT_BLOCK:
    case STMT_IF:
    case STMT_WORK:
        return false;
    case STMT_FILL:
    case STMT_LOAD:
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_BREAK:
    case STMT_PRINT:
    case STMT_MASTER:
    case STMT_PARALLEL:
    case STMT_FORALL:
    case STMT_SWAP:
    case STMT_BARRIER:
    case STMT_EXCHANGE:
    case STMT_WAIT:
        break;
    }
    return true;
}

bool can_run_in_strips(const Stmt *body)
{
    return !stmt_visit(body, breaks_strips, NULL);
}

static StripReference *reference_at(const GArray *references, guint i)
{
    return &g_array_index(references, StripReference, i);
}

static guint variable_of(const StripReference *reference)
{
    return reference->node->expr->variable->id;
}

static gint compare_writes_first(gconstpointer a, gconstpointer b)
{
    const StripReference *left = a;
    const StripReference *right = b;
    if (variable_of(left) != variable_of(right))
        return variable_of(left) < variable_of(right) ? -1 : 1;
    return (int)right->is_write - (int)left->is_write;
}

/* A lone reference is safe, since stores and updates take their lanes in order. */
void keep_possible_conflicts(GArray *references)
{
    g_array_sort(references, compare_writes_first);
    guint kept = 0;
    for (guint start = 0, end = 0; start < references->len; start = end) {
        const StripReference first = *reference_at(references, start);
        while (end < references->len && variable_of(reference_at(references, end)) == variable_of(&first))
            end++;
        for (guint i = start; first.is_write && end - start > 1 && i < end; i++)
            *reference_at(references, kept++) = *reference_at(references, i);
    }
    g_array_set_size(references, kept);
}

/* Unlike locate_lanes, checks no bounds: a guard may keep the reference from the lanes that lie outside. */
static bool predict_place(StripReference *reference, LaneMachine *machine)
{
    const EvalNode *node = reference->node;
    LanePlace *place = &reference->place;
    *place = (LanePlace){0, 0, NULL};
    for (int d = 0; d < node->count; d++) {
        if (node->operand[d]->shape == SHAPE_VARYING)
            return false;
        int64_t offset = 0;
        int64_t stride = 0;
        if (__builtin_sub_overflow(node_integer(node->operand[d], machine), node->layout->bounds.range[d].lo,
                                   &offset) ||
            __builtin_mul_overflow(offset, node->stride[d], &offset) ||
            __builtin_mul_overflow(node->operand[d]->slope, node->stride[d], &stride) ||
            __builtin_add_overflow(place->first, offset, &place->first) ||
            __builtin_add_overflow(place->stride, stride, &place->stride))
            return false;
    }
    return true;
}

static bool predict_places(const GArray *references, const LaneMachine *machine)
{
    jmp_buf on_fault;
    if (setjmp(on_fault) != 0)
        return false;
    static const Observer unseen;
    Fault ignored;
    LaneMachine probe = *machine;
    probe.observer = &unseen;
    probe.fault = &ignored;
    probe.on_fault = &on_fault;
    for (guint i = 0; i < references->len; i++)
        if (!predict_place(reference_at(references, i), &probe))
            return false;
    return true;
}

/*
 * How many trips may run side by side before two of them meet at these places; 0 if that goes on all through the loop.
 * One that stays put meets the other in a single trip, as a pivot does its row, and that trip runs alone.
 */
static int64_t trips_apart(LanePlace a, LanePlace b, int64_t trips)
{
    const __int128 a_last = a.first + (__int128)a.stride * (trips - 1);
    const __int128 b_last = b.first + (__int128)b.stride * (trips - 1);
    if (MAX(a.first, a_last) < MIN(b.first, b_last) || MAX(b.first, b_last) < MIN(a.first, a_last))
        return trips;
    const __int128 distance = (__int128)b.first - a.first;
    if ((a.stride == 0) != (b.stride == 0)) {
        const __int128 closing = (__int128)a.stride - b.stride;
        return distance % closing != 0 ? trips : (int64_t)MAX(distance / closing, 1);
    }
    return a.stride == b.stride && a.stride != 0 && (distance == 0 || distance % a.stride != 0) ? trips : 0;
}

int64_t independent_trips(const Action *loop, LaneMachine *machine, int64_t trips)
{
    const GArray *references = loop->strip_references;
    enum { WORTH_A_LOG = 8 };
    const Observer *observer = machine->observer;
    if (trips == 1 || (observer_needs_order(observer) && (!observer->can_wait || trips < WORTH_A_LOG)))
        return 0;
    if (references->len > 0 && !predict_places(references, machine))
        return 0;
    for (guint i = 0; i < references->len; i++) {
        const StripReference *write = reference_at(references, i);
        for (guint k = i + 1; write->is_write && k < references->len && trips > 0; k++) {
            const StripReference *other = reference_at(references, k);
            if (variable_of(other) != variable_of(write))
                break;
            trips = trips_apart(write->place, other->place, trips);
        }
    }
    return trips;
}
