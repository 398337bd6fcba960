/* Advice on how a loop's iterations are dealt out. */
#include "model/scenario/nest.h"
#include "regions/mapping.h"
#include "sim/advice/rules.h"
#include "sim/report/words.h"

#include <math.h>

/* With fewer layers for each rank, rounding alone unbalances a loop. */
enum { FEW_LAYERS = 8 };

/* The space that slabs cut along its first dimension. */
typedef struct {
    int dims;
    double extent[3];
} Slabs;

/* How many of its dimensions the loop could be split along. */
static int splittable_dims(const AdvisedLine *line)
{
    if (line->phase == NULL || line_is_exchange(line))
        return 3;
    const Stmt *inner[BOX_MAX_DIMS];
    const Stmt *stmt = line->phase->stmt;
    return stmt->parallel->dims + (line->phase->kind == PHASE_PARALLEL ? nest_splittable_loops(stmt, inner) : 0);
}

/* The last dimension of an observed program's array is the bytes of an element. */
static Box in_elements(const AdvisedLine *line, Box box)
{
    const Layout *layout = &listing_array(line->run->listing, line->traits->largest.array)->layout;
    box.dims -= line->phase == NULL && layout->element_size == 1 && box.dims > 1;
    return box;
}

/* A compiled program's array may have no known shape; it is then taken for a square. False unless the pieces are
 * layers. */
static bool find_slabs(const AdvisedLine *line, Slabs *slabs)
{
    const LineTraits *traits = line->traits;
    if (!(line_is_shared_out(line) || line_is_exchange(line)) || traits->largest.box.dims == 0 ||
        traits->neighbour_bytes < 0.9 * traits->bytes)
        return false;
    const Box largest = in_elements(line, traits->largest.box);
    const Box *piece = &largest;
    const Box whole = in_elements(line, line_traits_bounds(traits, line->run->listing, traits->largest.array));
    const Box *bounds = &whole;
    if (bounds->dims == 1) {
        const double layers = (double)box_volume(bounds) / (double)box_volume(piece);
        *slabs = (Slabs){2, {layers, layers}};
        return line->phase == NULL && box_volume(piece) >= 64 && layers >= FEW_LAYERS;
    }
    int thin = 0;
    for (int d = 1; d < bounds->dims; d++)
        if (range_count(&piece->range[d]) * range_count(&bounds->range[thin]) <
            range_count(&piece->range[thin]) * range_count(&bounds->range[d]))
            thin = d;
    *slabs = (Slabs){1, {(double)range_count(&bounds->range[thin])}};
    for (int d = 0; d < bounds->dims && slabs->dims < MIN(splittable_dims(line), 3); d++)
        if (d != thin && range_count(&piece->range[d]) > FEW_LAYERS)
            slabs->extent[slabs->dims++] = (double)range_count(&piece->range[d]);
    return slabs->dims > 1 && 4 * range_count(&piece->range[thin]) <= range_count(&bounds->range[thin]);
}

static bool has_few_layers(const AdvisedLine *line, const Slabs *slabs)
{
    return slabs->extent[0] < FEW_LAYERS * line->run->listing->ranks;
}

/* A face of a tile is to a slab's as their areas are. */
static double seconds_of_tiles(const AdvisedLine *line, const Slabs *slabs, const int *grid)
{
    const LineTraits *traits = line->traits;
    double latency = 0;
    double transfer = 0;
    for (int d = 0; d < slabs->dims; d++) {
        const double face = traits->bytes / traits->messages * slabs->extent[0] / slabs->extent[d] * grid[d] /
                            line->run->listing->ranks;
        const MessageTime time = line->run->message_time((size_t)face);
        latency = grid[d] > 1 ? fmax(latency, time.latency) : latency;
        transfer += fmin(grid[d] - 1, ceil(traits->messages / traits->exchanges)) * time.transfer;
    }
    return latency + transfer;
}

double advise_tiling(const AdvisedLine *line, GString *message)
{
    Slabs slabs;
    if (!find_slabs(line, &slabs))
        return 0;
    const LineTraits *traits = line->traits;
    int grid[BOX_MAX_DIMS] = {0};
    grid_default(line->run->listing->ranks, slabs.dims, grid);
    if (grid[1] == 1)
        return 0;
    const double now =
        exchange_seconds(line->run, ceil(traits->messages / traits->exchanges), traits->bytes / traits->messages);
    g_autofree char *layer = words_bytes(traits->bytes / traits->messages);
    g_string_printf(message, "%s: ranks swap whole layers of %s, %s a message, which a grid of %d",
                    line_is_exchange(line) ? "distribute more dimensions" : "tile this loop",
                    listing_array(line->run->listing, traits->largest.array)->name, layer, grid[0]);
    for (int d = 1; d < slabs.dims; d++)
        g_string_append_printf(message, " x %d", grid[d]);
    g_string_append(message, " would shrink. ");
    g_string_append(message, line_is_exchange(line) ? "Give them shadows too, and split the loops alike"
                             : line->phase != NULL
                                 ? "Split the other loops over those arrays alike, as 'regsim tune' does"
                                 : "Split the other loops over those arrays alike");
    return line->messages * (1 - seconds_of_tiles(line, &slabs, grid) / now) +
           (has_few_layers(line, &slabs) ? line_imbalance_seconds(line) : 0);
}

double advise_balance(const AdvisedLine *line, GString *message)
{
    const int ranks = line->run->listing->ranks;
    Slabs slabs;
    if (!line_is_shared_out(line) || (find_slabs(line, &slabs) && has_few_layers(line, &slabs)))
        return 0;
    const ParallelLoop *loop = line->phase != NULL ? phase_loop(line->phase) : NULL;
    g_string_printf(message, "this loop is imbalanced: rank %d computes %.2f times the mean",
                    (int)integer_of(line->costs, "busiest_rank"), real_of(line->costs, "imbalance"));
    if (line->traits->working_ranks < ranks)
        g_string_append_printf(message, ", and only %d of the %d ranks have work", line->traits->working_ranks, ranks);
    if (loop != NULL && loop->home != NULL)
        g_string_append_printf(message, ". Give %s a cyclic mapping, or finer blocks", loop->home->variable->name);
    else
        g_string_append(message,
                        ". Deal it out in finer pieces, as schedule(static, 1) does, or split its inner loops too");
    return line_imbalance_seconds(line);
}
