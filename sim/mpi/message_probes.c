#include "sim/mpi/message_probes.h"

#include "model/cost/cost.h"

#include <mpi.h>

enum { DATA_TAG, SIGNAL_TAG };

static void write_message(const Probe *probe)
{
    for (size_t at = 0; at < probe->size; at += CACHE_LINE_BYTES)
        ((volatile char *)probe->memory)[at] = 0;
}

static void read_message(const Probe *probe)
{
    for (size_t at = 0; at < probe->size; at += CACHE_LINE_BYTES)
        (void)((const volatile char *)probe->memory)[probe->size + at];
}

void touch_messages(const Probe *probe)
{
    write_message(probe);
    read_message(probe);
}

void exchange_once(const Probe *probe)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    write_message(probe);
    MPI_Irecv(probe->memory + probe->size, (int)probe->size, MPI_BYTE, probe->peer, DATA_TAG, MPI_COMM_WORLD,
              &requests[0]);
    MPI_Isend(probe->memory, (int)probe->size, MPI_BYTE, probe->peer, DATA_TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    read_message(probe);
}

void exchange_burst(const Probe *probe)
{
    MPI_Request requests[2 * BURST_MESSAGES];
    MPI_Status statuses[2 * BURST_MESSAGES];
    double *words = (double *)probe->memory;
    for (int i = 0; i < BURST_MESSAGES; i++)
        MPI_Irecv(&words[BURST_MESSAGES + i], 1, MPI_DOUBLE, probe->peer, DATA_TAG, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < BURST_MESSAGES; i++)
        MPI_Isend(&words[i], 1, MPI_DOUBLE, probe->peer, DATA_TAG, MPI_COMM_WORLD, &requests[BURST_MESSAGES + i]);
    MPI_Waitall(2 * BURST_MESSAGES, requests, statuses);
}

/* The receive is posted only once the sender has made up its mind, so noise can't make a send look eager. */
static bool leaves_alone(const Probe *probe, int bytes, bool sends)
{
    enum { FEWEST_TESTS = 1000 };
    const double patience = 5e-3;
    int is_done = false;
    if (!sends) {
        MPI_Recv(&is_done, 1, MPI_INT, probe->peer, SIGNAL_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(probe->memory, bytes, MPI_BYTE, probe->peer, DATA_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return is_done;
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(probe->memory, bytes, MPI_BYTE, probe->peer, DATA_TAG, MPI_COMM_WORLD, &request);
    const double start = MPI_Wtime();
    for (int tests = 0; !is_done && (tests < FEWEST_TESTS || MPI_Wtime() < start + patience); tests++)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    MPI_Send(&is_done, 1, MPI_INT, probe->peer, SIGNAL_TAG, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return is_done;
}

/* Noise can make one seem to wait, where the other end has to take it in. So it gets three tries. */
static bool is_eager(const Probe *probe, size_t bytes, bool sends)
{
    for (int try = 0; try < 3; try++)
        if (leaves_alone(probe, (int)bytes, sends))
            return true;
    return false;
}

size_t find_eager_limit(const Probe *probe, bool sends)
{
    size_t waits = 1;
    while (waits < probe->size && is_eager(probe, waits, sends))
        waits *= 2;
    for (size_t leaves = waits / 2; waits - leaves > 1;) {
        const size_t middle = (leaves + waits) / 2;
        *(is_eager(probe, middle, sends) ? &leaves : &waits) = middle;
    }
    return waits;
}
