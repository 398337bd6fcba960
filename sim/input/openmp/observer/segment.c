#include "sim/input/openmp/observer/segment.h"

#include "sim/input/openmp/observer/flags.h"
#include "sim/input/openmp/observer/history.h"
#include "sim/input/openmp/observer/serial.h"
#include "sim/input/openmp/observer/turns.h"

/* A segment closes at this many blocks, which bounds the shadow at 75 MB at most. */
enum { MAX_MARKS = 1 << 16, BYTES_PER_OPERATION = 8 };

Counters counters = {.blocks_left = BLOCKS_PER_TURN};

uint64_t segment_clock(void)
{
    static Counters collected = {.blocks_left = BLOCKS_PER_TURN};
    Thread *thread = observer.running;
    const uint64_t blocks = (uint64_t)(collected.blocks_left - counters.blocks_left);
    thread->clock += counters.reads - collected.reads + counters.writes - collected.writes + blocks;
    thread->work.blocks += (double)blocks;
    thread->work.loads += (double)(counters.reads - collected.reads);
    thread->work.stores += (double)(counters.writes - collected.writes);
    if (counters.blocks_left <= 0)
        counters.blocks_left = BLOCKS_PER_TURN;
    collected = counters;
    return thread->clock;
}

static void count_memory(StreamWork *work)
{
    enum { LINE_BYTES = 64 };
    const GPtrArray *all = shadow_marks();
    uint64_t lines = 0;
    uint64_t bytes = 0;
    for (guint i = 0; i < all->len; i++) {
        const Marks *marks = all->pdata[i];
        for (int line = 0; line < BLOCK_WORDS; line++) {
            const uint64_t touched = marks->read.word[line] | marks->written.word[line];
            lines += touched != 0;
            bytes += touched == UINT64_MAX ? LINE_BYTES : touched != 0 ? (uint64_t)__builtin_popcountll(touched) : 0;
        }
    }
    work->bytes += (double)bytes;
    work->line_bytes += (double)(lines * LINE_BYTES);
}

static Stamp close_segment(bool is_last)
{
    Thread *thread = observer.running;
    segment_clock();
    count_memory(&thread->work);
    if (observer.compares) {
        thread->clock++; /* No two segments end at one moment. */
        history_fold(is_last);
    } else if (!observer.is_parallel) {
        serial_fold();
    }
    shadow_clear();
    observer.segments++;
    thread->segment_start = thread->clock;
    return (Stamp){thread->rank, thread->clock};
}

Stamp segment_close(void)
{
    return close_segment(false);
}

void segment_close_last(void)
{
    close_segment(true);
}

void segment_expire(void)
{
    IN_OBSERVER;
    segment_clock();
    turns_yield();
}

static void access_in_block(uintptr_t address, size_t size, bool is_write, uintptr_t code)
{
    const bool is_watched = observer.compares && flags_watch(block_base(address));
    if (is_watched && flags_access(address, size, is_write, code))
        return;
    if (shadow_marks()->len >= MAX_MARKS)
        segment_close();
    Marks *marks = shadow_mark(address, size, is_write, false, code);
    if (!is_watched)
        *shadow_slot(address) = (ShadowSlot){block_base(address), marks};
}

void segment_access(uintptr_t address, size_t size, bool is_write, uintptr_t code)
{
    IN_OBSERVER;
    if (!was_in_program)
        return;
    for (size_t part = 0; size > 0; address += part, size -= part) {
        part = MIN(size, BLOCK_BYTES - address % BLOCK_BYTES);
        access_in_block(address, part, is_write, code);
    }
}

void segment_access_range(const void *start, size_t size, bool is_write, uintptr_t code)
{
    if (!is_in_program)
        return;
    *(is_write ? &counters.writes : &counters.reads) += (size + BYTES_PER_OPERATION - 1) / BYTES_PER_OPERATION;
    segment_access((uintptr_t)start, size, is_write, code);
}

void segment_claim(uintptr_t start, uintptr_t end, uintptr_t code)
{
    segment_close();
    const StreamWork before = observer.running->work;
    for (uintptr_t next = 0; start < end; start = next) {
        next = MIN(end, block_base(start) + BLOCK_BYTES);
        shadow_mark(start, next - start, true, false, code);
        if (next == end || shadow_marks()->len >= MAX_MARKS)
            segment_close();
    }
    observer.running->work = before;
}
