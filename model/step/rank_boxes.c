#include "model/step/plans.h"

RankBoxes *rank_boxes_new(int ranks)
{
    return g_malloc0(sizeof(RankBoxes) + (size_t)ranks * sizeof(GArray *));
}

void rank_boxes_free(RankBoxes *boxes)
{
    for (int rank = boxes->first; rank < boxes->end; rank++)
        g_clear_pointer(&boxes->of_rank[rank], g_array_unref);
    g_free(boxes);
}

void rank_boxes_cover(RankBoxes *boxes, int rank)
{
    boxes->first = boxes->end > 0 ? MIN(boxes->first, rank) : rank;
    boxes->end = MAX(boxes->end, rank + 1);
}

void rank_boxes_add(RankBoxes *boxes, int rank, const Box *box)
{
    rank_boxes_cover(boxes, rank);
    if (boxes->of_rank[rank] == NULL)
        boxes->of_rank[rank] = box_array_new();
    g_array_append_vals(boxes->of_rank[rank], box, 1);
}

RegionTable *rank_boxes_table(const RankBoxes *boxes, RegionTables *tables)
{
    g_autoptr(GPtrArray) regions = region_list_new(boxes->end - boxes->first);
    for (int rank = boxes->first; rank < boxes->end; rank++)
        if (boxes->of_rank[rank] != NULL)
            regions->pdata[rank - boxes->first] = region_from_array(boxes->of_rank[rank]);
    return region_table_from(tables, boxes->first, regions);
}
