#include "sim/prove/same_values.h"

#include "sim/prove/short_run.h"
#include "sim/report/final_values.h"
#include "sim/report/words.h"

/* The same command with `test` for `run`, and both numbers of ranks. */
static char *test_command(const Scenario *scenario, const char *const *given, int first, int second)
{
    enum { RANKS_ARGUMENT = 2 };
    g_autoptr(RunPoint) point = run_point_new(scenario->source->path, first, NULL, given);
    point->verb = "test";
    g_free(point->arguments[RANKS_ARGUMENT]);
    point->arguments[RANKS_ARGUMENT] = g_strdup_printf("%d,%d", first, second);
    return run_point_command(point);
}

void refute_same_values(const Scenario *scenario, const char *const *given, gint64 time_limit, Refutation *refutation)
{
    static const int counts[] = {1, 3, 4};
    g_autoptr(json_t) first = NULL;
    for (size_t i = 0; scenario->same_values->len > 0 && refutation->report == NULL && i < G_N_ELEMENTS(counts); i++) {
        g_autoptr(RunPoint) point = run_point_new(scenario->source->path, counts[i], NULL, given);
        g_autoptr(json_t) report = short_run(point, time_limit, true);
        if (report == NULL)
            return;
        refutation->runs++;
        if (json_object_get(report, "final_values") == NULL)
            continue;
        if (first == NULL) {
            first = g_steal_pointer(&report);
            continue;
        }
        const int first_ranks = (int)integer_of(first, "ranks");
        json_t *violation = final_values_compare(json_object_get(first, "final_values"), first_ranks,
                                                 json_object_get(report, "final_values"), counts[i]);
        if (violation == NULL)
            continue;
        json_array_insert_new(json_object_get(report, "violations"), 0, violation);
        refutation->report = g_steal_pointer(&report);
        refutation->command = test_command(scenario, given, first_ranks, counts[i]);
    }
}
