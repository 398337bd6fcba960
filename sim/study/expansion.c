/* From a study's lists to its points. */
#include "model/support/arguments.h"
#include "sim/launch/platform.h"
#include "sim/run/program_arguments.h"
#include "sim/run/run_inputs.h"
#include "sim/study/number_list.h"
#include "sim/study/run_lists.h"

#include <string.h>

enum { MAX_POINTS = 100000 };

static bool has_parameter(const RunLists *lists, const Scenario *scenario, const char *name)
{
    if (scenario == NULL)
        return program_arguments_use(lists->line.operands, name);
    for (guint id = 0; id < scenario->variables->len; id++)
        if (scenario_variable(scenario, id)->default_value != NULL &&
            strcmp(scenario_variable(scenario, id)->name, name) == 0)
            return true;
    return false;
}

static void note_parameters(const RunLists *lists, const Scenario *scenario)
{
    for (guint id = 0; scenario != NULL && id < scenario->variables->len; id++) {
        const Variable *variable = scenario_variable(scenario, id);
        if (variable->default_value != NULL &&
            !g_ptr_array_find_with_equal_func(lists->parameters, variable->name, g_str_equal, NULL))
            g_ptr_array_add(lists->parameters, g_strdup(variable->name));
    }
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

/* Puts the program after the options, with the values of its arguments. */
static bool add_program(RunPoint *point, char *const *typed, const char *const *definitions, GError **error)
{
    point->parameters = json_object();
    g_auto(GStrv) command = program_arguments_fill_in(typed, point->ranks, definitions, point->parameters, error);
    if (command == NULL)
        return false;
    g_auto(GStrv) options = point->arguments;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    arguments_add_list(all, (const char **)options);
    g_strv_builder_add(all, point->scenario);
    arguments_add_list(all, (const char **)command + 1);
    point->arguments = g_strv_builder_end(all);
    point->program = point->arguments + g_strv_length(options);
    return true;
}

/* `number` picks a value of each axis, the last axis varying fastest. */
static bool add_point(const RunLists *lists, const char *path, const GPtrArray *axes, guint number, guint count,
                      int ranks, GPtrArray *points, GError **error)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_autoptr(GStrvBuilder) definitions = g_strv_builder_new();
    RunPoint *point = g_new(RunPoint, 1);
    *point = (RunPoint){
        .scenario = g_strconcat(*path == '-' ? "./" : "", path, NULL), .ranks = ranks, .settings = json_object()};
    g_ptr_array_add(points, point);
    if (!lists->has_program)
        g_strv_builder_add(arguments, point->scenario);
    g_autofree char *rank_count = g_strdup_printf("%d", ranks);
    arguments_add(arguments, "-n", rank_count);
    for (guint i = 0; i < axes->len; i++) {
        const ListAxis *axis = axes->pdata[i];
        count /= axis->values->len;
        const char *value = axis->values->pdata[number / count % axis->values->len];
        g_autofree char *definition = g_strconcat(axis->name, "=", value, NULL);
        if (axis->option == NULL && lists->has_program)
            g_strv_builder_add(definitions, definition);
        else
            add_setting(axis, value, arguments);
        g_autofree char *key = axis->option == NULL ? parameter_label(axis->name) : g_strdup(axis->name);
        json_object_set_new(point->settings, key, text_value(value));
    }
    arguments_add_list(arguments, (const char **)lists->for_all);
    point->arguments = g_strv_builder_end(arguments);
    g_auto(GStrv) defined = g_strv_builder_end(definitions);
    return !lists->has_program || add_program(point, lists->line.operands, (const char *const *)defined, error);
}

static bool check_machine(const RunOptions *options, gpointer scenario, GError **error)
{
    run_note_inputs(options, scenario);
    RunOptions settled = *options;
    settled.platform = settled.platform != NULL ? settled.platform : "flat";
    g_autofree char *xml = platform_xml(&settled, error);
    return xml != NULL;
}

static bool expand(const RunLists *lists, const Scenario *scenario, const char *usual_ranks, bool takes_lists,
                   GPtrArray *points, GError **error)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    char **given = (char **)lists->line.options.rank_lists;
    g_autofree char *list = given != NULL ? g_strjoinv(",", given) : g_strdup(usual_ranks);
    if (!number_list_read("-n", list, 1, CLUSTER_MAX_RANKS, ranks, error))
        return false;
    note_parameters(lists, scenario);
    g_autoptr(GPtrArray) axes = g_ptr_array_new();
    guint64 count = 1;
    for (guint i = 0; i < lists->axes->len && count <= MAX_POINTS; i++) {
        ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (axis->option == NULL && !has_parameter(lists, scenario, axis->name))
            continue;
        axis->is_used = true;
        if (axis->values->len > 1 && !takes_lists)
            continue;
        g_ptr_array_add(axes, axis);
        count *= axis->values->len;
    }
    if (points->len + count * ranks->len > MAX_POINTS) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "these lists make more than the limit of %d runs",
                    MAX_POINTS);
        return false;
    }
    const char *path = scenario != NULL ? scenario->source->path : lists->line.operands[0];
    for (guint number = 0; number < count; number++) {
        for (guint k = 0; k < ranks->len; k++)
            if (!add_point(lists, path, axes, number, (guint)count, (int)g_array_index(ranks, int64_t, k), points,
                           error))
                return false;
        if (!run_point_use_options(points->pdata[points->len - 1], check_machine, (gpointer)scenario, error))
            return false;
    }
    return true;
}

bool run_lists_expand(RunLists *lists, const Scenario *scenario, const char *usual_ranks, GPtrArray *points,
                      GError **error)
{
    return expand(lists, scenario, usual_ranks, true, points, error);
}

bool run_lists_expand_fixed(RunLists *lists, const Scenario *scenario, const char *usual_ranks, GPtrArray *points,
                            GError **error)
{
    return expand(lists, scenario, usual_ranks, false, points, error);
}

static void refuse_parameter(const RunLists *lists, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < lists->parameters->len; i++)
        g_string_append_printf(known, "%s%s", i > 0 ? ", " : "", (const char *)lists->parameters->pdata[i]);
    if (lists->has_program)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D: none of the program's arguments has {%s}", name);
    else if (strcmp(name, "P") == 0)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "P is the number of ranks; set it with -n");
    else
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D: no scenario has a parameter '%s'; -D can set %s",
                    name, known->len > 0 ? known->str : "none");
}

bool run_lists_check_parameters(const RunLists *lists, GError **error)
{
    for (guint i = 0; i < lists->axes->len; i++) {
        const ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (!axis->is_used) {
            refuse_parameter(lists, axis->name, error);
            return false;
        }
    }
    return true;
}
