#include "sim/input/openmp/observer/steps.h"

#include "sim/input/openmp/observer/observer.h"
#include "sim/input/openmp/observer/outbox.h"

typedef struct {
    guint array;
    PartRole role;
    StreamRun run;
} ComingRun;

static struct {
    GPtrArray *rounds; /* a list of ComingRun for each; NULL if that is empty */
    guint next;
    StreamWork carried;
    guint last_site;
    bool has_sent;
} coming;

__attribute__((constructor(101))) static void steps_start(void)
{
    coming.rounds = g_ptr_array_new();
}

static bool continues(const ComingRun *last, const ComingRun *item)
{
    return last->role == item->role && last->array == item->array && last->run.rank == item->run.rank &&
           item->run.start >= last->run.start && item->run.start <= last->run.end;
}

void steps_add(guint round, PartRole role, int rank, ArrayBytes bytes)
{
    if (coming.next + round >= coming.rounds->len)
        g_ptr_array_set_size(coming.rounds, (int)(coming.next + round + 1));
    GArray **items = (GArray **)&coming.rounds->pdata[coming.next + round];
    if (*items == NULL)
        *items = g_array_new(FALSE, FALSE, sizeof(ComingRun));
    const ComingRun item = {bytes.array, role, {rank, bytes.start, bytes.end}};
    ComingRun *last = (*items)->len > 0 ? &g_array_index(*items, ComingRun, (*items)->len - 1) : NULL;
    if (last != NULL && continues(last, &item))
        last->run.end = MAX(last->run.end, item.run.end);
    else
        g_array_append_val(*items, item);
}

void steps_carry(StreamWork work)
{
    coming.carried = stream_work_add(coming.carried, work, 1);
}

static gint compare_items(gconstpointer a, gconstpointer b)
{
    const ComingRun *left = a;
    const ComingRun *right = b;
    const int64_t difference = left->role != right->role           ? (int64_t)left->role - right->role
                               : left->array != right->array       ? (int64_t)left->array - right->array
                               : left->run.rank != right->run.rank ? left->run.rank - right->run.rank
                                                                   : left->run.start - right->run.start;
    return (difference > 0) - (difference < 0);
}

static GVariant *parts_of(GArray *items)
{
    GVariantBuilder parts;
    g_variant_builder_init(&parts, G_VARIANT_TYPE("a(uua(xxx))"));
    if (items != NULL)
        g_array_sort(items, compare_items);
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(StreamRun));
    for (guint i = 0; items != NULL && i < items->len; i++) {
        ComingRun item = g_array_index(items, ComingRun, i);
        for (; i + 1 < items->len && continues(&item, &g_array_index(items, ComingRun, i + 1)); i++)
            item.run.end = MAX(item.run.end, g_array_index(items, ComingRun, i + 1).run.end);
        g_array_append_val(runs, item.run);
        const ComingRun *next = i + 1 < items->len ? &g_array_index(items, ComingRun, i + 1) : NULL;
        if (next != NULL && next->role == item.role && next->array == item.array)
            continue;
        g_variant_builder_add(
            &parts, "(uu*)", item.array, item.role,
            g_variant_new_fixed_array(G_VARIANT_TYPE("(xxx)"), runs->data, runs->len, sizeof(StreamRun)));
        g_array_set_size(runs, 0);
    }
    return g_variant_builder_end(&parts);
}

void steps_send(guint site, StepKind kind, const StreamWork *work)
{
    g_autoptr(GArray) items =
        coming.next < coming.rounds->len ? g_steal_pointer(&coming.rounds->pdata[coming.next]) : NULL;
    if (++coming.next >= coming.rounds->len)
        coming.rounds->len = coming.next = 0;
    const size_t count = kind == STEP_OF_SERIAL_CODE ? 1 : (size_t)observer.ranks;
    g_autofree StreamWork *totals = g_new(StreamWork, count);
    for (size_t i = 0; i < count; i++)
        totals[i] = stream_work_add(coming.carried, work[i], 1);
    coming.carried = (StreamWork){0};
    coming.last_site = site;
    coming.has_sent = true;
    if (outbox_is_open())
        outbox_send(MESSAGE_STEP,
                    g_variant_new("(uu**)", site, kind,
                                  g_variant_new_fixed_array(G_VARIANT_TYPE("(ddddd)"), totals, count, sizeof *totals),
                                  parts_of(items)));
}

void steps_finish(void)
{
    if (coming.has_sent)
        steps_send(coming.last_site, STEP_OF_SERIAL_CODE, &(StreamWork){0});
}
