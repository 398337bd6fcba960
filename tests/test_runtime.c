/* The STEP runtime driven directly on SMPI, in ways that no scenario does. */
#include "model/step/step.h"
#include "sim/launch/isolate.h"
#include "sim/launch/smpi_launch.h"
#include "sim/record/tally.h"
#include "tests/support/test.h"

#include <unistd.h>

enum { RANKS = 2, LENGTH = 4 };

typedef struct {
    Planner *planner;
    Events *events;
    Tally *tally;
    GString *seen; /* by rank 0 */
} World;

static void declare_own_element(const World *world, Step *step, StepArray *array)
{
    g_autoptr(GPtrArray) regions = region_list_new(RANKS);
    for (int rank = 0; rank < RANKS; rank++)
        regions->pdata[rank] = region_new(&(Box){1, {{rank, rank, 1}}}, 1);
    g_autoptr(RegionTable) table = region_table_new(world->planner->tables, regions);
    step_declare_writes(step, array, table, table);
    step_start_work(step);
}

static void run_rank(int rank, G_GNUC_UNUSED const Host *host, gpointer data)
{
    const World *world = data;
    const Layout layout = {{1, {{0, LENGTH - 1, 1}}}, sizeof(int32_t), false};
    int32_t values[2][LENGTH] = {{0}};
    Step *step = step_new(world->planner, world->events, NULL);
    StepArray *outer = step_register(step, 0, values[0], &layout, TYPE_INT32);
    StepArray *inner = step_register(step, 1, values[1], &layout, TYPE_INT32);

    step_construct_begin(step, CONSTRUCT_PARALLEL);
    declare_own_element(world, step, outer);
    step_construct_begin(step, CONSTRUCT_LOOP);
    declare_own_element(world, step, inner);
    values[1][rank] = 20 + rank;
    const bool ended_wrong_one = step_construct_end(step, CONSTRUCT_PARALLEL);
    step_construct_end(step, CONSTRUCT_LOOP);
    values[0][rank] = 10 + rank;
    step_construct_end(step, CONSTRUCT_PARALLEL);

    step_request_all(step, outer);
    step_request_all(step, inner);
    const int32_t while_pending = values[0][1];
    step_flush(step);
    if (rank == 0)
        g_string_printf(world->seen, "wrong end %d, pending %d, flushed %d %d", ended_wrong_one, while_pending,
                        values[0][1], values[1][1]);
    step_free(step);
}

static char *simulate(G_GNUC_UNUSED gpointer data, GError **error)
{
    g_autoptr(Planner) planner = planner_new(RANKS);
    g_autoptr(Events) events = events_new();
    g_autoptr(Tally) tally = tally_new(RANKS);
    g_autoptr(GString) seen = g_string_new(NULL);
    events_listen(events, tally_listen, tally);
    bool deadlocked = false;
    if (!smpi_launch(&(Cluster){.options = &(RunOptions){.ranks = RANKS, .platform = "flat"}}, run_rank,
                     &(World){planner, events, tally, seen}, NULL, &deadlocked, error))
        return NULL;
    return g_strdup_printf("%s, %d messages", seen->str, (int)tally->messages);
}

TEST(constructs_nest_and_pending_exchanges_share_messages)
{
    g_autofree char *seen = isolate(simulate, NULL, NULL);
    assert_contains(seen, "wrong end 0, pending 0, flushed 11 21, 2 messages");
}

static char *crash(G_GNUC_UNUSED gpointer data, G_GNUC_UNUSED GError **error)
{
    _exit(0);
}

TEST(a_process_that_ends_well_without_an_answer_gives_no_verdict)
{
    g_autoptr(GError) error = NULL;
    assert_null(isolate(crash, NULL, &error));
    assert_true(g_error_matches(error, REGSIM_ERROR, REGSIM_ERROR_NO_VERDICT));
}

RUN_TESTS(cmocka_unit_test(constructs_nest_and_pending_exchanges_share_messages),
          cmocka_unit_test(a_process_that_ends_well_without_an_answer_gives_no_verdict))
