/* Loops that gcc doesn't deal out inline, and sections. Chunks go round-robin, so a member can work out its own. */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/entries/team.h"

#include <stdlib.h>
#include <string.h>

typedef unsigned long long Wide;

enum { KIND_MASK = 0xff };

/* From OMP_SCHEDULE, as "guided,4". libgomp's own default is dynamic, which would scatter every array. */
LoopDeal *loop_runtime_deal(void)
{
    static LoopDeal deal;
    if (deal.kind != DEAL_RUNTIME)
        return &deal;
    const char *text = g_getenv("OMP_SCHEDULE") ?: "";
    const char *comma = strchr(text, ',');
    deal.kind = strcasestr(text, "dynamic") != NULL  ? DEAL_DYNAMIC
                : strcasestr(text, "guided") != NULL ? DEAL_GUIDED
                                                     : DEAL_STATIC;
    deal.chunk = comma != NULL ? g_ascii_strtoull(comma + 1, NULL, 10) : 0;
    return &deal;
}

void loop_enter(Membership *member, LoopDeal loop)
{
    if (loop.kind == DEAL_RUNTIME) {
        loop.kind = loop_runtime_deal()->kind;
        loop.chunk = loop_runtime_deal()->chunk;
    }
    if (loop.kind == DEAL_DYNAMIC || loop.kind == DEAL_GUIDED)
        loop.chunk = MAX(loop.chunk, 1);
    loop.chunk = MIN(loop.chunk, loop.count);
    team_enter_workshare(member);
    member->loop = loop;
    const int turn = loop.kind == DEAL_DYNAMIC || loop.kind == DEAL_GUIDED ? team_count_free_deal(member) : 0;
    member->seat = (member->number + member->team->size - turn) % member->team->size;
    member->chunks = member->undealt = member->begin = member->end = 0;
}

static LoopDeal wide_loop(bool is_upward, Wide first, Wide end, Wide step, long kind, Wide chunk)
{
    const bool is_empty = is_upward ? first >= end : first <= end;
    return (LoopDeal){.first = first,
                      .step = step,
                      .end = end,
                      .count = is_empty    ? 0
                               : is_upward ? (end - first - 1) / step + 1
                                           : (first - end - 1) / -step + 1,
                      .kind = (DealKind)(kind & KIND_MASK),
                      .chunk = chunk};
}

static LoopDeal signed_loop(long first, long end, long step, long kind, long chunk)
{
    const Wide bias = (Wide)1 << 63;
    LoopDeal loop = wide_loop(step > 0, (Wide)first + bias, (Wide)end + bias, (Wide)step, kind, (Wide)MAX(chunk, 0));
    loop.first -= bias;
    loop.end -= bias;
    return loop;
}

/* The size of the chunk that is dealt next, to whichever member. */
static uint64_t next_size(const Membership *member)
{
    const LoopDeal *loop = &member->loop;
    const uint64_t members = (uint64_t)member->team->size;
    const uint64_t rest = loop->count - member->undealt;
    if (loop->chunk == 0)
        return MIN(rest, loop->count / members + (member->chunks < loop->count % members));
    return MIN(rest,
               loop->kind == DEAL_GUIDED ? MAX(loop->chunk, rest / members + (rest % members != 0)) : loop->chunk);
}

static bool take_chunk(uint64_t *first, uint64_t *end, uintptr_t code)
{
    Membership *member = team_membership();
    const LoopDeal *loop = &member->loop;
    if (loop->is_ordered)
        order_finish_chunk(member, code);
    const uint64_t others = (uint64_t)(member->chunks == 0 ? member->seat : member->team->size - 1);
    if (loop->chunk != 0 && loop->kind != DEAL_GUIDED) {
        member->undealt += MIN(others * loop->chunk, loop->count - member->undealt);
    } else {
        for (uint64_t i = 0; i < others; i++, member->chunks++)
            member->undealt += next_size(member);
    }
    member->begin = member->undealt;
    member->end = member->undealt += next_size(member);
    member->chunks++;
    if (member->begin == member->end)
        return false;
    *first = loop->first + member->begin * loop->step;
    *end = member->end == loop->count ? loop->end : loop->first + member->end * loop->step;
    return true;
}

typedef struct {
    bool is_ordered;
    const uint64_t *counts; /* of a nest with `ordered(n)` */
    unsigned depth;
    const uintptr_t *reductions;
    void **memory; /* holds the size that is wanted */
} LoopExtras;

static bool start(LoopDeal loop, LoopExtras extras, void *first, void *end, uintptr_t code)
{
    if (extras.reductions != NULL)
        observer_give_up(code, "regsim's OpenMP runtime lacks reduction(task, ...) on a loop or sections");
    Membership *member = team_membership();
    loop.is_ordered = extras.is_ordered;
    loop_enter(member, loop);
    Workshare *workshare = member->workshare;
    if (extras.memory != NULL && workshare->memory == NULL)
        workshare->memory = calloc(1, (size_t)*extras.memory);
    if (extras.memory != NULL)
        *extras.memory = workshare->memory;
    if (extras.counts != NULL && workshare->counts == NULL) {
        IN_OBSERVER;
        workshare->counts =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint64_t)), extras.counts, extras.depth);
        workshare->finished = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    }
    return first == NULL || take_chunk(first, end, code);
}

ENTRY(bool, GOMP_loop_static_next, void *first, void *end)
{
    return take_chunk(first, end, CALLER);
}

/* A schedule's entry points, for signed and for unsigned indices. CHUNK adds the chunk to a list of parameters. */
#define SCHEDULE(name, kind, ordered, CHUNK, chunk_size)                                                               \
    ENTRY(bool, GOMP_loop_##name##_start, long first, long end, long step, CHUNK(long) void *from, void *to)           \
    {                                                                                                                  \
        return start(signed_loop(first, end, step, kind, chunk_size), (LoopExtras){.is_ordered = ordered}, from, to,   \
                     CALLER);                                                                                          \
    }                                                                                                                  \
    ENTRY(bool, GOMP_loop_ull_##name##_start, bool is_upward, Wide first, Wide end, Wide step, CHUNK(Wide) void *from, \
          void *to)                                                                                                    \
    {                                                                                                                  \
        return start(wide_loop(is_upward, first, end, step, kind, chunk_size), (LoopExtras){.is_ordered = ordered},    \
                     from, to, CALLER);                                                                                \
    }                                                                                                                  \
    ENTRY_ALIAS(GOMP_loop_ull_##name##_next, GOMP_loop_static_next)

#define COMBINED(name, kind, CHUNK, chunk_size)                                                                     \
    ENTRY(void, GOMP_parallel_loop_##name, void (*body)(void *), void *data, unsigned wanted, long first, long end, \
          long step, CHUNK(long) G_GNUC_UNUSED unsigned flags)                                                      \
    {                                                                                                               \
        const LoopDeal loop = signed_loop(first, end, step, kind, chunk_size);                                      \
        team_run(body, data, wanted, &loop, NULL);                                                                  \
    }                                                                                                               \
    SCHEDULE(name, kind, false, CHUNK, chunk_size)

#define ORDERED(name, kind, CHUNK, chunk_size)                                                                     \
    ENTRY(bool, GOMP_loop_doacross_##name##_start, unsigned depth, const uint64_t *counts, CHUNK(Wide) void *from, \
          void *to)                                                                                                \
    {                                                                                                              \
        return start(wide_loop(true, 0, counts[0], 1, kind, chunk_size),                                           \
                     (LoopExtras){.counts = counts, .depth = depth}, from, to, CALLER);                            \
    }                                                                                                              \
    ENTRY_ALIAS(GOMP_loop_ull_doacross_##name##_start, GOMP_loop_doacross_##name##_start);                         \
    ENTRY_ALIAS(GOMP_loop_ordered_##name##_next, GOMP_loop_static_next);                                           \
    SCHEDULE(ordered_##name, kind, true, CHUNK, chunk_size)

#define WITH_CHUNK(type) type chunk,
#define NO_CHUNK(type)
#define UNORDERED(name, ...)                                     \
    ENTRY_ALIAS(GOMP_loop_##name##_next, GOMP_loop_static_next); \
    COMBINED(name, __VA_ARGS__)

COMBINED(static, DEAL_STATIC, WITH_CHUNK, chunk);
UNORDERED(dynamic, DEAL_DYNAMIC, WITH_CHUNK, chunk);
UNORDERED(guided, DEAL_GUIDED, WITH_CHUNK, chunk);
UNORDERED(runtime, DEAL_RUNTIME, NO_CHUNK, 0);
UNORDERED(nonmonotonic_dynamic, DEAL_DYNAMIC, WITH_CHUNK, chunk);
UNORDERED(nonmonotonic_guided, DEAL_GUIDED, WITH_CHUNK, chunk);
UNORDERED(nonmonotonic_runtime, DEAL_RUNTIME, NO_CHUNK, 0);
UNORDERED(maybe_nonmonotonic_runtime, DEAL_RUNTIME, NO_CHUNK, 0);
ORDERED(static, DEAL_STATIC, WITH_CHUNK, chunk);
ORDERED(dynamic, DEAL_DYNAMIC, WITH_CHUNK, chunk);
ORDERED(guided, DEAL_GUIDED, WITH_CHUNK, chunk);
ORDERED(runtime, DEAL_RUNTIME, NO_CHUNK, 0);

/* gcc uses these for scans and for `lastprivate(conditional: ...)`. */
#define WITH_MEMORY(name, ordered)                                                                              \
    ENTRY(bool, GOMP_loop_##name, long first, long end, long step, long kind, long chunk, void *from, void *to, \
          const uintptr_t *reductions, void **memory)                                                           \
    {                                                                                                           \
        return start(signed_loop(first, end, step, kind, chunk),                                                \
                     (LoopExtras){.is_ordered = ordered, .reductions = reductions, .memory = memory}, from, to, \
                     CALLER);                                                                                   \
    }                                                                                                           \
    ENTRY(bool, GOMP_loop_ull_##name, bool is_upward, Wide first, Wide end, Wide step, long kind, Wide chunk,   \
          void *from, void *to, const uintptr_t *reductions, void **memory)                                     \
    {                                                                                                           \
        return start(wide_loop(is_upward, first, end, step, kind, chunk),                                       \
                     (LoopExtras){.is_ordered = ordered, .reductions = reductions, .memory = memory}, from, to, \
                     CALLER);                                                                                   \
    }

WITH_MEMORY(start, false)
WITH_MEMORY(ordered_start, true)

ENTRY(void, GOMP_loop_end_nowait, void)
{
    team_leave_workshare(team_membership());
}
ENTRY_ALIAS(GOMP_sections_end_nowait, GOMP_loop_end_nowait);

ENTRY(bool, GOMP_loop_end, void)
{
    team_barrier(CALLER);
    team_leave_workshare(team_membership());
    return false;
}
ENTRY_ALIAS(GOMP_loop_end_cancel, GOMP_loop_end);
ENTRY_ALIAS(GOMP_sections_end, GOMP_loop_end);
ENTRY_ALIAS(GOMP_sections_end_cancel, GOMP_loop_end);

static LoopDeal sections(unsigned count)
{
    return wide_loop(true, 1, (Wide)count + 1, 1, DEAL_DYNAMIC, 1);
}

ENTRY(unsigned, GOMP_sections_next, void)
{
    uint64_t section = 0;
    take_chunk(&section, &(uint64_t){0}, CALLER);
    return (unsigned)section;
}

ENTRY(unsigned, GOMP_sections2_start, unsigned count, const uintptr_t *reductions, void **memory)
{
    uint64_t section = 0;
    start(sections(count), (LoopExtras){.reductions = reductions, .memory = memory}, &section, &(uint64_t){0}, CALLER);
    return (unsigned)section;
}

ENTRY(unsigned, GOMP_sections_start, unsigned count)
{
    return GOMP_sections2_start(count, NULL, NULL);
}

ENTRY(void, GOMP_parallel_sections, void (*body)(void *), void *data, unsigned wanted, unsigned count,
      G_GNUC_UNUSED unsigned flags)
{
    const LoopDeal loop = sections(count);
    team_run(body, data, wanted, &loop, NULL);
}
