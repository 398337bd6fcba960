#include "model/support/arguments.h"
#include "sim/files/scenario_file.h"
#include "sim/run/run_inputs.h"
#include "sim/study/number_list.h"
#include "sim/study/run_lists.h"

#include <string.h>

enum { MAX_POINTS = 100000 };

static bool parse_as_run(char **arguments, CommandLine *line, GError **error)
{
    static const Syntax syntax = {.name = "regsim run", .command = IN_RUN, .subject = FOR_SCENARIOS};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "run");
    arguments_add_list(builder, (const char **)arguments);
    g_auto(GStrv) named = g_strv_builder_end(builder);
    return command_line_parse(line, &syntax, named, error);
}

Scenario *run_lists_load(const RunLists *lists, const char *path, GError **error)
{
    const size_t trips = (size_t)(option_named("trips") - option_table);
    return scenario_file_load(path, &(RunOptions){.trips = (const char *const *)lists->line.typed[trips]}, error);
}

bool run_point_use_options(const RunPoint *point, bool (*use)(const RunOptions *options, gpointer data, GError **error),
                           gpointer data, GError **error)
{
    g_auto(CommandLine) line = {0};
    return parse_as_run(point->arguments, &line, error) && use(&line.options, data, error);
}

static bool has_parameter(const Scenario *scenario, const char *name)
{
    for (guint id = 0; id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->default_value != NULL &&
            strcmp(scenario_variable(scenario, id)->name, name) == 0)
            return true;
    return false;
}

static void add_setting(const ListAxis *axis, const char *value, GStrvBuilder *arguments)
{
    const bool is_flag = axis->option != NULL && axis->option->kind == OPTION_FLAG && is_list_of_switches(value);
    g_autofree char *argument =
        g_strconcat(axis->option == NULL ? "" : "--", axis->name, is_flag ? NULL : "=", value, NULL);
    if (axis->option == NULL)
        g_strv_builder_add(arguments, "-D");
    if (!is_flag || strcmp(value, "on") == 0 || strcmp(value, "yes") == 0)
        g_strv_builder_add(arguments, argument);
}

/* `number` picks a value of each axis, the last axis varying fastest. */
static RunPoint *point_new(const RunLists *lists, const char *path, const GPtrArray *axes, guint number, guint count,
                           int ranks)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_autofree char *safe_path = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    g_autofree char *rank_count = g_strdup_printf("%d", ranks);
    arguments_add(arguments, safe_path, "-n", rank_count);
    json_t *settings = json_object();
    for (guint i = 0; i < axes->len; i++) {
        const ListAxis *axis = axes->pdata[i];
        count /= axis->values->len;
        const char *value = axis->values->pdata[number / count % axis->values->len];
        add_setting(axis, value, arguments);
        g_autofree char *shown = g_utf8_make_valid(value, -1);
        g_autofree char *key = axis->option == NULL ? parameter_label(axis->name) : g_strdup(axis->name);
        json_object_set_new(settings, key, json_string(shown));
    }
    arguments_add_list(arguments, (const char **)lists->for_all);
    return g_memdup2(&(RunPoint){.scenario = g_strdup(safe_path),
                                 .ranks = ranks,
                                 .arguments = g_strv_builder_end(arguments),
                                 .settings = settings},
                     sizeof(RunPoint));
}

static bool check_machine(const RunOptions *options, gpointer scenario, GError **error)
{
    run_note_inputs(options, scenario);
    RunOptions settled = *options;
    settled.platform = settled.platform != NULL ? settled.platform : "flat";
    g_autofree char *xml = platform_xml(&settled, error);
    return xml != NULL;
}

static bool is_repeat(const GArray *numbers, guint position)
{
    for (guint i = 0; i < position; i++)
        if (g_array_index(numbers, int64_t, i) == g_array_index(numbers, int64_t, position))
            return true;
    return false;
}

bool run_lists_expand(RunLists *lists, const Scenario *scenario, const char *usual_ranks, GPtrArray *points,
                      GError **error)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    char **given = (char **)lists->line.options.rank_lists;
    g_autofree char *list = given != NULL ? g_strjoinv(",", given) : g_strdup(usual_ranks);
    if (!number_list_read("-n", list, 1, CLUSTER_MAX_RANKS, ranks, error))
        return false;
    g_autoptr(GPtrArray) axes = g_ptr_array_new();
    guint64 count = 1;
    for (guint i = 0; i < lists->axes->len && count <= MAX_POINTS; i++) {
        ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (axis->option == NULL && !has_parameter(scenario, axis->name))
            continue;
        axis->is_used = true;
        g_ptr_array_add(axes, axis);
        count *= axis->values->len;
    }
    if (points->len + count * ranks->len > MAX_POINTS) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "these lists make more than the limit of %d runs",
                    MAX_POINTS);
        return false;
    }
    for (guint number = 0; number < count; number++) {
        for (guint k = 0; k < ranks->len; k++)
            if (!is_repeat(ranks, k))
                g_ptr_array_add(points, point_new(lists, scenario->source->path, axes, number, (guint)count,
                                                  (int)g_array_index(ranks, int64_t, k)));
        if (!run_point_use_options(points->pdata[points->len - 1], check_machine, (gpointer)scenario, error))
            return false;
    }
    return true;
}

bool run_lists_check_parameters(const RunLists *lists, GError **error)
{
    for (guint i = 0; i < lists->axes->len; i++) {
        const ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (!axis->is_used) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D: no scenario has a parameter '%s'", axis->name);
            return false;
        }
    }
    return true;
}
