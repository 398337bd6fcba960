#include "model/step/slicing.h"

#include <glib.h>

Slice slicing_slice(int64_t count, int parts, int part, int64_t chunk_size)
{
    if (chunk_size == 0) {
        const int64_t first = part * (count / parts) + MIN(part, count % parts);
        const int64_t length = count / parts + (part < count % parts);
        return (Slice){first, first + length - 1, MAX(length, 1), MAX(length, 1)};
    }
    return slice_dealt(0, count, parts, part, chunk_size);
}

Share slicing_share(const Schedule *schedule, int rank)
{
    Share share = {.dims = schedule->dims};
    for (int d = schedule->dims - 1; d >= 0; d--) {
        share.slice[d] =
            slicing_slice(schedule->count[d], schedule->grid[d], rank % schedule->grid[d], schedule->chunk_size);
        rank /= schedule->grid[d];
    }
    return share;
}

Box share_chunk_numbers(const Share *share)
{
    Box numbers = {.dims = share->dims};
    for (int d = 0; d < share->dims; d++)
        numbers.range[d] = (Range){0, (share->slice[d].last - share->slice[d].first) / share->slice[d].period, 1};
    return numbers;
}

Share share_chunk(const Share *share, const Point *number)
{
    Share chunk = *share;
    for (int d = 0; d < share->dims; d++) {
        Slice *slice = &chunk.slice[d];
        slice->first += number->at[d] * slice->period;
        slice->last = MIN(slice->last, slice->first + slice->length - 1);
    }
    return chunk;
}

Region *share_region(const Share *share)
{
    if (share_is_empty(share))
        return region_new(NULL, 0);
    Layout choices = {.bounds.dims = share->dims};
    for (int d = 0; d < share->dims; d++)
        choices.bounds.range[d] = (Range){0, slice_run_count(&share->slice[d]) - 1, 1};
    g_autoptr(GArray) boxes = box_array_new();
    Point choice = box_first_point(&choices.bounds);
    do {
        Box box = {.dims = share->dims};
        for (int d = 0; d < share->dims; d++)
            box.range[d] = slice_run(&share->slice[d], choice.at[d]);
        g_array_append_val(boxes, box);
    } while (layout_next_point(&choices, &choices.bounds, 0, &choice));
    return region_from_array(boxes);
}

Region *portion_region(Portion portion)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (guint i = 0; i < portion.count; i++) {
        g_autoptr(Region) region = share_region(&portion.shares[i]);
        g_array_append_vals(boxes, region->boxes, region->count);
    }
    return region_from_array(boxes);
}

void region_append_shares(const Region *region, GArray *shares)
{
    for (guint i = 0; i < region->count; i++) {
        const Share share = share_of_box(&region->boxes[i]);
        g_array_append_val(shares, share);
    }
}

Region *mapping_region(const Mapping *mapping, int rank)
{
    g_autoptr(GArray) boxes = box_array_new();
    for (int64_t i = 0; i < mapping_piece_count(mapping, rank); i++) {
        const Share piece = mapping_piece(mapping, rank, i);
        g_autoptr(Region) region = share_region(&piece);
        g_array_append_vals(boxes, region->boxes, region->count);
    }
    return region_from_array(boxes);
}
