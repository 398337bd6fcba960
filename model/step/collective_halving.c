/*
 * A large reduction, by Rabenseifner's algorithm. In round k a rank swaps half of what it still answers for with the
 * partner at distance 2^k, and combines the half that it keeps. The rounds then run backwards, to gather the results.
 * That takes twice the rounds of recursive doubling, but moves each byte twice in place of log P times. Ranks beyond a
 * power of two pair off first. Terms are grouped as in MPICH's and SMPI's recursive doubling, so reals round alike.
 */
#include "model/step/runtime.h"

enum { MOST_BYTES_BY_DOUBLING = 2048 }; /* as in MPICH */

typedef struct {
    const Step *step;
    const Collective *reduction;
    const GArray *ranks;
    int paired;    /* so many of the first positions work in twos: the even one of each rests */
    int gathering; /* rounds */
} Halving;

/* Of the data, in elements. */
typedef struct {
    size_t first, count;
} Segment;

int halving_rounds(int ranks)
{
    return (int)g_bit_storage((gulong)ranks) - 1;
}

static double seconds_for(const Step *step, size_t bytes)
{
    const MessageTime time = host_message_time(step->host, bytes);
    return time.latency + time.transfer;
}

static bool is_faster(const Step *step, size_t bytes, int rounds)
{
    double halving = 0;
    for (int round = 1; round <= rounds; round++)
        halving += 2 * seconds_for(step, bytes >> round);
    return halving < rounds * seconds_for(step, bytes);
}

static char *start_of(const Halving *halving, Segment segment)
{
    const Collective *reduction = halving->reduction;
    return reduction->data != NULL ? reduction->data + segment.first * element_info(reduction->type)->size : NULL;
}

/* Either segment may be empty. What comes is combined with what is there, or else replaces it. */
static void swap_with(const Halving *halving, int position, Segment sent, Segment received, bool combines)
{
    const Step *step = halving->step;
    const Collective *reduction = halving->reduction;
    const size_t size = element_info(reduction->type)->size;
    const int peer = halving->ranks != NULL ? g_array_index(halving->ranks, int, position) : position;
    g_autofree char *theirs = combines && reduction->data != NULL ? g_malloc(received.count * size) : NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
    if (sent.count > 0)
        MPI_Isend(step_or_nowhere(step, start_of(halving, sent)), (int)(sent.count * size), MPI_BYTE, peer,
                  STEP_COLLECTIVE_TAG, step->communicator, &sending);
    if (received.count > 0)
        MPI_Recv(step_or_nowhere(step, combines ? theirs : start_of(halving, received)), (int)(received.count * size),
                 MPI_BYTE, peer, STEP_COLLECTIVE_TAG, step->communicator, MPI_STATUS_IGNORE);
    if (sent.count > 0)
        MPI_Wait(&sending, MPI_STATUS_IGNORE);
    if (theirs != NULL)
        reduce_info(reduction->op)->combine[reduction->type](start_of(halving, received), theirs, received.count);
}

/* Places number the ranks that don't rest. */
static void halve(const Halving *halving, int place, Segment whole, int round, int rounds)
{
    if (round == rounds)
        return;
    const int partner = place ^ 1 << round;
    const int position = partner < halving->paired / 2 ? 2 * partner + 1 : partner + halving->paired / 2;
    const Segment lower = {whole.first, whole.count / 2};
    const Segment upper = {whole.first + lower.count, whole.count - lower.count};
    const Segment kept = place < partner ? lower : upper;
    const Segment given = place < partner ? upper : lower;
    swap_with(halving, position, given, kept, true);
    halve(halving, place, kept, round + 1, rounds);
    if (round < halving->gathering)
        swap_with(halving, position, kept, given, false);
}

bool collective_run_by_halving(const Step *step, const Collective *reduction, const GArray *ranks, int own)
{
    const int count = ranks != NULL ? (int)ranks->len : step->planner->ranks;
    const int rounds = halving_rounds(count);
    if (reduction->kind != COLLECTIVE_REDUCTION || reduction->bytes <= MOST_BYTES_BY_DOUBLING ||
        !is_faster(step, reduction->bytes, rounds))
        return false;
    const Halving halving = {.step = step,
                             .reduction = reduction,
                             .ranks = ranks,
                             .paired = 2 * (count - (1 << rounds)),
                             .gathering = step->planner->seams->rounds_of_gathering(count)};
    const Segment all = {0, reduction->bytes / element_info(reduction->type)->size};
    const Segment none = {0, 0};
    if (own >= halving.paired) {
        halve(&halving, own - halving.paired / 2, all, 0, rounds);
    } else if (own % 2 == 0) {
        swap_with(&halving, own + 1, all, none, false);
        swap_with(&halving, own + 1, none, all, false);
    } else {
        swap_with(&halving, own - 1, none, all, true);
        halve(&halving, own / 2, all, 0, rounds);
        swap_with(&halving, own - 1, all, none, false);
    }
    return true;
}
