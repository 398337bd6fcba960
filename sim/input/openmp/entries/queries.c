/* OpenMP's routines that ask about the team or change a setting. Fortran's names end in "_", and take references. */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/entries/team.h"

#define QUERY(name, value)       \
    ENTRY(int, omp_##name, void) \
    {                            \
        return value;            \
    }                            \
    ENTRY_ALIAS(omp_##name##_, omp_##name)

/* The low half of Fortran's 8-byte integers comes first. */
#define QUERY_OF_LEVEL(name, value)                  \
    ENTRY(int, omp_##name, int level)                \
    {                                                \
        const Membership *member = member_at(level); \
        return member != NULL ? value : -1;          \
    }                                                \
    ENTRY(int, omp_##name##_, const int *level)      \
    {                                                \
        return omp_##name(*level);                   \
    }                                                \
    ENTRY_ALIAS(omp_##name##_8_, omp_##name##_)

#define IGNORED(name)                   \
    ENTRY_ALIAS(omp_##name, ignore);    \
    ENTRY_ALIAS(omp_##name##_, ignore); \
    ENTRY_ALIAS(omp_##name##_8_, ignore)

static int ignore(void)
{
    return 0;
}

static const Membership *member_at(int level)
{
    const Membership *member = team_membership();
    while (member != NULL && member->level != level)
        member = member->outer;
    return member;
}

QUERY(get_thread_num, team_membership()->number);
QUERY(get_num_threads, team_membership()->team->size);
QUERY(get_max_threads, observer.ranks);
QUERY(get_num_procs, observer.ranks);
QUERY(get_thread_limit, G_MAXINT);
QUERY(in_parallel, observer.compares);
QUERY(get_level, team_membership()->level);
QUERY(get_active_level, observer.compares);
QUERY(get_max_active_levels, 1);
QUERY(get_supported_active_levels, 1);
QUERY(get_num_teams, 1);
QUERY(get_max_teams, 1);
QUERY(is_initial_device, 1);
QUERY(get_place_num, -1);
QUERY_OF_LEVEL(get_ancestor_thread_num, member->number);
QUERY_OF_LEVEL(get_team_size, member->team->size);

/* There is one allocator. */
ENTRY(uintptr_t, omp_get_default_allocator, void)
{
    return 1;
}
ENTRY_ALIAS(omp_get_default_allocator_, omp_get_default_allocator);
ENTRY_ALIAS(omp_init_allocator, omp_get_default_allocator);
ENTRY_ALIAS(omp_init_allocator_, omp_get_default_allocator);

/* These answer 0, or no. */
IGNORED(get_dynamic);
IGNORED(get_nested);
IGNORED(get_cancellation);
IGNORED(get_proc_bind);
IGNORED(get_num_places);
IGNORED(get_place_num_procs);
IGNORED(get_place_proc_ids);
IGNORED(get_partition_num_places);
IGNORED(get_partition_place_nums);
IGNORED(get_team_num);
IGNORED(get_teams_thread_limit);
IGNORED(get_num_devices);
IGNORED(get_default_device);
IGNORED(get_initial_device);
IGNORED(get_device_num);
IGNORED(get_max_task_priority);
IGNORED(in_final);

/* The ranks decide the team. */
IGNORED(set_num_threads);
IGNORED(set_dynamic);
IGNORED(set_nested);
IGNORED(set_max_active_levels);
IGNORED(set_num_teams);
IGNORED(set_teams_thread_limit);
IGNORED(set_default_device);
IGNORED(set_default_allocator);
IGNORED(destroy_allocator);
IGNORED(pause_resource);
IGNORED(pause_resource_all);
IGNORED(display_env);
IGNORED(display_affinity);

ENTRY(void, omp_set_schedule, unsigned kind, int chunk)
{
    *loop_runtime_deal() =
        (LoopDeal){.kind = (DealKind)(kind & 0xff), .chunk = (kind & 0xff) != DEAL_AUTO ? (uint64_t)MAX(chunk, 0) : 0};
}

ENTRY(void, omp_set_schedule_, const unsigned *kind, const int *chunk)
{
    omp_set_schedule(*kind, *chunk);
}
ENTRY_ALIAS(omp_set_schedule_8_, omp_set_schedule_);

ENTRY(void, omp_get_schedule, unsigned *kind, int *chunk)
{
    *kind = loop_runtime_deal()->kind;
    *chunk = (int)loop_runtime_deal()->chunk;
}
ENTRY_ALIAS(omp_get_schedule_, omp_get_schedule);
