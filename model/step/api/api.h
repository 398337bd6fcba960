/* What the files of the STEP API share. The two bindings call these functions between api_enter and api_leave. */
#pragma once

#include "include/step_api.h"
#include "model/step/api/supervisor.h"
#include "model/step/step.h"

/* A registered array, or a scalar that has been reduced. */
typedef struct {
    guint id;
    void *base;
    Layout layout;
    ElementType type;
    bool is_fortran;
    bool is_opaque; /* of a type that only travels, as bits */
    StepArray *handle;

    /* Each depth is that of the construct plus 1; 0 stands for none. */
    guint send_depth;
    guint64 send_number;          /* in the order of declarations */
    RegionTable *replicated_send; /* not yet given to the runtime; or NULL */

    guint reduction_depth;
    ReduceOp op;
    RegionTable *reduction_region; /* for the next reduction, if it came first; or NULL */
    char *before_reduction;        /* its contents, while the region may still be narrowed */
} ApiArray;

typedef struct {
    ApiArray *array;
    RegionTable *table;
    guint64 number;
    bool is_fetched, is_announced;
} ApiRecv;

typedef struct {
    STEP_ARG kind;
    STEP_ARG first, increment, chunks; /* chunks is 0 until the slices are computed */
    int64_t trips;
    GArray *recvs;     /* ApiRecv */
    GPtrArray *arrays; /* those that its calls have named */
} ApiConstruct;

typedef struct {
    const char *name;
    const void *caller;
} ApiCall;

typedef struct {
    int rank, ranks;
    bool column_major, owns_mpi;
    Planner *planner;
    const Events *events;
    Step *step;
    GPtrArray *arrays;             /* by id */
    GHashTable *by_base, *scalars; /* address -> ApiArray */
    GArray *constructs;            /* a stack; the first stands for the program itself */
    guint64 declarations;
    ApiCall call;
} ApiRank;

#define THIS_CALL ((ApiCall){__func__, __builtin_return_address(0)})

#define API_CALL(operation, ...)                   \
    do {                                           \
        ApiRank *const own = api_enter(THIS_CALL); \
        operation(own, ##__VA_ARGS__);             \
        api_leave(own);                            \
    } while (0)

/* session.c */
void api_init(ApiCall call, bool column_major);
void api_finalize(ApiCall call);
void api_barrier(ApiCall call);

/* For the calls that any thread may make. */
const ApiRank *api_rank(ApiCall call);
ApiRank *api_enter(ApiCall call);
void api_leave(const ApiRank *rank);
bool api_is_supervised(void);

/* Simulated under `regsim exec`, and otherwise since 1970. */
int64_t api_microseconds(void);

_Noreturn void api_refuse(ApiCall call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Only under `regsim exec`. */
void api_warn(const ApiRank *rank, const char *message);
void api_announce(const ApiRank *rank, Event event);

/* Refuses unless the other ranks make the same call with the same `what`. */
void api_agree(const ApiRank *rank, const char *what, const void *arguments, size_t size);

/* The value that one rank gives, the same for all. */
guint64 api_follow(const ApiRank *rank, guint64 value);

/* nesting.c */
void api_push_construct(ApiRank *rank, STEP_ARG kind);
void api_close_construct(ApiRank *rank);
void api_construct_clear(gpointer construct);
void api_begin(ApiRank *rank, STEP_ARG kind);
void api_end(ApiRank *rank, STEP_ARG kind);
void api_compute_slices(ApiRank *rank, STEP_ARG first, STEP_ARG last, STEP_ARG increment, STEP_ARG chunks);
void api_loop_bounds(ApiCall call, STEP_ARG chunk, STEP_ARG *first, STEP_ARG *last);
void api_check_chunks(const ApiRank *rank, STEP_ARG chunks);

static inline guint api_depth(const ApiRank *rank)
{
    return rank->constructs->len - 1;
}

static inline ApiConstruct *api_construct(const ApiRank *rank, guint depth)
{
    return &g_array_index(rank->constructs, ApiConstruct, depth);
}

/* arrays.c */
typedef enum { LANGUAGE_C, LANGUAGE_FORTRAN } Language;

/* `bounds` has two for each dimension, unless there are too many of those. */
void api_register(ApiRank *rank, Language language, void *base, STEP_ARG type, STEP_ARG dims, const STEP_ARG *bounds);
void api_array_free(gpointer array);

/* The array there if it has that type, and else a scalar. */
ApiArray *api_reduced_variable(ApiRank *rank, Language language, void *base, STEP_ARG type);

/* NULL if there is none; the ranks agree on that. */
ApiArray *api_find(const ApiRank *rank, const void *base);
void api_announce_use(const ApiRank *rank, ApiArray *array, ArrayUse use, const RegionTable *table);

/* A new reference; the ranks agree on it. */
RegionTable *api_table(const ApiRank *rank, const ApiArray *array, STEP_ARG chunks, const STEP_ARG *table);

/* exchanges.c */
typedef enum { EXCHANGE_PENDING, EXCHANGE_PARTIAL, EXCHANGE_FULL } ExchangeKind;

void api_set_recv(ApiRank *rank, void *base, STEP_ARG chunks, const STEP_ARG *table);
void api_set_send(ApiRank *rank, void *base, STEP_ARG chunks, const STEP_ARG *table, bool is_interlaced);
void api_exchange(ApiRank *rank, void *base, ExchangeKind kind);
void api_exchange_all(ApiRank *rank);
void api_flush(ApiRank *rank);
void api_commit(ApiRank *rank, ApiArray *array);

/* Says that the work has read the innermost construct's RECV regions: all, or those that have been fetched. */
void api_announce_reads(const ApiRank *rank, bool only_fetched);
void api_end_step(const ApiRank *rank);

/* reductions.c */
void api_init_reduction(ApiRank *rank, Language language, void *base, STEP_ARG op, STEP_ARG type);
void api_set_reduction_region(ApiRank *rank, void *base, STEP_ARG chunks, const STEP_ARG *table);
void api_reduce(ApiRank *rank, void *base);
