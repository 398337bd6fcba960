#include "model/step/plans.h"

static void unref_if_any(gpointer boxes)
{
    if (boxes != NULL)
        g_array_unref(boxes);
}

RankBoxes *rank_boxes_new(int ranks)
{
    RankBoxes *boxes = g_ptr_array_new_with_free_func(unref_if_any);
    g_ptr_array_set_size(boxes, ranks);
    return boxes;
}

void rank_boxes_add(RankBoxes *boxes, int rank, const Box *box)
{
    if (boxes->pdata[rank] == NULL)
        boxes->pdata[rank] = box_array_new();
    g_array_append_vals(boxes->pdata[rank], box, 1);
}

GPtrArray *rank_boxes_regions(const RankBoxes *boxes)
{
    GPtrArray *regions = region_list_new((int)boxes->len);
    for (guint rank = 0; rank < boxes->len; rank++)
        if (boxes->pdata[rank] != NULL)
            regions->pdata[rank] = region_from_array(boxes->pdata[rank]);
    return regions;
}
