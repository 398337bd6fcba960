#include "sim/input/api/harness.h"

#include "include/step_api.h"
#include "model/step/api/supervisor.h"
#include "sim/input/api/declared_work.h"
#include "sim/input/api/loader.h"
#include "sim/input/api/sharing.h"
#include "sim/input/api/watch.h"
#include "sim/input/api/watchlist.h"

#include <time.h>

typedef struct {
    Watchlist *watchlist; /* NULL unless memory is watched */
    const Site *place;    /* of its last call; NULL before the first */
    guint followed;
    double resumed; /* processor seconds */
    DeclaredWork work;
    bool is_finalized;
} HostedRank;

/* The program's calls bring no pointer of ours. */
static struct {
    HarnessSetup setup;
    Supervisor supervisor;
    CallSites *sites;
    HostedRank *ranks;
    GArray *led; /* the values that the ranks follow */
    bool has_exit_in_construct;
} harness;

static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void announce(int rank, Event event)
{
    event.rank = rank;
    events_announce(harness.setup.events, &event);
}

const Site *harness_place(const char *call, const void *caller)
{
    return call_sites_find(harness.sites, call, caller);
}

static void warn_at(const Site *place, const char *message)
{
    const Source *source = harness.setup.listing->source;
    const Span span = place->span;
    g_autofree char *warning =
        g_strdup_printf("%s:%d: %s", source_file(source, span), source_line(source, span), message);
    if (!g_ptr_array_find_with_equal_func(harness.setup.warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(harness.setup.warnings, g_steal_pointer(&warning));
}

static void warn(const char *call, const void *caller, const char *message)
{
    warn_at(harness_place(call, caller), message);
}

static void refuse_at(const Site *place, const char *message)
{
    GError *failure = NULL;
    source_set_error(harness.setup.listing->source, place->span, message, &failure);
    harness.setup.stop(failure, harness.setup.data);
}

static void refuse(G_GNUC_UNUSED int rank, const char *call, const void *caller, const char *message)
{
    refuse_at(harness_place(call, caller), message);
}

static void enter(int rank, const char *call, const void *caller)
{
    HostedRank *own = &harness.ranks[rank];
    const double worked = harness.setup.times_work && own->place != NULL ? processor_seconds() - own->resumed : 0;
    if (own->is_finalized)
        refuse(rank, call, caller, "the runtime can't be started again after STEP_FINALIZE");
    own->place = harness_place(call, caller);
    own->work.timed_seconds += worked;
    if (worked > 0) {
        announce(rank, (Event){EVENT_WORK, .site = own->place});
        cost_spend_work(harness.supervisor.host->cost, rank, &(WorkRecord){.seconds = worked});
    }
    announce(rank, (Event){EVENT_PHASE_BEGIN, .site = own->place});
    if (own->watchlist != NULL)
        watchlist_pause(own->watchlist, harness.setup.events);
}

static void leave(int rank)
{
    HostedRank *own = &harness.ranks[rank];
    if (own->watchlist != NULL)
        watchlist_resume(own->watchlist);
    own->resumed = harness.setup.times_work ? processor_seconds() : 0;
}

static guint64 follow(int rank, guint64 value)
{
    if (harness.ranks[rank].followed == harness.led->len)
        g_array_append_val(harness.led, value);
    return g_array_index(harness.led, guint64, harness.ranks[rank].followed++);
}

static void finalized(int rank)
{
    harness.ranks[rank].is_finalized = true;
    announce(rank, (Event){EVENT_FINISH, .time = harness.supervisor.host->now()});
}

static void on_free(int rank, const void *start, size_t size)
{
    if (harness.ranks[rank].watchlist != NULL)
        watchlist_release(harness.ranks[rank].watchlist, start, size);
}

/* A commit is the first sign that the work is over, and comes before its results are sent. */
static void charge_memory(const Event *event)
{
    HostedRank *own = &harness.ranks[event->rank];
    CostModel *cost = harness.supervisor.host->cost;
    if (event->kind == EVENT_NEED || event->kind == EVENT_MAY_WRITE)
        declared_work_add(&own->work, harness.setup.listing, &event->region);
    if (event->kind != EVENT_COMMIT)
        return;
    const WorkRecord work = declared_work_take(&own->work, cost, event->rank);
    if (work.memory_bytes > 0) {
        announce(event->rank, (Event){EVENT_WORK, .site = own->place});
        cost_spend_work(cost, event->rank, &work);
    }
}

static void listen_to_runtime(const Event *event, G_GNUC_UNUSED void *data)
{
    const HostedRank *own = &harness.ranks[event->rank];
    if (event->kind == EVENT_ARRAY && !call_sites_add_array(harness.sites, &event->array, own->place))
        harness.setup.stop(g_error_new(REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT,
                                       "the program registers more than the limit of %d arrays", CALL_SITES_MAX_ARRAYS),
                           harness.setup.data);
    if (own->watchlist != NULL)
        watchlist_follow(own->watchlist, event);
    if (cost_charges_memory(harness.supervisor.host->cost))
        charge_memory(event);
}

bool harness_start(const HarnessSetup *setup, GError **error)
{
    harness.setup = *setup;
    harness.supervisor = (Supervisor){.planner = setup->planner,
                                      .events = setup->events,
                                      .enter = enter,
                                      .leave = leave,
                                      .follow = follow,
                                      .refuse = refuse,
                                      .warn = warn,
                                      .finalized = finalized};
    harness.sites = call_sites_new(setup->listing);
    harness.ranks = g_new0(HostedRank, (size_t)setup->planner->ranks);
    harness.led = g_array_new(FALSE, FALSE, sizeof(guint64));
    api_supervise(&harness.supervisor);
    events_listen_in_detail(setup->events, listen_to_runtime, NULL);
    if (!loader_load(setup->arguments[0], setup->planner->ranks, on_free, error))
        return false;
    harness.supervisor.program_communicates = sharing_includes_mpi(setup->arguments[0]);
    if (setup->planner->ranks > 1)
        sharing_warn(setup->arguments[0], setup->warnings);
    return true;
}

/* A rank that fails is reported for that, so there the construct is only worth a warning. */
static void report_exit_in_construct(int rank, RankExit ending)
{
    const bool is_placed = ending.caller != NULL;
    const Site *place = is_placed ? harness_place("exit", ending.caller) : harness.ranks[rank].place;
    g_autofree char *message =
        g_strdup_printf("rank %d exits inside a construct%s", rank, is_placed ? "" : ", some time after this call");
    if (ending.status == 0)
        refuse_at(place, message);
    else if (!harness.has_exit_in_construct)
        warn_at(place, message);
    harness.has_exit_in_construct = true;
}

int harness_run_rank(int rank, const Host *host)
{
    HostedRank *own = &harness.ranks[rank];
    if (harness.supervisor.host == NULL)
        watch_catch_faults();
    harness.supervisor.host = host;
    own->watchlist = harness.setup.watches_memory ? watchlist_new(rank, __builtin_frame_address(0)) : NULL;
    const RankExit ending = loader_run(rank, harness.setup.arguments);
    g_clear_pointer(&own->watchlist, watchlist_free);
    if (api_is_in_construct())
        report_exit_in_construct(rank, ending);
    const int status = loader_finish(rank);
    if (status != 0 || own->is_finalized)
        return status;
    if (own->place == NULL)
        harness.setup.stop(g_error_new(REGSIM_ERROR, REGSIM_ERROR_USAGE,
                                       "rank %d ends without starting the STEP runtime, so nothing was checked", rank),
                           harness.setup.data);
    if (rank == 0)
        g_ptr_array_add(harness.setup.warnings, g_strdup("the program ends without calling STEP_FINALIZE"));
    STEP_FINALIZE();
    return status;
}
