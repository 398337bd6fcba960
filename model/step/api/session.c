/* A rank's state from STEP_INIT to STEP_FINALIZE, and how misuse is refused. */
#include "model/step/api/api.h"
#include "model/step/launcher.h"
#include "model/support/digest.h"
#include "model/support/freed_memory.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_MISUSE = 2, CALL_BITS = 16 };

/* Under SMPI a process holds all ranks, and they share this. */
static struct {
    const Supervisor *supervisor;
    Planner *planner;
    Events *events;
    GPtrArray *ranks; /* ApiRank; NULL outside its session */
} process;

void api_supervise(const Supervisor *supervisor)
{
    process.supervisor = supervisor;
}

bool api_is_supervised(void)
{
    return process.supervisor != NULL;
}

int64_t api_microseconds(void)
{
    return process.supervisor != NULL ? llround(process.supervisor->host->now() * G_USEC_PER_SEC) : g_get_real_time();
}

static bool mpi_is_running(void)
{
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended;
}

/* -1 outside MPI. */
static int mpi_rank(void)
{
    int rank = -1;
    if (mpi_is_running())
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* A real MPI may not be called from the program's other threads, and has only one rank to choose from. */
static int position_in_process(void)
{
#ifdef SMPI_H
    return mpi_rank();
#else
    return 0;
#endif
}

static ApiRank *calling_rank(void)
{
    const int position = position_in_process();
    return process.ranks != NULL && position >= 0 ? process.ranks->pdata[position] : NULL;
}

bool api_is_in_construct(void)
{
    return calling_rank() != NULL && api_depth(calling_rank()) > 0;
}

void api_warn(const ApiRank *rank, const char *message)
{
    if (process.supervisor != NULL && rank->rank == 0)
        process.supervisor->warn(rank->call.name, rank->call.caller, message);
}

void api_refuse(ApiCall call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Fortran's names are in lower case, with an underscore after them. */
    g_autofree char *name = g_ascii_strup(call.name, (gssize)strlen(call.name) - g_str_has_suffix(call.name, "_"));
    g_autofree char *message = g_strdup_printf("%s: %s", name, cause);
    if (process.supervisor != NULL)
        process.supervisor->refuse(mpi_rank(), name, call.caller, message);
    (void)fprintf(stderr, "libstep: error: %s\n", message);
    exit(EXIT_MISUSE);
}

const ApiRank *api_rank(ApiCall call)
{
    const ApiRank *rank = calling_rank();
    if (rank == NULL)
        api_refuse(call, "this comes before STEP_INIT_C_ORDER or STEP_INIT_FORTRAN_ORDER, or after STEP_FINALIZE");
    return rank;
}

ApiRank *api_enter(ApiCall call)
{
    ApiRank *rank = (ApiRank *)api_rank(call);
    rank->call = call;
    if (process.supervisor != NULL)
        process.supervisor->enter(rank->rank, call.name, call.caller);
    return rank;
}

void api_leave(const ApiRank *rank)
{
    if (process.supervisor != NULL)
        process.supervisor->leave(rank->rank);
}

void api_announce(const ApiRank *rank, Event event)
{
    event.rank = rank->rank;
    events_announce(rank->events, &event);
}

guint64 api_follow(const ApiRank *rank, guint64 value)
{
    if (process.supervisor != NULL)
        return process.supervisor->follow(rank->rank, value);
    return step_value_of_master(rank->step, value);
}

void api_agree(const ApiRank *rank, const char *what, const void *arguments, size_t size)
{
    const guint64 call = digest_bytes(0, rank->call.name, strlen(rank->call.name)) % (1U << CALL_BITS);
    const guint64 own = digest_bytes(0, arguments, size) << CALL_BITS | call;
    const guint64 others = api_follow(rank, own);
    if (others % (1U << CALL_BITS) != call)
        api_refuse(rank->call, "rank %d makes this call where another rank makes a different one", rank->rank);
    if (others != own)
        api_refuse(rank->call, "rank %d and another rank declare different %s; all must give the same", rank->rank,
                   what);
}

static void start_process(int ranks)
{
    process.ranks = g_ptr_array_new();
    g_ptr_array_set_size(process.ranks, ranks);
    process.planner = process.supervisor != NULL ? process.supervisor->planner : planner_new(ranks);
    process.events = events_new();
}

void api_init(ApiCall call, bool column_major)
{
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended || calling_rank() != NULL)
        api_refuse(call, "the runtime has been started before");
    ApiRank *rank = g_new(ApiRank, 1);
    *rank = (ApiRank){.column_major = column_major,
                      .owns_mpi = !mpi_is_running(),
                      .arrays = g_ptr_array_new_with_free_func(api_array_free),
                      .by_base = g_hash_table_new(NULL, NULL),
                      .scalars = g_hash_table_new(NULL, NULL),
                      .constructs = g_array_new(FALSE, FALSE, sizeof(ApiConstruct))};
    g_array_set_clear_func(rank->constructs, api_construct_clear);
    int provided = 0;
    /* Any thread may call the barrier. */
    if (rank->owns_mpi)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    const char *mismatch = process.supervisor == NULL ? launcher_mismatch() : NULL;
    if (mismatch != NULL)
        api_refuse(call, "%s", mismatch);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank->ranks);
    if (rank->ranks > STEP_MAX_NB_LOOPSLICES)
        api_refuse(call, "%d ranks are more than the %d that a program's tables hold", rank->ranks,
                   STEP_MAX_NB_LOOPSLICES);
    if (process.ranks == NULL)
        start_process(rank->ranks);
    if (process.supervisor == NULL)
        keep_freed_memory();
    rank->planner = process.planner;
    rank->events = process.supervisor != NULL ? process.supervisor->events : process.events;
    rank->step = step_new(rank->planner, rank->events, process.supervisor != NULL ? process.supervisor->host : NULL);
    if (process.supervisor == NULL || process.supervisor->program_communicates)
        step_use_own_communicator(rank->step);
    api_push_construct(rank, STEP_PARALLEL);
    process.ranks->pdata[position_in_process()] = rank;
    api_leave(api_enter(call));
}

void api_finalize(ApiCall call)
{
    ApiRank *rank = api_enter(call);
    if (api_depth(rank) > 0)
        api_refuse(call, "a construct has not ended");
    api_agree(rank, "", NULL, 0);
    api_close_construct(rank);
    if (process.supervisor != NULL)
        process.supervisor->finalized(rank->rank);
    process.ranks->pdata[position_in_process()] = NULL;
    g_array_unref(rank->constructs);
    g_ptr_array_unref(rank->arrays);
    g_hash_table_unref(rank->by_base);
    g_hash_table_unref(rank->scalars);
    step_free(rank->step);
    if (rank->owns_mpi)
        MPI_Finalize();
    g_free(rank);
}

static void meet_other_ranks(ApiCall call)
{
    const ApiRank *rank = api_enter(call);
    step_barrier(rank->step);
    api_leave(rank);
}

#ifdef _OPENMP
/* A program that starts MPI itself chooses the level. */
static void check_thread_level(void)
{
    static bool has_warned;
    int level = MPI_THREAD_SERIALIZED;
    int is_main = 1;
    if (mpi_is_running()) {
        MPI_Query_thread(&level);
        MPI_Is_thread_main(&is_main);
    }
    if (is_main || level >= MPI_THREAD_SERIALIZED || has_warned)
        return;
    has_warned = true;
    (void)fputs("libstep: warning: STEP_BARRIER: off the main thread, this needs MPI_THREAD_SERIALIZED\n", stderr);
}

void api_barrier(ApiCall call)
{
#pragma omp barrier
#pragma omp master
#pragma omp critical(step_barrier) /* against threads that are not OpenMP's */
    {
        check_thread_level();
        meet_other_ranks(call);
    }
#pragma omp barrier
}
#else
void api_barrier(ApiCall call)
{
    meet_other_ranks(call);
}
#endif
