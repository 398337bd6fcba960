#include "sim/advice/line_traits.h"

typedef struct {
    double bytes;
    int64_t first, last; /* along the array's first dimension */
} Received;

struct Traits {
    const Listing *listing;
    GPtrArray *lines;
    GHashTable *of_row;
    GPtrArray *of_site; /* NULL until it has run */
    bool *has_received; /* by rank, in its current exchange */
};

static void line_free(gpointer data)
{
    LineTraits *line = data;
    g_hash_table_unref(line->arrays);
    g_free(line->has_worked);
    g_free(line);
}

Traits *traits_new(const Listing *listing)
{
    Traits *traits = g_new(Traits, 1);
    *traits = (Traits){.listing = listing,
                       .lines = g_ptr_array_new_with_free_func(line_free),
                       .of_row = g_hash_table_new(NULL, NULL),
                       .of_site = g_ptr_array_new(),
                       .has_received = g_new0(bool, (size_t)listing->ranks)};
    return traits;
}

void traits_free(Traits *traits)
{
    g_ptr_array_unref(traits->lines);
    g_hash_table_unref(traits->of_row);
    g_ptr_array_unref(traits->of_site);
    g_free(traits->has_received);
    g_free(traits);
}

static LineTraits *line_of(const Traits *traits, const Site *site)
{
    if (site->id >= traits->of_site->len)
        g_ptr_array_set_size(traits->of_site, (int)site->id + 1);
    gpointer *line = &traits->of_site->pdata[site->id];
    if (*line != NULL)
        return *line;
    gpointer row = GINT_TO_POINTER(source_row(traits->listing->source, site->span));
    if (!g_hash_table_contains(traits->of_row, row)) {
        const LineTraits fresh = {.site = site,
                                  .arrays = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  .has_worked = g_new0(guint8, (size_t)traits->listing->ranks)};
        g_ptr_array_add(traits->lines, g_memdup2(&fresh, sizeof fresh));
        g_hash_table_insert(traits->of_row, row, traits->lines->pdata[traits->lines->len - 1]);
    }
    return *line = g_hash_table_lookup(traits->of_row, row);
}

static void add_piece(const Traits *traits, LineTraits *line, const Piece *piece)
{
    const int64_t elements = piece->offsets != NULL ? piece->offsets->len : box_volume(&piece->box);
    Received *received = g_hash_table_lookup(line->arrays, GUINT_TO_POINTER(piece->array));
    if (received == NULL) {
        received = g_memdup2(&(Received){.first = INT64_MAX, .last = INT64_MIN}, sizeof(Received));
        g_hash_table_insert(line->arrays, GUINT_TO_POINTER(piece->array), received);
    }
    received->bytes += (double)elements * (double)listing_array(traits->listing, piece->array)->layout.element_size;
    if (piece->offsets == NULL && piece->box.dims > 0) {
        received->first = MIN(received->first, piece->box.range[0].lo);
        received->last = MAX(received->last, piece->box.range[0].hi);
    }
    line->must_wait |= piece->offsets != NULL;
    if (piece->offsets == NULL && (line->largest.box.dims == 0 || elements > box_volume(&line->largest.box)))
        line->largest = *piece;
}

static void add_message(const Traits *traits, LineTraits *line, const Event *event)
{
    const MessageEvent *message = &event->message;
    const int distance = ABS(message->peer - event->rank);
    line->exchanges += !traits->has_received[event->rank];
    traits->has_received[event->rank] = true;
    line->messages++;
    line->bytes += (double)message->bytes;
    line->neighbour_bytes += distance == 1 || distance == traits->listing->ranks - 1 ? (double)message->bytes : 0;
    for (guint i = 0; i < message->count; i++)
        add_piece(traits, line, &message->pieces[i]);
}

/* A loop's bounds are saved by a serial statement on its line, so the construct that isn't serial speaks for a line. */
static void note_construct(const Traits *traits, const Site *site, ConstructKind kind)
{
    LineTraits *line = line_of(traits, site);
    if (kind == CONSTRUCT_SCHEDULE || (line->has_construct && line->construct != CONSTRUCT_SERIAL))
        return;
    line->site = site;
    line->has_construct = true;
    line->construct = kind;
}

void traits_record(Traits *traits, const Moment *moment)
{
    const Event *event = moment->event;
    const Stretch *past = &moment->past;
    if (event->kind == EVENT_CONSTRUCT_BEGIN && (event->site != NULL || past->site != NULL))
        note_construct(traits, event->site != NULL ? event->site : past->site, event->construct.kind);
    if (past->site == NULL)
        return;
    const bool has_computed = past->activity == ACTIVITY_COMPUTE && past->end > past->start;
    if (event->kind == EVENT_EXCHANGE_END)
        traits->has_received[event->rank] = false;
    if (!has_computed && event->kind != EVENT_RECEIVE && event->kind != EVENT_SNAPSHOT)
        return;
    LineTraits *line = line_of(traits, past->site);
    if (has_computed && !line->has_worked[event->rank]) {
        line->has_worked[event->rank] = true;
        line->working_ranks++;
    }
    line->runs += has_computed;
    line->must_wait |= event->kind == EVENT_SNAPSHOT;
    if (event->kind == EVENT_RECEIVE)
        add_message(traits, line, event);
}

const GPtrArray *traits_by_line(const Traits *traits)
{
    return traits->lines;
}

double line_traits_bytes(const LineTraits *line, guint array)
{
    const Received *received = g_hash_table_lookup(line->arrays, GUINT_TO_POINTER(array));
    return received != NULL ? received->bytes : 0;
}

/* Halos lie between the ranks' parts, so the first and the last part are outside what has moved. */
Box line_traits_bounds(const LineTraits *line, const Listing *listing, guint array)
{
    Box bounds = listing_array(listing, array)->layout.bounds;
    const Received *received = g_hash_table_lookup(line->arrays, GUINT_TO_POINTER(array));
    if (!listing->is_compiled || received->first > received->last)
        return bounds;
    const int64_t moved = received->last - received->first + 1;
    const int64_t extent = moved + 2 * moved / MAX(listing->ranks - 2, 1);
    bounds.range[0].hi = MIN(bounds.range[0].hi, bounds.range[0].lo + extent - 1);
    return bounds;
}
