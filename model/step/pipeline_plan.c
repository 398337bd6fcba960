/*
 * Goes through the tiles in order, and keeps for each box that some tile writes who wrote it last, which part of that
 * no later tile has overwritten, and who has copies. A tile gets each element that it needs from the last earlier tile
 * to write it. That is what a directory does from phase to phase, but here all boxes are known beforehand and indexed
 * once, so a tile costs as much as its neighbours and not as much as the array.
 */
#include "model/step/pipeline_plan.h"

#include "model/step/plans.h"
#include "model/step/seams.h"

/* For one of the distinct boxes that tiles write. */
typedef struct {
    guint tile;
    GArray *live;   /* boxes; NULL before any tile has written it */
    GArray *copies; /* HeldCopy; NULL if there are none */
} Writing;

typedef struct {
    const GArray *runners;
    guint load;
    GArray *hops, *transfers;
    GArray *boxes; /* ascending */
    BoxIndex *index;
    Writing *writings; /* by position in `boxes` */
    RankBoxes *unsupplied;
} Flowing;

static int runner_of(const Flowing *flowing, guint tile)
{
    return g_array_index(flowing->runners, int, tile);
}

static GArray *distinct_boxes(const GPtrArray *regions)
{
    GArray *boxes = box_array_new();
    for (guint tile = 0; tile < regions->len; tile++) {
        const Region *region = regions->pdata[tile];
        g_array_append_vals(boxes, region->boxes, region->count);
    }
    g_array_sort(boxes, (GCompareFunc)box_compare);
    boxes_drop_repeats(boxes);
    return boxes;
}

static void cut(GArray *boxes, const Box *cutter)
{
    const guint count = boxes->len;
    for (guint i = 0; i < count; i++) {
        const Box box = *box_at(boxes, i);
        box_subtract(&box, cutter, boxes);
    }
    g_array_remove_range(boxes, 0, count);
}

static void supply(const Flowing *flowing, Writing *writing, guint tile, const Box *box)
{
    const int source = runner_of(flowing, writing->tile);
    const int destination = runner_of(flowing, tile);
    if (source == destination)
        return;
    if (writing->copies == NULL)
        writing->copies = g_array_new(FALSE, FALSE, sizeof(HeldCopy));
    g_autoptr(GArray) missing = g_array_append_vals(box_array_new(), box, 1);
    for (guint i = 0; i < writing->copies->len; i++)
        if (g_array_index(writing->copies, HeldCopy, i).rank == destination)
            cut(missing, &g_array_index(writing->copies, HeldCopy, i).box);
    for (guint i = 0; i < missing->len; i++) {
        const Transfer transfer = {.source = source, .destination = destination, .box = *box_at(missing, i)};
        const Hop hop = {.from = source,
                         .to = destination,
                         .round = writing->tile,
                         .delay = tile - writing->tile,
                         .load = flowing->load,
                         .transfer = flowing->transfers->len};
        g_array_append_val(flowing->transfers, transfer);
        g_array_append_val(flowing->hops, hop);
        g_array_append_vals(writing->copies, &(HeldCopy){destination, transfer.box}, 1);
    }
}

static void need(const Flowing *flowing, guint tile, const Box *box)
{
    g_autoptr(GArray) rest = g_array_append_vals(box_array_new(), box, 1);
    const GArray *met = box_index_search(flowing->index, box);
    for (guint k = 0; k < met->len; k++) {
        Writing *writing = &flowing->writings[g_array_index(met, guint, k)];
        for (guint i = 0; writing->live != NULL && i < writing->live->len; i++) {
            Box common;
            if (!box_intersect(box_at(writing->live, i), box, &common))
                continue;
            supply(flowing, writing, tile, &common);
            cut(rest, &common);
        }
    }
    for (guint i = 0; i < rest->len; i++)
        rank_boxes_add(flowing->unsupplied, runner_of(flowing, tile), box_at(rest, i));
}

static void overwrite(const Flowing *flowing, guint tile, const Box *box)
{
    const GArray *met = box_index_search(flowing->index, box);
    for (guint k = 0; k < met->len; k++) {
        const guint position = g_array_index(met, guint, k);
        Writing *writing = &flowing->writings[position];
        if (box_compare(box_at(flowing->boxes, position), box) == 0) {
            writing->tile = tile;
            writing->live = g_array_append_vals(g_array_set_size(writing->live ?: box_array_new(), 0), box, 1);
            g_clear_pointer(&writing->copies, g_array_unref);
        } else if (writing->live != NULL) {
            cut(writing->live, box);
        }
    }
}

static void for_each_box(const Flowing *flowing, guint tile, const Region *region,
                         void (*visit)(const Flowing *, guint, const Box *))
{
    for (guint i = 0; i < region->count; i++)
        visit(flowing, tile, &region->boxes[i]);
}

static void settle(const Flowing *flowing, Writing *writing, RankBoxes *written, RankBoxes *copied)
{
    for (guint i = 0; writing->live != NULL && i < writing->live->len; i++) {
        rank_boxes_add(written, runner_of(flowing, writing->tile), box_at(writing->live, i));
        for (guint k = 0; writing->copies != NULL && k < writing->copies->len; k++) {
            const HeldCopy *copy = &g_array_index(writing->copies, HeldCopy, k);
            Box common;
            if (box_intersect(&copy->box, box_at(writing->live, i), &common))
                rank_boxes_add(copied, copy->rank, &common);
        }
    }
    g_clear_pointer(&writing->live, g_array_unref);
    g_clear_pointer(&writing->copies, g_array_unref);
}

const PipelineFlow *pipeline_plan_add(PipelinePlan *plan, const Planner *planner, const GArray *runners,
                                      const GPtrArray *needed, const GPtrArray *written)
{
    g_autoptr(GArray) boxes = distinct_boxes(written);
    g_autoptr(BoxIndex) index = box_index_new((const Box *)boxes->data, boxes->len);
    g_autofree Writing *writings = g_new0(Writing, boxes->len);
    g_autoptr(RankBoxes) unsupplied = rank_boxes_new(planner->ranks);
    const Flowing flowing = {.runners = runners,
                             .load = plan->flows->len,
                             .hops = plan->hops,
                             .transfers = g_array_new(FALSE, FALSE, sizeof(Transfer)),
                             .boxes = boxes,
                             .index = index,
                             .writings = writings,
                             .unsupplied = unsupplied};
    for (guint tile = 0; tile < runners->len; tile++) {
        for_each_box(&flowing, tile, needed->pdata[tile], need);
        for_each_box(&flowing, tile, written->pdata[tile], overwrite);
    }
    g_autoptr(RankBoxes) last_written = rank_boxes_new(planner->ranks);
    g_autoptr(RankBoxes) copied = rank_boxes_new(planner->ranks);
    for (guint i = 0; i < boxes->len; i++)
        settle(&flowing, &writings[i], last_written, copied);
    const PipelineFlow flow = {.plan = g_rc_box_new(FetchPlan),
                               .unsupplied = rank_boxes_table(unsupplied, planner->tables),
                               .last_written = rank_boxes_table(last_written, planner->tables),
                               .copies = rank_boxes_table(copied, planner->tables)};
    *flow.plan = (FetchPlan){.transfers = flowing.transfers, .next = directory_ref(planner->initial)};
    g_array_append_val(plan->flows, flow);
    return pipeline_flow(plan, flowing.load);
}

static gint compare_routes(gconstpointer a, gconstpointer b)
{
    const Hop *left = a;
    const Hop *right = b;
    if (left->from != right->from)
        return left->from - right->from;
    return left->to != right->to ? left->to - right->to : (int)left->round - (int)right->round;
}

/*
 * A message is due when its first piece is, and no later than the next one from that rank, since MPI matches them in
 * order. It can't come too soon: its tile is the last to write those elements before they are needed.
 */
void pipeline_set_delays(GArray *hops)
{
    g_array_sort(hops, compare_routes);
    guint due = G_MAXUINT;
    for (guint end = hops->len, first = end; end > 0; end = first) {
        const Hop *last = hop_at(hops, end - 1);
        if (end < hops->len && (hop_at(hops, end)->from != last->from || hop_at(hops, end)->to != last->to))
            due = G_MAXUINT;
        for (; first > 0 && compare_routes(hop_at(hops, first - 1), last) == 0; first--)
            due = MIN(due, last->round + hop_at(hops, first - 1)->delay);
        for (guint i = first; i < end; i++)
            hop_at(hops, i)->delay = due - last->round;
    }
}

static void flow_clear(gpointer data)
{
    PipelineFlow *flow = data;
    fetch_plan_unref(flow->plan);
    region_table_unref(flow->unsupplied);
    region_table_unref(flow->last_written);
    region_table_unref(flow->copies);
}

PipelinePlan *pipeline_plan_new(void)
{
    PipelinePlan *plan = g_new(PipelinePlan, 1);
    *plan = (PipelinePlan){.flows = g_array_new(FALSE, FALSE, sizeof(PipelineFlow)),
                           .hops = g_array_new(FALSE, FALSE, sizeof(Hop))};
    g_array_set_clear_func(plan->flows, flow_clear);
    return plan;
}

void pipeline_plan_finish(PipelinePlan *plan, const Planner *planner)
{
    planner->seams->set_delays(plan->hops);
    plan->timetable = timetable_new(g_steal_pointer(&plan->hops));
}

void pipeline_plan_free(PipelinePlan *plan)
{
    g_array_unref(plan->flows);
    timetable_unref(plan->timetable);
    g_free(plan);
}

size_t pipeline_plan_bytes(const PipelinePlan *plan)
{
    return timetable_bytes(plan->timetable) + plan->timetable->hops->len * sizeof(Transfer);
}
