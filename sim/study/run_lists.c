#include "sim/study/run_lists.h"

#include "model/support/arguments.h"
#include "sim/files/output_file.h"
#include "sim/files/scenario_file.h"
#include "sim/study/number_list.h"

#include <inttypes.h>
#include <string.h>

static void axis_clear(gpointer data)
{
    ListAxis *axis = data;
    g_free(axis->name);
    g_hash_table_unref(axis->known);
    g_ptr_array_unref(axis->values);
}

void run_lists_free(RunLists *lists)
{
    command_line_clear(&lists->line);
    g_array_unref(lists->axes);
    g_strfreev(lists->for_all);
    g_ptr_array_unref(lists->parameters);
    g_free(lists);
}

static ListAxis *axis_named(const RunLists *lists, const char *name, const Option *option)
{
    for (guint i = 0; i < lists->axes->len; i++) {
        ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (axis->option == option && strcmp(axis->name, name) == 0)
            return axis;
    }
    const ListAxis axis = {.name = g_strdup(name),
                           .option = option,
                           .values = g_ptr_array_new_with_free_func(g_free),
                           .known = g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_append_val(lists->axes, axis);
    return &g_array_index(lists->axes, ListAxis, lists->axes->len - 1);
}

static void add_value(const ListAxis *axis, char *taken)
{
    if (g_hash_table_contains(axis->known, taken)) {
        g_free(taken);
        return;
    }
    g_hash_table_add(axis->known, taken);
    g_ptr_array_add(axis->values, taken);
}

/* A comma within a formula's parentheses separates nothing. */
static bool add_values(const ListAxis *axis, const char *list, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree char *label = g_strconcat(axis->option != NULL ? "--" : "-D ", axis->name, NULL);
    const bool is_path = axis->option != NULL && axis->option->kind == OPTION_PATH;
    const bool has_dots = !is_path && (strstr(list, "..") != NULL || strstr(list, "\u2026") != NULL);
    if (number_list_read(label, list, INT64_MIN, INT64_MAX, numbers, has_dots ? error : NULL)) {
        for (guint i = 0; i < numbers->len; i++)
            add_value(axis, g_strdup_printf("%" PRId64, g_array_index(numbers, int64_t, i)));
        return true;
    }
    if (has_dots)
        return false;
    g_auto(GStrv) values = g_regex_split_simple(",(?![^(]*\\))", list, G_REGEX_RAW, 0);
    for (char **value = values; *value != NULL; value++)
        add_value(axis, g_strdup(g_strstrip(*value)));
    if (*values == NULL)
        add_value(axis, g_strdup(""));
    return true;
}

static bool add_parameter(const RunLists *lists, const char *definition, GError **error)
{
    const char *equals = strchr(definition, '=');
    if (equals == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D takes NAME=VALUE, not '%s'", definition);
        return false;
    }
    g_autofree char *name = g_strndup(definition, (gsize)(equals - definition));
    return add_values(axis_named(lists, name, NULL), equals + 1, error);
}

/* Each value of a run's option goes to an axis, or else to every point. */
static bool sort_given(RunLists *lists, GError **error)
{
    g_autoptr(GStrvBuilder) for_all = g_strv_builder_new();
    for (size_t row = 0; row < OPTION_ROWS; row++) {
        const Option *option = &option_table[row];
        const bool is_parameter = option->field == offsetof(RunOptions, definitions);
        if (!option_is_for_each_run(option) && !is_parameter)
            continue;
        g_autofree char *spelling = g_strconcat("--", option->name, NULL);
        if (lists->line.is_set[row])
            g_strv_builder_add(for_all, spelling);
        for (char **value = lists->line.typed[row]; value != NULL && *value != NULL; value++) {
            if (!is_parameter && !option->is_axis)
                arguments_add(for_all, spelling, *value);
            else if (is_parameter ? !add_parameter(lists, *value, error)
                                  : !add_values(axis_named(lists, option->name, option), *value, error))
                return false;
        }
    }
    lists->for_all = g_strv_builder_end(for_all);
    return true;
}

/* NULL if the study is of scenarios. */
static char **find_program(char **arguments)
{
    while (*arguments != NULL && strcmp(*arguments, "--") != 0)
        arguments++;
    if (*arguments == NULL || *++arguments == NULL)
        return NULL;
    const bool is_missing = !g_str_has_suffix(*arguments, ".scn") && !g_file_test(*arguments, G_FILE_TEST_EXISTS);
    return is_missing || looks_like_program(*arguments) ? arguments : NULL;
}

static bool check_operands(char **operands, char **program, const Syntax *syntax, GError **error)
{
    if (operands == NULL)
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "no scenario given; see '%s --help'", syntax->name);
    else if (program != NULL && !g_file_test(*program, G_FILE_TEST_EXISTS))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "there is no program '%s'", *program);
    else if (program != NULL && g_strv_length(operands) != g_strv_length(program))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "give scenarios such as '%s', or a program, not both",
                    *operands);
    else
        return true;
    return false;
}

RunLists *run_lists_new(const Syntax *syntax, char **arguments, GError **error)
{
    g_autoptr(RunLists) lists = g_new0(RunLists, 1);
    lists->axes = g_array_new(FALSE, FALSE, sizeof(ListAxis));
    g_array_set_clear_func(lists->axes, axis_clear);
    lists->parameters = g_ptr_array_new_with_free_func(g_free);
    char **program = find_program(arguments);
    lists->has_program = program != NULL;
    Syntax chosen = *syntax;
    chosen.subject = program != NULL ? FOR_PROGRAMS : FOR_SCENARIOS;
    chosen.operands = program != NULL ? "-- PROGRAM [ARGUMENT...]" : syntax->operands;
    if (!command_line_parse(&lists->line, &chosen, arguments, error) ||
        !check_operands(lists->line.operands, program, syntax, error))
        return NULL;
    for (; program != NULL && *program != NULL; program++)
        output_note_input(*program);
    return sort_given(lists, error) ? g_steal_pointer(&lists) : NULL;
}

Batch run_lists_batch(const RunLists *lists, double usual_time_limit)
{
    const RunOptions *options = &lists->line.options;
    return (Batch){.parallel = options->jobs,
                   .time_limit = options->given.time_limit ? options->time_limit : usual_time_limit};
}

bool run_lists_give(const RunLists *lists, const char *option)
{
    return lists->line.typed[option_named(option) - option_table] != NULL;
}

Scenario *run_lists_load(const RunLists *lists, const char *path, GError **error)
{
    const size_t trips = (size_t)(option_named("trips") - option_table);
    return scenario_file_load(path, &(RunOptions){.trips = (const char *const *)lists->line.typed[trips]}, error);
}
