/* `exchange` and `wait`. */
#include "model/eval/shadow_shape.h"
#include "model/rank/ghost_regions.h"
#include "model/rank/rank.h"
#include "model/step/shadows.h"

static void ghosts_clear(gpointer ghosts)
{
    region_table_unref(((StepGhosts *)ghosts)->regions);
}

void run_exchange(Rank *rank, const Stmt *exchange)
{
    const Execution *execution = rank->execution;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(StepGhosts));
    g_array_set_clear_func(all, ghosts_clear);
    for (guint i = 0; i < exchange->items->len; i++) {
        const Variable *array = stmt_listed_array(exchange, i);
        ShadowShape shape;
        if (!shadow_shape_exchanged(execution->evaluator, execution->instance, rank->frame, exchange, array, &shape,
                                    &rank->fault))
            return;
        const StepGhosts ghosts = {rank->arrays[array->id], ghost_regions(execution, array, &shape)};
        g_array_append_val(all, ghosts);
    }
    (exchange->is_async ? step_start_ghosts : step_exchange_ghosts)(rank->step, all);
}

void run_wait(const Rank *rank, const Stmt *wait)
{
    for (guint i = 0; i < wait->items->len; i++)
        step_await_ghosts(rank->step, rank->arrays[stmt_listed_array(wait, i)->id]);
}
