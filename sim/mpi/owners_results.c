#include "sim/mpi/owners_results.h"

#include "sim/mpi/commands.h"

#include <mpi.h>

enum { RESULT_TAG = 2, MAX_BYTES_A_CALL = 1 << 30 };

typedef struct {
    guint array, count;
    size_t bytes;
} ResultHeading;

typedef struct {
    ResultHeading heading;
    Box *boxes;
    void *values;
} OwnersResult;

struct OwnersResults {
    const Instance *instance;
    GArray *kept; /* OwnersResult; every rank has as many */
};

static void result_clear(gpointer result)
{
    g_free(((OwnersResult *)result)->boxes);
    g_free(((OwnersResult *)result)->values);
}

OwnersResults *owners_results_new(const Instance *instance)
{
    OwnersResults *results = g_new(OwnersResults, 1);
    *results = (OwnersResults){instance, g_array_new(FALSE, FALSE, sizeof(OwnersResult))};
    g_array_set_clear_func(results->kept, result_clear);
    return results;
}

void owners_results_free(OwnersResults *results)
{
    g_array_unref(results->kept);
    g_free(results);
}

void owners_results_listen(const Event *event, void *data)
{
    const OwnersResults *results = data;
    const RegionEvent *region = &event->region;
    if (event->kind != EVENT_REDUCTION_END || !region->is_sparse)
        return;
    OwnersResult result = {.heading = {.array = region->array, .count = region->count}};
    for (guint i = 0; i < region->count; i++)
        result.heading.bytes +=
            (size_t)box_volume(&region->boxes[i]) * results->instance->layout[region->array].element_size;
    result.boxes = g_memdup2(region->boxes, region->count * sizeof(Box));
    result.values = g_memdup2(region->values, result.heading.bytes);
    g_array_append_val(results->kept, result);
}

/* Between `rank` and rank 0. */
static void move(void *data, size_t bytes, int rank)
{
    for (size_t at = 0; at < bytes; at += MAX_BYTES_A_CALL) {
        const int count = (int)MIN(MAX_BYTES_A_CALL, bytes - at);
        if (own_rank() == 0)
            MPI_Recv((char *)data + at, count, MPI_BYTE, rank, RESULT_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send((char *)data + at, count, MPI_BYTE, 0, RESULT_TAG, MPI_COMM_WORLD);
    }
}

static void move_result(OwnersResult *result, int rank)
{
    move(&result->heading, sizeof result->heading, rank);
    if (own_rank() == 0) {
        result->boxes = g_new(Box, result->heading.count);
        result->values = g_malloc(result->heading.bytes);
    }
    move(result->boxes, result->heading.count * sizeof(Box), rank);
    move(result->values, result->heading.bytes, rank);
}

static void keep(Verifier *verifier, const OwnersResult *result, int rank)
{
    const RegionEvent region = {.array = result->heading.array,
                                .boxes = result->boxes,
                                .count = result->heading.count,
                                .values = result->values,
                                .is_sparse = true};
    verifier_keep_owners_result(verifier, &(Event){.kind = EVENT_REDUCTION_END, .rank = rank, .region = region});
}

void owners_results_hand_over(const OwnersResults *results, Verifier *verifier)
{
    for (guint i = 0; i < results->kept->len; i++) {
        OwnersResult *own = &g_array_index(results->kept, OwnersResult, i);
        if (own_rank() != 0) {
            move_result(own, own_rank());
            continue;
        }
        keep(verifier, own, 0);
        for (int rank = 1; rank < rank_count(); rank++) {
            OwnersResult received = {0};
            move_result(&received, rank);
            keep(verifier, &received, rank);
            result_clear(&received);
        }
    }
}
