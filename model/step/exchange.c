/* Runs the pending plans, round by round. */
#include "model/step/exchange.h"
#include "regions/pack.h"

static gint compare_merges(gconstpointer a, gconstpointer b)
{
    const Item *left = a;
    const Item *right = b;
    if (left->fetch != right->fetch)
        return left->fetch < right->fetch ? -1 : 1;
    return (int)item_transfer(left)->merge - (int)item_transfer(right)->merge;
}

/* Within a merge, writers come in order, by whichever way their pieces did. */
static gint compare_writers(gconstpointer a, gconstpointer b)
{
    return compare_merges(a, b) ?: item_transfer(a)->source - item_transfer(b)->source;
}

/* The base is in place by now: it was received, or it is this rank's own. */
static void merge(const Step *step, const Item *items, guint count)
{
    const StepArray *array = items[0].fetch->array;
    const Box *box = items[0].box;
    g_autofree char *merged = item_has_values(items) ? g_malloc(item_bytes(items)) : NULL;
    g_autofree int *changes = g_new(int, count);
    MergeEvent event = {
        .array = array->id, .box = box, .base = step->rank, .changes = changes, .count = 0, .values = merged};
    if (merged != NULL)
        pack_box(&array->layout, box, array->base, merged);
    for (guint i = 0; i < count; i++) {
        if (item_role(&items[i]) == PIECE_MERGE_BASE) {
            event.base = item_transfer(&items[i])->source;
            continue;
        }
        if (merged != NULL)
            interlace_apply(array, box, merged, items[i].data);
        changes[event.count++] = item_transfer(&items[i])->source;
    }
    if (merged != NULL)
        unpack_box(&array->layout, box, array->base, merged);
    step_announce(step, (Event){EVENT_MERGE, .merge = event});
}

static void merge_all(const Step *step, const Traffic *received)
{
    g_autoptr(GArray) list = NULL;
    for (guint i = 0; i < received->item_count; i++) {
        const Item *item = item_at(received, i);
        if (item_role(item) != PIECE_COPY && !item_is_passing(item))
            list = g_array_append_vals(list ?: g_array_new(FALSE, FALSE, sizeof(Item)), item, 1);
    }
    if (list == NULL)
        return;
    g_array_sort(list, compare_writers);
    const Item *items = (const Item *)list->data;
    for (guint first = 0, end = 0; first < list->len; first = end) {
        while (end < list->len && compare_merges(&items[first], &items[end]) == 0)
            end++;
        merge(step, &items[first], end - first);
    }
}

Exchange *exchange_new(const Step *step, const GArray *fetches, Timetable *timetable, int tag)
{
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){.step = step,
                           .timetable = timetable,
                           .tag = tag,
                           .in = traffic_of(fetches, timetable, step->rank, false),
                           .out = traffic_of(fetches, timetable, step->rank, true),
                           .held = timetable->forwards ? g_hash_table_new(NULL, NULL) : NULL};
    for (guint i = 0; timetable->forwards && i < exchange->in.item_count; i++) {
        Item *item = item_at(&exchange->in, i);
        if (item->hop != NULL && item_has_values(item))
            g_hash_table_insert(exchange->held, held_key(item->hop->load, item->hop->transfer), item);
    }
    return exchange;
}

void exchange_free(Exchange *exchange)
{
    traffic_clear(&exchange->in);
    traffic_clear(&exchange->out);
    g_clear_pointer(&exchange->held, g_hash_table_unref);
    timetable_unref(exchange->timetable);
    g_free(exchange);
}

static guint first_open_round(const Traffic *traffic)
{
    return traffic->completed < traffic->message_count ? message_at(traffic, traffic->completed)->round : G_MAXUINT;
}

/* Posts the first round in which this rank has something left to do. False if there is none. */
static bool post_round(Exchange *exchange, guint *round)
{
    *round = MIN(first_open_round(&exchange->in), first_open_round(&exchange->out));
    exchange_post_receives(exchange, *round);
    exchange_post_sends(exchange, *round);
    return *round != G_MAXUINT;
}

Exchange *exchange_post(const Step *step, bool is_overlapped)
{
    g_autofree Load *loads = g_new(Load, step->pending->len);
    for (guint i = 0; i < step->pending->len; i++) {
        const PendingFetch *fetch = &g_array_index(step->pending, PendingFetch, i);
        loads[i] = (Load){fetch->plan, fetch->array->layout.element_size, fetch->is_direct};
        if (fetch->plan == NULL)
            attendee_note_everyone(step->attendee);
    }
    Timetable *timetable = planner_timetable(step->planner, loads, step->pending->len, step->host);
    attendee_note_messages(step->attendee, timetable);
    Exchange *exchange = exchange_new(step, step->pending, timetable, STEP_MESSAGE_TAG);
    /* Work in the meantime may change what a later round is to send. */
    if (is_overlapped)
        exchange_pack_own(exchange);
    post_round(exchange, &(guint){0});
    return exchange;
}

void exchange_visit_incoming(const Exchange *exchange, PieceVisitor visit, gpointer data)
{
    for (guint i = 0; i < exchange->in.item_count; i++) {
        const Piece piece = item_piece(item_at(&exchange->in, i));
        if (!item_is_passing(item_at(&exchange->in, i)))
            visit(&piece, data);
    }
}

void exchange_finish(const Step *step, Exchange *exchange)
{
    for (guint round = 0; post_round(exchange, &round);) {
        exchange_await_receives(exchange, round);
        exchange_await_sends(exchange, round);
    }
    merge_all(step, &exchange->in);
    exchange_free(exchange);
    step_announce(step, (Event){.kind = EVENT_EXCHANGE_END});
}

bool exchange_finish_receiving(const Step *step, Exchange *exchange)
{
    if (exchange->timetable->is_broadcast || exchange->in.posted < exchange->in.message_count ||
        exchange->out.posted < exchange->out.message_count)
        return false;
    exchange_await_receives(exchange, G_MAXUINT);
    merge_all(step, &exchange->in);
    step_announce(step, (Event){.kind = EVENT_EXCHANGE_END});
    return true;
}

void exchange_enqueue(Step *step, const PendingFetch *fetch, const Piece *local, guint count)
{
    for (guint i = 0; fetch->array->base != NULL && i < count; i++) {
        Item item = {.fetch = fetch, .box = &local[i].box, .offsets = local[i].offsets};
        g_autofree char *data = g_malloc(item_bytes(&item));
        item.data = data;
        item_pack(&item);
        item_unpack(&item);
    }
    if (count > 0)
        step_announce(step, (Event){EVENT_LOCAL_COPY, .message = message_between(fetch, step->rank, local, count)});
    g_array_append_vals(step->pending, fetch, 1);
    if (fetch->plan != NULL)
        g_rc_box_acquire(fetch->plan);
}
