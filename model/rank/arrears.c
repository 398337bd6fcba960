/*
 * A serial statement such as `long at = k * NB` takes every rank a nanosecond, which would keep bystanders from leaping
 * over it. So once a run is long, each such statement runs up arrears, and takes the time for many trips at once. All
 * ranks put off the same work to the same place, so their clocks keep their distances, and the sums come out the same.
 */
#include "model/rank/rank.h"

#include <math.h>

/* Until all ranks together have gone through this many phases, there is little to gain. */
enum { PROMPT_PHASES = 1 << 18 };

/* A tenth of a microsecond, on the default core. */
enum { MOST_IN_ARREARS = 1000 };

static bool may_wait(const Rank *rank, const WorkRecord *owed)
{
    return rank->execution->itinerary != NULL && fmax(owed->flops, owed->operations) < MOST_IN_ARREARS &&
           rank->course.position * (guint64)rank->execution->instance->ranks > PROMPT_PHASES;
}

static void settle(const Rank *rank, const Phase *phase, Portion portion)
{
    const WorkRecord owed = rank->arrears[phase->id];
    rank->arrears[phase->id] = (WorkRecord){0};
    if (owed.flops > 0 || cost_takes_time(rank->host->cost, &owed))
        attendee_note_everyone(rank->attendee);
    rank_spend(rank, phase, portion, &owed);
}

void arrears_charge(const Rank *rank, const Phase *phase, Portion portion, const Outcome *outcome)
{
    WorkRecord *owed = &rank->arrears[phase->id];
    owed->flops += outcome->flops;
    owed->operations += outcome->operations;
    if (!may_wait(rank, owed))
        settle(rank, phase, portion);
}

void arrears_settle_all(const Rank *rank)
{
    const Scenario *scenario = rank->execution->instance->scenario;
    for (guint id = 0; id < scenario->phases->len; id++)
        settle(rank, scenario_phase(scenario, id), (Portion){NULL, 0});
}
