#include "model/step/slicing.h"

#include <glib.h>

static bool factor(int ranks, int dims, int largest, int *grid)
{
    if (dims == 0)
        return ranks == 1;
    for (int first = 1; first <= MIN(largest, ranks); first++) {
        if (ranks % first == 0 && factor(ranks / first, dims - 1, first, grid + 1)) {
            grid[0] = first;
            return true;
        }
    }
    return false;
}

void slicing_default_grid(int ranks, int dims, int *grid)
{
    factor(ranks, dims, ranks, grid);
}

Slice slicing_slice(int64_t count, int parts, int part, int64_t chunk_size)
{
    if (chunk_size == 0) {
        const int64_t first = part * (count / parts) + MIN(part, count % parts);
        const int64_t length = count / parts + (part < count % parts);
        return (Slice){first, first + length - 1, MAX(length, 1), MAX(length, 1)};
    }
    const int64_t length = MIN(chunk_size, MAX(count, 1));
    const int64_t first = part * length;
    const int64_t period = parts * length;
    if (first >= count)
        return (Slice){0, -1, 1, 1};
    const int64_t last_start = first + (count - 1 - first) / period * period;
    return (Slice){first, MIN(last_start + length, count) - 1, length, period};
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
