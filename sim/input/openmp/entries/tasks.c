/* Tasks, `target` and `teams` run at once, on the thread that comes to them. That gives the result, but no verdict. */
#include "sim/input/openmp/entries/entry.h"
#include "sim/input/openmp/entries/team.h"
#include "sim/input/openmp/observer/findings.h"

#include <stdlib.h>
#include <string.h>

/* gcc's description of a construct's task reductions is an array of words, with these places. */
enum {
    REDUCED_COUNT,
    REDUCED_BYTES,
    REDUCED_COPIES,
    REDUCED_NEXT = 4,
    REDUCED_END = 6,
    REDUCED_FIRST,
    WORDS_PER_VARIABLE = 3
};
enum { LOOP_IS_UPWARD = 1 << 8, LOOP_HAS_REDUCTIONS = 1 << 12, TASK_IS_DETACHED = 1 << 13, MAP_FIRSTPRIVATE = 12 };

static void note_unjudged(bool *is_noted, const char *what)
{
    IN_OBSERVER;
    if (!*is_noted)
        findings_note(true, "%s run at once on the thread that comes to them, so their races are not judged", what);
    *is_noted = true;
}

typedef struct {
    void (*body)(void *);
    void *data;
    void (*copy)(void *to, void *from); /* or NULL */
    size_t size, alignment;
} Task;

/* A `taskloop` has its bounds in its first two words. */
static void run_task(Task task, const uint64_t *bounds)
{
    static bool is_noted;
    note_unjudged(&is_noted, "tasks");
    void *own = task.copy != NULL ? aligned_alloc(task.alignment, task.size) : task.data;
    if (task.copy != NULL)
        task.copy(own, task.data);
    if (bounds != NULL)
        memcpy(own, bounds, 2 * sizeof *bounds);
    task.body(own);
    if (task.copy != NULL)
        free(own);
}

ENTRY(void, GOMP_task, void (*body)(void *), void *data, void (*copy)(void *, void *), size_t size, size_t alignment,
      G_GNUC_UNUSED bool may_wait, unsigned flags)
{
    if ((flags & TASK_IS_DETACHED) != 0)
        observer_give_up(CALLER, "regsim's OpenMP runtime lacks tasks with `detach`");
    run_task((Task){body, data, copy, size, alignment}, NULL);
}

ENTRY(void, GOMP_taskwait, void)
{
}
ENTRY_ALIAS(GOMP_taskwait_depend, GOMP_taskwait);
ENTRY_ALIAS(GOMP_taskwait_depend_nowait, GOMP_taskwait);
ENTRY_ALIAS(GOMP_taskyield, GOMP_taskwait);
ENTRY_ALIAS(GOMP_target_data_ext, GOMP_taskwait);
ENTRY_ALIAS(GOMP_target_end_data, GOMP_taskwait);
ENTRY_ALIAS(GOMP_target_update_ext, GOMP_taskwait);
ENTRY_ALIAS(GOMP_target_enter_exit_data, GOMP_taskwait);

static void make_copies(uintptr_t *reductions, int members)
{
    for (uintptr_t *each = reductions; each != NULL; each = (uintptr_t *)each[REDUCED_NEXT]) {
        const size_t bytes = each[REDUCED_BYTES] * (size_t)members;
        each[REDUCED_COPIES] = (uintptr_t)memset(aligned_alloc(each[REDUCED_COPIES], bytes), 0, bytes);
        each[REDUCED_END] = each[REDUCED_COPIES] + bytes;
    }
}

ENTRY(void, GOMP_taskgroup_start, void)
{
    IN_OBSERVER;
    team_membership()->task_groups = g_slist_prepend(team_membership()->task_groups, NULL);
}

ENTRY(void, GOMP_taskgroup_end, void)
{
    IN_OBSERVER;
    GSList **groups = &team_membership()->task_groups;
    *groups = g_slist_delete_link(*groups, *groups);
}

ENTRY(void, GOMP_taskgroup_reduction_register, uintptr_t *reductions)
{
    make_copies(reductions, team_membership()->team->size);
    team_membership()->task_groups->data = reductions;
}

ENTRY(void, GOMP_taskgroup_reduction_unregister, uintptr_t *reductions)
{
    for (uintptr_t *each = reductions; each != NULL; each = (uintptr_t *)each[REDUCED_NEXT])
        free((void *)each[REDUCED_COPIES]);
}

ENTRY(unsigned, GOMP_parallel_reductions, void (*body)(void *), uintptr_t **data, unsigned wanted)
{
    make_copies(*data, observer.ranks);
    return (unsigned)team_run(body, data, wanted, NULL, *data);
}

/* `address` is of a reduced variable, or of some member's copy of it. */
static bool find_copy(const uintptr_t *reductions, uintptr_t *address, uintptr_t *original)
{
    for (const uintptr_t *each = reductions; each != NULL; each = (const uintptr_t *)each[REDUCED_NEXT]) {
        const bool is_copy = *address >= each[REDUCED_COPIES] && *address < each[REDUCED_END];
        for (size_t i = 0; i < each[REDUCED_COUNT]; i++) {
            const uintptr_t *variable = &each[REDUCED_FIRST + WORDS_PER_VARIABLE * i];
            if (is_copy ? (*address - each[REDUCED_COPIES]) % each[REDUCED_BYTES] != variable[1]
                        : *address != variable[0])
                continue;
            *original = variable[0];
            *address = each[REDUCED_COPIES] + (size_t)team_membership()->number * each[REDUCED_BYTES] + variable[1];
            return true;
        }
    }
    return false;
}

ENTRY(void, GOMP_task_reduction_remap, size_t count, size_t originals_wanted, uintptr_t *addresses)
{
    for (size_t i = 0; i < count; i++) {
        uintptr_t original = 0;
        const GSList *group = team_membership()->task_groups;
        while (group != NULL && !find_copy(group->data, &addresses[i], &original))
            group = group->next;
        if (group == NULL && !find_copy(team_membership()->team->reductions, &addresses[i], &original))
            observer_give_up(CALLER, "no construct around this task has a reduction for its in_reduction clause");
        if (i < originals_wanted)
            addresses[count + i] = original;
    }
}

#define TASKLOOP(name, Index, is_upward)                                                                       \
    ENTRY(void, name, void (*body)(void *), uintptr_t **data, void (*copy)(void *, void *), size_t size,       \
          size_t alignment, unsigned flags, G_GNUC_UNUSED unsigned long tasks, G_GNUC_UNUSED int priority,     \
          Index first, Index end, G_GNUC_UNUSED Index step)                                                    \
    {                                                                                                          \
        GOMP_taskgroup_start();                                                                                \
        if ((flags & LOOP_HAS_REDUCTIONS) != 0)                                                                \
            GOMP_taskgroup_reduction_register(data[2]);                                                        \
        if ((is_upward) ? first < end : first > end)                                                           \
            run_task((Task){body, data, copy, size, alignment}, (uint64_t[]){(uint64_t)first, (uint64_t)end}); \
        GOMP_taskgroup_end();                                                                                  \
    }

TASKLOOP(GOMP_taskloop, long, step > 0)
TASKLOOP(GOMP_taskloop_ull, unsigned long long, (flags & LOOP_IS_UPWARD) != 0)

ENTRY(void, GOMP_target_ext, G_GNUC_UNUSED int device, void (*body)(void *), size_t count, void **addresses,
      const size_t *sizes, const unsigned short *kinds)
{
    static bool is_noted;
    note_unjudged(&is_noted, "`target` regions");
    for (size_t i = 0; i < count; i++)
        if ((kinds[i] & 0xff) == MAP_FIRSTPRIVATE)
            addresses[i] = memcpy(aligned_alloc((size_t)1 << (kinds[i] >> 8), sizes[i]), addresses[i], sizes[i]);
    body(addresses);
    for (size_t i = 0; i < count; i++)
        if ((kinds[i] & 0xff) == MAP_FIRSTPRIVATE)
            free(addresses[i]);
}

/* Whether to run the body once more. */
ENTRY(bool, GOMP_teams4, G_GNUC_UNUSED unsigned fewest, G_GNUC_UNUSED unsigned most, G_GNUC_UNUSED unsigned threads,
      bool is_first)
{
    return is_first;
}
ENTRY_ALIAS(GOMP_teams, GOMP_taskwait);

ENTRY(void, GOMP_teams_reg, void (*body)(void *), void *data)
{
    static bool is_noted;
    note_unjudged(&is_noted, "`teams` regions");
    body(data);
}
