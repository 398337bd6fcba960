#include "sim/options/command_line.h"

#include "model/support/arguments.h"
#include "model/support/spelling.h"

#include <stdlib.h>
#include <string.h>

void command_line_clear(CommandLine *line)
{
    for (size_t row = 0; row < OPTION_ROWS; row++)
        g_strfreev(line->typed[row]);
    g_strfreev(line->operands);
}

bool is_list_of_switches(const char *text)
{
    return g_regex_match_simple("^(on|off|yes|no)(,(on|off|yes|no))*\\z", text, G_REGEX_RAW, 0);
}

/* Whether it begins with "--FLAG" and `next`. */
static bool names_flag(const GOptionEntry *entries, const char *argument, char next)
{
    for (; g_str_has_prefix(argument, "--") && entries->long_name != NULL; entries++)
        if (entries->arg == G_OPTION_ARG_NONE && g_str_has_prefix(argument + 2, entries->long_name) &&
            argument[2 + strlen(entries->long_name)] == next)
            return true;
    return false;
}

/* GLib would read these as groups of flags. */
static GStrv separate_short_options(char **arguments)
{
    g_autoptr(GStrvBuilder) separate = g_strv_builder_new();
    for (; *arguments != NULL; arguments++) {
        const char *argument = *arguments;
        if (strlen(argument) > 2 && argument[0] == '-' && strchr("nDpjIo", argument[1]) != NULL)
            arguments_add(separate, (const char[]){'-', argument[1], '\0'}, argument + 2);
        else
            g_strv_builder_add(separate, argument);
    }
    return g_strv_builder_end(separate);
}

/* GLib's message ends with the option. */
static void explain_unknown_option(const GOptionEntry *entries, GError *error)
{
    const char *given = strstr(error->message, " --");
    if (given == NULL)
        return;
    g_autofree char *name = g_strndup(given + 3, strcspn(given + 3, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; entries->long_name != NULL; entries++)
        g_ptr_array_add(names, (gpointer)entries->long_name);
    const char *nearest = spelling_nearest(name, (const char *const *)names->pdata, names->len);
    g_autofree char *message = error->message;
    error->message = nearest != NULL ? g_strdup_printf("%s; did you mean --%s?", message, nearest)
                                     : g_strdup_printf("%s; see '%s --help'", message, g_get_prgname());
}

/* GLib would take "--no-verify=false" for "--no-verify". */
bool command_line_parse_entries(GOptionContext *context, const GOptionEntry *entries, char **given, GError **error)
{
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) arguments = separate_short_options(given);
    for (char **argument = arguments; *argument != NULL; argument++) {
        if (names_flag(entries, *argument, '=') || g_str_has_prefix(*argument, "--help=")) {
            g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%.*s takes no value; give it or leave it out",
                        (int)strcspn(*argument, "="), *argument);
            return false;
        }
    }
    if (g_option_context_parse_strv(context, &arguments, error))
        return true;
    if (error != NULL && g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        explain_unknown_option(entries, *error);
    return false;
}

static bool is_offered(const Option *option, const Syntax *syntax)
{
    return (option->commands & syntax->command) != 0 &&
           (option->only_for == FOR_ANY || option->only_for == syntax->subject);
}

/* A study leaves these as they were typed. */
static bool is_handed_on(const Option *option, const Syntax *syntax)
{
    return (syntax->command & IN_STUDIES) != 0 && option_is_for_each_run(option);
}

static GOptionEntry entry_of(CommandLine *line, size_t row, const Syntax *syntax)
{
    const Option *option = &option_table[row];
    const bool is_list = is_handed_on(option, syntax) && option->is_axis;
    const bool is_flag = option->kind == OPTION_FLAG && !is_list;
    const bool is_bytes = option->kind == OPTION_PATH || is_handed_on(option, syntax);
    const char *list = option->kind == OPTION_FLAG ? "off,on" : "LIST";
    return (GOptionEntry){.long_name = option->name,
                          .short_name = option->letter,
                          .arg = is_flag    ? G_OPTION_ARG_NONE
                                 : is_bytes ? G_OPTION_ARG_FILENAME_ARRAY
                                            : G_OPTION_ARG_STRING_ARRAY,
                          .arg_data = is_flag ? (gpointer)&line->is_set[row] : (gpointer)&line->typed[row],
                          .description = option->help,
                          .arg_description = is_list ? list : option->value};
}

/* On its own, a flag that is an axis is a flag in a study too. */
static void complete_switches(const Syntax *syntax, GStrv arguments)
{
    for (char **argument = arguments; *argument != NULL; argument++) {
        const Option *option = g_str_has_prefix(*argument, "--") ? option_named(*argument + 2) : NULL;
        if (option != NULL && option->kind == OPTION_FLAG && option->is_axis && is_handed_on(option, syntax) &&
            (argument[1] == NULL || !is_list_of_switches(argument[1]))) {
            g_free(*argument);
            *argument = g_strdup_printf("--%s=on", option->name);
        }
    }
}

/* Where the program's path stands. What follows it is the program's, whatever it looks like. */
static guint find_program(const GOptionEntry *entries, char **arguments)
{
    guint at = 1;
    while (arguments[at] != NULL && arguments[at][0] == '-') {
        if (strcmp(arguments[at], "--") == 0)
            return at + 1;
        const bool takes_next =
            g_regex_match_simple("^(-[^-h]|--(?!help\\z)[^=]+)\\z", arguments[at], G_REGEX_RAW, 0) &&
            !names_flag(entries, arguments[at], '\0');
        at += takes_next && arguments[at + 1] != NULL ? 2 : 1;
    }
    return at;
}

/* GLib's own --help would leave out all groups but one. */
static void print_help(CommandLine *line, const Syntax *syntax)
{
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_summary(context, syntax->summary);
    g_autofree char *examples = syntax->examples != NULL ? g_strconcat("Examples:\n", syntax->examples, NULL) : NULL;
    g_option_context_set_description(context, examples);
    GOptionGroup *group = NULL;
    for (size_t row = 0; row < OPTION_ROWS; row++) {
        if (group == NULL || option_table[row].heading != NULL) {
            g_autofree char *heading = g_strconcat(group == NULL ? "Options" : option_table[row].heading, ":", NULL);
            group = g_option_group_new(heading, heading, heading, NULL, NULL);
            g_option_context_add_group(context, group);
        }
        if (is_offered(&option_table[row], syntax))
            g_option_group_add_entries(group, (GOptionEntry[]){entry_of(line, row, syntax), {0}});
    }
    g_autofree char *help = g_option_context_get_help(context, FALSE, NULL);
    (void)printf("%s\n", g_strchomp(help));
}

static bool asks_for_help(char **arguments)
{
    static const char *const spellings[] = {"--help", "--help-all", "-h", "-?", NULL};
    for (; *arguments != NULL && strcmp(*arguments, "--") != 0; arguments++)
        if (g_strv_contains(spellings, *arguments))
            return true;
    return false;
}

static bool split_arguments(CommandLine *line, const Syntax *syntax, char **given, GError **error)
{
    const bool has_program = syntax->subject == FOR_PROGRAMS;
    GOptionEntry entries[OPTION_ROWS + 2] = {0};
    size_t count = 0;
    for (size_t row = 0; row < OPTION_ROWS; row++)
        if (is_offered(&option_table[row], syntax))
            entries[count++] = entry_of(line, row, syntax);
    if (!has_program)
        entries[count] = (GOptionEntry){
            .long_name = G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = (gpointer)&line->operands};
    g_auto(GStrv) arguments = g_strdupv(given);
    complete_switches(syntax, arguments);
    const guint end = has_program ? find_program(entries, arguments) : g_strv_length(arguments);
    line->operands = given[end] != NULL ? g_strdupv(given + end) : NULL;
    for (char **operand = arguments + end; *operand != NULL; operand++)
        g_clear_pointer(operand, g_free);

    if (asks_for_help(arguments)) {
        print_help(line, syntax);
        exit(0);
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    return command_line_parse_entries(context, entries, arguments, error);
}

static bool check_combinations(const RunOptions *options, GError **error)
{
    if (options->without_values ? options->dump_folder == NULL : options->trips == NULL)
        return true;
    g_set_error_literal(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                        options->without_values ? "--dump needs values, so it can't go with --no-values"
                                                : "--trips goes with --no-values; with values, the data decide");
    return false;
}

/* What is usual comes first, then presets, and each row's own value has the last word. */
static bool read_values(CommandLine *line, const Syntax *syntax, GError **error)
{
    for (const Option *option = option_table; option < option_table + OPTION_ROWS; option++)
        if (option->usual != NULL &&
            !option_read(option, (const char *const[]){option->usual, NULL}, &line->options, error))
            return false;
    for (size_t row = 0; row < OPTION_ROWS; row++) {
        const Option *option = &option_table[row];
        if ((line->typed[row] == NULL && !line->is_set[row]) || is_handed_on(option, syntax))
            continue;
        *(bool *)((char *)&line->options + option->given) = true;
        if (!option_read(option, (const char *const *)line->typed[row], &line->options, error))
            return false;
    }
    return check_combinations(&line->options, error);
}

bool command_line_parse(CommandLine *line, const Syntax *syntax, char **arguments, GError **error)
{
    if (g_get_prgname() == NULL)
        g_set_prgname(syntax->name);
    return split_arguments(line, syntax, arguments, error) && read_values(line, syntax, error);
}
