#include "sim/cli/run_lists.h"

#include "sim/cli/number_list.h"
#include "sim/cli/run_options.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_POINTS = 100000 };

/* Each of the others goes to every point as it is. */
static const char *const listable[] = {"platform",         "bandwidth", "latency",          "speed", "cores",
                                       "memory-bandwidth", "protocol",  "regions",          "opt",   "overlap",
                                       "inject",           "jitter",    COLLECTIVE_OPTIONS, NULL};

typedef struct {
    char *name;
    bool is_parameter, is_used;
    GPtrArray *values;
} ListAxis;

typedef struct {
    GStrv values;
    gboolean is_set;
} Given;

struct RunLists {
    RunOptions unused;
    GArray *entries;
    Given *given; /* by entry */
    GArray *axes;
    GStrv for_all;
    char *ranks, *parallel, *time_limit;
    Batch batch;
};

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
        g_strv_builder_add_many(for_all, option, value, NULL);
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

#define OVERLAP_LIST "^(on|off|yes|no)(,(on|off|yes|no))*\\z"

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
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, paths, NULL, "PATH..."},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *name = g_strconcat("regsim ", given[0], NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, own, NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, (const GOptionEntry *)lists->entries->data, NULL);
    g_auto(GStrv) arguments = complete_overlap(given);
    if (!run_options_parse(context, arguments, RUN_FLAGS, error))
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

static bool parse_run_options(char **arguments, RunOptions *options, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    run_options_add(options, NULL, context);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "run");
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) copy = g_strv_builder_end(builder);
    return g_option_context_parse_strv(context, &copy, error);
}

Scenario *run_lists_load(const RunLists *lists, const char *path, GError **error)
{
    g_auto(RunOptions) options = {0};
    return parse_run_options(lists->for_all, &options, error) ? run_options_load(&options, path, error) : NULL;
}

bool run_point_use_request(const RunPoint *point, bool (*use)(const RunRequest *request, gpointer data, GError **error),
                           gpointer data, GError **error)
{
    g_auto(RunOptions) options = {0};
    RunRequest request;
    return parse_run_options(point->arguments, &options, error) && run_options_to_request(&options, &request, error) &&
           use(&request, data, error);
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
    const bool is_flag = !axis->is_parameter && strcmp(axis->name, "overlap") == 0 &&
                         g_regex_match_simple(OVERLAP_LIST, value, G_REGEX_RAW, 0);
    g_autofree char *argument =
        g_strconcat(axis->is_parameter ? "" : "--", axis->name, is_flag ? NULL : "=", value, NULL);
    if (axis->is_parameter)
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
    g_strv_builder_add_many(arguments, safe_path, "-n", rank_count, NULL);
    json_t *settings = json_object();
    for (guint i = 0; i < axes->len; i++) {
        const ListAxis *axis = axes->pdata[i];
        count /= axis->values->len;
        const char *value = axis->values->pdata[number / count % axis->values->len];
        add_setting(axis, value, arguments);
        g_autofree char *shown = g_utf8_make_valid(value, -1);
        json_object_set_new(settings, axis->name, json_string(shown));
    }
    g_strv_builder_addv(arguments, (const char **)lists->for_all);
    return g_memdup2(&(RunPoint){g_strdup(safe_path), ranks, g_strv_builder_end(arguments), settings},
                     sizeof(RunPoint));
}

static bool check_machine(const RunRequest *request, G_GNUC_UNUSED gpointer data, GError **error)
{
    Cluster cluster = request->cluster;
    cluster.platform = cluster.platform != NULL ? cluster.platform : "flat";
    g_autofree char *xml = cluster_platform_xml(&cluster, error);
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
    if (!number_list_read("-n", lists->ranks != NULL ? lists->ranks : usual_ranks, 1, CLUSTER_MAX_RANKS, ranks, error))
        return false;
    g_autoptr(GPtrArray) axes = g_ptr_array_new();
    guint64 count = 1;
    for (guint i = 0; i < lists->axes->len && count <= MAX_POINTS; i++) {
        ListAxis *axis = &g_array_index(lists->axes, ListAxis, i);
        if (axis->is_parameter && !has_parameter(scenario, axis->name))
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
        if (!run_point_use_request(points->pdata[points->len - 1], check_machine, NULL, error))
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
