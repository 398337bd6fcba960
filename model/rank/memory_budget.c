#include "model/rank/memory_budget.h"

#include "model/eval/frame.h"

#include <unistd.h>

/* The initial image, the sequential reference and the assembled result. */
enum { OTHER_COPIES = 3 };

MemoryBudget memory_budget_for(const Instance *instance)
{
    const size_t limit = memory_of_machine() / 16 * 15; /* the rest is for the system */
    const bool can_exceed = instance->frame_size > limit / (size_t)(instance->ranks + OTHER_COPIES);
    return (MemoryBudget){.instance = instance, .limit = can_exceed ? limit : 0};
}

size_t memory_in_use(void)
{
    g_autofree char *pages = NULL;
    if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL))
        return 0;
    char *at = pages + strcspn(pages, " ");
    const guint64 resident = g_ascii_strtoull(at, &at, 10);
    const guint64 shared = g_ascii_strtoull(at, NULL, 10);
    return (resident - shared) * (size_t)sysconf(_SC_PAGESIZE);
}

size_t memory_gained_since(size_t in_use)
{
    const size_t now = memory_in_use();
    return now > in_use ? now - in_use : 0;
}

#define TOO_LARGE \
    "with each rank's copy of what it writes or receives here, the run needs more than this machine's memory"

bool memory_budget_allows(const MemoryBudget *budget, double bytes, const Phase *phase, Fault *fault)
{
    return bytes <= (double)budget->limit ||
           fault_set(fault, FAULT_LIMIT, phase_span(phase),
                     budget->instance->has_values == NULL ? TOO_LARGE "; --no-values needs none for most arrays"
                                                          : TOO_LARGE);
}
