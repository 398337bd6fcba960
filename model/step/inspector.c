/* Gathers and scatters. What an inspector finds is known to the two ranks concerned, and stays out of the directory. */
#include "model/step/runtime.h"
#include "regions/pack.h"

enum { INDEX_LIST_TAG = 1 };

struct StepInspection {
    GArray *own;      /* offsets that this rank named and owns */
    GArray *named;    /* PeerList, by owner */
    GArray *supplied; /* PeerList, by the rank that named them */
};

static GArray *offsets_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

static void peer_list_clear(gpointer list)
{
    g_array_unref(((PeerList *)list)->offsets);
}

static GArray *peer_lists_new(void)
{
    GArray *lists = g_array_new(FALSE, FALSE, sizeof(PeerList));
    g_array_set_clear_func(lists, peer_list_clear);
    return lists;
}

static void group_by_owner(const Step *step, const StepArray *array, GArray *offsets, const StepInspection *inspection)
{
    g_autoptr(GHashTable) by_owner = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(by_owner, GINT_TO_POINTER(step->rank), inspection->own);
    offsets_sort_unique(offsets);
    for (guint i = 0; i < offsets->len; i++) {
        const int64_t *offset = &g_array_index(offsets, int64_t, i);

        const Point element = layout_point(&array->layout, *offset);
        PeerList list = {.peer = mapping_owner(array->mapping, &element)};
        list.offsets = g_hash_table_lookup(by_owner, GINT_TO_POINTER(list.peer));
        if (list.offsets == NULL) {
            list.offsets = offsets_new();
            g_hash_table_insert(by_owner, GINT_TO_POINTER(list.peer), list.offsets);
            g_array_append_val(inspection->named, list);
        }
        g_array_append_vals(list.offsets, offset, 1);
    }
}

/* An owner can't know who will write to it, so all ranks tell each other their counts first. */
static void make_room_for_lists(const Step *step, const StepInspection *inspection)
{
    const int ranks = step->planner->ranks;
    g_autofree int *outgoing = g_new0(int, (size_t)ranks);
    g_autofree int *incoming = g_new(int, (size_t)ranks);
    for (guint i = 0; i < inspection->named->len; i++) {
        const PeerList *list = &g_array_index(inspection->named, PeerList, i);
        outgoing[list->peer] = (int)list->offsets->len;
    }
    MPI_Alltoall(outgoing, 1, MPI_INT, incoming, 1, MPI_INT, step->communicator);
    for (int peer = 0; peer < ranks; peer++) {
        if (incoming[peer] == 0)
            continue;
        const PeerList list = {peer, g_array_set_size(offsets_new(), (guint)incoming[peer])};
        g_array_append_val(inspection->supplied, list);
    }
}

/* Returns the bytes sent. */
static size_t exchange_index_lists(const Step *step, const StepInspection *inspection)
{
    const guint receives = inspection->supplied->len;
    const guint count = receives + inspection->named->len;
    g_autofree MPI_Request *requests = g_new(MPI_Request, count);
    size_t sent = 0;
    for (guint i = 0; i < count; i++) {
        const PeerList *list = i < receives ? &g_array_index(inspection->supplied, PeerList, i)
                                            : &g_array_index(inspection->named, PeerList, i - receives);
        const int length = (int)list->offsets->len;
        if (i < receives)
            MPI_Irecv(list->offsets->data, length, MPI_INT64_T, list->peer, INDEX_LIST_TAG, step->communicator,
                      &requests[i]);
        else
            MPI_Isend(list->offsets->data, length, MPI_INT64_T, list->peer, INDEX_LIST_TAG, step->communicator,
                      &requests[i]);
        sent += i < receives ? 0 : (size_t)length * sizeof(int64_t);
    }
    for (guint i = 0; i < count; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    return sent;
}

StepInspection *step_inspect(Step *step, const StepArray *array, GArray *offsets)
{
    StepInspection *inspection = g_new(StepInspection, 1);
    *inspection = (StepInspection){offsets_new(), peer_lists_new(), peer_lists_new()};
    group_by_owner(step, array, offsets, inspection);
    if (step->planner->ranks == 1)
        return inspection;

    step_announce(step, (Event){EVENT_WAIT, .wait = {.kind = WAIT_IN_INSPECTOR, .array = array->id}});
    make_room_for_lists(step, inspection);
    const size_t control_bytes =
        (size_t)(step->planner->ranks - 1) * sizeof(int) + exchange_index_lists(step, inspection);
    step_announce(step, (Event){EVENT_INSPECTION, .message = {.control_bytes = control_bytes}});
    return inspection;
}

void step_inspection_free(StepInspection *inspection)
{
    g_array_unref(inspection->own);
    g_array_unref(inspection->named);
    g_array_unref(inspection->supplied);
    g_free(inspection);
}

static void exchange_lists(Step *step, const PendingFetch *fetch, const StepInspection *inspection)
{
    const Piece own = {.array = fetch->array->id, .role = PIECE_COPY, .offsets = inspection->own};
    exchange_enqueue(step, fetch, &own, inspection->own->len > 0);
    step_flush(step);
}

void step_gather(Step *step, StepArray *array, const StepInspection *inspection, const RegionTable *within,
                 const StepBuffer *into)
{
    g_autoptr(RegionTable) supplied = planner_intersect(step->planner, within, array->owned);
    step_request(step, array, supplied);
    step_flush(step);
    exchange_lists(step,
                   &(PendingFetch){.array = array,
                                   .plan = NULL,
                                   .sent = inspection->supplied,
                                   .received = inspection->named,
                                   .from = NULL,
                                   .to = into},
                   inspection);
}

void step_prepare_scatter(Step *step, StepArray *array)
{
    step_request(step, array, array->owned);
}

void step_scatter(Step *step, StepArray *array, const StepInspection *inspection, const StepBuffer *from)
{
    exchange_lists(step,
                   &(PendingFetch){.array = array,
                                   .plan = NULL,
                                   .sent = inspection->named,
                                   .received = inspection->supplied,
                                   .from = from,
                                   .to = NULL},
                   inspection);
    array_set_state(array, directory_ref(array->owners));
}
