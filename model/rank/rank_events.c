/* What a rank says of its own work. */
#include "model/rank/rank.h"

static const Phase *phase_begun(const Event *event)
{
    return event->kind == EVENT_PHASE_BEGIN || event->kind == EVENT_WORK ? event->work.phase
           : event->kind == EVENT_CONSTRUCT_BEGIN                        ? event->construct.phase
                                                                         : NULL;
}

void rank_announce(const Rank *rank, Event event)
{
    const Phase *phase = phase_begun(&event);
    event.site = phase != NULL ? listing_site(rank->execution->instance->listing, phase->id) : NULL;
    event.rank = step_rank(rank->step);
    attendee_note_event(rank->attendee, &event);
    events_announce(rank->execution->events, &event);
}

void rank_announce_region(const Rank *rank, EventKind kind, const Variable *variable, const RegionTable *table)
{
    const Region *region = region_table_at(table, step_rank(rank->step));
    rank_announce(rank,
                  (Event){kind, .region = {.array = variable->id, .boxes = region->boxes, .count = region->count}});
}

void rank_announce_work_end(const Rank *rank, WorkEvent work)
{
    work.inputs = work.phase != NULL ? analyzer_digest_inputs(rank->execution->analyzer, work.phase, rank->frame) : 0;
    work.fault = rank_has_fault(rank) ? &rank->fault : NULL;
    rank_announce(rank, (Event){EVENT_WORK_END, .work = work});
}

/* These come by the million, and clearing a whole event would take longer than hearing it. */
static void announce_traced(const Rank *rank, EventKind kind, Event *event)
{
    event->kind = kind;
    event->rank = step_rank(rank->step);
    event->site = NULL;
    events_announce(rank->execution->events, event);
}

static void on_accesses(void *rank, const ElementAccess *accesses, size_t count)
{
    Event event;
    event.access = (AccessEvent){accesses, count};
    announce_traced(rank, EVENT_ACCESS, &event);
}

static void on_iteration(void *rank, const Stmt *loop, const int64_t *indices)
{
    Event event;
    event.iteration = (IterationEvent){loop, indices};
    announce_traced(rank, EVENT_ITERATION, &event);
}

static void on_print(void *rank, const char *line)
{
    rank_announce(rank, (Event){EVENT_PRINT, .text = line});
}

Observer rank_observer(Rank *rank, const bool *traced, bool exact)
{
    const bool checked = rank->execution->options.traces;
    return (Observer){.traced = checked ? traced : NULL,
                      .accesses = on_accesses,
                      .iteration = on_iteration,
                      .can_wait = true,
                      .terms = NULL,
                      .print = on_print,
                      .data = rank,
                      .locates = checked && !exact};
}

void rank_count_flops(const Rank *rank, const Phase *phase, double flops)
{
    if (!phase_is_replicated(phase) || step_rank(rank->step) == 0)
        rank->execution->flops += flops;
}

void rank_spend(const Rank *rank, const Phase *phase, Portion portion, const WorkRecord *work)
{
    if (portion.count > 0 || work->flops > 0 || cost_takes_time(rank->host->cost, work))
        rank_announce(rank, (Event){EVENT_WORK, .work = {.phase = phase, .portion = portion}});
    cost_spend_work(rank->host->cost, step_rank(rank->step), work);
}
