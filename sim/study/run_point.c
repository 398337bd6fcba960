#include "sim/study/run_point.h"

#include "model/support/arguments.h"
#include "sim/options/command_line.h"
#include "sim/report/words.h"

char *parameter_label(const char *name)
{
    g_auto(GStrv) figures = g_strsplit("scenario,ranks," FIGURE_COLUMNS, ",", -1);
    const Option *option = option_named(name);
    const bool is_taken = g_strv_contains((const char *const *)figures, name) || (option != NULL && option->is_axis);
    return g_strconcat(is_taken ? "param." : "", name, NULL);
}

RunPoint *run_point_new(const char *path, int ranks, const char *flag, const char *const *definitions)
{
    RunPoint *point = g_new(RunPoint, 1);
    *point = (RunPoint){.scenario = g_strconcat(*path == '-' ? "./" : "", path, NULL), .ranks = ranks};
    g_autofree char *count = g_strdup_printf("%d", ranks);
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    arguments_add(arguments, point->scenario, "-n", count, flag);
    for (; definitions != NULL && *definitions != NULL; definitions++)
        arguments_add(arguments, "-D", *definitions);
    point->arguments = g_strv_builder_end(arguments);
    return point;
}

void run_point_free(RunPoint *point)
{
    g_free(point->scenario);
    g_strfreev(point->arguments);
    json_decref(point->settings);
    json_decref(point->parameters);
    g_free(point);
}

const char *run_point_verb(const RunPoint *point)
{
    return point->verb != NULL ? point->verb : point->program != NULL ? "exec" : "run";
}

char *run_point_command(const RunPoint *point)
{
    GString *command = g_string_append(g_string_new("regsim "), run_point_verb(point));
    for (char **argument = point->arguments; *argument != NULL; argument++) {
        g_autofree char *word = words_for_shell(*argument);
        g_string_append_printf(command, " %s", word);
    }
    return g_string_free(command, FALSE);
}

static bool parse_as_run(const RunPoint *point, CommandLine *line, GError **error)
{
    static const Syntax run = {.name = "regsim run", .command = IN_RUN, .subject = FOR_SCENARIOS};
    static const Syntax exec = {.name = "regsim exec", .command = IN_EXEC, .subject = FOR_PROGRAMS};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "run");
    arguments_add_list(builder, (const char **)point->arguments);
    g_auto(GStrv) named = g_strv_builder_end(builder);
    return command_line_parse(line, point->program != NULL ? &exec : &run, named, error);
}

bool run_point_use_options(const RunPoint *point, bool (*use)(const RunOptions *options, gpointer data, GError **error),
                           gpointer data, GError **error)
{
    g_auto(CommandLine) line = {0};
    return parse_as_run(point, &line, error) && use(&line.options, data, error);
}
