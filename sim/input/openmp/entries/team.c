/* Parallel regions, barriers and `single`. */
#include "sim/input/openmp/entries/team.h"

#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/observer/blind_spots.h"
#include "sim/input/openmp/observer/findings.h"
#include "sim/input/openmp/observer/sites.h"
#include "sim/input/openmp/observer/stacks.h"
#include "sim/input/openmp/observer/stretch.h"
#include "sim/input/openmp/observer/turns.h"

typedef struct {
    ThreadTeam team;
    Membership *outer;
    void (*body)(void *);
    void *data;
    const LoopDeal *loop;
} ParallelRegion;

Membership *team_membership(void)
{
    static ThreadTeam alone = {.size = 1};
    static Membership initial = {.team = &alone};
    return observer.running->membership != NULL ? observer.running->membership : &initial;
}

static void take_part(void *data)
{
    ParallelRegion *region = data;
    Thread *thread = observer.running;
    Membership *before = thread->membership;
    Membership member = {.team = &region->team,
                         .outer = region->outer,
                         .number = region->team.is_of_all_ranks ? thread->rank : 0,
                         .level = region->outer->level + 1};
    thread->membership = &member;
    blind_spots_add((uintptr_t)region->body);
    if (region->loop != NULL)
        loop_enter(&member, *region->loop);
    {
        IN_PROGRAM;
        region->body(region->data);
    }
    team_leave_workshare(&member);
    thread->membership = before;
}

static void note_size(uintptr_t code, unsigned wanted)
{
    static GHashTable *noted;
    if (noted == NULL)
        noted = g_hash_table_new(NULL, NULL);
    if (observer.ranks == 1 || !g_hash_table_add(noted, GSIZE_TO_POINTER(code)))
        return;
    const CodeLine line = sites_line_of(code);
    if (observer.is_parallel || wanted == 1)
        findings_note(false, "the region at %s:%d %s, so races within it are not seen", line.file ?: "?", line.line,
                      observer.is_parallel ? "is nested, and has one thread"
                                           : "asks for one thread, and is serial code");
    else
        findings_note(false, "a region has a thread for each rank, whatever num_threads asks for");
}

int team_run(void (*body)(void *), void *data, unsigned wanted, const LoopDeal *loop, uintptr_t *reductions)
{
    IN_OBSERVER;
    /* gcc asks for one thread where an `if` clause is false. */
    const bool is_of_all_ranks = !observer.is_parallel && (wanted != 1 || observer.ranks == 1);
    ParallelRegion region = {.team = {.size = is_of_all_ranks ? observer.ranks : 1,
                                      .is_of_all_ranks = is_of_all_ranks,
                                      .reductions = reductions},
                             .outer = team_membership(),
                             .body = body,
                             .data = data,
                             .loop = loop};
    if (!is_of_all_ranks || (wanted != 0 && wanted != (unsigned)observer.ranks))
        note_size((uintptr_t)body, wanted);
    if (is_of_all_ranks) {
        stretch_begin_region((uintptr_t)body, data);
        turns_run_team(take_part, &region);
    } else {
        take_part(&region);
    }
    g_clear_pointer(&region.team.workshares, g_hash_table_unref);
    return region.team.size;
}

ENTRY(void, GOMP_parallel, void (*body)(void *), void *data, unsigned wanted, G_GNUC_UNUSED unsigned flags)
{
    team_run(body, data, wanted, NULL, NULL);
}

void team_barrier(uintptr_t code)
{
    IN_OBSERVER;
    if (team_membership()->team->is_of_all_ranks)
        turns_barrier(code);
}

ENTRY(void, GOMP_barrier, void)
{
    team_barrier(CALLER);
}

/* Cancellation is off, as it is by default. */
ENTRY(bool, GOMP_barrier_cancel, void)
{
    team_barrier(CALLER);
    return false;
}

ENTRY(bool, GOMP_cancel, void)
{
    return false;
}
ENTRY_ALIAS(GOMP_cancellation_point, GOMP_cancel);

static void workshare_free(gpointer data)
{
    Workshare *workshare = data;
    g_clear_pointer(&workshare->counts, g_array_unref);
    g_clear_pointer(&workshare->finished, g_hash_table_unref);
    if (workshare->memory != NULL) {
        IN_PROGRAM;
        free(workshare->memory);
    }
    g_free(workshare);
}

Workshare *team_enter_workshare(Membership *member)
{
    IN_OBSERVER;
    ThreadTeam *team = member->team;
    team_leave_workshare(member);
    if (team->workshares == NULL)
        team->workshares = g_hash_table_new_full(NULL, NULL, NULL, workshare_free);
    gpointer number = GSIZE_TO_POINTER(++member->workshares);
    if (!g_hash_table_contains(team->workshares, number))
        g_hash_table_insert(team->workshares, number, g_memdup2(&(Workshare){.absent = team->size}, sizeof(Workshare)));
    return member->workshare = g_hash_table_lookup(team->workshares, number);
}

void team_leave_workshare(Membership *member)
{
    IN_OBSERVER;
    if (member->workshare != NULL && --member->workshare->absent == 0)
        g_hash_table_remove(member->team->workshares, GSIZE_TO_POINTER(member->workshares));
    member->workshare = NULL;
}

int team_count_free_deal(Membership *member)
{
    member->free_deals = member->stretch == observer.stretches ? member->free_deals : 0;
    member->stretch = observer.stretches;
    return member->free_deals++ % member->team->size;
}

static bool has_written_shared_data(void)
{
    const GPtrArray *all = shadow_marks();
    for (guint i = 0; i < all->len; i++) {
        const Marks *marks = all->pdata[i];
        const unsigned first = bits_next(&marks->written, 0, true);
        if (first < BLOCK_BYTES && stacks_owner(marks->block->base + first) == NULL)
            return true;
    }
    return observer.running->segment_start != observer.running->stretch_start;
}

/* Rank 0 does it, unless work has been shared out since the barrier. Any rank may, so then a race is more likely to
 * show on the last. */
static bool is_executor(void)
{
    Membership *member = team_membership();
    Workshare *workshare = team_enter_workshare(member);
    const int earlier = team_count_free_deal(member);
    if (workshare->executor == 0)
        workshare->executor = member->team->last_single = earlier > 0 && member->team->last_single > 0
                                                              ? member->team->last_single % member->team->size + 1
                                                          : has_written_shared_data() ? member->team->size
                                                                                      : 1;
    const bool is_own = workshare->executor == member->number + 1;
    team_leave_workshare(member);
    return is_own;
}

ENTRY(bool, GOMP_single_start, void)
{
    return is_executor();
}

ENTRY(void *, GOMP_single_copy_start, void)
{
    if (is_executor())
        return NULL;
    team_barrier(CALLER);
    return team_membership()->team->copied;
}

ENTRY(void, GOMP_single_copy_end, void *data)
{
    team_membership()->team->copied = data;
    team_barrier(CALLER);
}
