#include "sim/input/openmp/observer/heap.h"

#include "sim/input/openmp/observer/extents.h"
#include "sim/input/openmp/observer/flags.h"
#include "sim/input/openmp/observer/history.h"
#include "sim/input/openmp/observer/segment.h"
#include "sim/input/openmp/observer/stacks.h"
#include "sim/input/symbols/address_tree.h"

#include <stdlib.h>

static GTree *by_start;
static GPtrArray *postponed; /* Allocation */

__attribute__((constructor(101))) static void heap_start(void)
{
    by_start = address_tree_new();
    postponed = g_ptr_array_new();
}

void heap_add(void *start, size_t size, uintptr_t code)
{
    const Activation *frame = &observer.running->frames[observer.running->depth];
    const Allocation allocation = {.start = (uintptr_t)start,
                                   .end = (uintptr_t)start + size,
                                   .origin = frame->path ^ code,
                                   .code = code,
                                   .caller = frame->caller,
                                   .segment = observer.segments,
                                   .stretch = observer.stretches};
    g_tree_insert(by_start, start, g_memdup2(&allocation, sizeof allocation));
}

const Allocation *heap_from(uintptr_t address)
{
    GTreeNode *after = g_tree_upper_bound(by_start, GSIZE_TO_POINTER(address));
    GTreeNode *before = after != NULL ? g_tree_node_previous(after) : g_tree_node_last(by_start);
    if (before != NULL && ((const Allocation *)g_tree_node_value(before))->end > address)
        return g_tree_node_value(before);
    return after != NULL ? g_tree_node_value(after) : NULL;
}

const Allocation *heap_at(uintptr_t address)
{
    const Allocation *allocation = heap_from(address);
    return allocation != NULL && allocation->start <= address ? allocation : NULL;
}

/* In serial code. What it has read of the memory must still be fetched. */
static void forget(uintptr_t start, uintptr_t end)
{
    if (extents_any_distributed(start, end))
        segment_close();
    extents_forget(start, end);
    flags_forget(start, end);
}

/* To free is to write. Memory from before the stretch is kept until its end, for the ranks that have yet to use it. */
bool heap_remove(void *start, uintptr_t code)
{
    Allocation *allocation = g_tree_lookup(by_start, start);
    if (allocation == NULL)
        return true;
    const uintptr_t end = allocation->end;
    if (observer.compares && allocation->segment != observer.segments)
        segment_claim(allocation->start, end, code);
    if (observer.compares && allocation->stretch != observer.stretches) {
        if (!allocation->is_freed)
            g_ptr_array_add(postponed, allocation);
        allocation->is_freed = true;
        return false;
    }
    if (observer.compares)
        shadow_visit_range(allocation->start, end, history_erase);
    forget(allocation->start, end);
    g_tree_remove(by_start, start);
    return true;
}

void heap_erase_freed(void)
{
    for (guint i = 0; i < postponed->len; i++) {
        const Allocation *allocation = postponed->pdata[i];
        shadow_visit_range(allocation->start, allocation->end, history_erase);
    }
}

void heap_end_stretch(void)
{
    for (guint i = 0; i < postponed->len; i++) {
        const Allocation *allocation = postponed->pdata[i];
        void *start = (void *)allocation->start;
        extents_forget(allocation->start, allocation->end);
        flags_forget(allocation->start, allocation->end);
        g_tree_remove(by_start, start);
        free(start);
    }
    g_ptr_array_set_size(postponed, 0);
}

void heap_pop_frames(uintptr_t end)
{
    forget(stacks_floor(), end);
}
