#include "sim/run/program_arguments.h"

#include "model/eval/instance.h"

#include <math.h>
#include <string.h>

/* Quotes, brackets and the like mark the program's own braces, as in a JSON argument. */
#define BRACED "\\{([\\w\\s+*/%().,<>?:=&|^!-]+)\\}"

typedef struct {
    int ranks;
    GString *declarations; /* of the names, as a scenario's parameters */
    GString *names;        /* as alternatives of a pattern */
    GError *error;
} ArgumentFilling;

/* The formula is read as the default of one more parameter. NULL if it has no finite value. */
static json_t *value_of(const ArgumentFilling *filling, const char *formula)
{
    g_autofree char *text = g_strdup_printf("%sparam formula__ = (%s\n)", filling->declarations->str, formula);
    g_autoptr(Scenario) scenario = g_utf8_validate(text, -1, NULL) ? scenario_parse("", text, NULL) : NULL;
    g_autoptr(Instance) instance = scenario != NULL ? instance_new(scenario, filling->ranks, NULL, NULL) : NULL;
    const Variable *result = instance != NULL ? scenario_variable(scenario, scenario->variables->len - 1) : NULL;
    if (result == NULL || strcmp(result->name, "formula__") != 0)
        return NULL;
    const Scalar value = instance->parameter[result->id];
    return result->type == TYPE_DOUBLE ? json_real(value.real64) : json_integer(value.int64);
}

static bool mentions(const char *formula, const char *names)
{
    g_autofree char *pattern = g_strdup_printf("\\b(%s)\\b", names);
    return g_regex_match_simple(pattern, formula, G_REGEX_RAW, 0);
}

/* A whole real, such as 256*sqrt(4), has to suit a program that reads an integer. */
static char *spell(const json_t *value)
{
    const double real = json_number_value(value);
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return fabs(real - round(real)) <= 1e-12 * fabs(real) && fabs(real) < 1e18 ? g_strdup_printf("%.0f", real)
                                                                               : element_to_string(TYPE_DOUBLE, &real);
}

static gboolean replace(const GMatchInfo *match, GString *result, gpointer data)
{
    ArgumentFilling *filling = data;
    g_autofree char *formula = g_match_info_fetch(match, 1);
    const bool is_ours = mentions(formula, filling->names->str);
    g_autoptr(json_t) value = is_ours ? value_of(filling, formula) : NULL;
    if (is_ours && value == NULL && filling->error == NULL)
        filling->error = g_error_new(REGSIM_ERROR, REGSIM_ERROR_USAGE,
                                     "the argument {%s} has no value for P = %d; give a formula such as {256*P}",
                                     formula, filling->ranks);
    g_autofree char *text = value != NULL ? spell(value) : g_match_info_fetch(match, 0);
    g_string_append(result, text);
    return FALSE;
}

static bool declare(const ArgumentFilling *filling, const char *definition, json_t *values, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(definition, "=", 2);
    g_autoptr(json_t) value =
        g_regex_match_simple("^(?!P=)[A-Za-z_]\\w*=", definition, G_REGEX_RAW, 0) ? value_of(filling, parts[1]) : NULL;
    if (value == NULL) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE,
                    "-D %s: give a name other than P, and a number or a formula of P such as 4*P+2", definition);
        return false;
    }
    g_string_append_printf(filling->declarations, "param %s = (%s\n)\n", parts[0], parts[1]);
    g_string_append_printf(filling->names, "|%s", parts[0]);
    if (values != NULL)
        json_object_set(values, parts[0], value);
    return true;
}

GStrv program_arguments_fill_in(char *const *command, int ranks, const char *const *definitions, json_t *values,
                                GError **error)
{
    g_autoptr(GString) declarations = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new("P");
    ArgumentFilling filling = {.ranks = ranks, .declarations = declarations, .names = names};
    for (; definitions != NULL && *definitions != NULL; definitions++)
        if (!declare(&filling, *definitions, values, error))
            return NULL;
    g_autoptr(GRegex) braced = g_regex_new(BRACED, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) filled = g_strdupv((char **)command);
    for (char **argument = filled + 1; *argument != NULL; argument++) {
        g_autofree char *typed = *argument;
        *argument = g_regex_replace_eval(braced, typed, -1, 0, 0, replace, &filling, NULL);
    }
    if (filling.error == NULL)
        return g_steal_pointer(&filled);
    g_propagate_error(error, filling.error);
    return NULL;
}

bool program_arguments_use(char *const *command, const char *name)
{
    g_autoptr(GRegex) braced = g_regex_new(BRACED, G_REGEX_RAW, 0, NULL);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    bool is_used = false;
    for (char *const *argument = command + 1; *argument != NULL; argument++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(braced, *argument, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *formula = g_match_info_fetch(match, 1);
            is_used |= mentions(formula, escaped);
        }
    }
    return is_used;
}

json_t *program_arguments_describe(char *const *command)
{
    json_t *list = json_array();
    for (char *const *argument = command + 1; *argument != NULL; argument++)
        json_array_append_new(list, text_value(*argument));
    return list;
}
