#include "sim/report/machine_words.h"

#include "sim/report/words.h"

#include <stdbool.h>

static char *words_speed(double flops)
{
    static const char *const units[] = {"f", "kf", "Mf", "Gf", "Tf", "Pf"};
    size_t unit = 0;
    for (; flops >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        flops /= 1000;
    return g_strdup_printf("%.3g %s", flops, units[unit]);
}

static char *words_whole(double number)
{
    return words_number((json_int_t)number);
}

static void add_item(GString *list, const char *label, const char *value)
{
    g_string_append_printf(list, "%s%s%s", list->len > 0 ? ", " : "", label, value);
}

/* Those that are null are left to a platform's file, or are off. */
static const struct {
    const char *key, *label;
    char *(*words)(double value);
    bool is_basic;
} figures[] = {{"speed", "speed ", words_speed, true},
               {"cores", "cores ", words_whole, true},
               {"bandwidth", "links ", words_rate, true},
               {"latency", "latency ", words_seconds, true},
               {"overhead", "overhead ", words_seconds, false},
               {"eager", "eager below ", words_bytes, false},
               {"pack_bandwidth", "packing ", words_rate, false},
               {"memory_bandwidth", "memory ", words_rate, false},
               {"host_memory_bandwidth", "host's memory ", words_rate, false},
               {"cache", "cache ", words_bytes, false}};

static char *describe(const json_t *machine, const char *separator)
{
    GString *basics = g_string_new(NULL);
    g_autoptr(GString) extras = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        if (!json_is_number(json_object_get(machine, figures[i].key)))
            continue;
        g_autofree char *value = figures[i].words(real_of(machine, figures[i].key));
        add_item(figures[i].is_basic ? basics : extras, figures[i].label, value);
    }
    if (json_object_get(machine, "network") != NULL)
        add_item(basics, "network ", text_of(machine, "network") != NULL ? text_of(machine, "network") : "as set");
    if (text_of(machine, "count") != NULL)
        add_item(basics, "counting ", text_of(machine, "count"));
    if (extras->len > 0)
        g_string_append_printf(basics, "%s%s", separator, extras->str);
    return g_string_free(basics, FALSE);
}

static const json_t *simulated_machine(const json_t *report)
{
    const json_t *machine = json_object_get(report, "machine");
    return text_of(machine, "count") != NULL && json_object_get(report, "measured_time") == NULL ? machine : NULL;
}

char *machine_words(const json_t *report, const char *separator)
{
    return simulated_machine(report) != NULL ? describe(simulated_machine(report), separator) : NULL;
}

char *machine_words_in_common(const json_t *reports, const char *separator)
{
    json_t *common = NULL;
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *machine = simulated_machine(json_array_get(reports, i));
        if (machine == NULL)
            continue;
        common = common != NULL ? common : json_deep_copy(machine);
        const char *key = NULL;
        const json_t *value = NULL;
        json_object_foreach ((json_t *)machine, key, value)
            if (!json_equal(value, json_object_get(common, key)))
                json_object_del(common, key);
    }
    char *words = common != NULL ? describe(common, separator) : NULL;
    json_decref(common);
    return words;
}
