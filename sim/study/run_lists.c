#include "sim/cli/run_lists.h"

#include "model/support/arguments.h"
#include "sim/cli/cli.h"
#include "sim/cli/run_axes.h"
#include "sim/study/number_list.h"

#include <inttypes.h>
#include <string.h>

/* Each of the others goes to every point as it is. */
static const char *const listable[] = {"platform",         "bandwidth", "latency",          "speed", "cores",
                                       "memory-bandwidth", "protocol",  "regions",          "opt",   "overlap",
                                       "inject",           "jitter",    COLLECTIVE_OPTIONS, NULL};

static void axis_clear(gpointer data)
{
    ListAxis *axis = data;
    g_free(axis->name);
    g_ptr_array_unref(axis->values);
}

RunLists *run_lists_new(void)
{
    RunLists *lists = g_new0(RunLists, 1);
    lists->entries = run_options_entries(&lists->unused);
    for (guint i = lists->entries->len; i-- > 0;)
        if (strcmp(g_array_index(lists->entries, GOptionEntry, i).long_name, "dump") == 0)
            g_array_remove_index(lists->entries, i);
    lists->given = g_new0(Given, lists->entries->len);
    for (guint i = 0; i < lists->entries->len; i++) {
        GOptionEntry *entry = &g_array_index(lists->entries, GOptionEntry, i);
        const bool is_list = g_strv_contains(listable, entry->long_name) || entry->short_name == 'n';
        if (is_list)
            entry->arg_description = entry->arg == G_OPTION_ARG_NONE ? "off,on" : "LIST";
        if (entry->short_name == 'n')
            entry->description = "Numbers of ranks, as 1,2,7 or 1..8 or 1,2,4,...,1024";
        if (is_list || entry->arg != G_OPTION_ARG_NONE)
            entry->arg = G_OPTION_ARG_FILENAME_ARRAY;
        entry->arg_data = entry->arg == G_OPTION_ARG_NONE ? (gpointer)&lists->given[i].is_set : &lists->given[i].values;
    }
    lists->axes = g_array_new(FALSE, FALSE, sizeof(ListAxis));
    g_array_set_clear_func(lists->axes, axis_clear);
    return lists;
}

void run_lists_free(RunLists *lists)
{
    for (guint i = 0; i < lists->entries->len; i++)
        g_strfreev(lists->given[i].values);
    g_array_unref(lists->entries);
    g_array_unref(lists->axes);
    g_strfreev(lists->for_all);
    g_free(lists->given);
    g_free(lists->ranks);
    g_free(lists->parallel);
    g_free(lists->time_limit);
    g_free(lists);
}

static ListAxis *axis_named(const RunLists *lists, const char *name, bool is_parameter)
{
    for (guint i = 0; i < lists->axes->len; i++) {
        ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (axis->is_parameter == is_parameter && strcmp(axis->name, name) == 0)
            return axis;
    }
    const ListAxis axis = {g_strdup(name), is_parameter, false, g_ptr_array_new_with_free_func(g_free)};
    g_array_append_val(lists->axes, axis);
    return &g_array_index(lists->axes, ListAxis, lists->axes->len - 1);
}

static void add_value(const ListAxis *axis, char *taken)
{
    if (g_ptr_array_find_with_equal_func(axis->values, taken, g_str_equal, NULL))
        g_free(taken);
    else
        g_ptr_array_add(axis->values, taken);
}

/* A comma within a formula's parentheses separates nothing. */
static void add_values(const ListAxis *axis, const char *list)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (number_list_read("", list, INT64_MIN, INT64_MAX, numbers, NULL)) {
        for (guint i = 0; i < numbers->len; i++)
            add_value(axis, g_strdup_printf("%" PRId64, g_array_index(numbers, int64_t, i)));
        return;
    }
    g_auto(GStrv) values = g_regex_split_simple(",(?![^(]*\\))", list, G_REGEX_RAW, 0);
    for (char **value = values; *value != NULL; value++)
        add_value(axis, g_strdup(g_strstrip(*value)));
    if (*values == NULL)
        add_value(axis, g_strdup(""));
}

static bool sort_value(RunLists *lists, const GOptionEntry *entry, const char *value, GStrvBuilder *for_all,
                       GError **error)
{
    const char *equals = strchr(value, '=');
    if (entry->short_name == 'D' && equals == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-D takes NAME=VALUE, not '%s'", value);
        return false;
    }
    if (entry->short_name == 'D') {
        g_autofree char *name = g_strndup(value, (gsize)(equals - value));
        add_values(axis_named(lists, name, true), equals + 1);
    } else if (entry->short_name == 'n') {
        g_autofree char *before = lists->ranks;
        lists->ranks = before != NULL ? g_strjoin(",", before, value, NULL) : g_strdup(value);
    } else if (g_strv_contains(listable, entry->long_name)) {
        add_values(axis_named(lists, entry->long_name, false), value);
    } else {
        g_autofree char *option = g_strconcat("--", entry->long_name, NULL);
        arguments_add(for_all, option, value);
    }
    return true;
}

static bool sort_given(RunLists *lists, GError **error)
{
    g_autoptr(GStrvBuilder) for_all = g_strv_builder_new();
    for (guint i = 0; i < lists->entries->len; i++) {
        const GOptionEntry *entry = &g_array_index(lists->entries, GOptionEntry, i);
        g_autofree char *option = g_strconcat("--", entry->long_name, NULL);
        if (lists->given[i].is_set)
            g_strv_builder_add(for_all, option);
        for (char **value = lists->given[i].values; value != NULL && *value != NULL; value++)
            if (!sort_value(lists, entry, *value, for_all, error))
                return false;
    }
    lists->for_all = g_strv_builder_end(for_all);
    return true;
}

static bool read_batch(RunLists *lists, GError **error)
{
    guint64 parallel = 1;
    char *rest = "";
    lists->batch.time_limit = lists->time_limit != NULL ? g_ascii_strtod(lists->time_limit, &rest) : -1;
    if (lists->parallel != NULL && !g_ascii_string_to_unsigned(lists->parallel, 10, 1, 256, &parallel, NULL))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "-j takes a whole number from 1 to 256, not '%s'",
                    lists->parallel);
    else if (lists->time_limit != NULL && (rest == lists->time_limit || !(lists->batch.time_limit >= 0) ||
                                           (*rest != '\0' && strcmp(rest, "s") != 0)))
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "--time-limit takes seconds, or 0 for none, not '%s'",
                    lists->time_limit);
    else
        lists->batch.parallel = (int)parallel;
    return lists->batch.parallel > 0;
}

/* On its own, --overlap is a flag here too. */
static GStrv complete_overlap(char **given)
{
    GStrv arguments = g_strdupv(given);
    for (char **argument = arguments; *argument != NULL; argument++) {
        if (strcmp(*argument, "--overlap") == 0 &&
            (argument[1] == NULL || !g_regex_match_simple(OVERLAP_LIST, argument[1], G_REGEX_RAW, 0))) {
            g_free(*argument);
            *argument = g_strdup("--overlap=on");
        }
    }
    return arguments;
}

bool run_lists_parse(RunLists *lists, char **given, const char *summary, const GOptionEntry *own, GStrv *paths,
                     GError **error)
{
    const GOptionEntry entries[] = {
        {"jobs", 'j', 0, G_OPTION_ARG_STRING, &lists->parallel, "Runs to make side by side (default 1)", "N"},
        {"time-limit", 0, 0, G_OPTION_ARG_STRING, &lists->time_limit, "Wall seconds for each run; 0 for no limit", "S"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, paths, NULL,
         strcmp(*given, "test") == 0 ? "PATH..." : "FILE..."},
        {0},
    };
    g_autofree char *name = g_strconcat("regsim ", given[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, own, NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, (const GOptionEntry *)lists->entries->data, NULL);
    g_auto(GStrv) arguments = complete_overlap(given);
    if (!cli_parse_options(context, arguments, RUN_FLAGS, error))
        return false;
    if (*paths == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "no scenario given; see '%s --help'", name);
        return false;
    }
    return read_batch(lists, error) && sort_given(lists, error);
}

Batch run_lists_batch(const RunLists *lists, double usual_time_limit)
{
    return (Batch){.parallel = lists->batch.parallel,
                   .time_limit = lists->time_limit != NULL ? lists->batch.time_limit : usual_time_limit};
}
