#include "sim/options/option.h"

#include "model/commopt/options.h"
#include "model/rank/injection.h"
#include "model/support/quantity.h"
#include "sim/json/json.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTION_CHOICE(type) OPTION_ONE_OF
#define ROW(member, its_kind, ...)                \
    {.field = offsetof(RunOptions, member),       \
     .given = offsetof(RunOptions, given.member), \
     .kind = OPTION_##its_kind,                   \
     __VA_ARGS__},

const Option option_table[OPTION_ROWS] = {OPTION_TABLE(ROW, ROW)};

const Option *option_named(const char *name)
{
    for (size_t row = 0; row < OPTION_ROWS; row++)
        if (strcmp(option_table[row].name, name) == 0)
            return &option_table[row];
    return NULL;
}

bool option_is_for_each_run(const Option *option)
{
    return (option->commands & IN_SINGLE_RUNS) != 0;
}

static bool read_whole(const char *label, const char *text, unsigned least, unsigned most, unsigned *number,
                       GError **error)
{
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL)) {
        g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s takes a whole number from %u to %u, not '%s'", label,
                    least, most, text);
        return false;
    }
    *number = (unsigned)value;
    return true;
}

static bool read_choice(const char *label, const char *verb, const char *text, const char *const *names,
                        unsigned *choice, GError **error)
{
    for (*choice = 0; names[*choice] != NULL; ++*choice)
        if (strcmp(text, names[*choice]) == 0)
            return true;
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    g_set_error(error, REGSIM_ERROR, REGSIM_ERROR_USAGE, "%s %s one of %s; not '%s'", label, verb, all, text);
    return false;
}

static bool read_subset(const char *label, const char *text, const char *const *names, unsigned *subset, GError **error)
{
    *subset = strcmp(text, "all") == 0 ? (1U << g_strv_length((char **)names)) - 1 : 0;
    if (*subset != 0 || strcmp(text, "none") == 0)
        return true;
    g_auto(GStrv) members = g_strsplit_set(*text != '\0' ? text : ",", ",+", -1);
    for (char **member = members; *member != NULL; member++) {
        unsigned choice = 0;
        if (!read_choice(label, "takes all, none, or a list in which each name is", g_strstrip(*member), names, &choice,
                         error))
            return false;
        *subset |= 1U << choice;
    }
    return true;
}

static bool read_preset(const char *preset, RunOptions *options, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(preset, " =", -1);
    for (char **word = words; *word != NULL; word += 2)
        if (!option_read(option_named(word[0]), NAMES(word[1]), options, error))
            return false;
    return true;
}

bool option_read(const Option *option, const char *const *texts, RunOptions *options, GError **error)
{
    void *field = (char *)options + option->field;
    const char *text = texts != NULL ? texts[g_strv_length((char **)texts) - 1] : "";
    g_autofree char *label =
        option->letter != '\0' ? g_strdup_printf("-%c", option->letter) : g_strconcat("--", option->name, NULL);
    switch (option->kind) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_TEXT:
    case OPTION_PATH:
        *(const char **)field = text;
        return true;
    case OPTION_TEXTS:
        *(const char *const **)field = texts;
        return true;
    case OPTION_COUNT:
        return read_whole(label, text, 1, option->most != 0 ? (unsigned)option->most : CLUSTER_MAX_RANKS, field, error);
    case OPTION_SEED:
        return read_whole(label, text, 0, G_MAXUINT32, field, error);
    case OPTION_ONE_OF:
        return read_choice(label, "takes", text, option->choices, field, error) &&
               (option->presets == NULL || read_preset(option->presets[*(unsigned *)field], options, error));
    case OPTION_SUBSET:
        return read_subset(label, text, option->choices, field, error);
    case OPTION_SECONDS:
        return quantity_read_seconds(label, text, field, error);
    case OPTION_WALL_SECONDS:
        return quantity_read_duration(label, text, field, error);
    case OPTION_BANDWIDTH:
        return quantity_read_bandwidth(label, text, field, error);
    case OPTION_SPEED:
        return quantity_read_speed(label, text, field, error);
    case OPTION_BYTES:
        return quantity_read_bytes(label, text, field, error);
    }
    g_assert_not_reached();
}

static json_t *describe_texts(const char *const *texts)
{
    json_t *list = json_array();
    for (; texts != NULL && *texts != NULL; texts++)
        json_array_append_new(list, text_value(*texts));
    return list;
}

static json_t *describe_subset(const char *const *names, unsigned subset)
{
    json_t *list = json_array();
    for (unsigned choice = 0; names[choice] != NULL; choice++)
        if (subset >> choice & 1)
            json_array_append_new(list, json_string(names[choice]));
    return list;
}

static json_t *describe_whole(json_int_t value, bool is_given)
{
    return value != 0 || is_given ? json_integer(value) : json_null();
}

static json_t *describe(const Option *option, const RunOptions *options)
{
    const void *field = (const char *)options + option->field;
    const bool is_given = *(const bool *)((const char *)options + option->given);
    switch (option->kind) {
    case OPTION_FLAG:
        return json_boolean(*(const bool *)field);
    case OPTION_TEXT:
    case OPTION_PATH:
        return text_value(*(const char *const *)field);
    case OPTION_TEXTS:
        return describe_texts(*(const char *const *const *)field);
    case OPTION_COUNT:
    case OPTION_SEED:
        return describe_whole(*(const unsigned *)field, is_given);
    case OPTION_BYTES:
        return describe_whole((json_int_t)(*(const size_t *)field), is_given);
    case OPTION_ONE_OF:
        return text_value(option->choices[*(const unsigned *)field]);
    case OPTION_SUBSET:
        return describe_subset(option->choices, *(const unsigned *)field);
    case OPTION_SECONDS:
    case OPTION_WALL_SECONDS:
    case OPTION_BANDWIDTH:
    case OPTION_SPEED:
        return *(const double *)field != 0 || is_given ? json_real(*(const double *)field) : json_null();
    }
    g_assert_not_reached();
}

void options_describe(const RunOptions *options, json_t *report)
{
    for (const Option *option = option_table; option < option_table + OPTION_ROWS; option++) {
        if (option->report == NULL)
            continue;
        g_auto(GStrv) keys = g_strsplit(option->report, ".", 2);
        if (keys[1] != NULL && json_object_get(report, keys[0]) == NULL)
            json_object_set_new(report, keys[0], json_object());
        json_object_set_new(keys[1] != NULL ? json_object_get(report, keys[0]) : report, keys[keys[1] != NULL],
                            describe(option, options));
    }
}
