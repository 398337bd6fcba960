/*
 * A collective in two levels: up a tree within each node, across the nodes' leaders, and down again. It uses plain
 * messages, since making communicators would cost simulated time, and memory that is quadratic in the ranks.
 */
#include "model/step/runtime.h"

#include <string.h>

typedef struct {
    const Step *step;
    const Collective *collective;
    const GArray *ranks;
    int own, root; /* positions */
    int root_rank; /* which stands in for the one listed there */
} Team;

static int team_size(const Team *team)
{
    return (int)team->ranks->len;
}

/* Places are counted from the root. */
static int own_place(const Team *team)
{
    return (team->own - team->root + team_size(team)) % team_size(team);
}

static int rank_at(const Team *team, int place)
{
    return place == 0 ? team->root_rank : g_array_index(team->ranks, int, (team->root + place) % team_size(team));
}

static void combine(const Collective *collective, char *inout, const char *in)
{
    if (collective->data != NULL)
        reduce_info(collective->op)
            ->combine[collective->type](inout, in, collective->bytes / element_info(collective->type)->size);
}

static void send_to(const Team *team, int place)
{
    MPI_Send(step_or_nowhere(team->step, team->collective->data), (int)team->collective->bytes, MPI_BYTE,
             rank_at(team, place), STEP_COLLECTIVE_TAG, team->step->communicator);
}

static void receive_from(const Team *team, int place, char *into)
{
    MPI_Recv(step_or_nowhere(team->step, into), (int)team->collective->bytes, MPI_BYTE, rank_at(team, place),
             STEP_COLLECTIVE_TAG, team->step->communicator, MPI_STATUS_IGNORE);
}

static void combine_from(const Team *team, int place, bool also_sends)
{
    const Collective *collective = team->collective;
    g_autofree char *theirs = collective->data != NULL ? g_malloc(collective->bytes) : NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
    if (also_sends)
        MPI_Isend(step_or_nowhere(team->step, collective->data), (int)collective->bytes, MPI_BYTE, rank_at(team, place),
                  STEP_COLLECTIVE_TAG, team->step->communicator, &sending);
    receive_from(team, place, theirs);
    if (also_sends)
        MPI_Wait(&sending, MPI_STATUS_IGNORE);
    combine(collective, collective->data, theirs);
}

/* In a binomial tree, a place's parent is that place without its lowest bit. */
static int lowest_bit(const Team *team)
{
    const int place = own_place(team);
    return place != 0 ? place & -place : 1 << g_bit_storage((gulong)team_size(team));
}

static void combine_at_root(const Team *team)
{
    const int place = own_place(team);
    for (int bit = 1; bit < lowest_bit(team) && place + bit < team_size(team); bit *= 2)
        combine_from(team, place + bit, false);
    if (place != 0)
        send_to(team, place - lowest_bit(team));
}

static void spread_from_root(const Team *team)
{
    const int place = own_place(team);
    if (place != 0)
        receive_from(team, place - lowest_bit(team), team->collective->data);
    for (int bit = lowest_bit(team) / 2; bit > 0; bit /= 2)
        if (place + bit < team_size(team))
            send_to(team, place + bit);
}

/* By recursive doubling. Places beyond a power of two hand their part to a partner, and get the result from it. */
static void combine_everywhere(const Team *team)
{
    const int place = own_place(team);
    const int power = 1 << (g_bit_storage((gulong)team_size(team)) - 1);
    if (place >= power) {
        send_to(team, place - power);
        receive_from(team, place - power, team->collective->data);
        return;
    }
    const bool has_partner = place + power < team_size(team);
    if (has_partner)
        combine_from(team, place + power, false);
    for (int bit = 1; bit < power; bit *= 2)
        combine_from(team, place ^ bit, true);
    if (has_partner)
        send_to(team, place + power);
}

static void work_in_network(char *const *data, int nodes, const void *argument)
{
    const Team *leaders = argument;
    const Collective *collective = leaders->collective;
    for (int node = 1; collective->kind == COLLECTIVE_REDUCTION && node < nodes; node++)
        combine(collective, data[0], data[node]);
    for (int node = 0; collective->data != NULL && node < nodes; node++)
        if (node != leaders->root)
            memcpy(data[node], data[leaders->root], collective->bytes);
}

static void cross_nodes(const Team *leaders)
{
    const Collective *collective = leaders->collective;
    const RunOptions *options = &leaders->step->planner->options;
    if (collective->path == PATH_OFFLOAD)
        leaders->step->host->offload(leaders->own, collective->data, work_in_network, leaders,
                                     options->offload_latency + (double)collective->bytes * options->offload_byte_time);
    else if (collective->kind == COLLECTIVE_BROADCAST)
        spread_from_root(leaders);
    else if (!collective_run_by_halving(leaders->step, collective, leaders->ranks, leaders->own))
        combine_everywhere(leaders);
}

/* The root of a broadcast leads its own node. Otherwise that is rank 0, which does so anyway. */
void collective_run_in_levels(const Step *step, const Collective *collective)
{
    const Nodes *nodes = step->host->nodes;
    const int node = nodes->node_of[step->rank];
    const int root_node = nodes->node_of[collective->root];
    const int leader = node == root_node ? collective->root : g_array_index(nodes->leaders, int, node);
    const Team neighbours = {.step = step,
                             .collective = collective,
                             .ranks = nodes->members->pdata[node],
                             .own = nodes->position_of[step->rank],
                             .root = nodes->position_of[leader],
                             .root_rank = leader};
    if (collective->kind != COLLECTIVE_BROADCAST)
        combine_at_root(&neighbours);
    if (step->rank == leader)
        cross_nodes(&(Team){.step = step,
                            .collective = collective,
                            .ranks = nodes->leaders,
                            .own = node,
                            .root = root_node,
                            .root_rank = collective->root});
    spread_from_root(&neighbours);
}
