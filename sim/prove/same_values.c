#include "sim/prove/same_values.h"

#include "model/support/arguments.h"
#include "sim/report/final_values.h"
#include "sim/report/words.h"

enum { SECONDS_A_RUN = 10 };

static RunPoint *point_on(const Scenario *scenario, const char *const *given, const char *ranks)
{
    const char *path = scenario->source->path;
    RunPoint *point = g_new0(RunPoint, 1);
    point->scenario = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    arguments_add(builder, point->scenario, "-n", ranks);
    for (; given != NULL && *given != NULL; given++)
        arguments_add(builder, "-D", *given);
    point->arguments = g_strv_builder_end(builder);
    return point;
}

static void keep_report(G_GNUC_UNUSED guint position, json_t *report, G_GNUC_UNUSED double seconds, gpointer kept)
{
    *(json_t **)kept = report;
}

/* NULL unless it gave final values. */
static json_t *run_on(const Scenario *scenario, const char *const *given, int ranks, gint64 time_limit)
{
    g_autofree char *count = g_strdup_printf("%d", ranks);
    g_autoptr(GPtrArray) only = g_ptr_array_new_with_free_func((GDestroyNotify)run_point_free);
    RunPoint *point = point_on(scenario, given, count);
    point->ranks = ranks;
    g_ptr_array_add(only, point);
    g_autoptr(json_t) report = NULL;
    const double seconds_left = (double)(time_limit - g_get_monotonic_time()) / G_USEC_PER_SEC;
    batch_run(&(Batch){.parallel = 1,
                       .time_limit = CLAMP(seconds_left, 1e-3, SECONDS_A_RUN),
                       .wants_final_values = true,
                       .is_quiet = true,
                       .finished = keep_report,
                       .data = (gpointer)&report},
              only);
    return json_object_get(report, "final_values") != NULL ? g_steal_pointer(&report) : NULL;
}

static char *test_command(const Scenario *scenario, const char *const *given, int first, int second)
{
    g_autofree char *both = g_strdup_printf("%d,%d", first, second);
    RunPoint *point = point_on(scenario, given, both);
    g_autofree char *as_run = run_point_command(point);
    run_point_free(point);
    return g_strconcat("regsim test", as_run + strlen("regsim run"), NULL);
}

void refute_same_values(const Scenario *scenario, const char *const *given, gint64 time_limit, Refutation *refutation)
{
    static const int counts[] = {1, 3, 4};
    g_autoptr(json_t) first = NULL;
    for (size_t i = 0; scenario->same_values->len > 0 && refutation->report == NULL && i < G_N_ELEMENTS(counts); i++) {
        g_autoptr(json_t) report = run_on(scenario, given, counts[i], time_limit);
        refutation->runs++;
        if (first == NULL || report == NULL) {
            first = first != NULL ? first : g_steal_pointer(&report);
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
