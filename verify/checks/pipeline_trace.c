/* Where a pipeline's accesses depend on data: each element's accesses are put in the nest's order, and followed. */
#include "verify/checks/pipeline.h"

typedef struct {
    int64_t offset;
    int64_t iteration; /* in the nest's order */
    const LoggedAccess *logged;
    guint tile;
} TileAccess;

typedef struct {
    const Judgement *judgement;
    const GArray *tiles;
    GPtrArray *inherited, *read, *written; /* runs, or NULL */
    bool has_race;
} Following;

static const int64_t *indices_of(const Judgement *judgement, int rank, const LoggedAccess *logged)
{
    return &g_array_index(judgement->entries[rank]->tiles->indices, int64_t, logged->indices);
}

static int64_t iteration_number(const Judgement *judgement, const int64_t *indices)
{
    int64_t number = 0;
    for (int d = 0; d < judgement->extent.dims; d++) {
        const Trips *trips = &judgement->trips[d];
        number = number * trips->count + (int64_t)(((__int128)indices[d] - trips->first) / trips->step);
    }
    return number;
}

static gint compare_accesses(gconstpointer a, gconstpointer b)
{
    const TileAccess *left = a;
    const TileAccess *right = b;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return (left->iteration > right->iteration) - (left->iteration < right->iteration);
}

/* The sort is stable, so an iteration's own stay in order. */
static GArray *sorted_accesses(const Judgement *judgement, const GArray *tiles, const Variable *variable)
{
    GArray *accesses = g_array_new(FALSE, FALSE, sizeof(TileAccess));
    for (guint number = 0; number < tiles->len; number++) {
        const RunTile *tile = run_tile(tiles, number);
        const TileMark *mark = tile_mark(judgement, tile);
        for (guint i = tile->position > 0 ? mark[-1].accesses : 0; i < mark->accesses; i++) {
            const LoggedAccess *logged =
                &g_array_index(judgement->entries[tile->rank]->tiles->accesses, LoggedAccess, i);
            if (logged->reference->variable != variable)
                continue;
            const int64_t iteration = iteration_number(judgement, indices_of(judgement, tile->rank, logged));
            g_array_append_vals(accesses, (&(TileAccess){logged->offset, iteration, logged, number}), 1);
        }
    }
    g_array_sort(accesses, compare_accesses);
    return accesses;
}

static Witness witness_of(const Following *following, const TileAccess *access)
{
    const Judgement *judgement = following->judgement;
    TracedAccess traced = {.reference = access->logged->reference,
                           .is_write = access->logged->is_write,
                           .rank = run_tile(following->tiles, access->tile)->rank};
    memcpy(traced.indices, indices_of(judgement, traced.rank, access->logged),
           (size_t)judgement->extent.dims * sizeof(int64_t));
    return witness_of_traced(judgement->phase->stmt, &traced);
}

static void require_order(Following *following, const TileAccess *early, const TileAccess *late)
{
    if (early == NULL || early->tile <= late->tile || following->has_race)
        return;
    following->has_race = true;
    const Instance *instance = following->judgement->verifier->scenario->instance;
    const Point element = layout_point(&instance->layout[late->logged->reference->variable->id], late->offset);
    const Witness first = witness_of(following, early);
    const Witness second = witness_of(following, late);
    report_broken_order(following->judgement, &element, &first, &second);
}

static void add_offset(GPtrArray *lists, guint position, int64_t offset)
{
    GArray *runs = lists->pdata[position] = lists->pdata[position] ?: runs_new();
    if (runs->len == 0 || run_at(runs, runs->len - 1)->end <= offset)
        runs_add(runs, offset, offset + 1);
}

/* As long as the order holds, writes come in the order of their tiles. */
static void follow_element(Following *following, const TileAccess *accesses, guint count)
{
    const TileAccess *last_write = NULL;
    const TileAccess *latest_read = NULL; /* by its tile */
    for (const TileAccess *access = accesses; access < accesses + count; access++) {
        require_order(following, last_write, access);
        if (access->logged->is_write) {
            require_order(following, latest_read, access);
            add_offset(following->written, access->tile, access->offset);
            last_write = access;
            continue;
        }
        if (last_write == NULL)
            add_offset(following->inherited, (guint)run_tile(following->tiles, access->tile)->rank, access->offset);
        else if (last_write->tile != access->tile)
            add_offset(following->read, access->tile, access->offset);
        if (latest_read == NULL || latest_read->tile < access->tile)
            latest_read = access;
    }
}

static GPtrArray *run_lists_like(const GPtrArray *sets)
{
    GPtrArray *lists = g_ptr_array_new();
    g_ptr_array_set_size(lists, (int)sets->len);
    return lists;
}

static void turn_into_sets(const SetSpace *space, GPtrArray *taken, GPtrArray *sets)
{
    g_autoptr(GPtrArray) lists = taken;
    for (guint i = 0; i < lists->len; i++)
        sets->pdata[i] = lists->pdata[i] != NULL ? set_of_runs(space, lists->pdata[i]) : NULL;
}

void follow_traced_tiles(const Judgement *judgement, const GArray *tiles, const Variable *variable,
                         const TileSets *sets)
{
    g_autoptr(GArray) list = sorted_accesses(judgement, tiles, variable);
    const TileAccess *accesses = (const TileAccess *)list->data;
    Following following = {.judgement = judgement,
                           .tiles = tiles,
                           .inherited = run_lists_like(sets->inherited),
                           .read = run_lists_like(sets->read),
                           .written = run_lists_like(sets->written)};
    for (guint first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && accesses[end].offset == accesses[first].offset)
            end++;
        follow_element(&following, &accesses[first], end - first);
    }
    const SetSpace *space = judgement->verifier->spaces->pdata[variable->id];
    turn_into_sets(space, following.inherited, sets->inherited);
    turn_into_sets(space, following.read, sets->read);
    turn_into_sets(space, following.written, sets->written);
}
